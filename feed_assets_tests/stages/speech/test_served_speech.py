"""The stage's rules, and the transcription server."""

import os
import re

import pytest

from feed_assets.engine.run import running
from feed_assets.engine.workspace import Workspace
from feed_assets.operations.updater import Updater
from feed_assets_tests.samples import BREAD_TITLES
from feed_assets_tests.spoken import write_recording
from feed_assets_tests.stand_ins.models import api_error
from feed_assets_tests.stand_ins.server import Reply
from feed_assets_tests.stand_ins.transcription import USD_PER_MINUTE, form_of, is_audio_download, serve_audio

TALK = (3, "lighthouse", 1, "glacier", 40, "violin", 9, "train")
SPENT = "select sum(charged_usd) from spend"
RUN = ("run", "@crumb", "--expect", "home bread baking")


@pytest.fixture
def talks(tmp_path):
    return tmp_path / "talks"


@pytest.fixture
def channel(feed, youtube, tmp_path):
    """Its first video has captions. The second, which is the older of the others, and the third have none."""
    channel = youtube.add("Crumb", BREAD_TITLES[:3])
    sounds = {}
    for number, video in enumerate(channel.videos[1:]):
        video.captions, video.duration_s, video.date = {}, 70, f"2026-0{number + 1}-01"
        write_recording(tmp_path / "sound.webm", number, *TALK)
        sounds[video.id] = (tmp_path / "sound.webm").read_bytes()
    serve_audio(youtube, sounds)
    return channel


def downloads(youtube):
    return [request.query["id"] for request in youtube.requests if is_audio_download(request)]


def kept_audio(feed):
    return list(feed.root.rglob("audio/*"))


def test_only_speech_is_sent_and_its_times_are_those_of_the_recording(feed, talks, transcription):
    spans = write_recording(talks / "talk.mp3", *TALK)

    (verdict,) = feed("preflight", talks, "--json").json
    assert not transcription.requests
    feed("run", talks)

    segments = feed.rows("select start_s, end_s from transcript_segments order by position")
    assert segments == [pytest.approx(span, abs=1) for span in spans.values()]
    assert feed.rows("select distinct model, language from speech_segments") == [("stand-in", "en")]
    assert feed.value(SPENT) == pytest.approx(transcription.bill)
    assert transcription.bill < USD_PER_MINUTE * 25 / 60 < verdict["expected_usd"] <= verdict["forecast_usd"]


@pytest.mark.parametrize("model", ["gpt-transcribe", "another"])
def test_without_times_from_the_server_they_come_from_the_cuts(feed, talks, transcription, model):
    spans = write_recording(talks / "talk.mp3", *TALK)
    transcription.gives_times = False
    feed.configure(speech={"model": model, "threads": 1, "language": "EN-us"})

    feed("run", talks)

    starts = [spans[name][0] for name in ("lighthouse", "violin", "train")]
    assert feed.column("select start_s from transcript_segments order by position") == pytest.approx(starts, abs=1)
    assert len(transcription.requests) - len(transcription.heard) == (0 if model == "gpt-transcribe" else 1)
    assert form_of(transcription.requests[-1])["language"] == b"en"


def test_no_piece_is_paid_for_twice(feed, talks, transcription):
    write_recording(talks / "talk.mp3", *TALK)
    feed.configure(budget={"run_usd": USD_PER_MINUTE * 12 / 60}, speech={"threads": 1})

    assert "budget.run_usd" in feed("run", talks, status=1).err
    assert len(transcription.heard) == 1
    assert feed.value("select count(*) from transcripts") == 0

    feed("run", talks)
    os.utime(talks / "talk.mp3", (1, 1))
    feed("run", talks)
    (talks / "talk.mp3").rename(talks / "renamed.mp3")
    feed("run", talks)

    assert len(transcription.heard) == len(set(transcription.heard)) == 3
    assert feed.value(SPENT) == pytest.approx(transcription.bill)


def test_the_same_sound_in_two_files_is_paid_for_once(feed, talks, transcription):
    write_recording(talks / "one.wav", "bees")
    write_recording(talks / "other.flac", "bees")
    transcription.delay_s = 0.5

    feed("run", talks)

    assert len(transcription.heard) == 1
    assert feed.value("select count(*) from transcripts") == 2


def test_another_model_redoes_only_what_is_free_and_was_free(feed, talks, transcription):
    def model_after(model, usd_per_minute):
        feed.configure(speech={"model": model, "usd_per_minute": usd_per_minute})
        feed("run", talks)
        return feed.value("select origin from transcripts")

    write_recording(talks / "talk.mp3", "bees")
    assert model_after("small", 0) == "small"
    assert model_after("large", 0) == "large"
    assert model_after("paid", 1) == "large"
    write_recording(talks / "talk.mp3", "train")
    assert model_after("paid", 1) == "paid"
    assert model_after("small", 0) == "paid"


def test_files_go_newest_first(feed, talks, transcription):
    for age, name in enumerate(("glacier", "bees", "train")):
        write_recording(talks / f"{name}.wav", name)
        os.utime(talks / f"{name}.wav", (1000 - age, 1000 - age))
    feed.configure(speech={"threads": 1})

    feed("run", talks)

    in_order = "select title from speech_tracks join videos using (video_id) order by received_at"
    assert feed.column(in_order) == ["glacier", "bees", "train"]


def test_deleting_a_broken_file_ends_the_alarm(feed, talks, transcription):
    write_recording(talks / "good.wav", "bees")
    (talks / "bad.mp3").write_text("Not found")
    feed("run", talks, status=1)

    (talks / "bad.mp3").unlink()

    assert "bad.mp3 is no longer there" in feed("run", talks).err
    assert feed.status("transcripts")[0] == "partial"


def test_a_server_that_rejects_everything_is_soon_left_alone(feed, talks, transcription):
    for number in range(8):
        write_recording(talks / f"{number}.wav", number, "bees")
    transcription.answer = lambda request: api_error(400, "unknown_parameter")
    feed.configure(speech={"threads": 1})

    assert "several recordings in a row" in feed("run", talks, status=1).err

    assert len(transcription.requests) < 16
    assert feed.value(SPENT) == 0


def test_youtube_audio_is_fetched_only_on_request_and_only_without_captions(feed, youtube, channel, transcription):
    feed(*RUN)
    assert downloads(youtube) == []

    feed.configure(transcripts={"providers": ["yt-dlp", "speech"]})
    (verdict,) = feed("preflight", *RUN[1:], "--json").json
    assert verdict["audio_s"] == 140
    assert verdict["forecast"]["speech_tracks"]["expected_usd"] == pytest.approx(USD_PER_MINUTE * 140 / 60)
    feed(*RUN)

    assert downloads(youtube) == [channel.videos[2].id, channel.videos[1].id]
    assert feed.column("select source from transcripts order by video_id") == ["yt-dlp", "speech", "speech"]
    assert feed.status("transcripts")[0] == "complete"
    assert kept_audio(feed) == []


def test_youtube_audio_counts_against_the_hourly_allowance(feed, youtube, channel, transcription):
    youtube.allowance, youtube.hour_s = 2, 4
    feed.configure(transcripts={"providers": ["yt-dlp", "speech"]}, youtube={"videos_per_hour": 2, "hour_s": 4})

    feed(*RUN)

    assert (youtube.refused_count, len(youtube.asked("player")), len(downloads(youtube))) == (0, 5, 2)
    assert feed.status("transcripts")[0] == "complete"


def test_the_gate_comes_before_any_download_or_payment(feed, youtube, channel, transcription):
    feed.configure(transcripts={"providers": ["speech"]})

    feed("run", "@crumb", status=None)

    assert feed.value("select verdict from current_verdicts") == "REVIEW"
    assert downloads(youtube) == transcription.requests == []


def test_nothing_more_is_transcribed_for_a_source_that_was_removed(feed, youtube, channel, transcription):
    feed(*RUN)
    feed("remove", "@crumb")
    feed.configure(transcripts={"providers": ["speech"]})

    with running(Workspace.locate()) as run:
        Updater(run).update_channels([channel.id], {"speech_tracks"})

    assert downloads(youtube) == []


def test_later_stages_are_forecast_for_what_speech_will_give(feed, talks, models):
    write_recording(talks / "talk.wav", "bees", 56)
    feed.configure(embedding={"usd_per_million_tokens": 1000})

    (verdict,) = feed("preflight", talks, "--json").json

    assert verdict["forecast"]["lancedb_index"]["expected_usd"] > 0.1
    assert "Audio to transcribe: 60 s, taking about" in feed("preflight", talks).out


def test_a_download_waits_for_the_next_run_and_is_erased_with_its_video(feed, youtube, channel, transcription):
    feed.configure(transcripts={"providers": ["speech"]}, speech={"threads": 1})
    transcription.intercept = lambda *_: Reply("No", 401) if len(transcription.requests) > 1 else None
    newest = channel.videos[2].id

    feed(*RUN, status=1)
    feed(*RUN, status=1)
    assert downloads(youtube) == [newest]
    assert kept_audio(feed)
    assert feed.column("select video_id from speech_pieces") == [newest]

    feed("forget", newest, "--yes")
    assert kept_audio(feed) == []
    assert feed.column("select video_id from speech_pieces") == []


def test_a_hosted_model_needs_a_name_and_a_price(feed, talks):
    write_recording(talks / "talk.wav", "bees")

    feed.configure(speech={"base_url": "https://speech.example.org/v1"})
    assert "set model" in feed("preflight", talks, status=2).err
    feed.configure(speech={"model": "theirs"})
    assert "set usd_per_minute" in feed("preflight", talks, status=2).err


@pytest.mark.parametrize("change", [{"model": "another"}, {"language": "en"}])
def test_pieces_that_were_bought_outlast_a_change_of_settings(feed, talks, transcription, change):
    write_recording(talks / "talk.mp3", *TALK)
    feed.configure(budget={"run_usd": USD_PER_MINUTE * 12 / 60}, speech={"threads": 1})
    feed("run", talks, status=1)
    assert len(transcription.heard) == 1

    feed.configure(budget={"run_usd": 1}, speech=change)
    feed("run", talks)

    assert len(transcription.heard) == len(set(transcription.heard)) == 3
    assert feed.value("select count(*) from transcript_segments") == 4


def answer_blankly(transcription, first_count):
    def blank(request, reply):
        return reply | {"text": "", "segments": []} if len(transcription.heard) <= first_count else None

    transcription.intercept = blank


def test_speech_in_which_no_word_was_heard_is_a_failure_until_a_retry(feed, talks, transcription):
    write_recording(talks / "talk.mp3", "lighthouse", "glacier", "violin")
    answer_blankly(transcription, 1)

    assert "no word of it was heard" in feed("run", talks, status=1).err
    feed("run", talks, status=None)
    assert len(transcription.heard) == 1

    feed("run", talks, "--retry")
    assert feed.status("speech_tracks")[0] == "complete"


def test_a_blank_stretch_of_speech_leaves_the_stage_partial(feed, talks, transcription):
    write_recording(talks / "talk.mp3", "lighthouse", "glacier", "violin", 40, "train")
    feed.configure(speech={"threads": 1})
    answer_blankly(transcription, 1)

    for model in ("stand-in", "another"):
        feed.configure(speech={"model": model})
        feed("run", talks)

        status, reason = feed.status("speech_tracks")
        assert (status, feed.value("select count(*) from transcripts")) == ("partial", 1)
        assert re.search("no word was heard .* from 0:00", reason)
