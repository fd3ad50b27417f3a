"""Channels in each state that an operator meets."""

import re
from pathlib import Path
from typing import NamedTuple

from feed_assets_tests.samples import BREAD_TITLES, PAN_TITLES
from feed_assets_tests.stand_ins.server import Reply
from feed_assets_tests.stand_ins.youtube import Channel


class Scene(NamedTuple):
    healthy: Channel
    refused: Channel
    cut_short: Channel
    failing: Channel


def four_channels(youtube):
    healthy = youtube.add("Crumb & Crust", BREAD_TITLES[:3])
    healthy.videos[0].refusal = "upcoming"
    refused = youtube.add("Nature", PAN_TITLES)
    cut_short = youtube.add("Long Ferment", [f"Sourdough bread, day {n}" for n in range(48)], faults={1: 500})
    failing = youtube.add("Rye Society", BREAD_TITLES[3:5])
    broken = {video.id for video in failing.videos}

    def fail_captions(request, _):
        is_broken = request.path == "/api/timedtext" and request.query.get("v") in broken
        return Reply("Internal error", 500) if is_broken else None

    youtube.intercept = fail_captions
    return Scene(healthy, refused, cut_short, failing)


def options(scene, channel):
    """What `add_source` is given for it."""
    extra = {scene.refused.id: {"expect": "cell biology research"}, scene.cut_short.id: {"top_n": 2}}
    return {"ref": channel.handle, **extra.get(channel.id, {})}


def write_manuals_example():
    manual = Path(__file__).parents[2] / "docs" / "ui.md"
    (source,) = re.findall(r"```python\n(.*?)```", manual.read_text(), re.DOTALL)
    Path("my_assets.py").write_text(source)
    return "my_assets.py"


def error_of(result):
    (failure,) = result.get_step_failure_events()
    return failure.step_failure_data.user_failure_data.description


def checks_of(result):
    return {(check.asset_key.path[0], check.check_name): check for check in result.get_asset_check_evaluations()}
