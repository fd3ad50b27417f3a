import random
from contextlib import closing

import numpy as np

from feed_assets.engine.run import running
from feed_assets.engine.workspace import Workspace
from feed_assets.operations.updater import Updater
from feed_assets.store.tables.knowledge import ENTITIES
from feed_assets.store.tables.transcripts import INDEXED_VIDEOS, TRANSCRIPTS
from feed_assets_tests.samples import write_video


def made_up_video(chance):
    """Coarse vectors, so that some tie. Two names are said in about as many videos as an uncommon name may be."""
    vector = np.array([chance.choice([-1, 0, 1, 2]) for _ in range(4)] + [1.0])
    names = {f"name {chance.randrange(1, 150)}" for _ in range(2)} | {f"name {chance.choice([0, 1])}"}
    return (vector / np.linalg.norm(vector)).astype(np.float16).tobytes(), names


def links_after_storing(root, videos):
    workspace = Workspace(root)
    with closing(workspace.store), running(workspace) as run:
        with run.store.transaction() as db:
            for table in (INDEXED_VIDEOS, TRANSCRIPTS, ENTITIES):
                db.execute(f"delete from {table.name}")
            db.execute("insert into channels (channel_id) select 'c' where not exists (from channels)")
            db.insert(TRANSCRIPTS, [{"video_id": video_id} for video_id in videos])
            db.insert(INDEXED_VIDEOS, [{"video_id": key, "vector": vector} for key, (vector, _) in videos.items()])
            said = [(key, name) for key, (_, names) in videos.items() for name in names]
            db.insert(ENTITIES, [{"video_id": key, "name": name, "name_key": name} for key, name in said])
        Updater(run).update_warehouse({"related_videos"})
        with run.store.transaction() as db:
            return db.rows("from video_links order by all")


def test_links_are_those_of_a_first_run_however_the_videos_came_changed_and_went(tmp_path):
    chance = random.Random(0)
    videos = {f"video {number}": made_up_video(chance) for number in range(48)}
    links_after_storing(tmp_path / "by steps", videos)

    for step, change in enumerate(["add", "vector", "remove", "names", "add", "remove"]):
        key = chance.choice(sorted(videos))
        vector, names = made_up_video(chance)
        if change == "add":
            videos[f"new {step}"] = vector, names
        elif change == "vector":
            videos[key] = vector, videos[key][1]
        elif change == "names":
            videos[key] = videos[key][0], names
        else:
            del videos[key]

        links = links_after_storing(tmp_path / "by steps", videos)

        assert len(links) > 300
        assert links == links_after_storing(tmp_path / f"at once {step}", videos), change


def test_a_forgotten_videos_place_is_taken_by_the_next_closest(feed, embeddings, without_dagster):
    for number in range(10):
        write_video(feed.folder / "baking", f"loaf{number:07}", f"Loaf {number}", [f"we bake rye bread {number}"])
    feed("run", "baking")
    assert feed.value("select count(*) from video_links") == 80

    feed("forget", "loaf0000000", "--yes")
    feed("run")

    assert feed.value("select count(*) from video_links") == 72
