"""A secret that a service or a library repeats reaches no table, log, page or terminal."""

import os

from feed_assets.core.log import log
from feed_assets.engine.workspace import Workspace
from feed_assets.sources.youtube.cookies import read_cookies
from feed_assets.store.tables.live import PREFLIGHT_VERDICTS
from feed_assets_tests.samples import BREAD_TITLES
from feed_assets_tests.stand_ins.server import Reply

SECRET = "a-secret-value-0123"


def assert_kept(feed, *outputs):
    feed("status", "--html", feed.root / "status.html")
    assert not any(SECRET in output for output in outputs)
    assert [path for path in feed.root.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()] == []


def test_a_reply_that_repeats_the_key(feed, youtube, embeddings):
    os.environ["MODEL_ACCESS"] = SECRET
    youtube.add("Crumb", BREAD_TITLES[:3])
    feed.configure(models={"base_url": embeddings.base_url, "model": "stand-in", "api_key_env": "MODEL_ACCESS"})
    refusal = Reply({"error": {"message": f"Bad request with Bearer {SECRET}"}}, 400)
    embeddings.replies = dict.fromkeys(("IdentityOpinion", "NamesFound"), lambda data: refusal)

    result = feed("run", "@crumb", "--expect", "home bread baking", status=1)

    assert "Bearer [redacted]" in feed.value("select reasons[1] from current_verdicts")
    assert_kept(feed, result.out, result.err)


def test_a_malformed_line_of_cookies(feed, youtube, embeddings, without_dagster):
    youtube.add("Crumb", BREAD_TITLES[:1])
    sound = ".youtube.com\tTRUE\t/\tTRUE\t0\tPREF\tf6=400"
    malformed = [f".youtube.com TRUE / TRUE 0 SID {SECRET}", f".youtube.com\tFALSE\t/\tTRUE\t0\tSID\t{SECRET}"]
    (feed.folder / "cookies.txt").write_text("\r\n".join([sound, *malformed]))
    feed.configure(youtube={"cookies": "cookies.txt"})

    result = feed("run", "@crumb")

    assert "line 2, 3" in result.err
    assert read_cookies(feed.folder / "cookies.txt").read().splitlines()[1:] == [sound]
    assert_kept(feed, result.out, result.err)


def test_any_message_is_redacted_as_it_is_stored_or_logged(feed, caplog):
    os.environ["SOME_API_KEY"] = SECRET
    with Workspace(feed.root).store.transaction() as db:
        db.insert(PREFLIGHT_VERDICTS, [{"reasons": [f"refused {SECRET}"]}])
        assert db.value("select reasons from preflight_verdicts") == ["refused [redacted]"]
    log.addHandler(caplog.handler)
    log.warning("refused %s", SECRET)
    log.removeHandler(caplog.handler)
    assert caplog.messages[0] == "refused [redacted]"
