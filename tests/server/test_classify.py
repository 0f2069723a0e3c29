from concurrent.futures import ThreadPoolExecutor

import pytest

import tamiz
from tamiz.model.model import Model
from tamiz.server.settings import Limits

PATH = "/v1/classify"


@pytest.mark.parametrize("mode", ["best", "balanced", "fast"])
@pytest.mark.parametrize("model", ["abuse", "topic", "fake-news"])
def test_scores_are_the_librarys(service, posts, model, mode):
    texts, options = [*posts, "", None], {"mode": mode, "explain": True, "probabilities": True}
    answer = service.post(PATH, {"texts": texts, "model": model, **options})
    expected = tamiz.load(model).predict(texts, **options).to_dicts()
    assert answer.json == {"model": model, "mode": mode, "results": expected}


def test_concurrent_clients_each_get_their_own_scores(service, posts):
    texts = [f"{post} {'ja' * number}" for number in range(16) for post in posts]
    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(lambda text: service.post(PATH, {"text": text}), texts))
        batch = service.post(PATH, {"texts": texts * 5})
    expected = tamiz.load().predict(texts).to_dicts()
    assert [answer.json["results"] for answer in answers] == [[row] for row in expected]
    assert batch.json["results"] == expected * 5


def test_a_threshold_changes_the_decision(service, posts):
    for threshold, flagged in ((0, True), (1, False)):
        answer = service.post(PATH, {"text": posts[0], "thresholds": {"profane": threshold}})
        assert answer.json["results"][0]["profane_pred"] is flagged


def test_an_empty_batch_and_half_an_emoji(service):
    assert service.post(PATH, {"texts": []}).json["results"] == []
    [row] = service.post(PATH, {"text": "idiota \ud83d"}).json["results"]
    assert [row] == tamiz.load().predict(["idiota \ud83d"]).to_dicts()


def test_a_users_model_goes_by_its_files_name(start, own_model, tmp_path):
    own_model.save(tmp_path / "spam.tamiz")
    service = start(tmp_path / "spam.tamiz", "topic", mode="fast")
    spam, topic = service.get("/v1/models").json
    assert (spam["name"], topic["name"]) == ("spam", "topic")
    assert spam["outputs"][0]["positive"] == "Sí"
    answer = service.post(PATH, {"text": "compra la oferta gratis"}).json
    assert (answer["model"], answer["mode"]) == ("spam", "fast")
    assert answer["results"][0]["toxic_pred"] == "Sí"
    assert str(tmp_path) not in service.get("/v1/models").content.decode()


def test_a_request_cannot_name_a_file(service, own_model, tmp_path):
    own_model.save(tmp_path / "spam.tamiz")
    answer = service.post(PATH, {"text": "hola", "model": str(tmp_path / "spam.tamiz")})
    assert answer.status == 404
    assert "'abuse', 'topic', 'fake-news'" in answer.message


@pytest.mark.parametrize(
    ("body", "status", "says"),
    [
        ({}, 400, "either"),
        ({"text": "a", "texts": ["b"]}, 400, "either"),
        ({"texto": "a"}, 400, "texto"),
        ({"texts": "a"}, 400, "list"),
        ({"texts": ["a", 3]}, 400, "texts.1"),
        ({"text": "a", "mode": "rapido"}, 400, "'fast'"),
        ({"text": "a", "thresholds": {"odio": 0.5}}, 400, "no output 'odio'"),
        ({"text": "a", "thresholds": {"toxic": 70}}, 400, "from 0 to 1"),
        ({"text": "a", "thresholds": {"toxic": float("nan")}}, 400, "from 0 to 1"),
        ({"text": "a", "model": "\ud83d"}, 404, "no model"),
        (b"", 400, "not JSON"),
        (b'["a"]', 400, "not a JSON object"),
        pytest.param(b"[" * 100_000, 400, "not JSON", id="nested"),
        ('{"text": "año"}'.encode("cp1252"), 400, "UTF-8"),
        ({"texts": ["a"] * 1001}, 413, "1,000"),
        ({"texts": ["a", "ñ" * 50_001]}, 413, "Text 2 has 100,002 bytes"),
    ],
)
def test_bad_requests_say_what_is_wrong(service, body, status, says):
    answer = service.post(PATH, body)
    assert (answer.status, answer.json["error"]["code"]) == (status, status)
    assert says in answer.message


def test_a_large_body_is_refused_before_it_is_sent(service):
    answer = service.post(PATH, None, {"Content-Length": str(10**12)})
    assert answer.status == 413


def test_a_client_that_sends_everything_first_still_reads_the_refusal(service):
    assert service.post(PATH, b" " * 30_000_000, {"Connection": "close"}).status == 413


def test_a_body_of_no_declared_length_is_limited_too(service):
    assert service.post(PATH, iter([b" " * 65536] * 17)).status == 413
    assert service.post(PATH, iter([b'{"text":', b'"hola"}'])).status == 200


def test_a_body_that_never_arrives(start):
    service = start(limits=Limits(transfer_seconds=0.05))
    assert service.post(PATH, b"{", {"Content-Length": "20"}).status == 408


def test_a_full_queue_says_when_to_retry(start):
    answer = start(limits=Limits(queue=0)).post(PATH, {"text": "hola"})
    assert (answer.status, answer.headers["Retry-After"]) == (429, "1")


def test_a_fault_is_logged_without_the_post(start, monkeypatch, caplog):
    def fail(self, texts, *options):
        raise ValueError(texts.to_list())

    service = start()
    monkeypatch.setattr(Model, "answers", fail)
    assert service.post(f"{PATH}?key=clave9", {"text": "un secreto"}).status == 500
    monkeypatch.undo()
    assert service.post(PATH, {"text": "hola"}).status == 200
    assert "ValueError in /v1/classify" in caplog.text
    assert "secreto" not in caplog.text and "clave9" not in caplog.text
