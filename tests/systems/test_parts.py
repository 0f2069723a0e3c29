import numpy as np
import polars as pl
import pytest
from scipy import sparse, stats
from sklearn.feature_selection import chi2, mutual_info_classif
from sklearn.neighbors import KNeighborsClassifier

from tamiz.errors import TamizError, TamizWarning
from tamiz.systems.language import language, language_of
from tamiz.systems.parts import normalisers as n
from tamiz.systems.parts.classifiers import svm
from tamiz.systems.parts.columns import Context
from tamiz.systems.parts.features import ShareStatistics, article_shape
from tamiz.systems.parts.genetic import Evolved
from tamiz.systems.parts.grams import Grams
from tamiz.systems.parts.lexicon import Lexicon
from tamiz.systems.parts.search import Search
from tamiz.systems.parts.selectors import Significant, lexical_availability, mutual_information
from tamiz.systems.parts.stacking import OutOfFold
from tamiz.systems.parts.tagging import parts_of_speech
from tamiz.systems.parts.tokenisers import characters, punctuation, words
from tamiz.systems.parts.vectors import from_file


@pytest.mark.parametrize(
    ("normaliser", "text", "expected"),
    [
        (n.strip_accents, "Año pingüino cayó", "Año pinguino cayo"),
        (n.unpack_hashtags, "#HechosReales2024", "<hashtag> Hechos Reales 2024 <hashtag>"),
        (n.tag_repeats, "calle agresivooooo!!!!", "calle <elongated> agresivo <repeated> !"),
        (
            n.tag_expressions,
            "a@b.mx 5% $20 10:30 1/2/24",
            "<email> <percent> <money> <time> <date>",
        ),
        (n.map_emoticons, "bien :) xD nota:Dos", "bien <happy> <laugh> nota:Dos"),
        (n.tag_marks, "¿¿no?!", "<question> no <question> <exclamation>"),
    ],
)
def test_normalisers(normaliser, text, expected):
    assert normaliser(text).split() == expected.split()


def test_emoji_are_named_in_the_corpus_language():
    assert n.emoji_to_words("🐶", "es").split() == ["cara", "de", "perro"]
    assert n.emoji_to_words("🐶", "en").split() == ["dog", "face"]


def test_grams():
    assert Grams(sizes=[1, 2]).terms("Ya @ana") == ["ya", "<user>", "ya <user>"]
    assert Grams(sizes=[2], skip=1).terms("a b c d") == ["a c", "b d"]
    assert Grams(characters, [3]).terms("año") == [" añ", "año", "ño "]
    assert Grams(punctuation, min_texts=2).fit_transform(["sin", "signos"]).toarray().tolist() == [
        [0],
        [0],
    ]


def test_language_and_part_of_speech():
    assert language_of(["she is in the kitchen"]).code == "en"
    assert language_of(["ella está en la cocina"]).code == "es"
    tags = parts_of_speech(["La casa famosa cantaba lentamente!"], language("es"), None)
    assert tags == ["DET NOUN ADJ VERB ADV PUNCT"]


def test_a_missing_spacy_pipeline_is_named():
    with pytest.raises(TamizError, match="no_such_pipeline"):
        parts_of_speech(["hola"], language("es"), "no_such_pipeline")


def test_a_liwc_dictionary(tmp_path):
    path = tmp_path / "mine.dic"
    path.write_bytes(
        "\ufeff%\r\n1\tanger\r\n2\thome\r\n%\r\nodi*\t1\r\nbaño\t2\r\nodisea\t2\r\n".encode()
    )
    lexicon = Lexicon.read(path)
    assert lexicon.shares(["ODIÓ el baño, odisea", ""]).tolist() == [[0.25, 0.5], [0, 0]]
    assert lexicon.aggressive_words("odio el baño") == ["odio"]
    path.write_text("odio 1", encoding="utf-8")
    with pytest.raises(TamizError, match="not a LIWC dictionary"):
        Lexicon.read(path)


@pytest.mark.parametrize("header", ["", "2 2\n", "\ufeff", "\ufeff2 2\r\n"])
def test_word_vectors(tmp_path, header):
    path = tmp_path / "es.vec"
    path.write_text(f"{header}sol 1 0 \nniño 3 4 \n", encoding="utf-8")
    assert np.allclose(from_file(path, ["niño", "2"]), [[0.6, 0.8], [0, 0]])
    assert np.allclose(from_file(path, ["sol"]), [[1, 0]])
    assert np.allclose(from_file(path, ["luna"]), [[0, 0]])
    with pytest.warns(TamizWarning, match="none of the texts' words"):
        from_file(path, [f"palabra{n}" for n in range(50)])
    path.write_text("luna\t0 2\n", encoding="utf-8")
    assert np.allclose(from_file(path, ["luna"]), [[0, 1]])
    path.write_text("esto no son vectores", encoding="utf-8")
    with pytest.raises(TamizError, match="not a file of word vectors"):
        from_file(path, ["sol"])


def test_mutual_information_is_scikit_learns():
    random = np.random.default_rng(0)
    counts, y = sparse.csr_matrix(random.poisson(0.4, (60, 8))), random.integers(3, size=60)
    assert np.allclose(mutual_information(counts, y), mutual_info_classif(counts.sign(), y))


def test_lexical_availability_decays_with_position():
    found = lexical_availability([[0, 1, 2], []], np.array([0, 1]), 3)
    assert np.allclose(found, np.exp([0, -1.15, -2.3]))


def test_share_statistics_against_a_plain_computation():
    counts = sparse.csr_matrix([[5.0, 1, 0], [0, 1, 5]])
    fitted = ShareStatistics().fit(counts, np.array([0, 1]))
    shares = fitted.shares_[[0, 0, 0, 1, 2], 0]
    expected = [shares.mean(), shares.std(), stats.skew(shares), 0.2, 0.2, 0.6]
    assert np.allclose(fitted.transform(sparse.csr_matrix([[3.0, 1, 1]]))[0, ::2], expected)


def test_article_shape():
    assert np.allclose(article_shape(["SOL rojo\nel sol"]), [[3 / 12, np.log(3), 0.5]])


def test_context_encodes_numbers_and_categories():
    table = pl.DataFrame({"text": "", "likes": [0, 9, 99, None], "sexo": ["F", "f ", "M", None]})
    found = Context().fit_transform(table)
    assert np.allclose(found[:, 0], np.arcsinh([0, 9, 99, 0]) / np.arcsinh(99))
    assert found[:, 1:].tolist() == [[1, 0], [1, 0], [0, 1], [0, 0]]


def test_chi_squared_drops_an_unrelated_trait():
    y = np.array([0, 1] * 20)
    traits = np.column_stack([[0, 0, 1, 1] * 10, y, np.zeros(40)])
    assert Significant(chi2, 0.05).fit(traits, y).kept_.tolist() == [1]


def test_out_of_fold_features_do_not_know_their_own_label():
    random = np.random.default_rng(0)
    X, y = random.random((200, 2)), random.integers(2, size=200)
    memoriser = OutOfFold(KNeighborsClassifier(1), "predict_proba")
    assert (memoriser.fit_transform(X, y).argmax(1) == y).mean() < 0.65
    assert (memoriser.transform(X).argmax(1) == y).all()


def test_genetic_programming_finds_what_no_linear_blend_can():
    X = np.random.default_rng(0).normal(size=(400, 2))
    y = (X[:, 0] * X[:, 1] > 0).astype(int)
    assert Evolved(programs=3).fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.9


def test_the_search_finds_the_useful_tokeniser():
    def recipe(settings):
        return [Grams(settings["units"])], svm()

    search = Search({"units": [words, punctuation]}, recipe)
    search.fit(["hola!", "hola?"] * 9, np.array([0, 1] * 9))
    assert search.settings_ == {"units": punctuation}
