import os
import socket
import threading

import pytest
from huggingface_hub.constants import HF_HUB_CACHE

from feed_assets.services.embedding.local import embed_freely
from feed_assets.services.vocabulary import load_vocabulary
from feed_assets_tests.samples import vtt


@pytest.fixture
def run_without_hub(feed, tmp_path):
    """Gives a run's exit status and output, and how often it tried to reach Hugging Face."""
    (tmp_path / "talk.vtt").write_text(vtt(["The tide turns twice a day. " * 40]))
    attempts = []
    with socket.create_server(("127.0.0.1", 0)) as dead_end:

        def hang_up():
            while True:
                connection, _ = dead_end.accept()
                attempts.append(connection.close())

        def run(cache):
            hub = {"HF_ENDPOINT": f"http://127.0.0.1:{dead_end.getsockname()[1]}", "HF_HUB_OFFLINE": "0"}
            hub |= {"HF_HUB_CACHE": str(cache), "HF_HOME": str(tmp_path / "home"), "HF_HUB_DISABLE_TELEMETRY": "0"}
            process = feed.start("run", "talk.vtt", env=os.environ | hub)
            output = process.communicate(timeout=300)[0]
            return process.returncode, output, len(attempts)

        threading.Thread(target=hang_up, daemon=True).start()
        yield run


def test_a_first_run_with_no_network_gives_up_at_once(feed, run_without_hub, tmp_path):
    status, output, attempts = run_without_hub(tmp_path / "hub")

    assert status == 1
    assert 1 <= attempts <= 3  # Left to itself, the library tries each file six times.
    (message,) = [line for line in output.splitlines() if line.startswith("Failed")]
    assert "can't be reached" in message
    assert feed.value("select count(*) from transcripts") == 1


def test_nothing_is_asked_of_the_hub_once_the_models_are_here(run_without_hub):
    embed_freely(["tide"])
    load_vocabulary()

    status, _, attempts = run_without_hub(HF_HUB_CACHE)

    assert (status, attempts) == (0, 0)
