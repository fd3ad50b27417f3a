"""By the stand-in's own bill: no video is bought twice, no NO_GO channel costs anything, no cap is passed."""

import json
import os
import threading

import dagster as dg
import pytest

from feed_assets.definitions import defs
from feed_assets_tests.samples import BREAD_TITLES, PAN_TITLES
from feed_assets_tests.stand_ins.apify import error
from feed_assets_tests.stand_ins.server import DROP, Reply

BAKING = "home bread baking"


@pytest.fixture
def channel(youtube):
    return youtube.add("Crumb", BREAD_TITLES)


def assert_bought_once(feed, apify, channel):
    assert apify.bought == {video.id: 1 for video in channel.videos}
    assert feed.value("select count(*) from transcripts") == len(channel.videos)
    assert feed.value("select round(sum(coalesce(charged_usd, reserved_usd)), 6) from spend") == apify.bill


def is_start(request):
    return request.method == "POST"


def test_a_paid_run_stays_within_its_forecast_and_a_second_is_free(feed, apify, channel):
    (verdict,) = feed("preflight", "@crumb", "--expect", BAKING, "--json").json
    feed("run")
    assert (verdict["verdict"], apify.runs) == ("GO", {})

    feed("run", "@crumb")
    channel.videos[0].title, channel.videos[0].views = "A new title", 9999
    feed("run", "--full", "--retry")

    assert_bought_once(feed, apify, channel)
    assert verdict["expected_usd"] == pytest.approx(apify.bill, rel=0.05)
    assert verdict["forecast_usd"] >= apify.runs["run0"]["cap"] >= apify.bill
    assert not any(b"apify-test-token" in path.read_bytes() for path in feed.root.rglob("*") if path.is_file())


def test_a_key_alone_buys_nothing(feed, apify, channel):
    feed.configure(transcripts={"providers": ["yt-dlp"]})
    feed("run", "@crumb", "--expect", BAKING)
    assert (apify.requests, feed.value("select count(*) from transcripts")) == ([], 6)


def test_apify_gets_only_what_the_free_provider_could_not(feed, apify, channel):
    feed.configure(transcripts={"providers": ["yt-dlp", "apify"]})
    channel.videos[0].refusal, channel.videos[1].captions = "po_token", {}

    feed("run", "@crumb", "--expect", BAKING)

    assert [entry["url"][-11:] for entry in apify.runs["run0"]["input"]["urls"]] == [channel.videos[0].id]
    assert feed.status("transcripts")[0] == "complete"


@pytest.mark.parametrize(
    "is_fatal",
    [
        pytest.param(is_start, id="as the run starts"),
        pytest.param(lambda request: "waitForFinish" in request.query, id="while waiting for it"),
        pytest.param(lambda request: "/datasets/" in request.path, id="while reading its dataset"),
        pytest.param(lambda request: "/actor-runs/" in request.path and not request.query, id="while settling"),
    ],
)
def test_a_killed_run_adopts_what_it_paid_for(feed, apify, channel, is_fatal):
    process = feed.start("run", "@crumb", "--expect", BAKING)
    apify.intercept = lambda request, reply: process.kill() or DROP if is_fatal(request) else None
    assert process.wait() == -9
    apify.intercept = lambda request, reply: None

    feed("run")

    assert len(apify.runs) == 1
    assert_bought_once(feed, apify, channel)


def test_an_intent_that_never_left_is_given_up_only_after_a_wait(feed, apify, channel):
    apify.refusals = [DROP]
    process = feed.start("run", "@crumb", "--expect", BAKING)
    apify.intercept = lambda request, reply: process.kill()
    assert process.wait() == -9
    apify.intercept = lambda request, reply: None

    assert "unresolved" in feed("run", status=1).err
    assert (apify.runs, feed.status("transcripts")[0]) == ({}, "not_started")

    feed.configure(apify={"adoption_wait_s": 0})
    feed("run")
    assert_bought_once(feed, apify, channel)


@pytest.mark.parametrize("unclear", [DROP, Reply("Bad gateway", 502)], ids=["dropped", "502"])
def test_an_unclear_start_is_found_and_never_repeated(feed, apify, channel, unclear):
    apify.intercept = lambda request, reply: unclear if is_start(request) else None
    feed("run", "@crumb", "--expect", BAKING)
    assert sum(map(is_start, apify.requests)) == 1
    assert_bought_once(feed, apify, channel)


def test_a_run_that_is_listed_late_is_still_adopted(feed, apify, channel):
    apify.intercept, apify.lists_runs = lambda request, reply: DROP if is_start(request) else None, False
    feed("run", "@crumb", "--expect", BAKING, status=1)
    feed("run", "--retry", status=1)
    apify.lists_runs = True

    feed("run")

    assert_bought_once(feed, apify, channel)


def test_racing_runs_share_one_cap_and_buy_nothing_twice(feed, apify, youtube):
    for name in ("Crumb", "Loaves"):
        youtube.add(name, BREAD_TITLES)
    feed.configure(budget={"month_usd": 0.008}, apify={"batch_size": 2})
    feed("preflight", "@crumb", "@loaves", "--expect", BAKING)
    apify.delay_s = 0.1

    racers = [feed.start("run", "@crumb", "@loaves"), feed.start("run", "@loaves", "@crumb")]
    assert [racer.wait() for racer in racers] == [1, 1]
    assert 0 < apify.bill <= 0.008

    feed.configure(budget={"month_usd": 1})
    feed("run")
    assert sorted(apify.bought.values()) == [1] * 12


def test_a_cap_leaves_partial_and_a_later_run_continues(feed, apify, channel):
    feed.configure(budget={"run_usd": 0.004})

    feed("run", "@crumb", "--expect", BAKING, status=1)

    status, reason = feed.status("caption_tracks")
    assert (status, len(apify.bought)) == ("partial", 4)
    assert "budget.run_usd" in reason
    feed("run")
    assert_bought_once(feed, apify, channel)


def test_an_aborted_run_is_read_and_only_the_rest_is_bought(feed, apify, channel):
    apify.usd_per_transcript = 0.001
    feed("run", "@crumb", "--expect", BAKING, status=1)
    assert (apify.runs["run0"]["status"], feed.value("select count(*) from transcripts")) == ("ABORTED", 4)

    apify.usd_per_transcript = 0.0005
    feed("run")

    assert_bought_once(feed, apify, channel)


@pytest.mark.parametrize("was_billed", [False, True])
def test_rows_are_reconciled_by_id(feed, apify, channel, was_billed):
    missing, bare, refused, *_ = channel.videos
    (apify.omitted_billed if was_billed else apify.omitted_free).add(missing.id)
    bare.captions, refused.refusal = {}, "age"

    feed("run", "@crumb", "--expect", BAKING, status=1)
    assert dict(feed.rows("select kind, detail from failures where stage = 'caption_tracks'")) == {
        "unresolved": "the run ended SUCCEEDED with no row for it",
        "unavailable": "AgeRestricted It can't be had",
    }
    apify.omitted_free.clear()
    feed("run", "--retry", status=int(was_billed))

    asked_again = [entry["url"][-11:] for run in list(apify.runs.values())[1:] for entry in run["input"]["urls"]]
    assert asked_again == ([] if was_billed else [missing.id])
    assert feed.value(f"select state from transcript_coverage where video_id = '{bare.id}'") == "captionless"


def test_a_refused_start_costs_nothing_and_is_tried_later(feed, apify, channel):
    apify.refusals = [error(402, "not-enough-usage-to-run-paid-actor")]
    assert "quota_exhausted" in feed("run", "@crumb", "--expect", BAKING, status=1).err
    feed("run")
    assert_bought_once(feed, apify, channel)


def test_the_gate_holds_by_every_route(feed, apify, youtube, paid_model):
    shop = youtube.add("Nature", PAN_TITLES)
    feed("run", "@nature", "--expect", "peer-reviewed research in cell biology and genetics", status=1)
    assert feed.column("select verdict from preflight_verdicts") == ["NO_GO"]
    assert feed.status("transcripts")[0] == "blocked"

    with dg.instance_for_test() as instance:
        instance.add_dynamic_partitions("channels", [shop.id])
        result = defs.resolve_job_def("update_channel").execute_in_process(
            instance=instance,
            partition_key=shop.id,
            asset_selection=[dg.AssetKey("caption_tracks")],
            raise_on_error=False,
        )

    assert not result.success
    assert not result.get_asset_materialization_events()
    assert apify.requests == paid_model.requests == []


def test_spending_without_an_expectation_needs_approval(feed, apify, channel):
    feed.configure(transcripts={"providers": ["yt-dlp"]})
    assert feed("preflight", "@crumb", "--json").json[0]["verdict"] == "GO"
    assert feed.column("select may_spend from cleared_channels") == [False]
    feed.configure(transcripts={"providers": ["apify"]})

    assert "REVIEW" in feed("run", "@crumb", status=1).out
    assert apify.requests == []

    feed("override", "@crumb", "go", "--reason", "I have watched it", "--by", "the operator")
    feed("run")
    assert_bought_once(feed, apify, channel)
    assert feed.column("select overridden_by from preflight_verdicts order by decided_at")[:3] == [
        None,
        None,
        "the operator",
    ]


def test_a_handle_that_moves_is_not_followed(feed, apify, youtube, channel):
    feed("run", "@crumb", "--expect", BAKING)
    channel.handle, youtube.add("Squatter", BREAD_TITLES).handle = "@elsewhere", "@crumb"

    feed("run", "@crumb", status=1)

    assert feed.column("select verdict from current_verdicts") == ["REVIEW"]
    assert feed.column("select channel_id from channels") == [channel.id]
    assert_bought_once(feed, apify, channel)


def test_shorts_metadata_goes_through_the_gate_and_is_bought_once(feed, apify, channel):
    feed.configure(transcripts={"providers": ["yt-dlp"]})
    for video in channel.videos:
        video.tab = "shorts"
    feed("run", "@crumb", "--shorts", 4, status=1)
    assert apify.runs == {}

    feed("run", "@crumb", "--expect", BAKING)
    feed("run", "--full")

    assert [run["input"]["maxShorts"] for run in apify.runs.values()] == [4]
    assert feed.value("select sum(charged_usd) from spend") == apify.bill
    audit = feed("export", "corpus", "corpus", "--json").json
    assert audit["selectionPolicies"] == [{"source": "@crumb", "selection": {"shorts": 4}}]
    assert (audit["videoDocuments"], audit["counts"]["excluded_non_video_or_missing_identity"]) == (4, 1)


def test_a_round_halts_resumes_and_ends_with_a_scorecard(feed, apify, youtube, channel, tmp_path):
    later = youtube.add("Loaves", BREAD_TITLES)
    youtube.add("Nature", PAN_TITLES)
    later.videos[-1].captions = {}
    first = [
        {"name": "Crumb", "ref": "@crumb", "mode": "channel", "expect": BAKING},
        {"name": "Nature", "ref": "@nature", "mode": "channel", "expect": "cell biology research", "priority": 1},
        {"name": "Gone", "ref": "@nobody", "mode": "channel", "expect": BAKING},
    ]
    second = [{"name": "Loaves", "ref": later.id, "mode": "channel", "expect": BAKING, "top_n": 3}]
    (tmp_path / "scope.json").write_text(json.dumps({"batches": [{"channels": first}, {"channels": second}]}))
    apify.refusals = [error(402, "not-enough-usage-to-run-paid-actor")]

    assert "halted" in feed("run", "scope.json", status=1).err
    assert not youtube.asked(later.id)

    (card,) = feed("run", "scope.json", "--json").json["scorecards"]

    counts = [card[f"{name}_count"] for name in ("scoped", "gated", "landed", "captionless")]
    assert counts == [4, 2, 8, 1]
    assert card["spent_usd"] == pytest.approx(apify.bill)
    assert card["spent_usd"] <= card["forecast_usd"]
    assert card["sanity_hit_count"] > 0
    assert set(apify.bought.values()) == {1}


def test_watch_picks_up_a_new_upload(feed, youtube, channel):
    held_back, fetched = channel.videos.pop(0), threading.Event()
    youtube.intercept = lambda request, reply: fetched.set() if request.query.get("v") == held_back.id else None
    process = feed.start("run", "@crumb", "--watch", "--every", 0.01, env=os.environ)
    next(line for line in process.stdout if "Looking again" in line)
    channel.videos.insert(0, held_back)
    next(line for line in process.stdout if "Looking again" in line and fetched.is_set())
    process.send_signal(2)

    assert "Traceback" not in process.communicate()[0]
    assert feed.value("select count(*) from transcripts") == 6
