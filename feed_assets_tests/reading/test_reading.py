"""Hits, transcripts, names and summaries, on one made-up show."""

import pytest

from feed_assets import FeedError, Warehouse
from feed_assets.servers.mcp import Tools
from feed_assets_tests.samples import CYCLING
from feed_assets_tests.show import ANNOUNCED, EPISODES, GUEST, HOST, QUESTION, REPLY, write_episode, write_show


@pytest.fixture
def warehouse(feed, without_dagster, tmp_path):
    feed("run", write_show(tmp_path / "show"))
    return Warehouse(feed.root)


def test_a_hit_has_its_speaker_whole_sentences_and_the_reply(feed, warehouse):
    hit = warehouse.search("listeners struggling through the winter")[0]

    assert (hit.speaker, hit.channel_name, str(hit.published_on)) == (HOST, "Crumb Talk", "2026-01-10")
    assert "dense loaf" not in hit.text
    assert hit.context == f"{QUESTION} {REPLY}"
    assert [(turn.speaker, hit.context[turn.start : turn.end].strip()) for turn in hit.turns] == [
        (HOST, QUESTION),
        (GUEST, REPLY),
    ]
    assert [hit.context[start:end] for start, end in hit.matches] == ["listeners", "struggling", "through", "winter"]
    assert f"{GUEST}: It has little *gluten*" in feed("search", "gluten").out


def test_filters_phrases_and_adverts(warehouse):
    def found(query, **options):
        return [hit.video_id for hit in warehouse.search(query, **options)]

    assert {hit.speaker for hit in warehouse.search("bread", speaker="tomas", nearest=True)} == {GUEST}
    with pytest.raises(FeedError, match=HOST):
        found("bread", speaker="Nobody")
    with pytest.raises(FeedError, match="Swap them"):
        found("bread", since="2026-02-01", until="2026-01-31")
    assert sorted(found("crust", name="harbour mill")) == sorted(EPISODES)
    assert found('"cast iron pot"') == ["oven0000002"]
    assert found('"iron cast pot"') == found('"cast iron po"') == []
    assert found(f'"{"aerate " * 150}"') == []
    with pytest.raises(FeedError, match="at most 150 words"):
        found(f'"{"aerate " * 151}"')
    assert found('cast iron "pot')[0] == "oven0000002"
    assert found('"is the"', mode="keyword") == ["salt0000003"]
    assert found('"steam" "usual amount"') == []

    first, second = warehouse.sql("select text from passages where video_id = 'rye00000001' order by position")["text"][
        -2:
    ]
    seam = " ".join(first.split()[-2:] + second.split()[:2])
    assert [hit.text for hit in warehouse.search(f'"{seam}"')] == [first]

    assert found("Proofbox") == found('"Proofbox"') == []
    advert = warehouse.search("Proofbox", include_adverts=True)[0]
    assert advert.is_advert
    assert advert.context in " ".join(ANNOUNCED)


def test_a_speaker_is_found_by_their_own_words_in_a_passage_that_another_mostly_says(feed, without_dagster, tmp_path):
    turns = [
        "Zoë Berg: Now, lobster pots.",
        "Jonas Lie: We haul them at dawn, and we mend the nets when the tide is out.",
        "Zoë Berg: I see.",
        "Jonas Lie: Then we sell the catch on the quay.",
    ]
    (tmp_path / "talk.txt").write_text("\n".join(turns))
    feed("run", "talk.txt")
    assert feed.column("select speaker from passages") == ["Jonas Lie"]

    def sayers(query, speaker):
        return [hit.speaker for hit in feed.search(query, speaker=speaker)]

    assert sayers('"lobster pots"', "Zoë") == sayers("lobster", "Zoë") == ["Zoë Berg"]
    assert sayers('"lobster pots"', "Jonas") == sayers('"mend the nets"', "Zoë") == sayers("nets", "Zoë") == []
    assert sayers('"mend the nets"', "Jonas") == ["Jonas Lie"]


def test_a_channel_or_video_that_is_not_there_is_named(feed, warehouse):
    for command in (("ask", "rye"), ("mentions", "Harbour Mill"), ("names",)):
        assert "no channel 'Crumb Tlak'" in feed(*command, "--channel", "Crumb Tlak", status=2).err
        assert "no video 'ryeee'" in feed(*command, "--video", "ryeee", status=2).err

    found = feed("search", "rye", "--channel", "Crumb Tlak", "--channel", "Crumb Talk", "--json")
    assert found.json
    assert "no channel 'Crumb Tlak'" in found.err
    title = feed.value("select title from videos where video_id = 'rye00000001'")
    assert {hit.video_id for hit in warehouse.search("bread", video_id=title)} == {"rye00000001"}


def test_nothing_matches_is_said_and_a_copy_is_one_hit(feed, warehouse, tmp_path):
    assert warehouse.search("quarterly mortgage rates in Sweden") == []
    assert warehouse.search("quarterly mortgage rates in Sweden", nearest=True)
    assert "Nothing matches" in feed("search", "quarterly mortgage rates in Sweden").err

    write_episode(tmp_path / "show", "copy0000002", *EPISODES["oven0000002"])
    feed("run")
    assert len(warehouse.search('"cast iron pot"')) == 1
    assert len(warehouse.search('"cast iron pot"', video_id="copy0000002")) == 1


def test_every_reader_of_a_transcript_gets_the_same_paragraphs(feed, warehouse, tmp_path, monkeypatch):
    lines = [
        "## Opening",
        f"[0:00] {HOST}: Welcome to the show.",
        f"[0:10] {HOST}: [Advert] {' '.join(ANNOUNCED)}",
        "## Dense loaves",
        f"[0:50] {HOST}: {QUESTION}",
        f"[1:00] {GUEST}: {REPLY}",
    ]
    assert feed("show", "its troubles").out.strip().split("\n\n")[1:] == lines
    assert feed("show", "rye00000001", "--at", "1:05").out.strip().split("\n\n")[1:] == lines[3:]
    assert "ends at 1:10" in feed("show", "rye00000001", "--at", "9:00", status=2).err

    feed("export", "transcripts", "text")
    assert next((tmp_path / "text").rglob("rye*.txt")).read_text().strip().split("\n\n") == lines
    feed("export", "vault", "vault")
    page = next((tmp_path / "vault" / "videos").glob("rye*")).read_text()
    assert f"**{HOST}:** *(Advert)* This episode" in page
    assert "### Dense loaves" in page

    monkeypatch.setattr("feed_assets.servers.mcp.PAGE_CHARACTERS", 200)
    pages = [Tools(warehouse).transcript("rye00000001", page=number) for number in (1, 2, 3)]
    assert [page["next_page"] for page in pages] == [2, 3, None]
    assert [row["start_s"] for page in pages for row in page["rows"]] == [0, 10, 50, 60]


def test_mentions_say_who_said_what_and_when(feed, warehouse, tmp_path):
    assert warehouse.names()[0]["name"] == "Harbour Mill"
    found = warehouse.mentions("harbour")

    assert (found.by_month, found.by_channel[0]["mention_count"]) == ({"2026-01": 1, "2026-03": 2}, 3)
    assert [quote.speaker for quote in found.quotes] == [HOST, GUEST, GUEST]
    assert found.quotes[-1].text == "We mill it at Harbour Mill every Tuesday."
    assert found.quotes[-1].url.startswith("https://www.youtube.com/watch?v=rye00000001&t=6")
    assert len(warehouse.mentions("Harbour Mill", speaker="Ines").quotes) == 1
    assert "2026-03" in feed("mentions", "Harbour Mill").out
    assert "Did you mean Harbour Mill" in feed("mentions", "Harbor Mill", status=2).err

    feed("export", "vault", "vault")
    assert "“We mill it at Harbour Mill every Tuesday.”" in (tmp_path / "vault/names/harbour-mill.md").read_text()


def test_a_second_export_of_a_vault_equals_a_first(feed, warehouse, tmp_path):
    def pages(folder):
        return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*.md")}

    warehouse.export_vault(tmp_path / "kept")
    next((tmp_path / "kept" / "videos").iterdir()).unlink()
    write_episode(tmp_path / "show", "new00000004", "New", "20260501", [(HOST, "We visited Harbour Mill again.")])
    write_episode(tmp_path / "show", "rye00000001", "Renamed", *EPISODES["rye00000001"][1:])
    feed("run")

    warehouse.export_vault(tmp_path / "kept")

    warehouse.export_vault(tmp_path / "fresh")
    assert pages(tmp_path / "kept") == pages(tmp_path / "fresh")
    assert warehouse.export_vault(tmp_path / "kept").counts["written"] == 0


def test_a_summary_is_checked_stored_and_bought_once(feed, warehouse, paid_model):
    keyless = warehouse.summary("rye00000001", with_model=False)
    assert [chapter["title"] for chapter in keyless.chapters] == ["Opening", "Dense loaves"]
    assert keyless.answer.kind == "passages"
    assert not any("Proofbox" in citation.text for citation in keyless.answer.citations)

    true = {"text": "Rye has little gluten.", "support": [{"passage": 1, "quote": "It has little gluten, so nothing"}]}
    false = {"text": "Rye is blue.", "support": [{"passage": 1, "quote": "rye is as blue as the summer sky"}]}
    paid_model.replies["CitedAnswer"] = lambda _: {"statements": [true, false]}
    for subject in ("rye00000001", "Crumb Talk"):
        first, second = (feed("summary", subject, "--json").json["answer"] for _ in range(2))
        assert first["text"] == second["text"] == "Rye has little gluten. [1]"
        assert (second["citations"][0]["speaker"], second["dropped_count"]) == (GUEST, 1)
    assert len(paid_model.questions("CitedAnswer")) == feed.value("select count(*) from summaries") == 2

    feed("forget", "rye00000001", "--yes")
    assert feed.value("select count(*) from summaries") == 0


def test_a_citation_of_several_speakers_gives_each_their_own_words(feed, warehouse, paid_model):
    keyless = warehouse.summary("rye00000001", with_model=False).answer.citations[-1]
    assert [turn.speaker for turn in keyless.turns] == [HOST, GUEST]

    support = [{"passage": 1, "quote": "such a dense loaf? It has little gluten"}]
    paid_model.replies["CitedAnswer"] = lambda _: {
        "statements": [{"text": "Rye has little gluten.", "support": support}]
    }
    written, stored = (feed("summary", "rye00000001").out for _ in range(2))
    assert written == stored
    assert f"dense loaf?\n    {GUEST}: It has little gluten" in stored


def test_a_transcript_without_times_or_a_date(feed, warehouse, tmp_path):
    turns = [f"{HOST}: Why do bees swarm?", f"{GUEST}: The hive is crowded. We keep nine at Harbour Mill."] * 3
    (tmp_path / "show" / "bees.txt").write_text("\n\n".join(turns))
    feed("run")

    command = feed("search", "why bees swarm").out.splitlines()[1].split()
    assert "The hive is crowded" in feed(*command[1:]).out
    assert "no date" in feed("mentions", "Harbour Mill").out
    assert warehouse.search('""') == []


def test_comparing_channels_reads_from_each(feed, warehouse, tmp_path):
    turns = [(HOST, "After a long ride we eat bread.")]
    write_episode(tmp_path / "rides", "ride0000001", "Lunch", "20260401", turns, CYCLING, "Spokes")
    feed("run", "rides")

    def cited(*arguments):
        return {citation["video_id"] for citation in feed("ask", *arguments, "-k", 2, "--json").json["citations"]}

    assert "ride0000001" not in cited("why does rye make a dense loaf?")
    assert {"ride0000001", "rye00000001"} <= cited("rye bread", "--channel", "Spokes", "--channel", "Crumb Talk")
    assert {"ride0000001", "rye00000001"} <= cited("Do Spokes and Crumb Talk agree on bread?")
