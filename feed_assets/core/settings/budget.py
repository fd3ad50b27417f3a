from pydantic import Field

from feed_assets.core.settings.section import Section


class Budget(Section):
    """Caps on all paid calls together, in US dollars."""

    month_usd: float = Field(5.0, ge=0, description="The most that a calendar month (UTC) may cost")
    run_usd: float = Field(5.0, ge=0, description="The most that one command, UI run or backfill may cost")
