import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import tamiz
from tamiz.model.model import MODES

COMMENTS = tamiz.read(Path(__file__).parents[2] / "examples" / "comentarios.csv")
TEXTS = COMMENTS["texto"].to_list()
CIVIL = "El consejo aprobó el presupuesto. La sesión duró tres horas y hubo muchas preguntas. "


@pytest.fixture(scope="module")
def abuse():
    return tamiz.load("abuse")


@pytest.mark.parametrize("mode", MODES)
def test_gets_the_example_file_mostly_right(abuse, mode):
    found = abuse.predict(TEXTS, mode=mode)
    assert (found["aggressive_pred"] == (COMMENTS["odio"] == "Sí")).mean() > 0.8


@pytest.mark.parametrize("mode", MODES)
def test_a_score_depends_on_no_neighbour_batch_or_thread(abuse, mode):
    texts = [*TEXTS[:30], CIVIL * 9, None]
    with ThreadPoolExecutor(8) as pool:
        alone = pl.concat(pool.map(lambda text: abuse.predict([text], mode=mode), texts))
    for threads in (1, 3):
        together = abuse.predict(texts[::-1], mode=mode, threads=threads).reverse()
        assert_frame_equal(together, alone, abs_tol=1e-5)


@pytest.mark.parametrize("mode", MODES)
def test_disguises_change_no_score(abuse, mode):
    forms = ["eres un tarado", "ERES UN T4R4D0", "eres un t a r a d o", "eres un 𝐭𝐚𝐫𝐚𝐝𝐨𝐨𝐨"]
    assert abuse.predict(forms, mode=mode).n_unique() == 1


@pytest.mark.parametrize("mode", MODES)
def test_long_posts(abuse, mode):
    found = abuse.predict([CIVIL * 30, CIVIL * 30 + "Cállate, pinche imbécil."], mode=mode)
    assert found["aggressive_pred"].to_list() == [False, True]


@pytest.mark.parametrize("thresholds", [None, {"aggressive": 0.99}, {"threat": 0.001}])
def test_outputs_agree(abuse, thresholds):
    found = abuse.predict([*TEXTS, "te voy a matar"], thresholds=thresholds)
    assert found["threat_pred"].any() or thresholds
    assert not (found["threat_pred"] & ~found["aggressive_pred"]).any()
    assert not (found["aggressive_pred"] & ~found["toxic_pred"]).any()
    assert (found["toxic_score"] >= found["aggressive_score"]).all()
    assert (found["behaviour_pred"].is_not_null() == found["misogynous_pred"]).all()
    for name, threshold in (thresholds or {}).items():
        assert (found[f"{name}_pred"] == (found[f"{name}_score"] >= threshold)).all()


def test_balanced_gives_each_post_the_answer_of_one_of_the_other_modes(abuse):
    best, balanced, fast = (abuse.predict(TEXTS, mode=mode)["aggressive_score"] for mode in MODES)
    assert ((balanced == best) | (balanced == fast)).all()
    assert 0 < (balanced == best).mean() < 1


def test_topic_and_fake_news():
    texts = [
        "Hay que subir las pensiones y el gasto en hospitales",
        "Mañana, mitin de cierre de campaña",
    ]
    assert tamiz.load("topic").predict(texts)["topic_pred"].to_list() == ["policy", "campaign"]
    found = tamiz.load("fake-news").predict(["Urgente: comparte", CIVIL * 9])
    assert found["fake_pred"].is_null().to_list() == [True, False]


def test_predicting_needs_no_pytorch_and_no_network():
    program = (
        "import sys, tamiz\n"
        "sys.addaudithook(lambda event, _: event == 'socket.connect' and sys.exit(event))\n"
        "assert tamiz.load('abuse').predict(['hola']).height == 1\n"
        "assert not {'torch', 'transformers', 'sklearn', 'pyarrow'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_bundled_encoder_loads_back_into_pytorch(abuse):
    shipped, restored = (abuse.predict(TEXTS, gpu=gpu)["aggressive_score"] for gpu in (False, True))
    assert 0 < (shipped - restored).abs().mean() < 0.02
