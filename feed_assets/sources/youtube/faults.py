"""The kind of fault in one of yt-dlp's messages, which carry no code."""

import re

from feed_assets.core.faults import FaultKind
from feed_assets.sources.faults import SourceFault

# In order. Bot, private and age messages all say "Sign in", so that decides nothing.
_KINDS = {
    FaultKind.MISSING_TAB: r"does not have an? \w+ tab",
    FaultKind.BLOCKED: r"not a bot|captcha|HTTP Error (429|403)|rate-limited|IP is likely being blocked|PO token",
    FaultKind.DEFERRED: r"members-only|channel's members"
    r"|Premieres? in|Premiere will|live event will|live event has ended",
    FaultKind.UNAVAILABLE: r"Private video|confirm your age|age-restricted|inappropriate for some|in your country"
    r"|Video unavailable|video is (private|unavailable|not available)|has been removed",
    FaultKind.NOT_FOUND: r"HTTP Error 404|does not exist|Failed to resolve url|been terminated|was removed"
    r"|channel is not available",
    FaultKind.REQUEST_FAILED: r"HTTP Error|Unable to download|timed out|Incomplete (yt initial )?data"
    r"|Connection|YouTube said",
}


def fault_in(message: str) -> SourceFault:
    text = re.split(r"; please report this| Use --cookies| \(caused by", message.removeprefix("ERROR: "))[0]
    kinds = (kind for kind, pattern in _KINDS.items() if re.search(pattern, text, re.IGNORECASE))
    return SourceFault(next(kinds, FaultKind.PARSER_FAILED), text)
