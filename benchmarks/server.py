"""`tamiz serve` beside a plain FastAPI service around a BERT-base, on real tweets.

Everything runs on this machine's loopback, so the load generator shares its cores with the service.
"""

import argparse
import asyncio
import gzip
import itertools
import json
import re
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from benchmarks.measures import print_row, print_table

HOST, CLIENTS, ROUNDS = "127.0.0.1", 32, 5
TWEETS = "sadit-tweets/spanish-twitter-news-and-opinions-top25-68.train.json.gz"
CLASSIFY, ANALYZE = "/v1/classify", "/v1alpha1/comments:analyze"
ATTRIBUTES = ["TOXICITY", "SEVERE_TOXICITY", "INSULT", "PROFANITY", "THREAT", "IDENTITY_ATTACK"]
LENGTH = re.compile(rb"content-length: (\d+)")


def run_peer(backbone: str, port: int) -> None:
    """Its head is untrained, which changes no timing."""
    import torch
    import uvicorn
    from fastapi import Body, FastAPI
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    torch.set_num_threads(1)  # FastAPI already runs requests side by side
    tokenizer = AutoTokenizer.from_pretrained(backbone)
    model = AutoModelForSequenceClassification.from_pretrained(backbone, dtype=torch.float32).eval()
    app = FastAPI()

    @app.post(CLASSIFY)
    def classify(text: str = Body(embed=True)) -> dict[str, float]:
        with torch.inference_mode():
            logits = model(**tokenizer(text, return_tensors="pt")).logits
        return {"score": logits.softmax(-1)[0, 1].item()}

    uvicorn.run(app, host=HOST, port=port, timeout_keep_alive=600, log_level="error")


@contextmanager
def started(*arguments: str) -> Iterator[tuple[int, psutil.Popen]]:
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, *arguments, "--port", str(port)]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    try:
        while not any(each.status == psutil.CONN_LISTEN for each in process.net_connections()):
            if process.poll() is not None:
                sys.exit(f"{command} stopped before it was ready.")
            time.sleep(0.2)
        yield port, process
    finally:
        if process.poll() is None:
            process.terminate()
            process.wait()


def encoded(path: str, body: dict[str, Any]) -> bytes:
    content = json.dumps(body).encode()
    head = f"POST {path} HTTP/1.1\r\nHost: {HOST}\r\nContent-Type: application/json\r\n"
    return f"{head}Content-Length: {len(content)}\r\n\r\n".encode() + content


async def load(
    port: int, requests: Iterator[bytes], seconds: float, rate: float = 0, clients: int = CLIENTS
) -> tuple[float, float]:
    """Requests a second, and the 99th percentile of their wait in milliseconds.

    Without a `rate`, each client sends as soon as it is answered. With one, requests fall due at
    random moments and wait from then, so a stall counts against all those that it delays.
    """
    connections = [await asyncio.open_connection(HOST, port) for _ in range(clients)]
    began, waits = time.perf_counter(), []
    gaps = np.random.default_rng(0).exponential(1 / (rate or 1), int(2 * rate * seconds) + 100)
    moments = iter((began + gaps.cumsum()).tolist()) if rate else iter(time.perf_counter, None)

    async def client(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        for due, request in zip(moments, requests, strict=False):
            if due > began + seconds:
                break
            if rate:
                await asyncio.sleep(due - time.perf_counter())
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(LENGTH.search(head)[1]))
            if not head.startswith(b"HTTP/1.1 200"):
                raise RuntimeError(body)
            waits.append(time.perf_counter() - due)
        writer.close()

    await asyncio.gather(*itertools.starmap(client, connections))
    return len(waits) / (time.perf_counter() - began), 1000 * float(np.quantile(waits, 0.99))


def megabytes(process: psutil.Process) -> str:
    return f"{process.memory_info().rss / 2**20:,.0f}"


async def compare(tweets: list[str], backbone: str, seconds: float) -> None:
    def singles(path: str, body: Callable[[str], dict[str, Any]]) -> Iterator[bytes]:
        return itertools.cycle([encoded(path, body(tweet)) for tweet in tweets])

    def batches(posts: int, mode: str) -> Iterator[bytes]:
        texts = (f"{tweet} {n}" for n, tweet in zip(range(posts), itertools.cycle(tweets)))
        while batch := list(itertools.islice(texts, 1000)):
            yield encoded(CLASSIFY, {"texts": batch, "mode": mode})

    async def row(name: str, requests: Iterator[bytes], seconds: float, peer: float = 0) -> float:
        await load(port, requests, 1)
        rate, _ = await load(port, requests, seconds)
        waits = []
        for _ in range(ROUNDS if peer else 1):
            psutil.cpu_times_percent()
            _, wait = await load(port, requests, seconds / 2, rate / 2)
            # A virtual machine's host may take the cores away, and that stalls every request.
            waits.append(f"{wait:,.0f} ({getattr(psutil.cpu_times_percent(), 'steal', 0):.0f}%)")
        times = f"{rate / (peer or rate):,.0f}x"
        print_row(name, f"{rate:,.0f}", times, ", ".join(waits), megabytes(process))
        return rate

    default = singles(CLASSIFY, lambda text: {"text": text})
    attributes = {"requestedAttributes": {name: {} for name in ATTRIBUTES}}
    latency = "p99 at half load in each round, ms (CPU stolen)"
    print_table(["Service", "Requests/s", "Against the peer", latency, "Resident MB"])
    with started("-m", "benchmarks.server", "--peer", "--backbone", backbone) as (port, process):
        peer = await row(f"FastAPI and {backbone}, fp32", default, 2 * seconds)
    with started("-m", "tamiz", "serve") as (port, process):
        best = await row("tamiz, `best` (the default)", default, seconds, peer)
        for mode in ("balanced", "fast"):
            requests = singles(CLASSIFY, lambda text, mode=mode: {"text": text, "mode": mode})
            await row(f"tamiz, `{mode}`", requests, seconds, peer)
        comments = singles(ANALYZE, lambda text: {"comment": {"text": text}} | attributes)
        await row("tamiz, Perspective, six attributes", comments, seconds, peer)

        _, (_, wait) = await asyncio.gather(
            load(port, batches(10**6, "best"), seconds, clients=1),
            load(port, default, seconds, best / 10),
        )
        print(
            f"\nSingle posts at a tenth of full load, beside batches of 1,000: p99 {wait:,.0f} ms."
        )
        posts, sizes = batches(10**6, "fast"), []
        for _ in range(5):
            await load(port, itertools.islice(posts, 200), 600, clients=2)
            sizes.append(megabytes(process))
        print(f"Resident MB after each fifth of a million more posts: {', '.join(sizes)}.")
        for model in ("topic", "fake-news"):
            await load(port, singles(CLASSIFY, lambda text, m=model: {"text": text, "model": m}), 1)
        print(f"Resident MB once all the bundled models are in use: {megabytes(process)}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, help="the folder of open corpora")
    parser.add_argument("--backbone", default="FacebookAI/xlm-roberta-base")
    parser.add_argument("--seconds", type=float, default=10, help="the length of each measurement")
    parser.add_argument("--peer", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--port", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.peer:
        return run_peer(options.backbone, options.port)
    if not options.corpora:
        parser.error("--corpora is required")
    with gzip.open(options.corpora / TWEETS, "rt", encoding="utf-8") as lines:
        tweets = [json.loads(line)["text"] for line in lines]
    np.random.default_rng(0).shuffle(tweets)
    asyncio.run(compare(tweets, options.backbone, options.seconds))


if __name__ == "__main__":
    main()
