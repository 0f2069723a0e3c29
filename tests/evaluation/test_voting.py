import polars as pl
import pytest

import tamiz
from tamiz.evaluation import voting


def run(answers, ids=None):
    ids = ids or range(len(answers))
    return pl.DataFrame({"id": ids, "x_pred": list(answers), "x_score": [0.5] * len(answers)})


def saved(folder, runs):
    paths = [folder / f"{n}.{'csv' if n % 2 else 'parquet'}" for n in range(len(runs))]
    for frame, path in zip(runs, paths, strict=True):
        tamiz.write(frame, path)
    return paths


def test_every_row_is_kept_and_a_tie_goes_to_the_earlier_run():
    runs = [run("acz"), run("bbb"), run("bab"), run("aba")]
    assert tamiz.vote(runs, label="x").frame.to_dict(as_series=False) == {
        "id": [0, 1, 2],
        "x_pred": ["a", "b", "b"],
        "x_agreement": [0.5, 0.5, 0.5],
    }
    assert tamiz.vote(runs[1:3], label="x", weights=[1, 2]).frame["x_pred"][1] == "a"


def test_spellings_agree_and_blanks_abstain():
    runs = [run(["Sí", None, None]), run([True, False, None]), run([0, None, None])]
    found = tamiz.vote(runs, label="x").frame
    assert found["x_pred"].to_list() == ["Sí", "false", None]
    assert found["x_agreement"].to_list() == pytest.approx([2 / 3, 1 / 3, 0])


@pytest.mark.parametrize("shuffled", [False, True])
def test_four_of_five_make_a_silver_corpus_across_batches(cli, tmp_path, monkeypatch, shuffled):
    monkeypatch.setattr(voting, "BATCH_ROWS", 2)
    if not shuffled:
        monkeypatch.setattr(voting, "load", None)  # Files in step are never read whole.
    runs = [run(answers) for answers in ("aaabb", "aaabb", "aaabc", "aabbc", "abbbb")]
    runs[2] = runs[2].reverse() if shuffled else runs[2]
    out = tmp_path / "silver.csv"
    done = cli("vote", *saved(tmp_path, runs), "--label", "x", "-o", out, "--min-agreement", 0.8)
    assert "Kept 3 of 5 rows (60.0%)" in done.err
    assert tamiz.read(out).select("id", "x_pred").rows() == [(0, "a"), (1, "a"), (3, "b")]


@pytest.mark.parametrize(
    ("runs", "message"),
    [
        ([run("aba", [1, 2, 1])] * 2, "repeated: '1'"),
        ([run("aba"), run("ab")], r"Missing \(1\): '2'"),
        ([run("aba"), run("xyx")], "same labels"),
    ],
)
def test_runs_that_do_not_match_leave_no_output(tmp_path, monkeypatch, runs, message):
    monkeypatch.setattr(voting, "BATCH_ROWS", 2)
    with pytest.raises(tamiz.TamizError, match=message):
        tamiz.vote(saved(tmp_path, runs), label="x", output=tmp_path / "out.csv")
    assert not (tmp_path / "out.csv").exists()


def test_a_percentage_is_not_a_share():
    with pytest.raises(tamiz.TamizError, match="from 0 to 1"):
        tamiz.vote([run("a")], label="x", min_agreement=80)


def test_schemes_that_share_only_their_no_are_refused():
    with pytest.raises(tamiz.TamizError, match="same labels"):
        tamiz.vote([run(["OFF", "NO"]), run([True, False])], label="x")


def test_probabilities_vote_for_their_likeliest_class():
    soft = run([{"a": 0.2, "b": 0.8}, {"a": 0.6, "b": 0.4}])
    assert tamiz.vote([soft, soft], label="x").frame["x_pred"].to_list() == ["b", "a"]


@pytest.mark.parametrize("other", [["OFFENSIVE", "NOT"], ["0", "0"]])
def test_a_run_with_its_own_name_for_a_class_is_refused(other):
    with pytest.raises(tamiz.TamizError, match="Give every run the same labels"):
        tamiz.vote([run(["OFF", "NOT"] * 10), run(other * 10)], label="x")


def test_a_run_may_never_give_a_class_and_may_hold_lists_of_one():
    runs = [run("abc" * 10), run([["a"], ["b"], ["b"]] * 10)]
    assert tamiz.vote(runs, label="x").frame["x_agreement"].to_list() == [1, 1, 0.5] * 10


def test_a_run_that_gives_two_labels_shows_that_they_are_two_classes():
    runs = [run("xy" * 10), run("xz" * 10)]
    assert tamiz.vote([*runs, run("yz" * 10)], label="x").rows == 20
    with pytest.raises(tamiz.TamizError, match="Give every run the same labels"):
        tamiz.vote([run("x" * 20), *runs], label="x")


def test_a_vote_of_submissions_can_be_submitted(cli, tmp_path):
    paths, out = [tmp_path / f"{n}.json" for n in range(3)], tmp_path / "voted.json"
    for answers, path in zip(("ab", "bb", "ba"), paths, strict=True):
        tamiz.write_submission(run(answers, [7, 9]), path, test_case="T")
    assert cli("vote", *paths, "--label", "x", "--evall", "T", "-o", out).code == 0
    assert out.read_text() == paths[1].read_text()
    assert (
        "also an input" in cli("vote", *paths, "--label", "x", "--evall", "T", "-o", paths[0]).err
    )


def test_a_blank_can_be_a_vote_for_no_class():
    runs = [run(["a", None]), run([None, None]), run([None, "0"])]
    found = tamiz.vote(runs, label="x", none=0).frame
    assert found["x_pred"].to_list() == ["0", "0"]
    assert found["x_agreement"].to_list() == pytest.approx([2 / 3, 1])
