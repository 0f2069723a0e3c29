import os
import signal
import sys
from typing import Annotated

from typer import Option

import tamiz
from tamiz.cli import options
from tamiz.cli.console import err


def command(
    model: Annotated[
        list[str] | None,
        Option("--model", "-m", help="A bundled name or a file; repeatable. Default: all bundled."),
    ] = None,
    host: Annotated[
        str, Option(help="Any but loopback needs a key in TAMIZ_API_KEY, or --no-key.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    mode: options.Mode = "best",
    public_url: Annotated[
        str | None, Option(metavar="URL", help="Where clients reach it through a proxy.")
    ] = None,
    no_key: Annotated[
        bool, Option("--no-key", help="Let other machines use it without a key.")
    ] = False,
    allow_origin: Annotated[
        list[str] | None, Option(metavar="SITE", help="A site whose pages may call it; repeatable.")
    ] = None,
    ignore_languages: Annotated[
        bool, Option("--ignore-languages", help="Take every Perspective comment as Spanish.")
    ] = False,
    threads: Annotated[
        int | None, Option(min=1, help="Threads that score. Default: every core.")
    ] = None,
) -> None:
    """Serve the models over HTTP: a JSON API, the Perspective protocol and a page."""
    # Once the requests in flight are answered, uvicorn hands the signal on to this.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    if os.name == "posix" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
    err.print("Loading the models…")
    tamiz.serve(
        model or (),
        host=host,
        port=port,
        ready=lambda address: err.print(f"Ready at {address} (API: {address}/docs). Ctrl-C stops."),
        mode=mode,
        public_url=public_url,
        no_key=no_key,
        origins=allow_origin or (),
        ignore_languages=ignore_languages,
        threads=threads,
    )
