import asyncio
import threading

import pytest

from tamiz.model.outputs import Output
from tamiz.server.batching import Batcher, Question
from tamiz.server.replies import Refusal
from tamiz.server.settings import Limits

LONG = "espera " * 1000


class Echo:
    """A model that records its calls, and holds those with `espera` until told."""

    has_encoder = True
    outputs = (Output("x", [0, 1], 1),)

    def __init__(self):
        self.calls, self.threads, self.go = [], [], threading.Event()

    def rows(self, texts, mode):
        self.calls.append(texts)
        self.threads.append(threading.get_ident())
        if "espera" in texts[0]:
            assert self.go.wait(30)
        if "falla" in texts:
            raise ValueError("falla")
        return [{"text": text, "mode": mode} for text in texts]


class Asked(Question):
    def answer(self, texts):
        return self.model.rows(texts, self.mode)


@pytest.fixture
def model():
    return Echo()


@pytest.fixture
def run(model):
    def run(scenario, threads=1, **limits):
        batcher = Batcher(threads, Limits(**limits), lambda posts: None)

        def ask(*texts, mode="best"):
            return asyncio.ensure_future(batcher.score(Asked(model, mode), list(texts)))

        asyncio.run(asyncio.wait_for(scenario(ask), 30))
        batcher.close()
        assert batcher.queued == {"short": 0, "long": 0}

    return run


def test_requests_that_arrive_together_share_a_call(run, model):
    async def scenario(ask):
        answers = await asyncio.gather(ask("a"), ask("b", "c"), ask("d", mode="fast"), ask("e"))
        texts = [[row["text"] for row in rows] for rows in answers]
        assert texts == [["a"], ["b", "c"], ["d"], ["e"]]
        assert answers[2][0]["mode"] == "fast"

    run(scenario)
    assert model.calls == [["a", "b", "c", "e"], ["d"]]


def test_a_long_request_stalls_neither_short_ones_nor_other_long_ones(run, model):
    async def scenario(ask):
        long = ask(LONG, LONG, LONG)
        assert len(await ask("corto")) == 1
        assert len(await ask(*["otro texto"] * 200)) == 200
        assert not long.done()
        model.go.set()
        assert len(await long) == 3

    run(scenario)


def test_each_lane_has_its_own_limit(run, model):
    async def scenario(ask):
        long = ask(LONG)
        with pytest.raises(Refusal, match="1 long requests"):
            await ask(LONG)
        short = [ask("espera"), ask("b")]
        with pytest.raises(Refusal, match="2 short requests"):
            await ask("c")
        model.go.set()
        await asyncio.gather(long, *short)
        assert await ask("c")

    run(scenario, queue=2, long_queue=1)


def test_it_goes_on_after_a_fault_and_after_a_caller_leaves(run, model):
    async def scenario(ask):
        with pytest.raises(ValueError, match="falla"):
            await ask("falla")
        leaves, stays = ask("espera"), ask("b")
        await asyncio.sleep(0)
        leaves.cancel()
        model.go.set()
        assert await stays == [{"text": "b", "mode": "best"}]

    run(scenario)


def test_the_kernel_alone_needs_no_other_thread(run, model):
    async def scenario(ask):
        with pytest.raises(ValueError, match="falla"):
            await ask("falla", mode="fast")
        await ask("a", mode="fast")
        await ask("b")

    run(scenario)
    assert [thread == threading.get_ident() for thread in model.threads] == [True, True, False]


def test_huge_texts_leave_threads_for_other_long_requests(run, model):
    async def scenario(ask):
        huge = [ask(LONG * 10, LONG * 10) for _ in range(2)]
        await asyncio.sleep(0.05)
        assert len(await ask("otro texto " * 300)) == 1
        model.go.set()
        await asyncio.gather(*huge)

    run(scenario, threads=2)


def test_many_classes_are_work_that_stays_off_the_event_loop(run, model):
    model.outputs = (Output("x", list(range(500)), None),)

    async def scenario(ask):
        assert len(await ask(*["hola"] * 800, mode="fast")) == 800

    run(scenario)
    assert threading.get_ident() not in model.threads
