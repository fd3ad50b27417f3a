"""What the actors really send: languages, passing errors, charges for error rows, and runs that take time."""

import os
import signal

import pytest

from feed_assets.core.values import now
from feed_assets.engine.workspace import Workspace
from feed_assets.sources.youtube.actor_languages import languages_to_ask
from feed_assets.sources.youtube.bought import may_buy
from feed_assets.store.schema import MIGRATIONS
from feed_assets.store.tables.live import PURCHASES
from feed_assets.store.tables.progress import WORK
from feed_assets_tests.samples import BREAD_TITLES
from feed_assets_tests.stand_ins.server import Reply

pytestmark = pytest.mark.usefixtures("without_dagster", "without_waits", "embeddings")
RUN = ("run", "@crumb", "--expect", "home bread baking")


@pytest.fixture
def channel(feed, youtube):
    feed.configure(youtube={"enrich": False})
    return youtube.add("Crumb", BREAD_TITLES)


def times_asked(apify, video):
    return sum(entry["url"].endswith(video.id) for run in apify.runs.values() for entry in run["input"]["urls"])


def test_a_video_in_another_region_or_language_is_not_captionless(feed, apify, channel):
    british, german, both, bare, *_ = channel.videos
    british.captions, german.captions, bare.captions = {"en-GB": ["a fine colour"]}, {"de": ["guten Morgen"]}, {}
    both.captions = {"de": ["guten Tag"], "en-CA": ["good day"]}

    feed(*RUN)

    languages = dict(feed.rows("select video_id, language from transcripts"))
    assert [languages[video.id] for video in (british, german, both)] == ["en-GB", "de", "en-CA"]
    assert feed.column("select video_id from transcript_coverage where state = 'captionless'") == [bare.id]


def test_the_language_of_the_video_comes_before_the_common_ones():
    asked = languages_to_ask("en", "cy")
    assert asked.index("en") < asked.index("en-GB") < asked.index("cy") < asked.index("es")


@pytest.mark.parametrize("code", ["IpBlocked", "UNKNOWN_ERROR"])
def test_a_passing_error_is_tried_again(feed, apify, channel, code):
    apify.errors[channel.videos[0].id] = code
    assert code in feed(*RUN, status=1).err

    apify.errors.clear()
    feed("run")

    assert apify.bought == {video.id: 1 for video in channel.videos}


def test_an_error_that_stays_is_tried_three_times(feed, apify, channel):
    apify.errors[channel.videos[0].id] = "IpBlocked"
    for _ in range(4):
        message = feed(*RUN, "--retry", status=1).err
    assert times_asked(apify, channel.videos[0]) == 3
    assert "tried 3 times" in message


def test_a_failed_shorts_run_is_tried_again_but_not_for_ever(feed, apify, channel):
    feed.configure(transcripts={"providers": ["yt-dlp"]})
    for video in channel.videos:
        video.tab = "shorts"
    apify.errors[channel.id] = "UNKNOWN_ERROR"
    for _ in range(4):
        feed(*RUN, "--shorts", 5, "--retry", status=1)
    assert len(apify.runs) == 3

    feed(*RUN, "--shorts", 6, status=1)
    apify.errors.clear()
    feed("run")
    assert feed.status("shorts_metadata")[0] == "complete"


def test_billed_error_rows_do_not_write_off_the_videos_past_the_cap(feed, apify, channel):
    apify.bills_error_rows, apify.usd_per_transcript = True, 0.002
    channel.videos[0].captions = channel.videos[-1].captions = {}
    feed(*RUN, status=1)
    assert apify.runs["run0"]["status"] == "ABORTED"
    assert "missing_but_billed" not in feed.column("select result from purchases")

    (verdict,) = feed("preflight", "@crumb", "--json").json
    feed("run")

    assert (apify.runs["run1"]["status"], sorted(apify.bought.values())) == ("SUCCEEDED", [1] * 4)
    assert verdict["forecast_usd"] >= apify.runs["run1"]["usd"] - 1e-9


def test_a_row_with_no_transcript_and_no_error_is_not_taken_for_a_silent_video(feed, apify, channel):
    def without_first_transcript(request, reply):
        if "/datasets/" in request.path and reply.body:
            first = {key: value for key, value in reply.body[0].items() if key != "transcript"}
            return Reply([first, *reply.body[1:]], headers=reply.headers)
        return None

    apify.intercept = without_first_transcript
    feed(*RUN, status=1)
    assert feed.column("select state from work where stage = 'caption_tracks' and state <> 'done'") == ["failed"]


def test_a_plan_that_allows_one_run_at_a_time_finishes_in_one_command(feed, apify, channel):
    feed.configure(apify={"batch_size": 2})
    apify.most_runs_at_once, apify.polls_until_done = 1, 3
    feed(*RUN)
    assert (len(apify.runs), feed.value("select count(*) from transcripts")) == (3, 6)


def test_ctrl_c_leaves_a_slow_run_for_the_next_command_to_collect(feed, apify, channel):
    apify.polls_until_done = 10**9
    process = feed.start(*RUN)
    next(line for line in process.stdout if "Waiting for the Apify run" in line)
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate()[0]

    apify.runs["run0"]["polls_left"] = 0
    feed("run")

    assert (len(apify.runs), feed.value("select count(*) from transcripts")) == (1, 6)


def test_the_token_may_have_either_name(feed, apify, channel):
    (feed.folder / ".env").write_text(f"APIFY_API_TOKEN={os.environ.pop('APIFY_TOKEN')}\n")
    feed(*RUN)
    assert len(apify.bought) == 6


def test_a_video_with_no_row_is_not_sent_again_until_its_bill_is_final():
    purchase = {"result": "missing", "detail": None, "intended_at": now()}
    assert [may_buy([purchase | {"state": state}]) for state in ("collected", "settled")] == [False, True]


def test_what_version_1_took_for_captionless_in_one_language_is_asked_for_again(feed):
    codes = {"german": "TranscriptNotFound None in en", "silent": "TranscriptsDisabled"}
    with Workspace(feed.root).store.transaction() as db:
        for video_id, code in codes.items():
            db.insert(PURCHASES, [{"video_id": video_id, "result": "captionless", "detail": code}])
            db.insert(WORK, [{"video_id": video_id, "stage": "caption_tracks", "state": "captionless"}])

        db.execute((MIGRATIONS / "2_apify_languages.sql").read_text())

        assert db.column("select video_id from work") == ["silent"]
        assert db.pairs("select video_id, result from purchases") == {"german": "error", "silent": "captionless"}
