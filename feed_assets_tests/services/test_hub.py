import os
import socket
import threading

from feed_assets_tests.samples import vtt


def test_a_first_run_with_no_network_gives_up_at_once(feed, tmp_path):
    (tmp_path / "talk.vtt").write_text(vtt(["The tide turns twice a day. " * 40]))
    attempts = []
    with socket.create_server(("127.0.0.1", 0)) as dead_end:

        def hang_up():
            while True:
                connection, _ = dead_end.accept()
                attempts.append(connection.close())

        threading.Thread(target=hang_up, daemon=True).start()
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{dead_end.getsockname()[1]}", "HF_HUB_CACHE": str(tmp_path / "hub")}
        run = feed.start("run", "talk.vtt", env=os.environ | hub | {"HF_HUB_OFFLINE": "0"})
        output = run.communicate(timeout=300)[0]

    assert run.returncode == 1
    assert 1 <= len(attempts) <= 3  # Left to itself, the library tries each file six times.
    (message,) = [line for line in output.splitlines() if line.startswith("Failed")]
    assert "can't be reached" in message
    assert feed.value("select count(*) from transcripts") == 1
