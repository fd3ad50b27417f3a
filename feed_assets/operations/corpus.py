"""Bringing the corpus up to date before it is exported."""

from feed_assets.core.values import Row
from feed_assets.operations.updater import Updater


def build_corpus(updater: Updater) -> list[Row]:
    """Returns the failures."""
    names = {"video_documents", "channel_documents", "corpus"}
    with updater.run.store.transaction() as db:
        channel_ids = db.column("select channel_id from channels")
    updater.update_channels(channel_ids, names)
    updater.update_warehouse(names)
    updater.run.store.publish()
    return updater.failures(None, names)
