"""A corrected transcript keeps the passages whose vectors were paid for, until its owner asks for new ones."""

from collections.abc import Collection

from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.services.embedding.cache import VectorCache
from feed_assets.store.session import grouped, one_of


def paid_passages(run: Run, video_ids: Collection[str]) -> dict[str, list[Row]]:
    """By video, the stored passages that must stay. Empty if embedding is free."""
    embedding = run.settings.embedding
    if not embedding.price or run.settings.transcripts.embed_corrections:
        return {}
    with run.store.transaction() as db:
        rows = db.rows(
            "from passages semi join (from transcripts where uncorrected_text_hash is not null) using (video_id) "
            f"where {one_of('video_id', video_ids)} order by position"
        )
    cache = VectorCache(run.store.private)
    paid = {}
    for video_id, passages in grouped(rows, "video_id").items():
        keys = {VectorCache.key(embedding.identity, passage["text"]) for passage in passages}
        if cache.get(keys).keys() == keys:
            paid[video_id] = passages
    return paid
