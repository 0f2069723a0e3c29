import json
import random
import warnings
from contextlib import suppress
from datetime import UTC, datetime

import pytest

from tamiz.errors import TamizError, TamizWarning
from tamiz.files import read

V1_TIME, V2_TIME = "Wed May 01 18:30:00 +0000 2024", "2024-05-01T18:30:00.000Z"
MOMENT = datetime(2024, 5, 1, 18, 30, tzinfo=UTC)
ID, WHOLE = "1790000000000000001", "@candidata el texto entero, agua & luz"
ESCAPED = WHOLE.replace("&", "&amp;")
V1_WHOLE = {"full_text": ESCAPED, "entities": {"user_mentions": [{"screen_name": "candidata"}]}}
V1_LONG = {
    "id_str": ID,
    "created_at": V1_TIME,
    "text": "@candidata el te…",
    "extended_tweet": V1_WHOLE,
    "in_reply_to_status_id_str": "7",
    "user": {"screen_name": "vecina"},
    "lang": "es",
}
V1_RETWEET = {
    "id_str": "2",
    "created_at": V1_TIME,
    "text": "RT @vecina: @candidata el…",
    "retweeted_status": V1_LONG,
    "user": {"screen_name": "eco"},
    "lang": "es",
}
V2_LONG = {
    "id": ID,
    "author_id": "10",
    "created_at": V2_TIME,
    "text": "@candidata el te…",
    "note_tweet": {"text": ESCAPED, "entities": {"mentions": [{"username": "candidata"}]}},
    "referenced_tweets": [{"type": "replied_to", "id": "7"}],
    "lang": "es",
}
V2_RETWEET = {
    "id": "2",
    "author_id": "11",
    "created_at": V2_TIME,
    "text": "RT @vecina: @candidata el…",
    "referenced_tweets": [{"type": "retweeted", "id": ID}],
    "lang": "es",
}
USERS = [{"id": "10", "username": "vecina"}, {"id": "11", "username": "eco"}]
INCLUDES = {"users": USERS, "tweets": [V2_LONG]}
STREAMS = {
    "v1": [V1_LONG, V1_RETWEET],
    "v2 page": [{"data": [V2_LONG, V2_RETWEET], "includes": INCLUDES}],
    "v2 stream": [{"data": tweet, "includes": INCLUDES} for tweet in (V2_LONG, V2_RETWEET)],
    "v2 flattened": [
        V2_LONG | {"author": USERS[0]},
        V2_RETWEET | {"author": USERS[1], "referenced_tweets": [V2_LONG | {"type": "retweeted"}]},
    ],
}
TWEETS = [
    (ID, WHOLE, "vecina", MOMENT, "7", ["candidata"], False, "es"),
    ("2", WHOLE, "eco", MOMENT, None, ["candidata"], True, "es"),
]
ARCHIVE = [{"tweet": {"id_str": ID, "created_at": V1_TIME, **V1_WHOLE}}]
TELEGRAM = {
    "name": "Colonia",
    "messages": [
        {"id": 1, "type": "service", "date": "2024-05-01T12:00:00", "actor": "Ana", "text": ""},
        {
            "id": 2,
            "type": "message",
            "date": "2024-05-01T12:30:00",
            "from": "Ana",
            "from_id": "user123",
            "reply_to_message_id": 1,
            "text": ["hola ", {"type": "mention", "text": "@beto"}, {"type": "bold", "text": "!"}],
        },
        {"id": 3, "type": "message", "date": "2024-05-01T12:31:00", "from_id": 123, "text": "sí"},
    ],
}
ANDROID = """\
1/5/24, 12:05\u202fa. m. - Los mensajes y las llamadas están cifrados de extremo a extremo.
1/5/24, 12:06\u202fa. m. - Ana cambió el nombre del grupo a "Vecinos: calle 5"
1/5/24, 3:18\u202fp.\xa0m. - Ana: aviso: hay junta

trae sillas @5215550000
13/5/24, 12:00\u202fp. m. - Beto: <Multimedia omitido>
13/5/24, 12:01\u202fp. m. - Beto: Se eliminó este mensaje.
13/5/24, 12:02\u202fp. m. - Beto: va <Se editó este mensaje.>
"""
IOS = """\
[5/1/24, 00:05:00] Vecinos: \u200eLos mensajes y las llamadas están cifrados de extremo a extremo.
[5/1/24, 00:06:00] Vecinos: \u200eAna creó este grupo
[5/1/24, 15:18:00] ~\u202fAna: aviso: hay junta

trae sillas @5215550000
\u200e[5/13/24, 12:00:00] Beto: \u200eimagen omitida
[5/13/24, 12:01:00] Beto: sticker omitido
[5/13/24, 12:02:00] Beto: va \u200eimagen omitida
""".replace("\n", "\r\n")


def lines(items):
    return "".join(json.dumps(item) + "\n" for item in items)


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
@pytest.mark.parametrize("shape", STREAMS)
def test_tweets_come_with_their_whole_text(saved, shape, name):
    frame = read(saved(lines(STREAMS[shape]), name))
    assert " ".join(frame.columns) == "id text author time reply_to mentions is_retweet lang"
    assert frame.rows() == TWEETS


def test_a_broken_line_in_a_stream_is_reported_and_the_rest_kept(saved):
    content = '{"id_str": "cor\n' + lines([V1_LONG, {"limit": {"track": 5}}, V1_RETWEET])
    with pytest.warns(TamizWarning) as notes:
        assert read(saved(content, "a.jsonl")).rows() == TWEETS
    assert [str(note.message)[:14] for note in notes] == ["Skipped line 1", "Skipped line 3"]


def test_an_archive_by_its_file_or_its_folder(saved, tmp_path):
    (tmp_path / "data").mkdir()
    path = saved("window.YTD.tweets.part0 = " + json.dumps(ARCHIVE, indent=2), "data/tweets.js")
    expected = [(ID, WHOLE, None, MOMENT, None, ["candidata"], False, None)]
    assert read(path).rows() == read(tmp_path).rows() == expected


def test_an_archives_long_posts_are_whole(saved, tmp_path):
    start = "Tú & yo https://t.co/a vamos a decirlo todo, de una vez y sin prisa"
    cut = f"@ana {start.replace('&', '&amp;')}… https://t.co/b"
    texts = [("10:00:01", cut), ("10:00:01", "Otro del hilo"), ("11:00:00", cut)]
    reply = {"user_mentions": [{"screen_name": "ana"}]}
    tweets = [
        {"id_str": "1", "full_text": text, "created_at": f"Wed May 01 {at} +0000 2024"}
        for at, text in texts
    ]
    content = json.dumps([{"tweet": tweet | {"entities": reply}} for tweet in tweets])
    path = saved(f"window.YTD.tweets.part0 = {content}", "tweets.js")
    saved("window.YTD.note_tweet.part0 = [ ]", "note-tweet.js")
    before = read(path)
    core = {"text": f"{start}, @beto: eres un idiota", "mentions": [{"screenName": "beto"}]}
    content = json.dumps([{"noteTweet": {"createdAt": "2024-05-01T10:00:00.000Z", "core": core}}])
    saved(f"window.YTD.note_tweet.part0 = {content}", "note-tweet.js")
    for found in (read(path), read(tmp_path)):
        assert found.select("text", "mentions").row(0) == (f"@ana {core['text']}", ["ana", "beto"])
        assert found[1:].equals(before[1:])


def test_telegram(saved):
    frame = read(saved(json.dumps(TELEGRAM), "result.json"))
    assert frame["text"].to_list() == [None, "hola @beto!", "sí"]
    assert frame.row(1)[2:] == ("Ana", "123", datetime(2024, 5, 1, 12, 30), "1", ["beto"])
    assert frame["author_id"][2] == "123"
    account = {"chats": {"list": [TELEGRAM, TELEGRAM | {"name": "Otra"}]}}
    assert read(saved(json.dumps(account), "result.json"))["chat"][-1] == "Otra"


@pytest.mark.parametrize("chat", [ANDROID, IOS], ids=["android", "ios"])
def test_whatsapp(saved, chat):
    frame = read(saved(chat, "_chat.txt"))
    long = "aviso: hay junta\n\ntrae sillas @5215550000"
    assert frame["text"].to_list() == [None, None, long, None, None, "va"]
    assert frame["author"].to_list()[2:4] == ["Ana", "Beto"]
    assert frame["mentions"][2].to_list() == ["5215550000"]
    assert frame["time"].gather([0, 2, 3]).to_list() == [
        datetime(2024, 5, 1, 0, 5),
        datetime(2024, 5, 1, 15, 18),
        datetime(2024, 5, 13, 12, 0),
    ]


def test_dates_that_could_be_either_are_not_guessed(saved):
    path = saved("1/5/24, 9:00 - Ana: a\n2/5/24, 9:00 - Ana: b\n", "a.txt")
    with pytest.raises(TamizError, match="--date-order dmy"):
        read(path)
    assert read(path, date_order="mdy")["time"][1] == datetime(2024, 2, 5, 9)
    settled = saved("9/5/24, 9:00 - Ana: a\n2/6/24, 9:00 - Ana: b\n", "b.txt")
    assert read(settled)["time"][1] == datetime(2024, 6, 2, 9)


def mutated(value, rng):
    if rng.random() < 0.06:
        return rng.choice([None, [], {}, "", "\ud83d", 10**30, -1.5, True, [[1]], {"text": 1}, "x"])
    if isinstance(value, dict):
        return {key: mutated(item, rng) for key, item in value.items() if rng.random() > 0.03}
    return [mutated(item, rng) for item in value] if isinstance(value, list) else value


def damaged(content, rng):
    content = bytearray(content.encode())
    for _ in range(rng.randrange(4)):
        at = rng.randrange(len(content))
        content[at : at + rng.randrange(3)] = rng.choice(
            [b"", b"\n", b"9", b'"', b"\xff", b"\0", b":", b",", b"\r"]
        )
    return bytes(content)


def test_damaged_exports_give_rows_or_a_clear_error(tmp_path):
    rng, survived = random.Random(0), 0
    for _ in range(600):
        name, content = rng.choice(
            [
                ("a.jsonl", lines(mutated(item, rng) for item in rng.choice([*STREAMS.values()]))),
                ("a.json", json.dumps(mutated(TELEGRAM, rng))),
                ("a.js", "window.YTD.tweets.part0 = " + json.dumps(mutated(ARCHIVE, rng))),
                ("a.txt", rng.choice([ANDROID, IOS])),
                ("a.csv", 'T\n\nid,texto,odio\n1,"a\n""b""",Sí\n2,c,No\n'),
            ]
        )
        (tmp_path / name).write_bytes(
            damaged(content, rng) if rng.random() < 0.6 else content.encode()
        )
        with suppress(TamizError), warnings.catch_warnings(action="ignore", category=TamizWarning):
            survived += read(tmp_path / name).height > 0
    assert survived > 300


def test_a_label_added_to_tweets_is_kept(tmp_path):
    tweet = {"id": "1", "text": "hola", "public_metrics": {}, "source": "web", "odio": 1}
    (tmp_path / "a.jsonl").write_text(json.dumps(tweet), "utf-8")
    found = read(tmp_path / "a.jsonl")
    assert (found["odio"][0], "source" in found) == ("1", False)


def test_an_archives_readme_is_no_post(tmp_path):
    tweets = json.dumps([{"tweet": {"id_str": "1", "full_text": "hola"}}])
    (tmp_path / "tweets.js").write_text(f"window.YTD.tweets.part0 = {tweets}", "utf-8")
    (tmp_path / "README.txt").write_text("This folder holds your data.", "utf-8")
    assert read(tmp_path)["text"].to_list() == ["hola"]


def test_a_caption_is_kept_after_a_marked_attachment(tmp_path):
    chat = "24/05/21, 10:00 - Ana: \u200eIMG-1.jpg (archivo adjunto)\nmira esto\n"
    (tmp_path / "chat.txt").write_text(chat, "utf-8")
    assert read(tmp_path / "chat.txt")["text"].to_list() == ["mira esto"]
