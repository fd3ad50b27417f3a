import shutil
from datetime import timedelta

import pytest

from feed_assets.core.errors import FeedError
from feed_assets.core.values import now
from feed_assets_tests.samples import write_video
from feed_assets_tests.stand_ins.models import api_error

TOUR = [
    "Yesterday I met Dr. Amara Okafor in Lisbon, where she teaches.",
    "Honestly, she runs the lab at the University of Porto, and she is using PyTorch now.",
    "Okafor said that her team is mostly Brazilian, and that they solve for X1 on Monday.",
    "Fantastic. She was a CTO at Bookably, and our KPIs came from her.",
    "Bookably sells calendars. Later she joined Kettle, and the team at Kettle makes a kettle that talks.",
]
NAMES = "select video_id, name, kind, extractor, surface_forms, mention_times_s from entities order by all"


@pytest.fixture
def talks(feed, tmp_path, embeddings):
    write_video(tmp_path / "talks", "tour0000001", "A tour", TOUR)
    return tmp_path / "talks"


def kinds(feed):
    return dict(feed.rows("select name, kind from names"))


def test_names_get_kinds_and_jargon_is_left_out(feed, talks):
    feed("run", talks)

    assert kinds(feed) == {
        "Dr. Amara Okafor": "person",
        "Lisbon": "place",
        "University of Porto": "organization",
        "PyTorch": "product",
        "Bookably": "organization",
        "Kettle": "organization",
    }
    assert feed.value("select surface_forms from names where kind = 'person'") == ["Dr. Amara Okafor", "Okafor"]
    assert feed.value("select mention_count from names where name = 'Bookably'") == 2


def test_a_later_video_teaches_an_earlier_one_as_a_clean_run_would(feed, embeddings, tmp_path):
    lessons = tmp_path / "lessons"
    write_video(lessons, "lower000001", "one", ["so we went to see the harbour mill", "and then we drove to toronto"])
    write_video(lessons, "lower000002", "two", ["this one is only about how to fold the dough"])
    feed("run", lessons)
    assert feed.column("select name from entities") == ["Toronto"]
    untouched = "select updated_at from work where stage = 'entities' and item_id = 'lower000002'"
    before = feed.value(untouched)

    write_video(lessons, "upper000003", "Three", ["We buy our flour at Harbour Mill. It is very good."])
    feed("run")

    stepwise = feed.rows(NAMES)
    assert ("lower000001", "Harbour Mill", "organization", "learned") in [row[:4] for row in stepwise]
    assert feed.value(untouched) == before
    shutil.rmtree(feed.root)
    feed("run", lessons)
    assert feed.rows(NAMES) == stepwise

    feed("forget", "upper000003", "--yes")
    feed("run")
    assert feed.column("select name from entities") == ["Toronto"]


def test_corrections_hold_for_later_videos_and_can_be_taken_back(feed, talks):
    feed("run", talks)
    uncorrected = feed.rows(NAMES)
    corrections = {
        "merge": {"Bookably Ltd": ["bookably", "book ably"]},
        "split": {"University of Porto": ["Porto", "Polytechnic"]},
        "keep_apart": ["Okafor"],
        "kinds": {"kettle": "Product", "Porto": "place", "CTO": "concept", "Bookably": "product"},
        "ban": "pytorch, Lisbon",
    }
    feed.configure(names=corrections)
    feed("run")
    write_video(talks, "tour0000002", "More", ["In Lisbon we tried book ably. Then we put the kettle on."])
    feed("run")

    assert kinds(feed) == {
        "Dr. Amara Okafor": "person",
        "Okafor": "person",
        "Porto": "place",
        "Polytechnic": "organization",
        "Bookably Ltd": "product",
        "Kettle": "product",
        "CTO": "concept",
    }
    assert feed.column("select name from entities where video_id = 'tour0000002'") == ["Bookably Ltd"]
    assert feed("mentions", "book ably", "--json").json["name"] == "Bookably Ltd"

    feed.configure(names=dict.fromkeys(corrections))
    feed("run")
    assert [row for row in feed.rows(NAMES) if row[0] == "tour0000001"] == uncorrected


def test_a_month_before_a_speaker_is_no_name(feed, talks):
    write_video(talks, "bees0000001", "Bees", ["The hive is quiet. Feed them in January, says Ada Okafor."])
    feed("run", talks)
    assert feed.column("select name from entities where video_id = 'bees0000001'") == ["Ada Okafor"]


def test_a_name_merged_two_ways_is_refused(feed, talks):
    feed.configure(names={"merge": {"Ann Lee": ["Ann"], "Ann Roy": ["ann"]}})
    assert "under both 'Ann Lee' and 'Ann Roy'" in feed("run", talks, status=2).err


def test_a_video_has_keyless_names_until_the_model_answers_and_corrections_buy_nothing(feed, talks, paid_model):
    paid_model.fault = api_error(503, "overloaded")
    feed("run", talks, status=1)
    assert kinds(feed)["Lisbon"] == "place"
    assert feed.status("entities")[0] == "blocked"

    paid_model.fault = None
    said = ["Amara Okafor", "Okafor", "Kettle"]
    paid_model.replies = {
        "NamesFound": lambda _: {"names": [{"name": n, "said_as": n, "kind": "person"} for n in said]}
    }
    feed("run")
    assert kinds(feed) == {"Amara Okafor": "person", "Kettle": "person"}

    paid_model.requests.clear()
    feed.configure(names={"kinds": {"Kettle": "organization"}})
    feed("run")
    assert kinds(feed) == {"Amara Okafor": "person", "Kettle": "organization"}
    assert paid_model.requests == []


def test_names_found_without_the_word_list_are_found_again_once_it_arrives(feed, embeddings, tmp_path, monkeypatch):
    def fail():
        raise FeedError("no connection")

    write_video(tmp_path / "trip", "lower000001", "one", ["and then we drove to toronto"])
    with monkeypatch.context() as offline:
        offline.setattr("feed_assets.stages.names.finding.load_vocabulary", fail)
        offline.setattr("feed_assets.stages.names.stages.now", lambda: now() - timedelta(days=2))
        assert "can't be downloaded" in feed("run", "trip").err
    assert kinds(feed) == {}

    feed("run")

    assert kinds(feed) == {"Toronto": "place"}
