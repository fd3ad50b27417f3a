"""Finding a channel or a video by what a person would type."""

from feed_assets.core.errors import FeedError, NotInWarehouse
from feed_assets.sources.connectors import bare_ref
from feed_assets.sources.registry import source_id_of
from feed_assets.store.session import Session


def aliases_of(text: str) -> list[str]:
    """What `channel_aliases` may have for it. A private feed is there by its source's id, and not by its address."""
    ref = bare_ref(text, "channel")
    return [ref, source_id_of("channel", ref)]


def find_channel(db: Session, text: str) -> str | None:
    """The id of the channel with this id, link, @handle or name."""
    found = db.column(
        "select distinct channel_id from channel_aliases "
        "where known_as in (select lower(unnest($aliases))) order by channel_id",
        aliases=aliases_of(text),
    )
    if len(found) > 1:
        raise FeedError(f"{text!r} could be any of {', '.join(found)}. Give the id")
    return found[0] if found else None


def known_channel(db: Session, text: str) -> str:
    if channel_id := find_channel(db, text):
        return channel_id
    raise NotInWarehouse(f"The warehouse has no channel {text!r}. `feed status` lists them")


def videos_at(db: Session, link: str) -> list[str]:
    """The ids of the videos whose page or audio is at this link. An episode's link spells no id."""
    return db.column(
        "select video_id from videos where $link in (url, media_url) order by video_id",
        link=link.strip().partition("#")[0],
    )
