import json

import numpy as np
import polars as pl
import pytest

import tamiz

LABELS = ["amenaza", "burla", "odio"]


def save(path, values):
    rows = [{"test_case": "T", "id": str(i), "value": value} for i, value in enumerate(values, 1)]
    path.write_text(json.dumps(rows), encoding="utf-8")
    return path


def pyevall(run, gold, measures):
    evaluation = pytest.importorskip("pyevall.evaluation").PyEvALLEvaluation()
    found = evaluation.evaluate(str(run), str(gold), measures).report["metrics"]
    return [found[name]["results"]["average_per_test_case"] for name in measures]


def ours(run, gold, measures):
    found = tamiz.evaluate(gold, [run], label="x").to_dict()["runs"][0]
    return [found[name] for name in measures]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("name", ["run.json", "run.tsv"])
def test_one_label_scores_as_in_pyevall(tmp_path, rng, name):
    gold = save(tmp_path / "gold.json", rng.choice(LABELS, 60).tolist())
    run = tmp_path / name
    tamiz.write_submission(pl.DataFrame({"x_pred": rng.choice(LABELS, 60)}), run, test_case="T")
    expected = pyevall(run, gold, ["Accuracy", "FMeasure", "Precision", "Recall"])
    measures = ["accuracy", "macro_f1", "macro_precision", "macro_recall"]
    assert ours(run, gold, measures) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["run.json", "run.tsv"])
def test_several_labels_score_as_in_pyevall(tmp_path, rng, name):
    lists = [[label for label in LABELS if rng.random() < 0.4] or ["NO"] for _ in range(60)]
    gold, run = save(tmp_path / "gold.json", lists), tmp_path / name
    results = pl.DataFrame({f"{label}_pred": rng.random(60) < 0.4 for label in LABELS})
    tamiz.write_submission(results, run, test_case="T", label=LABELS)
    expected = pyevall(run, gold, ["FMeasure", "Precision", "Recall"])
    measures = ["macro_f1", "macro_precision", "macro_recall"]
    assert ours(run, gold, measures) == pytest.approx(expected)


def test_soft_values_score_as_in_pyevall(tmp_path, rng):
    votes = rng.multinomial(5, [0.5, 0.3, 0.2], 40) / 5
    gold = save(tmp_path / "gold.json", [dict(zip(LABELS, row, strict=True)) for row in votes])
    results = pl.DataFrame(rng.dirichlet([1, 1, 1], 40), [f"x_p_{label}" for label in LABELS])
    run = tmp_path / "run.json"
    tamiz.write_submission(
        results.with_columns(x_pred=pl.lit("odio")), run, test_case="T", soft=True
    )
    expected = pyevall(run, gold, ["CrossEntropy", "MAE"])
    assert ours(run, gold, ["cross_entropy", "mae"]) == pytest.approx(expected)


def test_ids_repeat_across_test_cases(tmp_path):
    (tmp_path / "gold").write_text("es\t1\ta\nes\t2\tb\nen\t1\tb\n", encoding="utf-8")
    (tmp_path / "run").write_text('"es"\t"2"\t"b"\r\n"en"\t"1"\t"a"\r\n"es"\t"1"\t"a"\r\n', "utf-8")
    found = tamiz.evaluate(tmp_path / "gold", tmp_path / "run", label="x", by="test_case").to_dict()
    by_case = {group["group"]: group["runs"][0]["accuracy"] for group in found["by"]["groups"]}
    assert by_case == {"es": 1, "en": 0}


def test_a_broken_line_is_named(tmp_path):
    (tmp_path / "run.tsv").write_text("T\t1\ta\nT\t2\tb\nT\t3\n", encoding="utf-8")
    with pytest.raises(tamiz.TamizError, match="line 3 has 2 columns"):
        tamiz.evaluate(list("aba"), tmp_path / "run.tsv", label="x")


def test_classify_writes_a_submission(cli, tmp_path):
    posts, run = tmp_path / "posts.csv", tmp_path / "run.json"
    posts.write_text("clave,texto\n007,buenos días\n008,pinche pendejo de mierda\n", "utf-8")
    arguments = ["classify", posts, "-o", run, "--mode", "fast", "--evall", "T", "--id", "clave"]
    assert "--label" in cli(*arguments).err
    assert cli(*arguments, "--label", "profane").code == 0
    assert json.loads(run.read_text("utf-8")) == [
        {"test_case": "T", "id": "007", "value": "0"},
        {"test_case": "T", "id": "008", "value": "1"},
    ]


def test_a_soft_list_says_no_as_a_hard_one_does(tmp_path):
    scores = {"a": [0.9, 0.1, 0.8], "b": [0.2, 0.3, 0.7]}
    results = {f"{name}_score": values for name, values in scores.items()}
    results |= {f"{name}_pred": [v > 0.5 for v in values] for name, values in scores.items()}
    hard, soft = tmp_path / "hard.json", tmp_path / "soft.json"
    for path in (hard, soft):
        tamiz.write_submission(results, path, test_case="T", label=["a", "b"], soft=path == soft)
    for gold in (hard, save(tmp_path / "gold.json", [["a"], [], ["a", "b"]])):
        found = tamiz.evaluate(gold, [hard, soft], label="x").to_dict()["runs"]
        assert [run["accuracy"] for run in found] == [1, 1]


@pytest.mark.parametrize("soft", [False, True])
def test_an_output_that_does_not_apply_is_submitted_as_0(tmp_path, soft):
    texts = ["Vete a la cocina, pinche vieja inútil", "Qué buen debate"]
    results = tamiz.load().predict(texts, probabilities=True)
    tamiz.write_submission(results, tmp_path / "r.json", test_case="T", label="target", soft=soft)
    gold, classes = [results["target_pred"][0], "0"], tamiz.load().output("target").classes
    found = tamiz.evaluate(gold, tmp_path / "r.json", label="x", classes=classes)
    assert found.to_dict()["runs"][0]["accuracy"] == 1


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ("x\tid\ttext\nx\t1\thola\n[A]\t2\tadiós\n", "utf-8"),
        ("T\t1\tx\r\nT\t2\t[A]\r\n", "utf-16"),
        ("T\t1\tx\rT\t2\t[A]\r", "utf-8-sig"),
    ],
)
def test_three_columns_with_and_without_a_header(tmp_path, content, encoding):
    (tmp_path / "gold.tsv").write_bytes(content.encode(encoding))
    found = tamiz.evaluate(tmp_path / "gold.tsv", {"run": ["x", "[A]"]}, label="x")
    assert found.to_dict()["runs"][0]["accuracy"] == 1


def test_probabilities_of_no_class_are_named(tmp_path):
    with pytest.raises(tamiz.TamizError, match="no value names a class"):
        tamiz.evaluate(["a", "b"], save(tmp_path / "run.json", [{}, {}]), label="x")
