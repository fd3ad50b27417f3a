"""Namesakes stay apart, and a file that moves stays the same video."""

import json
import shutil

import pytest

from feed_assets_tests.samples import BAKING, vtt
from feed_assets_tests.sources.files.folder_source import speech, traces


def listing(**titles):
    rows = ({"_type": "url", "id": i, "title": title, "playlist_channel_id": BAKING} for i, title in titles.items())
    return "\n".join(map(json.dumps, rows))


def test_a_namesake_of_a_removed_folder_is_another_show(source):
    source.say("gardening/transcripts/episode 1.vtt", "compost")
    source.run("gardening/transcripts")
    shutil.rmtree(source.root / "gardening")
    source.say("finance/transcripts/episode 1.vtt", "bonds")
    source.run("finance/transcripts")

    assert sorted(source.subjects().values()) == ["bonds", "compost"]
    assert source.column("select count(distinct channel_id) from videos") == [2]


def test_a_renamed_file_and_folder_keep_their_ids(source):
    source.say("talks/tides.vtt", "tides")
    source.say("talks/moons.vtt", "moons")
    before = source.run("talks").rows("select video_id, channel_id from videos order by 1")

    source.move("talks", "lectures")
    source.move("lectures/tides.vtt", "lectures/On tides.vtt")
    source.run("lectures")

    assert source.rows("select video_id, channel_id from videos order by 1") == before
    assert source.column("select title from videos order by 1") == ["On tides", "moons"]
    assert source.column("select name from channels") == ["lectures"]
    assert source.column("select ref from sources") == [str(source.root / "lectures")]
    assert source.column("select count(*) from caption_tracks") == [2]


def test_renumbered_files_take_their_ids_along(source):
    for number in (1, 2, 3):
        source.say(f"part {number}.vtt", f"subject{number}")
    before = source.run().subjects()

    source.move("part 2.vtt", "part 1.vtt")
    source.move("part 3.vtt", "part 2.vtt")

    assert source.run().subjects() == before
    source.say("part 1.vtt", "a correction")
    assert sorted(source.run().subjects().values()) == ["a correction", "subject1", "subject3"]


def test_a_copy_is_a_new_video_and_another_format_is_not(source):
    source.say("tides.vtt", "tides")
    source.run()
    source.write("tides.txt", speech("tides"))
    assert len(source.run().subjects()) == 1

    source.say("copy.vtt", "tides")
    assert len(source.run().subjects()) == 2


def test_an_edit_wins_over_the_deleted_captions_that_the_file_was_made_from(source):
    source.say("tides.vtt", "tides")
    source.run().write("tides.txt", speech("tides"))
    (source.root / "tides.vtt").unlink()
    assert source.run().column("select is_timed from transcripts") == [True]

    source.write("tides.txt", speech("moons"))
    assert list(source.run().subjects().values()) == ["moons"]


def test_two_tracks_that_are_given_one_by_one_are_one_video(source):
    source.say("tides.en.vtt", "tides")
    source.say("tides.fr.vtt", "les marées")

    assert list(source.run("tides.fr.vtt").run("tides.en.vtt").subjects().values()) == ["tides"]


def test_a_file_that_is_reused_for_another_video_keeps_both(source):
    page = "---\nvideo_id: {}\ntitle: Talk\n---\n\n[00:05] {}\n"
    source.write("latest.md", page.format("aB3xY_9kLm0", speech("tides")))
    source.run().write("latest.md", page.format("K9fT2mXq1sE", speech("moons")))

    assert source.run().subjects() == {"aB3xY_9kLm0": "tides", "K9fT2mXq1sE": "moons"}


def test_a_name_that_gains_its_id_is_still_one_video(source):
    source.say("Tides.vtt", "tides")
    source.run().move("Tides.vtt", "Tides [aB3xY_9kLm0].vtt")

    assert source.run().subjects() == {"aB3xY_9kLm0": "tides"}


def test_a_word_in_brackets_is_no_id(source):
    for place in ("Rome", "Greece", "Egypt"):
        source.say(f"Ancient {place} [Documentary].vtt", place)

    assert sorted(source.run().subjects().values()) == ["Egypt", "Greece", "Rome"]
    assert source.column("select distinct url from videos") == [None]


@pytest.mark.parametrize(
    ("listed", "other"), [("Lecture 11", "Lecture 1.1"), ("C basics", "C++ basics"), ("कल", "काल")]
)
def test_a_title_that_is_nearly_a_listed_one_is_no_match(source, listed, other):
    source.write("listing.jsonl", listing(aB3xY_9kLm0=listed))
    source.say(f"{listed}.vtt", "the listed one")
    source.say(f"{other}.vtt", "the other")

    assert source.run().id_of("the listed one") == "aB3xY_9kLm0"
    assert source.id_of("the other").startswith("local-")


def test_what_is_forgotten_stays_so_wherever_it_goes(source):
    source.say("a/Season 1/episode 1.vtt", "secrets")
    source.say("a/Season 1/episode 2.vtt", "weather")
    source.run().forget(source.id_of("secrets"))

    source.move("a", "c")
    source.move("c/Season 1/episode 1.vtt", "c/Season 1/pilot.vtt")
    source.write("d/converted.txt", speech("secrets").upper())
    source.say("b/Season 1/episode 1.vtt", "a namesake")
    assert sorted(source.run().subjects().values()) == ["a namesake", "weather"]

    source.say("c/Season 1/pilot.vtt", "secrets, edited")
    assert sorted(source.run().subjects().values()) == ["a namesake", "weather"]
    assert list(source.passed_over().values()) == ["forgotten"] * 2


@pytest.mark.parametrize("moves_alone", [False, True])
def test_a_broken_file_of_a_forgotten_video_is_not_named_after_a_move(source, moves_alone):
    source.say("a/Quince jelly.en.vtt", "secrets")
    source.say("a/Weather.vtt", "weather")
    source.write("a/Quince jelly.fr.vtt", "broken")
    source.run().forget(source.id_of("secrets"))

    source.move(*(("a/Quince jelly.fr.vtt", "b/Quince jelly.fr.vtt") if moves_alone else ("a", "b")))

    # Alone, it may as well be another video's file, which must not be passed over in silence.
    assert len(source.run().run().rows("from failures")) == moves_alone
    assert traces(source.workspace.root, "Quince") == []


def test_a_listing_brings_back_neither_forgotten_captions_nor_their_title(source):
    source.say("Tides.vtt", "tides")
    source.say("Moons.vtt", "moons")
    source.run().forget(source.id_of("tides"))

    source.write("listing.jsonl", listing(aB3xY_9kLm0="Tides", K9fT2mXq1sE="Moons"))

    assert source.run().subjects() == {"K9fT2mXq1sE": "moons"}


def test_captions_that_come_after_their_entry_was_forgotten_stay_out(source):
    source.write("listing.jsonl", listing(aB3xY_9kLm0="Tides: why?", K9fT2mXq1sE="Moons"))
    source.run().forget("aB3xY_9kLm0")
    source.say("Tides - why.vtt", "tides")

    assert list(source.run().subjects()) == ["K9fT2mXq1sE"]


def test_another_video_with_a_forgotten_title_is_read(source):
    source.write("listing.jsonl", listing(aB3xY_9kLm0="Live"))
    source.say("Live [aB3xY_9kLm0].vtt", "monday")
    source.run().forget("aB3xY_9kLm0")
    source.write("listing.jsonl", listing(aB3xY_9kLm0="Live", K9fT2mXq1sE="Live"))
    source.say("Live [K9fT2mXq1sE].vtt", "tuesday")

    assert source.run().subjects() == {"K9fT2mXq1sE": "tuesday"}


def test_a_forgotten_folder_takes_no_new_files_but_its_namesake_does(source):
    source.say("a/diary/monday.vtt", "secrets")
    source.run().forget(source.column("select channel_id from channels")[0])

    source.say("a/diary/tuesday.vtt", "more secrets")
    source.say("b/diary/monday.vtt", "weather")

    assert list(source.run().subjects().values()) == ["weather"]


def test_captions_cut_down_to_their_header_keep_the_transcript(source):
    source.say("tides.vtt", "tides")
    source.run().write("tides.vtt", "WEBVTT\n")

    assert list(source.run().subjects().values()) == ["tides"]
    assert "has lost all its words" in source.column("select detail from failures")[0]

    source.write("tides.vtt", vtt([speech("moons")]))
    assert list(source.run().subjects().values()) == ["moons"]
    assert source.rows("from failures") == []
