import numpy as np
import pandas as pd
import polars as pl
import pytest

import tamiz


def scored(gold, run, **options):
    return tamiz.evaluate(gold, {"run": run}, label="x", **options).to_dict()["runs"][0]


@pytest.mark.parametrize("yes", [True, "True", "TRUE"])
def test_a_true_or_false_run_is_read_by_the_positive_class(yes):
    no = False if yes is True else "False"
    assert scored(["Fake", "True"], [yes, no], positive="Fake")["accuracy"] == 1


def test_a_run_that_is_always_true_flags_everything():
    assert scored(["Fake", "True", "True"], [True] * 3, positive="Fake")["positive_f1"] == 0.5


def test_true_for_a_class_called_false_is_ambiguous_under_another_name():
    assert scored([False, True], {"x_pred": [False, True]}, positive=False)["accuracy"] == 1
    with pytest.raises(tamiz.TamizError, match="could mean"):
        scored([False, True], {"fake_pred": [True, False]}, pred="fake_pred", positive=False)


def test_a_rounded_row_of_probabilities_still_has_one_label():
    gold = pl.DataFrame({"x": [{"a": 0.4, "b": 0.3, "c": c} for c in (0.3, 0.3, 0.25)]})
    assert scored(gold, ["a"] * 3)["accuracy"] == 1


def test_a_class_that_the_gold_lacks_is_the_rarer():
    found = tamiz.evaluate(["neutro"] * 2, {"a": ["odio", "neutro"]}, label="x", classes=["odio"])
    assert found.labels["x"].positive == "odio"


@pytest.mark.parametrize("blank", [np.nan, pd.NA])
@pytest.mark.parametrize("holder", [list, lambda labels: np.array(labels, object)])
def test_a_blank_from_pandas_is_no_class(blank, holder):
    assert scored(holder(["a", "b", blank]), ["a", "b", "b"])["accuracy"] == 1


def test_sets_are_lists_of_labels():
    assert scored([{"a", "b"}, {"a"}], [["b", "a"], ["b"]])["accuracy"] == 0.5


def test_none_must_name_a_class_and_leave_one():
    with pytest.raises(tamiz.TamizError, match="--none names 'nda'"):
        scored(["a", "nada"], ["a", "a"], none="nda")
    with pytest.raises(tamiz.TamizError, match="has only 'nada'"):
        scored(["nada"], ["nada"], none="nada")


def test_none_spares_a_yes_or_no_label_beside_the_others():
    gold = {"mis": [1, 1, 0, 0], "cat": ["a", "b", "0", "0"]}
    run = {"mis_pred": [1, 1, 1, 0], "cat_pred": ["a", "b", "a", "0"]}
    found = tamiz.evaluate(gold, {"run": run}, label=["mis", "cat"], none="0").labels
    assert found["mis"].runs[0].macro_f1 == pytest.approx((4 / 5 + 2 / 3) / 2)
    assert found["cat"].classes == ["a", "b"]
    with pytest.raises(tamiz.TamizError, match="--none names '1'"):
        tamiz.evaluate(gold, {"run": run}, label=["mis", "cat"], none="1")


def test_probabilities_of_no_label_make_a_list():
    gold = pl.DataFrame({"x": [{"a": 1, "b": 0}, {"a": 0, "b": 1}, {"a": 0, "b": 0}]})
    assert scored(gold, [["a"], ["b"], []])["accuracy"] == 1


def test_0_in_a_list_is_a_label_like_any_other():
    with pytest.raises(tamiz.TamizError, match="unknown: 0"):
        scored([[1], [2]], [[0, 1], [0, 2]])


def test_a_run_whose_true_is_the_golds_false():
    gold, run = [False, True] * 10, {"fake_pred": [True, False] * 10}
    with pytest.raises(tamiz.TamizError, match="--true-means"):
        scored(gold, run, pred="fake_pred")
    assert scored(gold, run, pred="fake_pred", true_means=False, positive=False)["accuracy"] == 1
    assert scored(gold, run, pred="fake_pred", true_means=True)["accuracy"] == 0


@pytest.mark.parametrize("soft", [False, True])
def test_a_submission_of_lists_is_scored_label_by_label(tmp_path, soft):
    gold = pl.DataFrame({"id": [1, 2], "a": [True, False], "b": [True, True]})
    results = gold.select("id", a_pred="a", a_score=pl.col("a") * 0.9, b_pred=False, b_score=0.1)
    tamiz.write_submission(results, tmp_path / "r.json", test_case="T", label=["a", "b"], soft=soft)
    found = tamiz.evaluate(gold, tmp_path / "r.json", label=["a", "b"]).to_dict()["labels"]
    assert [found[label]["runs"][0]["accuracy"] for label in "ab"] == [1, 0]
    tamiz.write_submission(results, tmp_path / "r.json", test_case="T", label="a")
    with pytest.raises(tamiz.TamizError, match="one --label at a time"):
        tamiz.evaluate(gold, tmp_path / "r.json", label=["a", "b"])


def test_a_label_is_found_in_lists_however_it_is_written_or_is_refused():
    gold, run = {"value": [["A-B"], ["C"]]}, {"r": {"value": [["NO"], ["A-B"]]}}
    found = tamiz.evaluate(gold, run, label=["a_b", "c"]).to_dict()["labels"]
    assert [found[label]["runs"][0]["accuracy"] for label in ("a_b", "c")] == [0, 0.5]
    with pytest.raises(tamiz.TamizError, match="No list in the gold has 'd'"):
        tamiz.evaluate(gold, run, label=["c", "d"])
