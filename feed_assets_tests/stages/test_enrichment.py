"""Relevance, names, links, the vault, answers and the archive, through the real clients."""

import asyncio
import json
import os
import shutil
import sys
from pathlib import Path

import mcp
import pytest
import yaml

from feed_assets.core.settings import load_settings
from feed_assets_tests.samples import BAKING, CYCLING, write_video
from feed_assets_tests.stand_ins.models import Message, ModelServer, Pinecone, api_error
from feed_assets_tests.stand_ins.server import DROP

EXAMPLE = Path(__file__).parents[2] / "examples" / "jove"
BAKER = {"name": "baker", "description": "baking bread, sourdough, flour and ovens", "weight": 2}
MECHANIC = {"name": "mechanic", "description": "repairing bicycles, chains and gears"}


def hear_voices(data):
    return {"voices": [{"name": "Baker", "strength": 0.1 if "chain" in data["transcript"] else 0.9}], "fidelity": 0.5}


def find_names(data):
    said = [("Maria O'Neill", "maria o'neill"), ("Louis Pasteur", "Louis Pasteur"), ("Acme Corp", "sourdough")]
    return {"names": [{"name": name, "said_as": words, "kind": "person"} for name, words in said]}


@pytest.fixture
def model(feed, paid_model):
    paid_model.replies = {"VoicesHeard": hear_voices, "NamesFound": find_names}
    return paid_model


def test_a_model_scores_quarantines_and_names_and_is_never_asked_twice(feed, archive, model):
    feed.configure(lens={"voices": [BAKER]})
    feed("run", archive)

    assert feed.column("select video_id from quarantine") == ["chain000003"]
    assert "chain000003" not in {hit.video_id for hit in feed.search("bicycle chain")}
    assert not any("chain" in question["transcript"] for question in model.questions("NamesFound"))
    assert feed.rows("select distinct name, extractor from entities") == [("Maria O'Neill", "stand-in")]
    assert feed.rows("select channel_id, score from channel_ranking order by rank") == [(BAKING, 1.0), (CYCLING, 0.0)]
    assert feed.value("select count(*) from spend where charged_usd between 1e-9 and reserved_usd") == 5

    model.requests.clear()
    feed("run")
    feed.configure(lens={"voices": [BAKER | {"weight": 5}]})
    feed("run")
    assert model.requests == []

    feed.configure(lens={"voices": [BAKER | {"weight": 0}]})
    feed("run")
    assert "weight is 0" in feed.value("select reason from quarantine where video_id = '-starter001'")

    feed.configure(lens={"voices": []})
    feed("run")
    assert feed.search("bicycle chain")[0].video_id == "chain000003"
    assert feed.value("select count(*) from quarantine") == 0


def test_the_lens_works_keyless_and_releases_when_it_changes(feed, archive):
    feed.configure(lens={"voices": [BAKER], "min_strength": 0.3})
    feed("run", archive)
    assert "off lens" in feed.value("select reason from quarantine where video_id = 'chain000003'")

    feed.configure(lens={"voices": [BAKER, MECHANIC]})
    feed("run")

    assert feed.column("select voices[1] from relevance order by video_id") == ["baker", "baker", "mechanic"]
    assert feed.search("bicycle chain")[0].video_id == "chain000003"


def test_the_example_lens_keeps_teachers_librarians_and_grants(feed, tmp_path):
    voices = [voice.model_dump() for voice in load_settings(EXAMPLE / "feed.yaml", {}).lens.voices]
    feed.configure(lens={"voices": voices})
    talks = {
        "instructor": "In my classroom I have students watch a clip before we meet, and I quiz them on mitosis.",
        "librarian/buyer": "Our library had to cancel two journal packages when the cost per download went up.",
        "grants": "The reviewers scored my funding application badly because the aims page was vague.",
        None: "Tonight we rank the ten best goals of the football season, starting with that volley.",
    }
    for number, said in enumerate(talks.values()):
        write_video(tmp_path / "talks", f"talk000000{number}", f"Talk {number}", [said])

    feed("run", "talks")

    assert feed.column("select voices[1] from relevance order by video_id") == list(talks)
    assert len(voices) == 8


def test_keyless_names_are_learned_for_lower_case_captions(feed, archive):
    lines = ["so last week we went to see harbour mill", "and then drove on to toronto with a bag of flour"]
    write_video(archive / "baking", "lower000004", "a road trip", lines)

    feed("run", archive)

    found = feed.rows("select name, extractor, surface_forms from entities where video_id = 'lower000004' order by 1")
    assert found == [("Harbour Mill", "learned", ["harbour mill"]), ("Toronto", "vocabulary", ["toronto"])]
    mentions = feed.rows(
        "select video_id, floor(start_s / 60), url from name_mentions where name = 'Maria O''Neill' order by 1"
    )
    assert [(video_id, minute) for video_id, minute, _ in mentions] == [("-starter001", 1), ("_oven000002", 1)]
    assert mentions[0][2].endswith("&t=60s")


@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        (api_error(503, "overloaded"), "outage"),
        (DROP, "outage"),
        (api_error(429, "insufficient_quota"), "quota_exhausted"),
        (api_error(404, "model_not_found"), "model_retired"),
        (api_error(401, "invalid_api_key"), "bad_key"),
    ],
)
def test_a_server_fault_defers_the_work_and_stores_no_result(feed, archive, model, fault, kind):
    model.fault = fault
    feed("run", archive / "baking", status=1)

    assert feed.column("select distinct kind from failures") == [kind]
    assert (feed.status("entities")[0], feed.status("lancedb_index")[0]) == ("blocked", "complete")
    assert feed.value("select count(*) from model_replies") == 0
    assert set(feed.column("select charged_usd from spend")) == {None if fault is DROP else 0}

    model.fault = None
    feed("run")
    assert (feed.status("entities")[0], feed.value("select count(*) from failures")) == ("complete", 0)


def test_refusals_cut_offs_and_bad_json_are_told_apart(feed, archive, model):
    faults = {
        "starter": Message(refusal="I can't"),
        "oven": Message('{"names": [', "length"),
        "chain": Message("Sure!"),
    }
    model.replies["NamesFound"] = lambda data: next(m for word, m in faults.items() if word in data["transcript"])

    feed("run", archive, status=1)

    assert feed.column("select kind from failures order by video_id") == ["refusal", "cut_off", "invalid"]
    model.requests.clear()
    feed("run", status=1)
    assert model.requests == []


def test_a_long_transcript_is_windowed_and_a_cut_off_window_is_halved(feed, tmp_path, model):
    feed.configure(models={"window_characters": 2000})
    write_video(tmp_path / "long", "long0000001", "Long", ["Flour and water again."] * 300 + ["Thanks, Louis Pasteur."])
    cut_off = Message("{", "length")
    model.replies["NamesFound"] = lambda data: cut_off if len(data["transcript"]) > 1500 else find_names(data)

    feed("run", "long")

    assert feed.rows("select name, mention_count from entities") == [("Louis Pasteur", 1)]


def test_a_fallback_is_probed_once_and_logged(feed, archive, model):
    with ModelServer() as broken:
        broken.fault = api_error(502, "down")
        feed.configure(models={"base_url": broken.base_url, "fallback_urls": [model.base_url]})
        assert f"using the fallback {model.base_url}" in feed("run", archive).err
        assert [request.path for request in broken.requests] == ["/v1/models"]


def test_a_retired_model_is_named_and_no_key_goes_to_another_server(feed, archive, model):
    os.environ["OPENAI_API_KEY"] = "sk-only-for-openai"
    feed("run", archive / "cycling")
    assert not any("sk-only" in request.headers["authorization"] for request in model.requests)

    prices = {"usd_per_million_input": 1, "usd_per_million_output": 1}
    feed.configure(models={"base_url": "https://api.openai.com/v1", "model": "gpt-4.1-nano", **prices})
    assert "shut gpt-4.1-nano down on 2026-10-23" in feed("run", status=1).err


def test_the_forecast_covers_models_and_the_cap_stops_them(feed, youtube, model):
    youtube.add("Crumb", ["Baking sourdough bread", "Baking rye bread", "Kneading bread dough"])
    model.replies["IdentityOpinion"] = lambda data: {"fit": "matches", "reason": "It is about bread."}
    feed.configure(lens={"voices": [BAKER]}, embedding={"base_url": model.base_url, "usd_per_million_tokens": 1})

    (verdict,) = feed("preflight", "@crumb", "--expect", "bread baking", "--json").json
    assert verdict["forecast"].keys() == {"preflight_verdicts", "relevance", "entities", "lancedb_index"}
    assert model.questions("IdentityOpinion") == []

    feed.configure(budget={"month_usd": 0.001})
    feed("run", "@crumb", status=1)
    assert "budget.month_usd" in feed.status("relevance")[1]
    assert model.questions("VoicesHeard") == model.questions("NamesFound") == model.embedded == []

    feed.configure(budget={"month_usd": 1})
    feed("run")
    assert 0 < feed.value("select sum(charged_usd) from spend") <= verdict["forecast_usd"]


def test_answers_keep_only_citations_that_check_out(feed, archive, model):
    feed("run", archive)
    question = "When is a sourdough starter ready?"

    def cite(data):
        number = next(p["number"] for p in data["passages"] if "doubled" in p["text"])
        supports = [
            (number, "the starter is ready to raise a loaf"),
            (number, "it must be ten days old"),
            (99, "the jar has doubled"),
        ]
        texts = ["Once it has doubled [7].", "At ten days.", "Out of range."]
        return {
            "statements": [
                {"text": t, "support": [{"passage": n, "quote": q}]} for t, (n, q) in zip(texts, supports, strict=True)
            ]
        }

    model.replies["CitedAnswer"] = cite
    answer = feed("ask", question, "--json").json

    assert (answer["text"], answer["dropped_count"]) == ("Once it has doubled. [1]", 2)
    assert answer["citations"][0]["url"] == "https://www.youtube.com/watch?v=-starter001&t=144s"
    assert feed("ask", question, "--json").json == answer
    assert len(model.questions("CitedAnswer")) == 1
    assert feed.value("select count(*) from spend where stage = 'ask' and charged_usd > 0") == 2

    model.replies["CitedAnswer"] = lambda data: {"statements": []}
    assert "no answer" in feed("ask", "Who won the cup?").out
    feed.configure(models={"stages": {"ask": False}})
    assert "best passages, not an answer" in feed("ask", question).out


def test_the_vault_rewrites_only_its_own_changed_pages(feed, archive, tmp_path):
    write_video(archive / "cycling", "nasty000004", "../../x: [[a]] <script>", ["key:: value #tag [[link]]"], CYCLING)
    feed.configure(vault={"hub": "JoVE"})
    feed("run", archive)
    assert feed("export", "vault", "vault", "--json").json["written"] == 7

    pages = {path.relative_to(tmp_path / "vault").as_posix(): path for path in tmp_path.glob("vault/*/*.md")}
    starter, nasty = pages["videos/feeding-a-starter--starter001.md"], pages["videos/x-a-script-nasty000004.md"]
    assert yaml.safe_load(starter.read_text().split("---\n")[1])["hub"] == "[[JoVE]]"
    for link in ("[[videos/oven-spring-_oven000002|Oven spring]]", "|Maria O'Neill]]", "&t=0s)"):
        assert link in starter.read_text()
    assert not any(
        markup in nasty.read_text().split("---\n")[2] for markup in ("<script>", "[[link]]", "key:: ", " #tag")
    )

    starter.write_text(starter.read_text() + "My own note.")
    (tmp_path / "vault" / "videos" / "mine.md").write_text("Mine.")
    write_video(archive / "cycling", "nasty000004", "Renamed", ["key:: value #tag [[link]]"], CYCLING)
    feed.configure(vault={"path": "vault"})
    feed("run")

    assert feed.value("select kept_pages from vault_exports") == ["videos/feeding-a-starter--starter001.md"]
    assert starter.read_text().endswith("My own note.")
    assert (nasty.exists(), (tmp_path / "vault" / "videos" / "mine.md").exists()) == (False, True)
    assert feed("export", "vault", "vault", "--json").json["written"] == 0


def test_exported_transcripts_read_back_the_same(feed, tmp_path):
    write_video(
        tmp_path / "archive", "-B3xY_9kLm0", "Fixing a chain", ["A worn bicycle chain.", "Oil it."], seconds_each=60
    )
    feed("run", "archive")
    segments = "select video_id, start_s, end_s, text from transcript_segments order by all"
    before = feed.rows(segments)
    for format_name in ("text", "json", "srt"):
        feed("export", "transcripts", format_name, "--format", format_name)
    assert next(tmp_path.glob("text/*/*chain*.txt")).read_text().startswith("[0:00] A worn bicycle chain")
    assert json.loads(next(tmp_path.glob("json/*/*chain*.json")).read_text())["segments"][1]["start_s"] == 60

    shutil.rmtree(feed.root)
    feed("run", "srt")

    assert feed.rows(segments) == before


def test_a_round_is_archived_once_and_an_outage_only_delays_it(feed, archive, tmp_path):
    (tmp_path / "round.yaml").write_text("- ref: archive/baking\n")
    os.environ["PINECONE_API_KEY"] = "pinecone-test-key"
    with Pinecone() as pinecone:
        feed.configure(archive={"index": "memory", "namespace": "rounds", "control_url": pinecone.url})
        pinecone.fault = api_error(403, "forbidden")
        feed("run", "round.yaml", status=1)
        summary = feed.value("select summary from round_scorecards")

        pinecone.fault = None
        feed("run")
        feed("run")

        assert [(key[0], vector["metadata"]["text"]) for key, vector in pinecone.vectors.items()] == [
            ("rounds", summary)
        ]
        assert sum(request.path == "/vectors/upsert" for request in pinecone.requests) == 1


def test_the_sdk_client_drives_the_mcp_server(feed, archive):
    feed("run", archive)
    server = mcp.StdioServerParameters(command=sys.executable, args=["-m", "feed_assets", "mcp"], env=dict(os.environ))

    async def converse():
        async with mcp.Client(server) as client:

            async def rows(tool, **arguments):
                return json.loads((await client.call_tool(tool, arguments)).content[0].text)["rows"]

            assert {tool.name for tool in (await client.list_tools()).tools} == {
                "search",
                "transcript",
                "names",
                "mentions",
                "ask",
                "summary",
                "status",
                "sql",
            }
            assert (await rows("search", query="bicycle chain"))[0]["video_id"] == "chain000003"
            assert [
                row["start_s"] for row in await rows("transcript", video_id="-starter001", start_s=70, end_s=110)
            ] == [0]
            assert len(await rows("names", name="o'neill")) == 2
            assert (await rows("names"))[0]["name"] == "Maria O'Neill"
            assert await rows("sql", query="select count(*) as n from videos") == [{"n": 3}]
            assert "central" in (await client.call_tool("summary", {"subject": "Baking"})).content[0].text
            assert "Paris" in (await client.call_tool("ask", {"question": "baguettes"})).content[0].text
            early = {"question": "Maria O'Neill", "channel": "Baking", "until": "2026-04-01"}
            cited = json.loads((await client.call_tool("ask", early)).content[0].text)["citations"]
            assert {citation["video_id"] for citation in cited} == {"-starter001"}
            assert await rows("search", query="bicycle chain", since="2026-04-01", mode="keyword") == []
            for mistake in ({"channel_id": "Baking"}, {"channel": "Bakign"}):
                assert (await client.call_tool("search", {"query": "bread", **mistake})).is_error
            assert "Baking" in (await client.call_tool("status", {})).content[0].text
            for query in ("drop table videos", f"from glob('{archive}/*')", "set enable_external_access = true"):
                assert (await client.call_tool("sql", {"query": query})).is_error

    asyncio.run(converse())
