import numpy as np
import polars as pl
import pytest

import tamiz


@pytest.fixture
def stream(posts):
    """A moderator who removes only the stronger of the insults."""
    return posts.with_columns(borrado=pl.col("texto").str.contains("idiota|basura"))


def test_scores_follow_the_users_rate_and_survive_saving(model, stream, tmp_path):
    tamiz.tune(stream, model, label="borrado", output="odio").save(tmp_path / "m")
    before, after = (m.predict(stream["texto"]) for m in (model, tamiz.load(tmp_path / "m")))
    assert after["odio_score"].mean() == pytest.approx(stream["borrado"].mean(), abs=0.01)
    assert before["odio_score"].mean() > stream["borrado"].mean() + 0.1
    assert after["tema_score"].equals(before["tema_score"])


def test_reaches_the_precision_asked_for_with_the_most_recall(model, posts):
    scores = model.predict(posts["texto"])["odio_score"].to_numpy()
    ranks = scores.argsort().argsort() / len(scores)
    truth = np.random.default_rng(0).random(len(scores)) < ranks**2
    frame, flagged = posts.with_columns(y=truth), {}
    for precision in (0.5, 0.75):
        tuned = tamiz.tune(frame, model, label="y", output="odio", precision=precision)
        flagged[precision] = (tuned.predict(posts["texto"])["odio_pred"] == "Sí").to_numpy()
        assert precision <= truth[flagged[precision]].mean() < precision + 0.05
    assert flagged[0.5].sum() > flagged[0.75].sum()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "borrado", "output": "tema"}, "many classes"),
        ({"label": "tema", "output": "odio"}, "needs two"),
        ({"label": "borrado", "output": "nada"}, "no output 'nada'"),
        ({"label": "borrado", "output": "odio", "precision": 90}, "up to 1"),
    ],
)
def test_bad_requests_are_named(model, stream, options, message):
    with pytest.raises(tamiz.TamizError, match=message):
        tamiz.tune(stream, model, **options)


@pytest.mark.parametrize("names", [("odio", "no"), ("rechazado", "aprobado")])
def test_the_positive_class_of_a_queue_may_be_the_commoner(model, posts, names):
    queue = pl.concat([posts.filter(odio="Sí"), posts.filter(odio="No")[:30]])
    queue = queue.with_columns(y=pl.col("odio").replace(["Sí", "No"], list(names)))
    report = tamiz.tune(queue, model, label="y", output="odio").card["tuned"]["odio"]
    assert (report["positive"], report["positives"]) == (names[0], 100)
    assert report["f1"] > 0.95


def test_a_yes_that_means_harmless_is_refused(posts, model):
    queue = posts.select("texto", aprobado=pl.col("odio") == "No")
    with pytest.raises(tamiz.TamizError, match="scores False higher"):
        tamiz.tune(queue, model, label="aprobado", output="odio")
    tuned = tamiz.tune(queue, model, label="aprobado", output="odio", positive=False)
    assert tuned.predict(["eres basura", "gracias"])["odio_pred"].to_list() == ["Sí", "No"]
