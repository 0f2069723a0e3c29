"""`tamiz.serve`: the service on a port, until it is told to stop."""

import ipaddress
import logging
import os
import socket
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from tamiz.errors import TamizError, needs_extra

with needs_extra("server"):
    import uvicorn

    from tamiz.server.app import create_app
    from tamiz.server.catalogue import Source
    from tamiz.server.compiling import with_cached_kernels
    from tamiz.server.connection import Connection
    from tamiz.server.memory import starting_up
    from tamiz.server.settings import KEY_VARIABLE, Settings


class Server(uvicorn.Server):
    """Building one takes the port and warms the models. It listens once it runs."""

    def __init__(
        self,
        models: Sequence[Source],
        host: str,
        port: int,
        settings: Settings,
        ready: Callable[[str], None],
    ) -> None:
        self._socket, self._ready = _bound(host, port, settings), ready
        try:
            app = create_app(models, settings)
        except BaseException:
            self._socket.close()
            raise
        limits = settings.limits
        config = uvicorn.Config(
            app,
            http=Connection,
            ws="none",
            log_config=None,
            log_level="error",
            access_log=False,  # Perspective's key is in the query
            proxy_headers=False,
            server_header=False,
            # Longer than a proxy's own, so that it never sends into a connection just closed.
            timeout_keep_alive=130,
            timeout_graceful_shutdown=round(limits.transfer_seconds + limits.upload_seconds),
        )
        super().__init__(config)

    def run(self, sockets: list[socket.socket] | None = None) -> None:
        # A second Ctrl-C cancels what is in flight, and uvicorn would log each as a fault.
        log, unforced = logging.getLogger("uvicorn.error"), lambda _: not self.force_exit
        log.addFilter(unforced)
        try:
            super().run(sockets or [self._socket])
        finally:
            log.removeFilter(unforced)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        host, port, *_ = self._socket.getsockname()
        self._ready(f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}")


def serve(
    models: Source | Sequence[Source] = (),
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    ready: Callable[[str], None] = lambda address: None,
    **settings: Any,
) -> None:
    """Answer HTTP requests until Ctrl-C or SIGTERM, then finish those in flight.

    Args:
        models: Bundled names, model files or loaded models. By default, all the bundled ones.
        port: 0 takes any free port.
        ready: Called with the service's address once it answers.
        settings: The fields of `tamiz.server.settings.Settings`. The key defaults to the
            environment's `TAMIZ_API_KEY`.
    """
    sources = models if isinstance(models, Sequence) and not isinstance(models, str) else [models]
    settings.setdefault("key", os.environ.get(KEY_VARIABLE, "").strip())
    # The service has threads of its own, and waking the tokenizer's costs more than a post does.
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    build = partial(Server, sources, host, port, Settings(**settings), ready)
    with starting_up():
        server = with_cached_kernels(build)
    server.run()


def _bound(host: str, port: int, settings: Settings) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, proto=socket.IPPROTO_TCP)
        family, kind, protocol, _, address = min(found, key=lambda row: row[0] != socket.AF_INET)
        if not ipaddress.ip_address(address[0]).is_loopback:
            settings.require_key_for(host)
        bound = socket.socket(family, kind, protocol)
        try:
            # On Windows, this option would let two services share the port.
            bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name == "posix")
            bound.bind(address)
        except OSError:
            bound.close()
            raise
    except (OSError, UnicodeError) as error:
        raise TamizError(
            f"Cannot listen on {host}, port {port}: {error}. Choose another --host or --port."
        ) from error
    return bound
