import json
import subprocess
import sys

import polars as pl
import pytest

import tamiz
from tamiz.systems import comparison
from tamiz.systems.catalogue import SYSTEMS

pytestmark = pytest.mark.filterwarnings("ignore::tamiz.errors.TamizWarning")


@pytest.fixture
def files(tmp_path, train, test):
    train.write_csv(tmp_path / "train.csv")
    test.write_csv(tmp_path / "test.csv")
    return tmp_path / "train.csv", tmp_path / "test.csv"


def trained(*tables, **options):
    """The names of the systems that a comparison really trains."""
    names = set()
    tamiz.compare(*tables, label="odio", progress=lambda name, *_: names.add(name), **options)
    return names


def test_the_command_prints_what_evaluate_finds_in_its_runs(cli, files, tmp_path):
    names, folder = ["bow-svm", "ceatic.tree"], tmp_path / "new" / "runs"
    options = ["--label", "odio", "--json"]
    done = cli(
        "compare",
        files[0],
        "--test",
        files[1],
        *(f"--system={name}" for name in names),
        "-o",
        folder,
        *options,
    )
    assert done.code == 0, done.err
    again = cli("evaluate", files[1], *(folder / f"{name}.csv" for name in names), *options)
    compared, evaluated = json.loads(done.out), json.loads(again.out)
    assert [run | {"family": None} for run in compared["runs"]] == evaluated["runs"]
    assert compared["runs"][0]["positive_f1"] == 1
    assert compared["diversity"]["mpa"] == 1
    run = tamiz.read(folder / "bow-svm.csv")
    assert run.drop("odio_pred").equals(tamiz.read(files[1]))
    assert run["odio_pred"].to_list() == run["odio"].to_list()


def test_the_systems_command(cli):
    listed = {each["name"]: each for each in json.loads(cli("systems", "--json").out)}
    assert list(listed) == list(SYSTEMS)
    assert listed["ceatic"]["needs"] == []
    assert "extra 'systems'" in listed["cimat"]["needs"]
    assert "nina-alcocer" in cli("systems").out


@pytest.mark.parametrize("group", [None, "autor"])
def test_cross_validation_keeps_copies_and_groups_together(group):
    # Each author has a word and a label of their own, so only a leak can score well.
    authors = [row // 4 for row in range(160)]
    endings = [f" n{row}" if group else " " * (row % 4) for row in range(160)]
    texts = [f"palabra{author}{ending}" for author, ending in zip(authors, endings, strict=True)]
    table = pl.DataFrame({"texto": texts, "autor": authors}).with_columns(odio=pl.col("autor") % 2)
    found = tamiz.compare(table, label="odio", systems="bow-svm", group=group)
    assert found.runs["bow-svm"]["odio_pred"].null_count() == 0
    assert found.leaderboard["accuracy"][0] <= 0.6


def test_an_interrupted_comparison_keeps_its_finished_runs(train, test, tmp_path):
    def interrupt(name, *_):
        if name == "lyr":
            raise KeyboardInterrupt

    options = {"systems": ["bow-svm", "lyr"], "output": tmp_path}
    with pytest.raises(KeyboardInterrupt):
        tamiz.compare(train, test, label="odio", progress=interrupt, **options)
    assert trained(train, test, **options) == {"lyr"}
    assert trained(train, test, **options) == set()


def test_a_run_is_redone_when_anything_behind_it_changes(train, test, tmp_path):
    lexicon = tmp_path / "mine.dic"
    lexicon.write_text("%\n1 anger\n%\nidiota 1", encoding="utf-8")
    options = {"systems": ["bow-svm", "nina-alcocer"], "output": tmp_path}
    both = trained(train, test, **options)
    (tmp_path / "bow-svm.csv").write_text("edited", encoding="utf-8")
    assert trained(train, test, **options) == {"bow-svm"}
    options["lexicon"] = lexicon
    assert trained(train, test, **options) == {"nina-alcocer"}
    assert trained(train, test, seed=1, **options) == both
    flipped = train.with_columns(pl.col("odio").reverse())
    assert trained(flipped, test, seed=1, **options) == both


def test_overlap_with_training_is_noted(train, test):
    copied = train[:3].with_columns(texto="@ana " + pl.col("texto").str.to_uppercase())
    tested = pl.concat([test, copied])
    found = tamiz.compare(
        train, tested, label="odio", systems="bow-svm", second_corpus=test[:10].vstack(train[3:])
    )
    assert found.notes[0].startswith("3 of the 33 test texts")
    assert found.notes[1].startswith("10 texts of the second corpus")


def test_several_labels_with_blanks_and_a_class_that_the_test_lacks(train, test):
    kind = pl.when(pl.col("odio") == "sí").then(pl.lit("insulto"))
    extra = pl.DataFrame({"texto": ["zzz"] * 9, "odio": "sí", "tipo": "amenaza"})
    learnt = pl.concat([train.with_columns(tipo=kind), extra], how="diagonal")
    odd = pl.DataFrame({"texto": ["zzz", " "], "odio": "sí", "tipo": "insulto"})
    tested = pl.concat([test.with_columns(tipo=kind), odd], how="diagonal")
    found = tamiz.compare(learnt, tested, label=["odio", "tipo"], systems="bow-svm")
    assert found.runs["bow-svm"]["tipo_pred"][-2:].to_list() == ["amenaza", None]
    assert found.labels["odio"].classes == ["no", "sí"]
    assert found.labels["tipo"].items == 14


def test_all_skips_what_cannot_run_and_says_why(train, test, monkeypatch):
    monkeypatch.setitem(sys.modules, "xgboost", None)
    monkeypatch.setattr(comparison, "SYSTEMS", ["uach-2020", "uach-2019", "lyr"])
    found = tamiz.compare(
        train, test, label="odio", systems="all", sentence_encoder="./not/a/folder"
    )
    assert list(found.runs) == ["lyr"]
    assert "'systems' extra" in found.skipped["uach-2020"]
    assert "--vectors" in found.skipped["uach-2019"]
    with pytest.raises(tamiz.TamizError, match="'systems' extra"):
        tamiz.compare(train, test, label="odio", systems=["lyr", "uach-2020"])


def test_the_base_install_is_enough_for_the_classical_systems(files, resources):
    names = [name for name, kind in SYSTEMS.items() if not kind.modules and name != "tamiz"]
    script = (
        "import sys, tamiz;"
        f"tamiz.compare(*sys.argv[1:], label='odio', systems={names}, **{resources});"
        "print(*{'torch', 'transformers', 'xgboost', 'emoji'} & sys.modules.keys())"
    )
    done = subprocess.run([sys.executable, "-c", script, *files], capture_output=True, check=True)
    assert not done.stdout.strip()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"systems": "svm"}, "no system 'svm'.*bow-svm"),
        ({"systems": "lyr.best"}, "no variant 'best'.*frequency"),
        ({"systems": []}, "at least one"),
        ({"label": "hate"}, "no column 'hate'"),
        ({"label": "id"}, "different class"),
        ({"positive": "maybe"}, "positive class 'maybe'"),
        ({"by": "mes"}, "no column 'mes'"),
        ({"metadata": "Odio"}, "both a label and an input"),
        ({"group": "autor"}, "--group"),
        ({"vectors": "none.vec"}, "no file none.vec"),
        ({"encoders": 0}, "1 or more"),
    ],
)
def test_mistakes_are_found_before_training(train, test, options, message):
    def fail(*_):
        pytest.fail("training began")

    with pytest.raises(tamiz.TamizError, match=message):
        tamiz.compare(train, test, **{"label": "odio", "systems": "lyr"} | options, progress=fail)


@pytest.mark.parametrize("no", ["neutro", "no"])
def test_labels_written_otherwise_in_the_test_are_refused(train, test, no):
    renamed = test.with_columns(pl.col("odio").replace({"sí": "odio", "no": no}))
    with pytest.raises(tamiz.TamizError, match="the same way in both"):
        tamiz.compare(train, renamed, label="odio", systems="lyr")


def test_a_run_never_replaces_an_input(cli, train, tmp_path):
    train.write_csv(tmp_path / "lyr.csv")
    done = cli("compare", tmp_path / "lyr.csv", "--label=odio", "--system=lyr", "-o", tmp_path)
    assert done.code == 2
    assert "also an input" in done.err
    assert tamiz.read(tmp_path / "lyr.csv").equals(train)


@pytest.mark.parametrize("positive", [None, "odio"])
def test_a_test_with_no_positive_keeps_the_positive_class(positive):
    texts = [f"{word} {n}" for word in ("idiota", "gracias") for n in range(6)]
    rows = pl.DataFrame({"text": texts, "x": ["odio"] * 6 + ["neutro"] * 6})
    found = tamiz.compare(rows, rows[6:], label="x", systems="bow-svm", positive=positive)
    assert found.labels["x"].positive == "odio"


def test_a_run_is_the_same_when_reused_and_holds_no_other_answers(tmp_path):
    texts = [f"{word} {n}" for word in ("idiota", "gracias") for n in range(6)]
    rows = pl.DataFrame({"text": texts, "x": ["1"] * 6 + ["0"] * 6, "x_pred": ["0"] * 12})
    first, again = (
        tamiz.compare(rows, rows, label="X", systems="bow-svm", output=tmp_path).runs["bow-svm"]
        for _ in range(2)
    )
    assert first.schema == again.schema == dict.fromkeys(["text", "x", "X_pred"], pl.String)
    assert first.equals(again)
