"""The platform and link of a video that a file describes, where no other connector claims it."""

from collections.abc import Iterable

from feed_assets.sources.connector import SECONDS
from feed_assets.sources.records import Observation

PLATFORM = "files"


def fragment_template(url: str) -> str:
    """Browsers start audio and video at `#t=`, and any other page ignores it."""
    return f"{url.partition('#')[0]}#t={SECONDS}"


def claim_unclaimed(observations: Iterable[Observation]) -> None:
    for seen in observations:
        if seen.video and not seen.video.platform:
            seen.video.platform = PLATFORM
            seen.video.link_template = seen.video.url and fragment_template(seen.video.url)
