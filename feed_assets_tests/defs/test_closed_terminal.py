"""The terminal in which `feed ui` runs is closed while a run waits for a paid reply."""

import os
import signal

import httpx

from feed_assets_tests.defs.ui_server import serving, until
from feed_assets_tests.samples import write_video
from feed_assets_tests.stand_ins.held_reply import HeldReply

LAUNCH = """
mutation ($config: RunConfigData) {
  launchRun(executionParams: {
    selector: {
      repositoryLocationName: "feed_assets.definitions", repositoryName: "__repository__", jobName: "add_source"
    }
    runConfigData: $config
  }) { __typename }
}
"""


def test_the_reply_is_kept(feed, paid_model, embeddings, without_dagster, tmp_path, port):
    write_video("talks", "talk0000000", "A talk", ["On the first day we sailed to Lisbon."])
    paid_model.replies["NamesFound"] = lambda _: {"names": []}
    held = HeldReply(paid_model, "/completions")
    config = {"ops": {"register_source": {"config": {"ref": str(tmp_path / "talks")}}}}

    with serving(feed, port) as server:
        query = {"query": LAUNCH, "variables": {"config": config}}
        assert "LaunchRunSuccess" in httpx.post(f"http://127.0.0.1:{port}/graphql", json=query, timeout=60).text
        held.wait_until_asked()
        os.killpg(server.pid, signal.SIGHUP)
        server.wait(120)
        held.release()
        until(lambda: feed.value("select count(*) from model_replies"), 30)

    feed("run")
    assert len(paid_model.questions("NamesFound")) == 1
