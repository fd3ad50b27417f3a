"""Apify's account and actors. No actor is started."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from apify_client import ApifyClient

from feed_assets.core.secrets import required_secret
from feed_assets.core.settings.live import Apify
from feed_assets.core.values import Row, now
from feed_assets.engine.run import Run
from feed_assets.operations.canary.probe import Differs, Result, finding, held, probe
from feed_assets.services.apify_charges import highest_item_price
from feed_assets.sources.youtube.bought import TRANSCRIPT_ACTOR, transcript_input
from feed_assets.sources.youtube.shorts import SHORTS_ACTOR

_ANY_VIDEO = "00000000000"


def probe_apify(run: Run, buys_transcripts: bool, buys_shorts: bool) -> Iterator[Row]:
    settings = run.settings.apify
    credit = partial(_credit, settings)
    yield (account := probe("Apify: the token has credit", credit, "Check APIFY_TOKEN and apify.api_url"))
    if not held(account):
        return
    advice = "Look at the actor's page on apify.com"
    if buys_transcripts:
        offer = partial(_offer, settings, TRANSCRIPT_ACTOR.name, "max_usd_per_transcript")
        yield probe("Apify: the transcript actor costs what is reserved", offer, advice)
        yield probe("Apify: the transcript actor takes our input", partial(_takes_input, settings), advice)
    if buys_shorts:
        offer = partial(_offer, settings, SHORTS_ACTOR.name, "max_usd_per_short")
        yield probe("Apify: the Shorts actor costs what is reserved", offer, advice)
    detail = "only a paid run shows that: try `feed run VIDEO --expect ...` first"
    yield finding("Apify: the actors' rows have the known shape", Result.UNTESTED, detail)


def _client(settings: Apify) -> ApifyClient:
    return ApifyClient(required_secret("APIFY_TOKEN", "Apify"), api_url=settings.api_url, max_retries=0)


def _credit(settings: Apify) -> str:
    account = _client(settings).user().limits()
    used, most = account.current.monthly_usage_usd, account.limits.max_monthly_usage_usd
    if used >= most:
        raise Differs(f"this month's ${most:.2f} is used up; raise the limit in Apify's console")
    return f"${used:.2f} of this month's ${most:.2f} is used"


def _offer(settings: Apify, name: str, setting: str) -> str:
    actor = _client(settings).actor(name).get()
    if actor is None or actor.is_deprecated:
        raise Differs(f"{name} has been withdrawn; take apify out of transcripts.providers, and drop --shorts")
    pricing = _in_force(actor.pricing_infos or [])
    least_cap = getattr(pricing, "minimal_max_total_charge_usd", None) or 0
    if least_cap > settings.minimum_cap_usd:
        raise Differs(f"{name} refuses a cap under ${least_cap:g}; set apify.minimum_cap_usd to that")
    price, reserved = highest_item_price(pricing), getattr(settings, setting)
    if price is None:
        raise Differs(f"{name} states no price for an item; each run is capped all the same", Result.WARNING)
    if price > reserved:
        raise Differs(f"{name} lists up to ${price:g} an item; raise apify.{setting} to that", Result.WARNING)
    return f"${price:g} an item, and ${reserved:g} is reserved"


def _in_force(pricings: list[Any]) -> Any:
    """The list holds past and announced prices too."""
    begun = [pricing for pricing in pricings if pricing.started_at <= now()]
    return max(begun, key=lambda pricing: pricing.started_at, default=None)


def _takes_input(settings: Apify) -> str:
    run_input = transcript_input([_ANY_VIDEO], ["en"])
    _client(settings).actor(TRANSCRIPT_ACTOR.name).validate_input(run_input)
    return ", ".join(run_input)
