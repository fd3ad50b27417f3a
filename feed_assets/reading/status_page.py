"""The status as one HTML page that needs no other file."""

from datetime import date
from itertools import accumulate
from pathlib import Path

from feed_assets.core.values import Row, now
from feed_assets.services.ledger import SPENT_USD
from feed_assets.stages.graph import stages
from feed_assets.store.session import Session

_PLOT_WIDTH, _PLOT_HEIGHT = 420, 130


def status_page(db: Session, status: Row) -> str:
    from jinja2 import Environment

    in_use = {
        name
        for channel in status["channels"]
        for name, s in channel["stages"].items()
        if s["status"] != "not_started" or s["total_count"]
    }
    spend = db.pairs(f"select reserved_at::date, {SPENT_USD} from spend group by all order by all")
    growth = db.pairs(
        """
        select day, count(*) from (
            select min(received_at)::date as day
            from caption_tracks semi join transcripts using (video_id) group by video_id
        ) group by all order by all
        """
    )
    template = Environment(autoescape=True).from_string(
        Path(__file__).with_name("status.html").read_text(encoding="utf-8")
    )
    return template.render(
        status,
        stages=[name for name in stages() if name in in_use],
        plots=[_running_total("Spend, in dollars", spend), _running_total("Transcripts", growth)],
        width=_PLOT_WIDTH,
        height=_PLOT_HEIGHT,
        made_at=now(),
    )


def _running_total(title: str, by_day: dict[date, float]) -> Row:
    """A step plot's corners, from the first day to today."""
    today = now().date()
    days, totals = list(by_day), list(accumulate(by_day.values()))
    first = min([*days, today])
    day_count, top = (today - first).days + 1, max([*totals, 0]) or 1
    corners, y = [(0.0, float(_PLOT_HEIGHT))], float(_PLOT_HEIGHT)
    for day, total in zip(days, totals, strict=True):
        x = (day - first).days / day_count * _PLOT_WIDTH
        corners += [(x, y), (x, y := _PLOT_HEIGHT * (1 - total / top))]
    corners += [(_PLOT_WIDTH, y), (_PLOT_WIDTH, _PLOT_HEIGHT)]
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in corners)
    return {
        "title": title,
        "points": points,
        "total": f"{max([*totals, 0]):,.4f}".rstrip("0").rstrip("."),
        "first": first,
        "last": today,
    }
