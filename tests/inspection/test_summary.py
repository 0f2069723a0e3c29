import json

import numpy as np
import polars as pl
import pytest

import tamiz


def test_counts_lengths_duplicates_and_conflicts():
    posts = pl.DataFrame(
        {
            "texto": ["Hola mundo @ana", "hola  mundo @bea", "adiós", "adiós", " ", None],
            "odio": ["Sí", "no", "No", "no", "SI ", None],
        }
    )
    found = tamiz.inspect(posts)
    text, (label,) = found["text"], found["labels"]
    assert (text["blank"], text["terms"], text["vocabulary"]) == (2, 8, 4)
    assert (text["lexical_diversity"], text["characters"]["max"]) == (0.5, 16)
    assert found["duplicates"] == {"texts": 2, "extra_rows": 2, "examples": [[1, 2], [3, 4]]}
    assert ([c["count"] for c in label["classes"]], label["blank"]) == ([3, 2], 1)
    assert label["conflicts"] == {"texts": 1, "examples": [[1, 2]]}


def test_imbalance_is_the_2019_overviews():
    places = np.repeat(list("abcdef"), [106, 576, 914, 1266, 322, 316])
    found = tamiz.inspect(pl.DataFrame({"lugar": places}).with_columns(texto=pl.lit("hola")))
    assert found["labels"][0]["imbalance"] == pytest.approx(396.45, abs=0.01)


def test_columns_that_give_the_label_away_and_none_that_do_not():
    rng = np.random.default_rng(0)
    fake = rng.random(300) < 0.5
    posts = pl.DataFrame(
        {
            "texto": [f"nota {n}" for n in range(300)],
            "falsa": fake,
            "fuente": [f"{'sátira' if f else 'diario'} {rng.integers(5)}" for f in fake],
            "enlace": [f"https://{f}.example/{rng.random()}" for f in fake],
            "folio": rng.permutation(300) + 1000 * fake,
            "titular": [
                None if f and n % 4 == 0 else str(rng.random()) for n, f in enumerate(fake)
            ],
            "clave": [str(value) for value in rng.random(300)],
            "tema": rng.integers(120, size=300),
        }
    )
    leaks = tamiz.inspect(posts, label="falsa")["labels"][0]["leaks"]
    assert {leak["column"]: leak["through"] for leak in leaks} == {
        "fuente": "value",
        "enlace": "site",
        "folio": "range",
        "titular": "blanks",
    }


def test_authors_are_counted_once_and_their_traits_found():
    posts = pl.DataFrame(
        {
            "quien": list("aaabbcd"),
            "texto": list("tuvwxyz"),
            "genero": ["f", None, "F", "m", "m", "f", "f"],
            "odio": [0, 1, 0, 0, 0, 1, 1],
        }
    )
    found = tamiz.inspect(posts, author="quien")
    assert (found["authors"]["count"], found["authors"]["posts"]["max"]) == (4, 3)
    assert [(x["name"], x["classes"][0]["count"]) for x in found["labels"]] == [("genero", 3)]
    with pytest.raises(tamiz.TamizError, match="Author 'a' has conflicting labels"):
        tamiz.inspect(posts, author="quien", label="odio")


@pytest.mark.parametrize("rows", ["", "1,hola,sí\n2,adiós,no\n"])
def test_command(cli, tmp_path, rows):
    (tmp_path / "posts.csv").write_text(f"id,texto,odio\n{rows}", encoding="utf-8")
    found = json.loads(cli("inspect", tmp_path / "posts.csv", "--json").out)
    assert [label["name"] for label in found["labels"]] == (["odio"] if rows else [])
    assert "Class imbalance: 0.00" in cli("inspect", tmp_path / "posts.csv", "--label", "odio").out


def test_blanks_and_stray_spaces_make_no_authors():
    posts = pl.DataFrame({"msg": [None, "a", "b", "c"], "quien": [None, "Ana", "Ana ", "Luis"]})
    authors = tamiz.inspect(posts, text="msg", author="quien")["authors"]
    assert (authors["count"], authors["posts"]["max"]) == (2, 2)


def test_a_chat_with_ambiguous_dates(cli, tmp_path):
    (tmp_path / "chat.txt").write_text("03/04/24, 10:15 - Ana: hola\n", "utf-8")
    assert "--date-order" in cli("inspect", tmp_path / "chat.txt").err
    assert cli("inspect", tmp_path / "chat.txt", "--date-order", "dmy").code == 0
