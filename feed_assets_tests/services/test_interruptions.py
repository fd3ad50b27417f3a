"""A reply that is on its way when a command is stopped is kept, and so is never bought again."""

import json
import signal
import subprocess
import time

import pytest

from feed_assets_tests.samples import write_video
from feed_assets_tests.spoken import write_recording
from feed_assets_tests.stand_ins.held_reply import HeldReply

pytestmark = pytest.mark.usefixtures("without_dagster", "embeddings")
QUESTION = "Where did they sail?"


@pytest.fixture(autouse=True)
def talks(paid_model):
    paid_model.replies["NamesFound"] = lambda _: {"names": []}
    paid_model.replies["CitedAnswer"] = lambda _: {"statements": []}
    write_video("talks", "talk0000000", "A talk", ["On the first day we sailed to Lisbon."])


def stop(process, held, number=signal.SIGINT):
    """Returns the line in which the command says what it waits for."""
    held.wait_until_asked()
    process.send_signal(number)
    # A closed terminal is written to no more, so its output ends here.
    notice = next((line for line in process.stdout if line.startswith("Waiting for")), "")
    held.release()
    assert "Traceback" not in process.communicate()[0]
    return notice


def lost_replies(feed):
    return feed.value("select count(*) from spend where charged_usd is null")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_run_says_what_it_waits_for_and_keeps_the_reply(feed, paid_model, number):
    held = HeldReply(paid_model, "/completions")

    notice = stop(feed.start("run", "talks"), held, number)
    feed("run", "talks")

    assert number == signal.SIGHUP or f"1 call to stand-in at {paid_model.base_url}" in notice
    assert (len(paid_model.questions("NamesFound")), lost_replies(feed)) == (1, 0)


def test_vectors_that_were_being_bought_are_kept(feed, embeddings):
    feed.configure(embedding={"usd_per_million_tokens": 1})
    held = HeldReply(embeddings, "/embeddings")

    assert stop(feed.start("run", "talks"), held)
    feed("run", "talks")

    assert len(embeddings.embedded) == len(set(embeddings.embedded)) == 2


def test_speech_that_was_being_bought_is_kept(feed, transcription, tmp_path):
    write_recording(tmp_path / "sound" / "talk.mp3", "bees")
    held = HeldReply(transcription, "/transcriptions")

    assert stop(feed.start("run", "sound"), held)
    feed("run", "sound")

    assert (len(transcription.heard), lost_replies(feed)) == (1, 0)


def test_an_answer_that_was_being_bought_is_kept(feed, paid_model):
    feed("run", "talks")
    held = HeldReply(paid_model, "/completions")

    assert stop(feed.start("ask", QUESTION), held)
    feed("ask", QUESTION, status=None)

    assert (len(paid_model.questions("CitedAnswer")), lost_replies(feed)) == (1, 0)


def test_two_who_ask_the_same_together_pay_once(feed, paid_model):
    feed("run", "talks")
    paid_model.delay_s = 2

    for process in [feed.start("ask", QUESTION) for _ in range(2)]:
        process.communicate()

    assert len(paid_model.questions("CitedAnswer")) == 1


def test_the_mcp_server_ends_on_a_kill_once_its_answer_is_kept(feed, paid_model):
    feed("run", "talks")
    held = HeldReply(paid_model, "/completions")
    server = feed.start("mcp", stdin=subprocess.PIPE)

    def send(**message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

    client = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    send(id=1, method="initialize", params=client)
    server.stdout.readline()
    send(method="notifications/initialized")
    send(id=2, method="tools/call", params={"name": "ask", "arguments": {"question": QUESTION}})
    held.wait_until_asked()
    server.terminate()
    time.sleep(0.5)
    held.release()

    assert server.wait(60) == 130
    server.communicate()
    feed("ask", QUESTION, status=None)
    assert (len(paid_model.questions("CitedAnswer")), lost_replies(feed)) == (1, 0)
