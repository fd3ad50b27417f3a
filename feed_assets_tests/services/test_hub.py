import os
import socket
import threading

from feed_assets_tests.samples import vtt


def test_a_first_run_with_no_network_asks_once_and_says_so(feed, tmp_path):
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

    assert (run.returncode, len(attempts)) == (1, 1)
    assert output.count("can't be reached") == 1
    assert feed.value("select count(*) from transcripts") == 1
