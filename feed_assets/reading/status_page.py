"""The status as one HTML page that needs no other file."""

import math
from datetime import date, timedelta
from itertools import accumulate
from pathlib import Path

from feed_assets.core.values import Row, now
from feed_assets.reading.health import Health
from feed_assets.services.ledger import SPENT_USD
from feed_assets.store.session import Session, one_of

_PLOT_WIDTH, _PLOT_HEIGHT = 270, 110
_FEWEST_DAYS = 7


def status_page(db: Session, status: Row) -> str:
    from jinja2 import Environment

    spend = db.pairs(f"select reserved_at::date, {SPENT_USD} from spend group by all order by all")
    growth = db.pairs(
        f"""
        select day, count(*) from (
            select min(received_at)::date as day
            from all_tracks semi join transcripts using (video_id)
            where {one_of("channel_id", [channel["channel_id"] for channel in status["channels"]])}
            group by video_id
        ) group by all order by all
        """
    )
    page = Path(__file__).with_name("status.html").read_text(encoding="utf-8")
    template = Environment(autoescape=True, trim_blocks=True).from_string(page)
    return template.render(
        status,
        channels=sorted(status["channels"], key=lambda channel: channel["health"] != Health.TROUBLE),
        plots=[_running_total("Transcripts", growth, 2), _running_total("Dollars spent, on all channels", spend, 0.02)],
        width=_PLOT_WIDTH,
        height=_PLOT_HEIGHT,
        made_at=now(),
    )


def _running_total(title: str, by_day: dict[date, float], lowest_top: float) -> Row:
    """A step plot that ends with today, and the labels of its axes."""
    today = now().date()
    first = min([*by_day, today - timedelta(_FEWEST_DAYS - 1)])
    totals = list(accumulate(by_day.values()))
    day_count, top = (today - first).days + 1, _round_up(max([*totals, lowest_top]))
    y = float(_PLOT_HEIGHT)
    corners = [(0.0, y)]
    for day, total in zip(by_day, totals, strict=True):
        x = (day - first).days / day_count * _PLOT_WIDTH
        corners.append((x, y))
        y = _PLOT_HEIGHT * (1 - total / top)
        corners.append((x, y))
    corners.append((_PLOT_WIDTH, y))
    return {
        "title": title,
        "points": " ".join(f"{x:.1f},{y:.1f}" for x, y in corners),
        "total": _number(totals[-1] if totals else 0),
        "ticks": [(_PLOT_HEIGHT * (1 - share), _number(top * share)) for share in (0, 0.5, 1)],
        "first": first,
        "last": today,
    }


def _round_up(value: float) -> float:
    """To a number whose half is round too."""
    step = 2 * 10.0 ** math.floor(math.log10(value))
    return math.ceil(value / step) * step


def _number(value: float) -> str:
    return f"{value:,.4f}".rstrip("0").rstrip(".")
