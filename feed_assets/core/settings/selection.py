"""Which of a source's videos to fetch."""

from datetime import date
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, PositiveInt

from feed_assets.core.settings.section import AS_LIST, Section, lowered
from feed_assets.core.values import parse_time


def _day(value: object) -> date:
    if moment := parse_time(value):
        return moment.date()
    raise ValueError(f"{value!r} is not one full, unambiguous date; write it as YYYY-MM-DD")


Day = Annotated[date, BeforeValidator(_day)]
Tab = Annotated[
    Literal["videos", "shorts", "streams"], BeforeValidator(lambda tab: lowered(tab).replace("live", "streams"))
]


class Selection(Section):
    top_n: PositiveInt | None = None
    newest: PositiveInt | None = None
    since: Day | None = None
    until: Day | None = None
    min_duration_s: float | None = Field(None, ge=0)
    max_duration_s: float | None = Field(None, ge=0)
    title: str | None = None
    tabs: Annotated[list[Tab], AS_LIST] | None = None
    # Buy the metadata of the newest so many Shorts from Apify, and list only those.
    shorts: PositiveInt | None = None
    voice: str | None = None
