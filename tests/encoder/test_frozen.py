import numpy as np
import polars as pl
import pytest

import tamiz
from tamiz.encoder import checkpoints
from tamiz.model import backbones, neural


@pytest.fixture(scope="module")
def backbone(posts, new_backbone):
    return new_backbone(sorted({*" ".join(posts["texto"]).split()}), width=64, layers=3)


@pytest.fixture
def blend_inputs(monkeypatch):
    """The held-out margins of the last encoder trained, and the class codes of their rows."""
    seen, blended = [], neural.blended

    def watched(model, margins, codes, window_counts, **options):
        seen[:] = margins[-1], codes
        return blended(model, margins, codes, window_counts, **options)

    monkeypatch.setattr(neural, "blended", watched)
    return seen


def test_articles_get_the_lower_layers_of_a_frozen_backbone(
    posts, backbone, cli, tmp_path, monkeypatch, blend_inputs
):
    monkeypatch.setattr(backbones, "FOR_FREEZING", backbone)
    articles = posts.with_columns(pl.concat_str([pl.col("texto")] * 20, separator=". "))
    articles[0, "odio"], articles[1, "tema"], articles[2, "texto"] = None, None, None
    articles.write_csv(data := tmp_path / "a.csv")
    labels = ("--label", "odio", "--label", "tema")
    assert cli("train", data, *labels, "--neural", "-o", tmp_path / "m").code == 0
    assert not (tmp_path / "m.checkpoints").exists()
    model = tamiz.load(tmp_path / "m")
    assert model.card["frozen"]
    assert model.encoders[0].config["num_hidden_layers"] == 2
    assert model.card["outputs"]["odio"]["held_out"]["rows"] == len(posts) - 2
    margins, codes = blend_inputs
    assert (margins[:, 1:].argmax(1) == codes[:, 1]).mean() > 0.9
    found = model.predict(articles["texto"])
    assert (found["odio_pred"] == posts["odio"]).mean() > 0.95
    assert (found["tema_pred"] == posts["tema"]).mean() > 0.95


def test_the_blend_sees_no_margin_from_a_head_that_learnt_its_row(posts, backbone, blend_inputs):
    noise = posts[:80].with_columns(azar=np.random.default_rng(0).integers(0, 2, 80))
    model = tamiz.train(noise, label="azar", backbone=backbone, frozen=True)
    margins, codes = blend_inputs
    learnt = model.read(noise["texto"]).pool(model.encoders[0].margins).margins
    assert np.corrcoef(learnt[:, 0], codes[:, 0])[0, 1] > 0.4
    assert np.corrcoef(margins[:, 0], codes[:, 0])[0, 1] < 0.2


def test_a_dev_file_is_judged_as_the_saved_encoder_judges_it(posts, backbone, blend_inputs):
    dev = posts[200:].with_columns(pl.concat_str([pl.col("texto")] * 12, separator=". "))
    model = tamiz.train(posts[:200], label="odio", backbone=backbone, frozen=True, dev=dev)
    assert model.outputs[0].pooling == "max"
    saved = model.read(dev["texto"]).pool(model.encoders[0].margins).margins
    assert blend_inputs[0] == pytest.approx(saved, abs=1e-3)


def test_interrupted_reading_resumes_to_the_same_model(posts, backbone, tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "SECONDS", 0)
    options, steps = {"label": "odio", "backbone": backbone, "frozen": True}, []

    def interrupt(stage, done, total):
        if done == 64:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tamiz.train(posts, checkpoints=tmp_path, progress=interrupt, **options)
    resumed = tamiz.train(
        posts, checkpoints=tmp_path, progress=lambda *step: steps.append(step), **options
    )
    assert next(done for stage, done, _ in steps if stage.startswith("Reading")) == 96
    unbroken = tamiz.train(posts, **options)
    assert resumed.predict(posts["texto"]).equals(unbroken.predict(posts["texto"]))
