"""Which services are configured, and so are tried."""

from collections.abc import Iterator

from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.operations.canary.apify import probe_apify
from feed_assets.operations.canary.model_servers import probe_model_servers
from feed_assets.operations.canary.other_services import probe_other_services
from feed_assets.operations.canary.podcasts import probe_feeds
from feed_assets.operations.canary.youtube import probe_data_api, probe_pages
from feed_assets.sources.podcasts.references import PLATFORM as PODCAST
from feed_assets.sources.registry import registered
from feed_assets.sources.youtube.data_api import has_key
from feed_assets.sources.youtube.references import PLATFORM as YOUTUBE


def probe_services(run: Run) -> Iterator[Row]:
    """The requests count against the warehouse's throttle, allowance and quota."""
    with run.store.transaction() as db:
        sources = registered(db)
    if not sources or any(source.platform == YOUTUBE for source in sources):
        yield from probe_pages(run)
    if has_key():
        yield from probe_data_api(run)
    yield from probe_feeds(run, [source for source in sources if source.platform == PODCAST])
    buys_transcripts = "apify" in run.settings.transcripts.providers
    buys_shorts = any(source.policy.shorts for source in sources)
    if buys_transcripts or buys_shorts:
        yield from probe_apify(run, buys_transcripts, buys_shorts)
    yield from probe_model_servers(run.settings)
    yield from probe_other_services(run)
