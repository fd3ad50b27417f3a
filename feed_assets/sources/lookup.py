"""Finding a channel by what a person would type."""

from feed_assets.core.errors import FeedError
from feed_assets.sources.youtube.references import id_in
from feed_assets.store.session import Session


def find_channel(db: Session, text: str) -> str | None:
    """The id of the channel with this id, link, @handle or name."""
    found = db.column(
        "select distinct channel_id from channel_aliases where known_as = lower($text) order by channel_id",
        text=id_in(text, "channel") or text.strip(),
    )
    if len(found) > 1:
        raise FeedError(f"{text!r} could be any of {', '.join(found)}. Give the id")
    return found[0] if found else None
