"""Results and sheets that could give a page a false figure, or give a person away."""

import polars as pl
import pytest

import tamiz
from tamiz import TamizError


def test_a_tables_order_does_not_settle_day_and_month(results):
    newest_first = results.with_columns(time=pl.Series(["02/06/2024"] * 300 + ["07/04/2024"] * 300))
    with pytest.raises(TamizError, match="--date-order"):
        tamiz.build_report(newest_first, time="time")


@pytest.mark.parametrize("mention", ["@ana.quiroz", "@Ana-Quiroz", "@\u2068Ana Quiroz\u2069"])
def test_no_part_of_a_mention_is_a_marking_word(results, mention):
    frame = results.with_columns(pl.col("text").str.replace("Eustaquia", f"tod@s {mention}"))
    assert set(tamiz.build_report(frame).words["word"]) == {"zoquete", "todos"}


def test_an_account_is_one_group_in_any_case(results):
    frame = results.with_columns(mentions=pl.Series([["AnaV"], ["AnaV", "anav"], ["ANAV"]] * 200))
    found = tamiz.build_report(frame, by="mentions").figures.filter("with_retweets", view="group")
    assert found.select("group", "posts").rows() == [("AnaV", 600)]


def test_authors_are_not_passed_off_as_posts(results, model):
    by_author = tamiz.classify(results, model=model, author="author").results
    with pytest.raises(TamizError, match="report with --by author"):
        tamiz.build_report(by_author)
    profiles = by_author.select("author", "posts", "tema_pred", "tema_score")
    assert "it counts authors" in tamiz.build_report(profiles).to_html(lang="en")


def test_a_kind_leads_as_a_share_of_its_parent(cli, results, tmp_path):
    kinds = pl.when("odio_pred").then(pl.Series(["burla", "insulto", "insulto"] * 200))
    tamiz.write(results.with_columns(tipo_pred=kinds), tmp_path / "r.csv")
    page = tmp_path / "r.html"
    done = cli("report", tmp_path / "r.csv", "--label", "tipo", "--lang", "en", "-o", page)
    assert done.err.startswith("tipo insulto, among odio: ")
    assert f"of the {results['odio_pred'].sum()} posts flagged for odio." in page.read_text("utf-8")


def test_filtered_results_are_known_whatever_the_classes_are_called(results):
    named = results.with_columns(odio_pred=pl.lit("ofensivo"), flagged="odio_pred")
    assert tamiz.build_report(named.filter("flagged")).all_flagged
    clean = named.filter(~pl.col("flagged")).with_columns(odio_pred=pl.lit("neutro"))
    assert not tamiz.build_report(clean).all_flagged


def test_a_group_named_like_an_output_is_not_read_as_labels(results):
    frame = results.with_columns(zona_pred="zona", Zona="zona").drop("zona")
    sheet = tamiz.sample(frame, 60, label="odio", by="Zona")
    sheet = sheet.with_columns(odio=results["verdad"][sheet["tamiz_row"] - 1])
    figures = tamiz.build_report(frame, checked=sheet).figures
    assert set(figures.filter(label="zona")["basis"]) == {"model"}


@pytest.mark.parametrize(
    "edit",
    [
        lambda sheet: sheet.with_columns(odio=pl.lit("no")).rename({"odio": "agresivo"}),
        lambda sheet: sheet.with_columns(ana=pl.lit("no")),
        lambda sheet: pl.concat([pl.DataFrame({"text": ["Instrucciones"]}), sheet], how="diagonal"),
    ],
)
def test_a_rearranged_sheet_is_not_drawn_over(cli, results, tmp_path, edit):
    tamiz.write(results, tmp_path / "r.csv")
    draw = ("sample", tmp_path / "r.csv", "--by", "zona", "-o", sheet := tmp_path / "s.xlsx")
    assert cli(*draw).code == cli(*draw).code == 0
    tamiz.write(edit(tamiz.read(sheet)), sheet)
    assert "--overwrite" in cli(*draw).err
