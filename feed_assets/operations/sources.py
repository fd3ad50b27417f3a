"""Adding and removing sources."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from feed_assets.core.errors import FeedError
from feed_assets.core.settings.selection import Selection
from feed_assets.core.values import Row
from feed_assets.engine.plan import reassess
from feed_assets.engine.run import Run
from feed_assets.engine.stage import INHERITED, Reason
from feed_assets.operations.failures import open_failures
from feed_assets.operations.scope import Scope, is_scope, read_scope
from feed_assets.sources.connectors import identify_all, live_reference, shown_ref, subscribed_to
from feed_assets.sources.registry import (
    Source,
    as_registered,
    channels_of,
    deactivate,
    drop_missing,
    register,
    registered,
)
from feed_assets.stages.catalogue.refresh import refresh
from feed_assets.stages.graph import stages
from feed_assets.store.session import Session


def read_arguments(
    arguments: Sequence[str],
    expect: str | None,
    filters: Row,
    drops_filters: bool = False,
    by_kind: Mapping[str, Sequence[str]] | None = None,
) -> tuple[list[Source], list[Scope]]:
    """The sources and scope files that a person named. `filters` has the fields of `Selection` that they gave.

    `by_kind` has more sources, which they said to be a channel, a playlist or a video.
    """
    selection = Selection.from_values(filters, Path("options")) if filters or drops_filters else None
    scopes = [read_scope(Path(text)) for text in arguments if is_scope(Path(text))]
    references = [found for text in arguments if not is_scope(Path(text)) for found in identify_all(text)]
    for kind, texts in (by_kind or {}).items():
        references += [found for text in texts for found in identify_all(text, kind)]
    sources = [Source(*reference, None, expect, selection) for reference in references]
    if (selection or expect) and not sources:
        raise FeedError("Filters and --expect need a source to apply to. In a scope file, give them for each channel")
    if filters.keys() - {"shorts"} and not all(source.is_live for source in sources):
        raise FeedError("Filters choose what to fetch from a live source; local files are always read whole")
    return sources, scopes


def add_sources(run: Run, given: Sequence[Source]) -> list[str]:
    """Register and list them, and return their channels."""
    with run.store.transaction() as db:
        sources = register(db, given)
    refresh(run, sources)
    with run.store.transaction() as db:
        channel_ids, failures = channels_of(db, sources), open_failures(db, sources)
        drop_missing(db, sources)
    if not channel_ids:
        raise FeedError(failures[0]["detail"] if failures else f"{given[0].ref} has no videos")
    return channel_ids


def unlisted_and_due(db: Session) -> list[Source]:
    """The sources that have no channel yet because their listing failed, and whose wait is over."""
    due = db.column("select source_id from unlisted_sources where retry_at <= now()")
    return [source for source in registered(db) if source.source_id in due]


def list_unlisted(run: Run) -> list[str]:
    """List those again, and return the channels that this brought."""
    with run.store.transaction() as db:
        sources = unlisted_and_due(db)
    refresh(run, sources)
    with run.store.transaction() as db:
        drop_missing(db, sources)
        return channels_of(db, sources)


def remove_source(run: Run, text: str) -> None:
    """Stop refreshing it. A path need not exist any more."""
    live = [Source(*reference) for reference in (live_reference(text), *subscribed_to(text)) if reference]
    with run.store.transaction() as db:
        refs = [str(Path(text).expanduser().resolve()), *(source.ref for source in as_registered(db, live))]
        channel_ids = channels_of(db, [source for source in registered(db) if source.ref in refs])
        removed = [ref for ref in refs if deactivate(db, ref)]
        if not removed:
            raise FeedError(f"{shown_ref(text)} is not a registered source. See: feed sql 'from sources'")
    # The source's failures went with it, and no later run will look at its channels.
    reassess(run, stages(), stages(), channel_ids, {Reason.FAILED, *INHERITED})
