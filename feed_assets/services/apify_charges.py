"""What an actor charges, as its runs state it. The settings hold only what we expect before the first run."""

from collections.abc import Collection
from typing import Any

from feed_assets.core.settings.live import Apify as ApifySettings
from feed_assets.store.session import Session


def stated_item_price(run: Any) -> float | None:
    """An actor may list events for options that we don't use, so only those that the run charged for count."""
    charged = [name for name, count in (run.charged_event_counts or {}).items() if count]
    return highest_item_price(run.pricing_info, charged)


def highest_item_price(pricing: Any, event_names: Collection[str] | None = None) -> float | None:
    """US dollars for one item, on the dearest plan and for the dearest of these events, or else of all."""
    prices = [getattr(pricing, "price_per_unit_usd", None)]
    prices += [tier.tiered_price_per_unit_usd for tier in (getattr(pricing, "tiered_pricing", None) or {}).values()]
    events = getattr(getattr(pricing, "pricing_per_event", None), "actor_charge_events", None) or {}
    for name, event in events.items():
        if not _is_start(name) and (event_names is None or name in event_names):
            tiers = (event.event_tiered_pricing_usd or {}).values()
            prices += [event.event_price_usd, *(tier.tiered_event_price_usd for tier in tiers)]
    return max(filter(None, prices), default=None)


def latest_item_price(db: Session, stage: str) -> float | None:
    """What the actor that this stage buys from last charged for an item."""
    return db.value(
        "select arg_max(usd_per_item, intended_at) from actor_runs join spend using (spend_id) "
        "where stage = $stage and usd_per_item is not null",
        stage=stage,
    )


def charges_for_every_row(run: Any) -> bool:
    return bool(run) and (_is_per_row(run) or "apify-default-dataset-item" in (run.charged_event_counts or {}))


def _is_per_row(run: Any) -> bool:
    return getattr(run.pricing_info, "pricing_model", None) == "PRICE_PER_DATASET_ITEM"


def charged_item_count(run: Any, charged_usd: float, settings: ApifySettings) -> int:
    if events := run and run.charged_event_counts:
        return int(max((count for name, count in events.items() if not _is_start(name)), default=0))
    price = (run and stated_item_price(run)) or settings.usd_per_transcript
    start_usd = 0 if run and _is_per_row(run) else settings.usd_per_start
    return round((charged_usd - start_usd) / price)


def _is_start(event: str) -> bool:
    return "start" in event
