"""Files whose posts could be misread, dropped or overwritten without a word."""

import json
import subprocess
import sys

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import tamiz
from tamiz import TamizError
from tamiz.errors import TamizWarning
from tamiz.files import text_of

INSULT = "Cállate ya, idiota"


@pytest.mark.parametrize(("name", "value"), [("comentarios", "1.2K"), ("post", "https://x.co/1")])
def test_counts_and_links_are_not_the_text(saved, model, name, value):
    path = saved(f'{name},opinion\n{value},"{INSULT}"\n', "a.csv")
    with pytest.raises(TamizError, match=f"{name}' holds numbers or links"):
        tamiz.classify(path, model=model)
    assert text_of(pl.DataFrame({name: [value], "contenido": [INSULT]}))[0] == INSULT
    assert text_of(pl.DataFrame({name: [value], "autor": ["Ana Ruiz"]}))[0] == value
    assert text_of(pl.DataFrame({name: [""], "titulo": [INSULT]}))[0] == ""
    assert text_of(pl.DataFrame({"texto": [value], "autor": ["Ana"]}))[0] == value


def test_a_blank_full_text_gives_way_to_the_short_one(saved, model):
    path = saved("text,full_text\nidiota,\nhoy…,hoy gracias\n", "a.csv")
    found = tamiz.classify(path, model=model).results
    assert found["odio_score"].equals(model.predict(["idiota", "hoy gracias"])["odio_score"])


def test_a_wrappers_message_is_no_post(saved):
    path = saved({"message": "OK", "data": [{"texto": INSULT}], "links": [{"a": 1}]}, "a.json")
    with pytest.warns(TamizWarning, match="Read the list 'data'"):
        assert tamiz.read(path).rows() == [(INSULT,)]


def test_a_posts_own_captions_do_not_replace_it(saved):
    path = saved({"text": INSULT, "images": [{"caption": "Foto"}]}, "a.json")
    assert tamiz.read(path)["text"].to_list() == [INSULT]


def test_records_with_an_author_id_keep_their_columns(saved):
    records = [{"id": 1, "text": INSULT, "author_id": 7, "likes": 3}]
    assert tamiz.read(saved({"data": records}, "a.json")).to_dicts() == records


@pytest.mark.parametrize(
    "item",
    [
        {"tweet": {"id_str": "1", "full_text": INSULT, "odio": 1}},
        {"tweet": {"id_str": "1", "full_text": INSULT}, "odio": 1},
        {"data": [{"id": "1", "text": INSULT, "odio": 1}], "includes": {}},
        {"data": {"id": "1", "text": INSULT, "author_id": "7", "odio": 1}},
    ],
)
def test_a_label_is_kept_in_an_archive_or_a_page(saved, item):
    assert tamiz.read(saved([item], "a.json")).select("text", "odio").rows() == [(INSULT, "1")]


@pytest.mark.parametrize(
    ("stamp", "typed", "kept"),
    [
        ("3/13/24, 10:15 AM - ", f"\u200e{INSULT}", None),
        ("3/13/24, 10:15 AM - ", "Aviso\n15/04/2024 18:00 - Asamblea\ntraigan sillas", None),
        ("[13/03/24, 10:15:00] ", "\u200eENCUESTA:\n¿Quién?", "ENCUESTA:\n¿Quién?"),
        ("[13/03/24, 10:15:00] ", "una • y otra \u200eimagen omitida", "una • y otra"),
        ("[13/03/24, 10:15:00] ", "a.pdf • \u200e3 páginas \u200edocumento omitido", ""),
    ],
)
def test_what_was_typed_in_whatsapp_is_kept(saved, stamp, typed, kept):
    found = tamiz.read(saved(f"{stamp}Ana: {typed}\n{stamp}Beto: va\n", "chat.txt"))
    assert found["text"].fill_null("").to_list() == [typed if kept is None else kept, "va"]


def test_two_phones_chats_in_one_file(saved):
    android, ios = "13/3/24, 10:15 - ", "[14/03/24, 10:15:00] "
    chat = f"{ios}Ana: uno\n{android}Luis salió\n{android}Beto: dos\n{ios}Ana: tres\n"
    found = tamiz.read(saved(chat, "chat.txt")).select("author", "text").rows()
    assert found == [("Ana", "uno"), (None, None), ("Beto", "dos"), ("Ana", "tres")]


@pytest.mark.parametrize(
    ("texts", "encoding"),
    [(["Viva Mexico¡", "Ya basta rateros¡", "Qué asco"], "cp1252"), (["Aquí", "sí"], "cp850")],
)
def test_a_closing_inverted_mark_is_no_sign_of_ms_dos(saved, texts, encoding):
    path = saved("\n".join(["texto", *texts]), "a.csv", encoding)
    assert tamiz.read(path)["texto"].to_list() == texts


def test_no_file_of_an_input_folder_is_overwritten(cli, saved, tmp_path):
    posts = saved([{"id": 1, "text": INSULT}], "a.json")
    done = cli("classify", tmp_path, "--evall", "T", "--label", "toxic", "-o", posts)
    assert "also an input" in done.err
    saved("<author><document>hola</document></author>", "a.xml")
    assert "also an input" in cli("classify", tmp_path, "-o", saved("a:::male", "truth.txt")).err


def test_the_standard_inputs_file_is_not_overwritten(saved):
    path = saved("texto\nhola\n", "a.csv")
    with path.open() as file:
        command = [sys.executable, "-m", "tamiz", "classify", "-", "-o", path]
        assert b"also an input" in subprocess.run(command, stdin=file, capture_output=True).stderr


def test_results_left_in_a_folder_are_not_counted_again(saved, model, tmp_path):
    saved("texto\nhola\n", "a.csv")
    tamiz.classify(tmp_path, tmp_path / "r.csv", model=model)
    with pytest.raises(TamizError, match=r"results \('r.csv'\) beside"):
        tamiz.classify(tmp_path, model=model)


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.xlsx"])
def test_bytes_inside_records_are_written_in_hexadecimal(tmp_path, name):
    images = [[{"bytes": b"ab", "path": "x.jpg"}], None]
    tamiz.write(pl.DataFrame({"texto": ["a", "b"], "images": images}), tmp_path / name)
    first, second = tamiz.read(tmp_path / name)["images"].to_list()
    first = json.loads(first) if isinstance(first, str) else first
    assert (first, second) == ([{"bytes": "6162", "path": "x.jpg"}], None)


def test_a_pandas_table_is_written_unless_only_parquet_can_hold_it(tmp_path):
    tamiz.write(pd.DataFrame({"texto": [INSULT]}), tmp_path / "a.csv")
    assert tamiz.read(tmp_path / "a.csv").rows() == [(INSULT,)]
    pd.DataFrame({"mes": [pd.Period("2024-01")]}).to_parquet(tmp_path / "a.parquet")
    with pytest.raises(TamizError, match=r"'pandas\.period', which only Parquet"):
        tamiz.write(tamiz.read(tmp_path / "a.parquet"), tmp_path / "a.csv")


def test_files_that_nest_a_key_differently_give_it_as_text(saved, tmp_path):
    saved([{"text": "a", "x": {"k": {"z": 1}}}], "a.json")
    saved([{"text": "b", "x": {"k": "v"}}], "b.json")
    assert tamiz.read(tmp_path)["x"].to_list() == ['{"k":{"z":1}}', '{"k":"v"}']


def test_a_parquet_column_of_json_is_text(tmp_path):
    frame = pl.from_arrow(pa.table({"x": pa.array(['{"a":1}'], pa.json_())}))
    tamiz.write(frame, tmp_path / "a.jsonl")
    assert tamiz.read(tmp_path / "a.jsonl").rows() == [('{"a":1}',)]
