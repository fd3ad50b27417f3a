"""A folder and a warehouse, with only the stages that turn files into transcripts."""

from pathlib import Path

from feed_assets.engine.run import running
from feed_assets.engine.workspace import Workspace
from feed_assets.operations.forget import forget
from feed_assets.operations.updater import Updater
from feed_assets.sources.registry import Source, register
from feed_assets.stages.catalogue.refresh import channels_that_lost_videos, drop_emptied_channels
from feed_assets_tests.samples import vtt

STAGES = ("catalogue_snapshots", "transcripts")


def speech(subject):
    return f"Today we talk at some length about {subject} and nothing else."


class FolderSource:
    def __init__(self, folder: Path):
        self.root = folder / "files"
        self.root.mkdir()
        self.workspace = Workspace(folder / "warehouse")

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def say(self, name, subject):
        return self.write(name, vtt([speech(subject)]))

    def move(self, old, new):
        (self.root / new).parent.mkdir(parents=True, exist_ok=True)
        (self.root / old).replace(self.root / new)

    def run(self, name=""):
        with running(self.workspace) as run:
            with run.store.transaction() as db:
                sources = register(db, [Source("files", "path", str(self.root / name))])
            updater = Updater(run)
            updater.update(sources, STAGES)
            with run.store.transaction() as db:
                former = channels_that_lost_videos(db)
            updater.update_channels(former, STAGES)
            drop_emptied_channels(run)
        return self

    def forget(self, target_id):
        forget(self.workspace, target_id)

    def rows(self, sql):
        with self.workspace.store.transaction() as db:
            return db.connection.execute(sql).fetchall()

    def column(self, sql):
        return [row[0] for row in self.rows(sql)]

    def subjects(self):
        """What each video is about, by its id."""
        subject = "regexp_extract(text, 'about (.+) and nothing', 1)"
        return dict(self.rows(f"select video_id, {subject} from videos left join transcripts using (video_id)"))

    def id_of(self, subject):
        (video_id,) = [video_id for video_id, about in self.subjects().items() if about == subject]
        return video_id

    def passed_over(self):
        return {Path(path).name: code for path, code in self.rows("select path, reason_code from passed_over_files")}


def traces(root, *needles):
    """The files that hold any of these, in their name or their bytes."""
    files = (path for path in root.rglob("*") if path.is_file())
    held = ((path, str(path.relative_to(root)).encode() + path.read_bytes()) for path in files)
    return [(path.name, needle) for path, content in held for needle in needles if needle.encode() in content]
