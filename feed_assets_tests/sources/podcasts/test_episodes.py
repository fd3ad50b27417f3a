"""Transcripts, chapters and audio."""

import json

import pytest

from feed_assets_tests.spoken import write_recording
from feed_assets_tests.stand_ins.podcasts import vtt
from feed_assets_tests.stand_ins.server import Reply

SAID = "Rye needs a sour dough because its enzymes would otherwise eat the starch while the loaf is in the oven."
TRANSCRIPTS = {
    "json": ("application/json", json.dumps({"segments": [{"speaker": "Ada", "startTime": 61, "body": SAID}]})),
    "vtt": ("text/vtt", f"WEBVTT\n\n01:01.000 --> 01:09.000\n<v Ada>{SAID}\n"),
    "srt": ("application/srt", f"1\n00:01:01,000 --> 00:01:09,000\nSpeaker 1: {SAID}\n"),
    "html": ("text/html", f"<cite>Ada:</cite><time>1:01</time><p>{SAID}</p>"),
    "txt": ("text/plain", SAID),
}


@pytest.fixture
def sound(tmp_path):
    write_recording(tmp_path / "sound.mp3", "bread")
    return (tmp_path / "sound.mp3").read_bytes()


@pytest.mark.parametrize("suffix", TRANSCRIPTS)
def test_the_publishers_transcript_is_taken_and_no_audio(feed, host, suffix):
    show = host.add("Crumb")
    show.publish("Rye", transcripts={suffix: TRANSCRIPTS[suffix]}, duration_s=None)

    feed("run", show.url)

    expected = {"txt": (None, None), "srt": (61, "Speaker 1")}.get(suffix, (61, "Ada"))
    assert feed.rows("select start_s, speaker, text from transcript_segments") == [(*expected, SAID)]
    assert not host.asked_for(".mp3")


def test_only_the_best_transcript_is_fetched_and_the_next_if_that_is_gone(feed, host):
    show = host.add("Crumb")
    show.publish("Rye", transcripts=dict(reversed(TRANSCRIPTS.items())) | {"json": ("application/json", None)})

    feed("run", show.url)

    assert [request.path for request in host.requests if "ep1" in request.path] == ["/crumb/ep1.json", "/crumb/ep1.vtt"]


def test_chapters_and_people_are_kept(feed, host):
    feed.configure(youtube={"enrich": False})
    show = host.add("Crumb", more="<podcast:person>Ada Lane</podcast:person>")
    chapters = [{"startTime": 0, "title": "Hello"}, {"startTime": 9, "toc": False}, {"startTime": 70.5, "title": "Rye"}]
    show.publish("Rye", chapters=chapters, more='<podcast:person role="Guest">Ben Okri</podcast:person>')
    inline = (
        '<c:chapters xmlns:c="http://podlove.org/simple-chapters"><c:chapter start="1:10" title="Oats"/></c:chapters>'
    )
    show.publish("Oats", more=inline)

    feed("run", show.url)

    rye, oats = feed.rows("select chapters, people from videos join episodes using (video_id) order by number")
    assert json.loads(rye[0]) == [
        {"start_time": 0, "end_time": 70.5, "title": "Hello"},
        {"start_time": 70.5, "end_time": 120, "title": "Rye"},
    ]
    assert json.loads(oats[0]) == [{"start_time": 70, "end_time": 120, "title": "Oats"}]
    assert json.loads(rye[1]) == [{"name": "Ben Okri", "role": "guest"}]
    assert json.loads(oats[1]) == [{"name": "Ada Lane", "role": "host"}]
    assert "All about rye." in feed.value("select text from video_documents where text like 'Rye%'")


def test_a_spoken_episode_goes_from_its_feed_to_a_timed_hit(feed, host, tmp_path):
    spans = write_recording(tmp_path / "talk.mp3", 20, "glacier")
    show = host.add("Outdoors")
    episode = show.publish("A walk", transcripts={}, duration_s=26, audio=(tmp_path / "talk.mp3").read_bytes())
    episode.audio_url = f"{host.url}/track/ep1.mp3"
    host.redirect("/track/ep1.mp3", show.address("ep1.mp3"), 302)
    assert feed("preflight", show.url, "--json").json[0]["audio_s"] == 26
    assert not host.asked_for(".mp3")

    feed("run", show.url)

    hit = feed.search("glacier carries heavy stones", mode="keyword")[0]
    assert "heavy stones" in hit.text
    assert abs(hit.start_s - spans["glacier"][0]) < 2
    assert hit.url == f"{episode.audio_url}#t={int(hit.start_s)}"
    assert not list((feed.root / "private" / "audio").rglob("audio"))


def test_a_transcript_that_comes_later_replaces_speech(feed, host, transcription, sound):
    show = host.add("Crumb")
    episode = show.publish("Baking rye bread", transcripts={}, audio=sound)
    feed("run", show.url, "--expect", "baking bread")
    assert feed.value("select source from transcripts") == "speech"

    episode.transcripts = {"vtt": ("text/vtt", vtt("rye"))}
    feed("run")

    assert feed.value("select source from transcripts") == "publisher"
    assert len(host.asked_for(".mp3")) == 1


@pytest.mark.parametrize(("reply", "is_heard"), [(Reply("", 404), True), (Reply("", 503), False)])
def test_audio_stands_in_for_a_transcript_that_is_gone_but_not_one_that_failed(
    feed, host, transcription, sound, reply, is_heard
):
    show = host.add("Crumb")
    show.publish("Baking rye bread", audio=sound)
    host.fixed["/crumb/ep1.vtt"] = reply

    feed("run", show.url, "--expect", "baking bread", status=0 if is_heard else 1)

    assert feed.column("select source from transcripts") == (["speech"] if is_heard else [])
    assert f"HTTP {reply.status}" in feed.value("select detail from failures")


def test_what_is_not_the_whole_episode_is_not_taken_for_its_transcript(feed, host, transcription, sound):
    feed.configure(speech={"usd_per_minute": 0})
    show = host.add("Crumb")
    monologue = ("text/html", f"<cite>Ada:</cite><time>0:00</time><p>{f'{SAID} ' * 60}</p>")
    error = '<?xml version="1.0"?><Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>'
    cases = {
        "Placeholder": (("text/plain", "Check back soon."), None, "speech"),
        "Summary": (TRANSCRIPTS["txt"], 3600, "speech"),
        "Preview": (TRANSCRIPTS["vtt"], 3600, "speech"),
        "Printed": (("application/pdf", b"%PDF-1.4\n\0\xff"), 3600, "speech"),
        "Error": (("text/plain", error), None, None),
        "Long closing music": (TRANSCRIPTS["vtt"], 600, "publisher"),
        "Duration in milliseconds": (TRANSCRIPTS["vtt"], 70_000, "publisher"),
        "One long turn": (monologue, 1200, "publisher"),
    }
    for title, (transcript, duration_s, _) in cases.items():
        show.publish(title, transcripts={"file": transcript}, duration_s=duration_s, audio=sound)

    feed("run", show.url, status=1)

    sources = dict(feed.rows("select videos.title, source from videos left join transcripts using (video_id)"))
    assert sources == {title: source for title, (_, _, source) in cases.items()}
    assert any("ends after 1 of the episode's 60 minutes" in why for why in feed.column("select detail from failures"))


def test_an_expired_link_is_read_from_the_feed_again(feed, host, transcription, sound):
    show = host.add("Crumb")
    show.publish("Baking rye bread", transcripts={}, audio=sound, audio_url=f"{host.url}/expired.mp3")

    def expire(request, reply):
        show.episodes[0].audio_url = None

    host.intercept = expire
    feed("run", show.url, "--expect", "baking bread")

    assert [request.path for request in host.asked_for(".mp3")] == ["/expired.mp3", "/crumb/ep1.mp3"]
    assert feed.value("select source from transcripts") == "speech"


def test_audio_that_is_gone_is_a_notice_and_never_complete(feed, host, show):
    show.publish("Proofing overnight", transcripts={})

    feed("run", show.url)

    assert feed.rows("select stage, kind from failures") == [("speech_tracks", "unavailable")]
    assert feed.status("transcripts")[0] == "partial"


@pytest.mark.parametrize("states_duration", [True, False])
def test_audio_of_no_stated_size_that_breaks_off_is_a_failure(feed, host, transcription, tmp_path, states_duration):
    length_s = write_recording(tmp_path / "talk.mp3", "bread", "glacier")["glacier"][1]
    # Without its first frame, which states its length, as when a host splices adverts in.
    sound = (tmp_path / "talk.mp3").read_bytes()
    sound = sound.replace(b"Info", b"\0" * 4, 1).replace(b"Xing", b"\0" * 4, 1)
    show = host.add("Crumb")
    show.publish("Baking rye bread", transcripts={}, duration_s=round(length_s) if states_duration else None)
    whole = Reply(sound, headers={"content-length": None})
    replies = [Reply(sound[: len(sound) // 2], headers=whole.headers)]
    host.fixed["/crumb/ep1.mp3"] = whole
    host.intercept = lambda request, _: replies.pop() if replies and request.path.endswith(".mp3") else None

    assert "cut short" in feed("run", show.url, "--expect", "baking bread", status=1).err
    assert not feed.rows("from transcripts")

    feed("run")
    assert feed.value("select source from transcripts") == "speech"
