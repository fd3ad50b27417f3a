import threading

from feed_assets.engine.run import publish_changes, running, without_runs
from feed_assets.engine.workspace import Workspace


def test_a_run_that_is_ending_can_publish_while_new_runs_are_kept_out(tmp_path):
    """Otherwise it would hold a transaction while it waited, and erasure would wait for that."""
    workspace = Workspace(tmp_path / "warehouse")
    with running(workspace):
        pass
    workspace.store.note_change()
    ending = threading.Thread(target=publish_changes, args=(workspace.store,))

    with without_runs(workspace.store):
        ending.start()
        ending.join(60)
        assert not workspace.store.has_unpublished_changes
