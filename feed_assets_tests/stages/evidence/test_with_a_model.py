"""Claims, names and answers, from the question to what is stored, through the real client."""

import json
import tarfile
from pathlib import Path

import pytest

from feed_assets.core.settings import load_settings
from feed_assets.engine.cost import Job
from feed_assets.stages.claims.finding import PROMPT, forecast
from feed_assets_tests.samples import write_video
from feed_assets_tests.stages.evidence import show
from feed_assets_tests.stages.evidence.show import COUNTED, FLIPPED, INFLATED, TIDIED
from feed_assets_tests.stand_ins.models import Message, api_error

VERSION_1 = Path(__file__).parents[2] / "store" / "formats" / "version-1-claims.tar.xz"
QUESTION = "How many heat pumps were sold?"


@pytest.fixture
def model(feed, paid_model, embeddings, tmp_path):
    paid_model.replies = dict(show.REPLIES)
    feed.configure(**show.SETTINGS)
    show.write_show(tmp_path / "show")
    return paid_model


def kept(feed):
    return dict(feed.rows("select claim, is_confirmed from claim_evidence"))


def rejected(feed):
    return dict(feed.rows("select claim, reason_code from rejected_claims"))


def unbounded(schema):
    if isinstance(schema, dict):
        is_open = schema.get("type") in ("array", "string") and not {"maxItems", "maxLength", "enum"} & schema.keys()
        return is_open or any(map(unbounded, schema.values()))
    return False


def statements(*said):
    listed = [{"text": text, "support": [{"passage": 99, "quote": quote}]} for text, quote in said]
    return lambda data: {"statements": listed}


def test_code_and_then_a_model_check_each_claim_once(feed, model):
    feed("run", "show")
    assert "1 not supported, 1 number not said" in feed("claims").out

    assert kept(feed) == {TIDIED: True, COUNTED: True}
    assert rejected(feed) == {INFLATED: "number_not_said", FLIPPED: "not_supported"}
    assert ("We uh sold 13 000 heat pumps", "TOMAS") in feed.rows("select quote, speaker from claim_evidence")
    assert feed.value("select count(*) from spend where stage = 'assertions' and charged_usd > 0") == 5
    assert ("Gaia", ["GIA satellite"]) in feed.rows("select name, surface_forms from entities")
    assert set(feed.column("select name from rejected_names where video_id = 'episode0001'")) == {
        "Kepler Satellite",
        "Acme",
    }
    for schema in ("ClaimsFound", "NamesFound", "VoicesHeard"):
        (asked,) = [question for question in model.questions(schema) if question["title"] == "Episode 1"]
        assert (asked["channel"], asked["date"], asked["speakers"]) == ("Baking", "2026-03-01", ["INES", "TOMAS"])
        assert "go?\nTOMAS: We uh sold" in asked["transcript"]
    assert [len(question["passages"]) for question in model.questions("Rulings")] == [1, 1]
    assert not any(unbounded(request.json.get("response_format")) for request in model.requests if request.body)

    asked = len(model.questions())
    write_video(feed.folder / "show", "episode0002", "Episode 2", show.EPISODES["episode0002"], upload_date="20260309")
    feed.configure(claims={"max_assertions_per_episode": 1, "min_confidence": 0.5})
    feed("claims", "--reprocess")
    assert len(model.questions()) == asked


def test_the_ruling_is_forecast_and_capped(feed, model):
    settings = load_settings(feed.folder / "feed.yaml", {})
    jobs = [Job(3600, None, 1)]
    reading = PROMPT.forecast(settings.models.of("claims"), jobs)
    assert all(whole > part for whole, part in zip(forecast(settings, jobs), reading, strict=True))

    feed("run", "show")
    model.replies["Rulings"] = lambda data: api_error(401, "bad_key")
    feed("claims", status=None)
    model.replies["Rulings"] = show.rule
    model.requests.clear()
    feed.configure(budget={"run_usd": 0.001})
    feed("claims", status=None)

    assert (model.questions("Rulings"), kept(feed)) == ([], {})
    assert "cap_reached" in feed.column("select kind from failures")


def test_a_reply_that_rates_no_voice_quarantines_nothing(feed, model):
    model.replies["VoicesHeard"] = lambda data: {"voices": [{"name": "Ines", "strength": 1}], "fidelity": 1}
    assert "rated none of the lens's voices" in feed("run", "show", status=1).err
    assert feed.value("select count(*) from quarantine") == 0


def test_a_claim_with_no_ruling_is_not_kept_and_a_failed_ruling_is_an_error(feed, model):
    feed("run", "show")
    model.replies["Rulings"] = lambda data: Message("?") if "40 new" in json.dumps(data) else {"rulings": []}

    assert "not in the form asked for" in feed("claims", status=1).err

    assert (kept(feed), rejected(feed)[TIDIED]) == ({}, "not_confirmed")
    assert feed.column("select status from episode_status order by video_id") == ["processed", "error", "processed"]


def test_what_version_1_stored_is_checked_again_at_no_cost(feed, model):
    with tarfile.open(VERSION_1) as packed:
        packed.extractall(feed.root, filter="data")
    assert kept(feed) == {INFLATED: False, FLIPPED: False, COUNTED: False}
    assert rejected(feed) == {TIDIED: "quote_not_found"}
    feed.configure(lens={"voices": [show.VOICE | {"weight": 3}]}, claims={"max_episodes_per_run": 1})

    feed("run", "show")
    assert "--confirm" in feed("claims", status=None).out

    assert model.questions() == []
    assert "TOMAS" not in feed.value("select text from transcripts where video_id = 'episode0001'")
    assert kept(feed) == {TIDIED: False, FLIPPED: False, COUNTED: False}
    assert rejected(feed) == {INFLATED: "number_not_said"}
    assert "Gaia" in feed.column("select name from entities")
    assert feed.rows("select distinct strength, weight from video_voices") == [(0.8, 3)]

    feed("claims", "--confirm", status=None)
    assert kept(feed) == {TIDIED: True, COUNTED: True}
    assert len(model.questions()) == len(model.questions("Rulings")) == 2


@pytest.mark.parametrize("fault", [Message('{"names": [', "length"), api_error(400, "context_length_exceeded")])
def test_what_does_not_fit_is_asked_in_smaller_parts_and_then_explained(feed, model, tmp_path, fault):
    lines = [f"We spoke with Maria Okafor about the roof on day {number}." for number in range(80)]
    write_video(tmp_path / "long", "longtalk001", "A long talk", [*lines, "Then she flew to Norway."])
    write_video(tmp_path / "long", "longtalk002", "A hard talk", [f"{line} It is hard." for line in lines])
    feed.configure(lens={"voices": []})
    model.replies["NamesFound"] = lambda data: (
        fault if len(data["transcript"]) > 2000 or "hard" in data["transcript"] else show.find_names(data)
    )

    said = feed("run", "long", status=1).err

    assert "even with 1/8 of the text" in said
    assert '{"names"' not in said
    assert feed.rows("select video_id, name from entities order by 1") == [
        ("longtalk001", "Norway"),
        ("longtalk002", "Maria Okafor"),
    ]


def test_ask_checks_numbers_and_meaning_and_says_what_became_of_its_answer(feed, model):
    feed("run", "show")
    sound, inflated = (TIDIED, "we sold 13,000 heat pumps"), (INFLATED, "made 10 million dollars")
    flipped = (FLIPPED, "prices fell by 8% in Norway")

    model.replies["CitedAnswer"] = statements(sound, inflated, flipped)
    answer = feed("ask", QUESTION, "--json").json
    assert (answer["text"], answer["dropped"]) == (f"{TIDIED} [1]", {"number_not_said": 1, "not_supported": 1})
    assert (answer["citations"][0]["text"], answer["citations"][0]["speaker"]) == (
        "We uh sold 13 000 heat pumps",
        "TOMAS",
    )
    (asked,) = model.questions("CitedAnswer")
    assert json.dumps(asked).count("13 000") == 1
    assert all(passage["channel"] == "Baking" and passage["date"] for passage in asked["passages"])

    model.replies["CitedAnswer"] = statements(inflated)
    said = feed("ask", "How much did the heat pumps make?").out
    assert "no answer" not in said
    assert "“$10 billion” is not what is said" in said
    assert "10 million dollars" in said

    too_long = api_error(400, "context_length_exceeded")
    model.replies["CitedAnswer"] = lambda data: too_long if len(data["passages"]) > 1 else statements(sound)(data)
    assert feed("ask", "Were heat pumps sold?", "--json").json["text"] == f"{TIDIED} [1]"

    model.replies["CitedAnswer"] = lambda data: Message('{"statements": [', "length")
    answer = feed("ask", "Who sold heat pumps?", "--json", status=None).json
    assert (answer["kind"], answer["fault"], bool(answer["citations"])) == ("passages", "cut_off", True)
