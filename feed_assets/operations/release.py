"""A person's decision that a video belongs, whatever the lens says."""

import getpass

from feed_assets.core.errors import FeedError
from feed_assets.core.values import now
from feed_assets.engine.run import Run, running
from feed_assets.sources.connectors import bare_ref
from feed_assets.store.tables.transcripts import QUARANTINE, RELEASES


def release(run: Run, video: str, reason: str = "", person: str | None = None) -> str:
    """Take a video out of quarantine for good, and return its title. `run` holds no channel's lock."""
    video_id = bare_ref(video, "video")
    with run.store.transaction() as db:
        videos = db.rows("select channel_id, title from videos where video_id = $id", id=video_id)
    if not videos:
        raise FeedError(f"The warehouse has no video {video!r}. The table `quarantine` has the ids of those held")
    channel_id = videos[0]["channel_id"]
    row = {"video_id": video_id, "channel_id": channel_id, "reason": reason.strip() or None, "released_at": now()}
    # The channel's lock keeps a run that is scoring this video from putting it back.
    with running(run.workspace, [channel_id], budget_id=run.budget_id), run.store.transaction() as db:
        db.upsert(RELEASES, [row | {"released_by": person or getpass.getuser()}])
        db.delete(QUARANTINE, "video_id", [video_id])
    return videos[0]["title"] or video_id
