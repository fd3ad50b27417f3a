import dagster as dg

from feed_assets.definitions import defs
from feed_assets.defs.launch import open_for_ui
from feed_assets.defs.partitions import run_tags
from feed_assets.engine.run import running
from feed_assets.operations.dagster_home import leave_marker
from feed_assets_tests.samples import BAKING, CYCLING


def started_run(history):
    job, tags = defs.resolve_job_def("update_channel"), run_tags(list(history.keys.values()))
    return history.instance.create_run_for_job(job, tags=tags, status=dg.DagsterRunStatus.STARTED).run_id


def status_of(history, run_id):
    return history.instance.get_run_by_id(run_id).status.value


def test_only_what_a_dead_run_left_unfinished_turns_red(feed, archive, embeddings, history):
    feed("run", archive)
    run_id = started_run(history)
    with running(history.workspace) as run, run.store.transaction() as db:
        leave_marker(run, run_id)
        db.execute(
            "update completeness set status = 'in_progress', reason_code = 'running' "
            f"where stage = 'transcripts' and channel_id = '{CYCLING}'"
        )

    history.sense()

    assert status_of(history, run_id) == "FAILURE"
    assert [history.colour("transcripts", channel_id) for channel_id in (BAKING, CYCLING)] == ["green", "red"]
    assert history.colour("relevance", CYCLING) == "grey"


def test_starting_the_ui_fails_a_run_that_never_got_going_and_spares_a_live_one(feed, archive, history):
    history.launch("add_source", ref=str(archive))
    dead, alive = started_run(history), started_run(history)

    with running(history.workspace) as run:
        leave_marker(run, alive)
        with open_for_ui(history.workspace):
            assert [status_of(history, run_id) for run_id in (dead, alive)] == ["FAILURE", "STARTED"]
