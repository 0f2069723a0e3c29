import json

import pandas as pd
import polars as pl
import pytest

import tamiz

GOLD = pl.DataFrame({"tweet_id": [11, 12, 13, 14], "texto": list("wxyz"), "odio": [1, 1, 0, 0]})
REVERSED = GOLD.select("tweet_id", odio_pred="odio").reverse()


def accuracy(gold, run, **options):
    found = tamiz.evaluate(gold, {"run": run}, label="odio", **options)
    return found.to_dict()["runs"][0]["accuracy"]


@pytest.mark.parametrize(
    ("name", "named"), [("tweet_id", None), ("statusId", "tweet_id"), ("id", None)]
)
def test_rows_do_not_match_by_position_against_their_ids(name, named):
    with pytest.raises(tamiz.TamizError, match=f"Column '{name}' of run 'run' and 'tweet_id'"):
        accuracy(GOLD, REVERSED.rename({"tweet_id": name}), id=named)


def test_ids_that_do_not_contradict_the_order_are_no_error():
    assert accuracy(GOLD, REVERSED, id="tweet_id") == 1
    assert accuracy(GOLD, REVERSED.reverse()) == 1
    assert accuracy(GOLD, {"id": [1, 2, 3, 4], "odio_pred": [1, 1, 0, 0]}) == 1
    assert accuracy(GOLD, [1, 1, 0, 0], id="tweet_id") == 1


def test_runs_in_two_orders_cannot_both_match_a_file_with_no_ids():
    run = REVERSED.rename({"tweet_id": "id"})
    with pytest.raises(tamiz.TamizError, match="cannot match by position"):
        tamiz.vote({"a": [1, 1, 0, 0], "b": run, "c": run.reverse()}, label="odio")


def test_the_ids_may_be_a_pandas_index():
    gold, run = (
        pd.DataFrame(frame.rename({"tweet_id": "id"}).to_dict(as_series=False)).set_index("id")
        for frame in (GOLD, REVERSED)
    )
    assert accuracy(gold, run) == accuracy(gold["odio"], run["odio_pred"]) == 1


def test_ids_written_as_floats_match_in_a_submission(tmp_path):
    rows = [{"test_case": "T", "id": float(id), "value": value} for id, value in REVERSED.rows()]
    (tmp_path / "run.json").write_text(json.dumps(rows), encoding="utf-8")
    assert accuracy(GOLD, tmp_path / "run.json", id="tweet_id") == 1


def test_ids_that_merely_differ_show_no_other_order():
    run = {"odio_pred": [1, 1, 0, 0]}
    assert accuracy(GOLD, run | {"tweet_id": ["011", "012", "013", "014"]}) == 1
    assert accuracy(GOLD, run | {"post_id": [b"\xff", b"\xfe", b"\xfd", b"\xfc"]}) == 1
    gold = GOLD.with_columns(note_id=pl.Series([1, 2, 3, 4]))
    assert accuracy(gold, run | {"tweet_id": GOLD["tweet_id"], "note_id": [2, 3, 4, 5]}) == 1


def test_a_submission_takes_its_ids_from_a_pandas_index(tmp_path):
    gold = pd.DataFrame({"id": [3, 1, 4, 2], "odio": [1, 0, 1, 0]}).set_index("id")
    tamiz.write_submission(gold.assign(odio_pred=gold["odio"]), tmp_path / "r.json", test_case="T")
    assert accuracy(gold, tmp_path / "r.json") == 1


def test_an_index_of_labels_is_not_the_answers():
    assert accuracy([1, 0], pd.Series([0, 1], pd.Index([1, 0], name="odio"))) == 0
