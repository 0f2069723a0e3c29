import json

import httplib2
import polars as pl
import pytest
from googleapiclient import discovery
from googleapiclient.errors import HttpError

import tamiz
from tamiz.server.perspective.attributes import severe

PATH = "/v1alpha1/comments:analyze?key=anything"
OUTPUTS = {
    "TOXICITY": "toxic",
    "INSULT": "aggressive",
    "PROFANITY": "profane",
    "THREAT": "threat",
    "IDENTITY_ATTACK": "identity_attack",
}


def request(text="Cállate, idiota", attributes=("TOXICITY",), **fields):
    requested = {name: {} for name in attributes}
    return {"comment": {"text": text}, "requestedAttributes": requested, **fields}


def google_client(service, key="anything"):
    """Given its own `http`, it looks for no credentials and goes through no proxy."""
    return discovery.build(
        "commentanalyzer",
        "v1alpha1",
        developerKey=key,
        discoveryServiceUrl=f"{service.url}/$discovery/rest?version=v1alpha1",
        static_discovery=False,
        cache_discovery=False,
        http=httplib2.Http(proxy_info=None),
    )


def test_googles_client_gets_the_librarys_scores(service, posts):
    names = [*OUTPUTS, "SEVERE_TOXICITY", "INSULT_EXPERIMENTAL"]
    with google_client(service) as client:
        for post, row in zip(posts, tamiz.load().predict(posts).to_dicts(), strict=True):
            body = request(post, names, languages=["es-MX"], clientToken="ñ7", doNotStore=True)
            expected = {name: row[f"{output}_score"] for name, output in OUTPUTS.items()}
            expected["INSULT_EXPERIMENTAL"] = expected["INSULT"]
            harms = ("aggressive", "threat", "identity_attack", "misogynous")
            expected["SEVERE_TOXICITY"] = severe(*(row[f"{name}_score"] for name in harms))
            assert client.comments().analyze(body=body).execute() == {
                "attributeScores": {
                    name: {"summaryScore": {"value": value, "type": "PROBABILITY"}}
                    for name, value in expected.items()
                },
                "languages": ["es"],
                "detectedLanguages": ["es"],
                "clientToken": "ñ7",
            }
        decision = {"comment": {"text": "hola"}, "attributeScores": {}, "clientToken": "a"}
        assert client.comments().suggestscore(body=decision).execute() == {"clientToken": "a"}


def test_googles_client_with_a_key_and_its_errors(start):
    service = start(key="a+b/c=")
    with google_client(service, "a+b/c=") as client, pytest.raises(HttpError) as raised:
        client.comments().analyze(body=request(languages=["fr"])).execute()
    assert raised.value.status_code == 400
    assert raised.value.error_details == [
        {
            "@type": "type.googleapis.com/google.commentanalyzer.v1alpha1.Error",
            "errorType": "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
            "languageNotSupportedByAttributeError": {
                "detectedLanguages": ["fr"],
                "attribute": "TOXICITY",
            },
        }
    ]
    with google_client(service, "wrong") as client, pytest.raises(HttpError) as raised:
        client.comments().analyze(body=request()).execute()
    assert raised.value.status_code == 401


def test_severe_needs_aggression_and_a_harm():
    assert severe(aggressive=0.99, threat=0, identity_attack=0, misogynous=0) == 0
    assert severe(aggressive=0.1, threat=0, identity_attack=0.9, misogynous=0.9) == 0.1
    assert severe(aggressive=0.9, threat=0.8, identity_attack=0, misogynous=0) == 0.8
    assert severe(aggressive=0.9, threat=0.5, identity_attack=0.1, misogynous=0.5) == 0.75


def test_spans_are_sentences_in_utf16_units(service):
    sentences = ["😂😂 Qué buen día.", "Eres un idiota 🖕!", "Adiós, amigo \ud83d"]
    text = f"  {sentences[0]} {sentences[1]}\n\n{sentences[2]}"
    answer = service.post(PATH, request(text, spanAnnotations=True)).json
    spans = answer["attributeScores"]["TOXICITY"]["spanScores"]
    units = text.encode("utf-16-le", "surrogatepass")
    cut = [units[2 * span["begin"] : 2 * span["end"]] for span in spans]
    assert [part.decode("utf-16-le", "surrogatepass") for part in cut] == sentences
    expected = tamiz.load().predict(sentences)["toxic_score"].to_list()
    assert [span["score"]["value"] for span in spans] == expected


def test_an_attribute_below_its_threshold_is_left_out(service):
    attributes = {"THREAT": {"scoreThreshold": 0.99}, "INSULT": {"scoreThreshold": 0}}
    answer = service.post(PATH, request("Buenos días") | {"requestedAttributes": attributes})
    assert list(answer.json["attributeScores"]) == ["INSULT"]


@pytest.mark.parametrize(
    "body",
    [
        "{comment: {text: 'Cállate, idiota'}, requestedAttributes: {TOXICITY: {}}, }".encode(),
        {"comment": {"text": "Cállate, idiota"}, "requested_attributes": {"TOXICITY": None}},
        request(languages=None, spanAnnotations=None, clientToken=None, context=None),
        request(languages="es", sessionId="s", communityId="c", context={"entries": []}),
        request(languages=[]),
        request(attributes=["TOXICITY", "FLIRTATION"], dropUnsupportedAttributes=True),
    ],
)
def test_other_ways_to_ask_the_same(service, body):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert service.post(PATH, body, form).json == service.post(PATH, request()).json


@pytest.mark.parametrize(
    ("body", "error_type"),
    [
        ({}, "COMMENT_EMPTY"),
        (request(" \n"), "COMMENT_EMPTY"),
        (request("\u200b"), "COMMENT_EMPTY"),
        (request("ñ" * 10_241), "COMMENT_TOO_LONG"),
        (request(attributes=[]), "NO_REQUESTED_ATTRIBUTES"),
        (request(attributes=["TOXICITY", "FLIRTATION"]), "INVALID_REQUEST"),
        (request(languages=["en"]), "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"),
        (request(languages=["es", "est"]), "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"),
        (request() | {"comment": {"text": "<b>a</b>", "type": "HTML"}}, "INVALID_REQUEST"),
        (request() | {"requestedAttributes": {"THREAT": {"scoreType": "RAW"}}}, "INVALID_REQUEST"),
        (request() | {"comment": "hola"}, "INVALID_REQUEST"),
        (b"{comment", "INVALID_REQUEST"),
        (b"\xff", "INVALID_REQUEST"),
    ],
)
def test_errors_have_their_type(service, body, error_type):
    answer = service.post(PATH, body)
    error = answer.json["error"]
    assert (answer.status, error["code"], error["status"]) == (400, 400, "INVALID_ARGUMENT")
    assert error["details"][0]["errorType"] == error_type


def test_the_longest_comment_and_a_cut_token(service):
    answer = service.post(PATH, request("ñ" * 10_240, clientToken="\ud83d"))
    assert json.loads(answer.content.decode("utf-8"))["clientToken"] == "\ud83d"


def test_languages_can_be_dropped_or_ignored(service, start):
    dropped = service.post(PATH, request(languages=["en"], dropUnsupportedAttributes=True))
    assert dropped.json["attributeScores"] == {}
    ignored = start(ignore_languages=True).post(PATH, request(languages=["en"]))
    assert ignored.json == service.post(PATH, request()).json


def test_each_attribute_comes_from_the_first_model_that_covers_it(start, own_model):
    body = request("compra la oferta", ["TOXICITY", "THREAT"])
    scores = start(own_model, "abuse").post(PATH, body).json["attributeScores"]
    for name, model in (("TOXICITY", own_model), ("THREAT", tamiz.load())):
        expected = model.predict(["compra la oferta"])[f"{OUTPUTS[name]}_score"][0]
        assert scores[name]["summaryScore"]["value"] == expected
    alone = start(own_model).post(PATH, body)
    assert (alone.status, "THREAT" in alone.message) == (400, True)


@pytest.mark.parametrize("rude_rows", [20, 40])
@pytest.mark.parametrize("classes", [("borrar", "dejar"), ("tóxico", "no"), (1, 0), (2, 1)])
def test_toxicity_is_of_the_harmful_class_whichever_is_positive(start, classes, rude_rows):
    rude = [f"cállate pinche idiota {n}, eres una basura" for n in range(rude_rows)]
    kind = [f"muchas gracias {n}, qué buena nota" for n in range(30)]
    labels = [classes[0]] * len(rude) + [classes[1]] * len(kind)
    frame = pl.DataFrame({"texto": rude + kind, "toxic": labels})
    service = start(tamiz.train(frame, label="toxic", positive=classes[rude_rows > 30]))
    high, low = (
        service.post(PATH, request(text)).json["attributeScores"]["TOXICITY"]["summaryScore"]
        for text in (rude[0], kind[0])
    )
    assert high["value"] > 0.8 > 0.2 > low["value"]
