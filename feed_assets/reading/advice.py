"""What to do about a fault, in the words of the interface that the operator is using."""

from typing import NamedTuple

from feed_assets.core.faults import FaultKind


class Controls(NamedTuple):
    retry: str
    update: str
    approve: str


COMMANDS = Controls(
    retry="try again with `feed run --retry`.",
    update="Continue with `feed run`.",
    approve="To approve it: `feed override {channel} GO --reason '...'`. Or run it again with a better --expect.",
)
JOBS = Controls(
    retry="try again by re-executing the run, or with the retry_failures job.",
    update="Materialize the channel again to continue.",
    approve="To approve it, launch the override_verdict job. Or launch add_source again with a better `expect`.",
)

_FIRST_STEPS = {
    FaultKind.BAD_SETUP: "Correct the setting",
    FaultKind.UNREADABLE_FILE: "Mend the file, or remove it or its source",
    FaultKind.BLOCKED: "Wait an hour",
    FaultKind.NOT_FOUND: "Check that the source still exists",
    FaultKind.PARSER_FAILED: "Upgrade yt-dlp if this is YouTube",
    FaultKind.OUT_OF_BOUNDS: "If you trust the feed, raise the limit under `feeds` in feed.yaml",
    FaultKind.CAP_REACHED: "Raise the cap under `budget` in feed.yaml",
    FaultKind.QUOTA_EXHAUSTED: "Top up the account or wait for its quota",
    FaultKind.BAD_KEY: "Correct the key in .env",
    FaultKind.OUTAGE: "Wait until the service is back",
    FaultKind.MODEL_RETIRED: "Choose another model in feed.yaml",
}


def next_step(kind: FaultKind, controls: Controls) -> str:
    if first_step := _FIRST_STEPS.get(kind):
        return f"{first_step}, then {controls.retry}"
    return f"It may pass: {controls.retry}"
