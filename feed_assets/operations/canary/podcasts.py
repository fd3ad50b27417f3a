"""The hosts of the registered podcast feeds."""

from collections.abc import Iterator, Sequence
from functools import partial
from urllib.parse import urlsplit

from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.operations.canary.probe import Differs, Result, probe
from feed_assets.sources.podcasts.walk import Walk
from feed_assets.sources.registry import Source


def probe_feeds(run: Run, sources: Sequence[Source]) -> Iterator[Row]:
    """One feed of each host."""
    by_host = {urlsplit(source.ref).hostname: source for source in sources}
    for host, source in by_host.items():
        if host:
            advice = "Check the network, and that the feed opens in a browser"
            yield probe(f"Podcasts: {host} serves a feed", partial(_first_page, run, source), advice)


def _first_page(run: Run, source: Source) -> str:
    with run.store.transaction() as db:
        state = next(iter(db.rows("from feed_states where source_id = $id", id=source.source_id)), {})
    show = Walk(run, source.ref, state).read(is_known=lambda episode: True)
    if show.faults:
        raise Differs(f"{show.faults[0].detail}; tell its publisher", Result.WARNING)
    return f"{len(show.episodes)} episodes of {show.header.title}"
