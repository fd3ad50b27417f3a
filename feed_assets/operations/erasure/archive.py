"""Erasure in Pinecone, where a round's summary may name a channel or a video. The next run sends it again, cleaned."""

from feed_assets.core.errors import FeedError, Halt
from feed_assets.engine.workspace import Workspace
from feed_assets.operations.erasure.mentions import Mentions
from feed_assets.services.archive import archive_index, record_id
from feed_assets.store.session import Session, one_of
from feed_assets.store.tables.live import ROUND_ARCHIVE


def mark_archived_summaries(db: Session, mentions: Mentions) -> None:
    """The mark stays until Pinecone has answered, so that its outage holds up nothing else."""
    summaries = db.pairs("select round_id, summary from round_scorecards")
    naming = [round_id for round_id, summary in summaries.items() if mentions.is_in(summary)]
    db.execute(f"update round_archive set names_erased = true where {one_of('round_id', naming)}")


def erase_from_archive(workspace: Workspace) -> None:
    with workspace.store.published() as db:
        locations = db.pairs("select round_id, location from round_archive where names_erased")
    for round_id, location in locations.items():
        name, _, namespace = location.partition("/")
        try:
            with archive_index(workspace.settings, name, "delete it") as index:
                index.delete(ids=[record_id(round_id)], namespace=namespace)
        except (FeedError, Halt) as error:
            raise FeedError(
                f"It is erased from the warehouse, but a round's summary in Pinecone ({location}) still names it. "
                f"{error}. Run `feed forget` again with its id"
            ) from error
        with workspace.store.transaction() as db:
            db.delete(ROUND_ARCHIVE, "round_id", [round_id])
        workspace.store.publish()
