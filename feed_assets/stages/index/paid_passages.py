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
    by_video = grouped(rows, "video_id")
    return {key: passages for key, passages in by_video.items() if is_paid_for(run, [row["text"] for row in passages])}


def is_paid_for(run: Run, texts: Collection[str]) -> bool:
    embedding = run.settings.embedding
    keys = {VectorCache.key(embedding.identity, text) for text in texts}
    return bool(embedding.price) and VectorCache(run.store.private).get(keys).keys() == keys
