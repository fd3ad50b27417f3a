"""What `feed forget` keeps of a show or an episode, so that it doesn't return under another guid or host."""

from collections.abc import Collection

from feed_assets.store.session import Session, one_of


def episode_mark(channel_id: str, key: str) -> str:
    return f"{channel_id}/{key}"


def keys_to_forget(db: Session, video_ids: Collection[str], channel_ids: Collection[str]) -> list[str]:
    """All are hashes."""
    shows = db.column(f"select unnest(show_keys) from feed_states where {one_of('channel_id', channel_ids)}")
    episodes = db.rows(
        f"select channel_id, unnest(episode_keys) as key from episodes where {one_of('video_id', video_ids)}"
    )
    return [*shows, *(episode_mark(row["channel_id"], row["key"]) for row in episodes)]


def is_forgotten_show(db: Session, show_keys: Collection[str], episode_keys: Collection[Collection[str]]) -> bool:
    """By its guid or address, or because most of these episodes were in one show that was erased."""
    if db.value(f"select count(*) from forgotten where {one_of('forgotten_id', show_keys)}"):
        return True
    marked = set(
        db.column(
            "select split_part(forgotten_id, '/', 2) from forgotten where kind = 'key' "
            "and split_part(forgotten_id, '/', 1) in (select forgotten_id from forgotten where kind = 'channel')"
        )
    )
    erased_count = sum(not marked.isdisjoint(keys) for keys in episode_keys)
    return erased_count >= 0.8 * len(episode_keys)
