"""Names, and where they are said."""

from feed_assets.core.values import Row
from feed_assets.stages.names.mentions import name_key
from feed_assets.store.session import Session


def top_names(db: Session, video_id: str | None, limit: int) -> list[Row]:
    return db.rows(
        "select mode(name) as name, mode(kind) as kind, sum(mention_count) as mention_count from entities "
        "where video_id = coalesce($id, video_id) group by name_key order by mention_count desc, name limit $most",
        id=video_id,
        most=limit,
    )


def mentions_of(db: Session, name: str, video_id: str | None, limit: int) -> list[Row]:
    return db.rows(
        "from name_mentions where contains(name_key, $key) and video_id = coalesce($id, video_id) "
        "order by published_at desc, video_id, start_s limit $most",
        key=name_key(name),
        id=video_id,
        most=limit,
    )
