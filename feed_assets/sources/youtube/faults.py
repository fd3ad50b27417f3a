"""The kind of fault in a failed request, or in one of yt-dlp's messages, which carry no code."""

import re

from yt_dlp.networking.exceptions import HTTPError, RequestError

from feed_assets.core.faults import FaultKind
from feed_assets.sources.faults import SourceFault, kind_of_status

# In order. Bot, private and age messages all say "Sign in", so that decides nothing.
_KINDS = {
    FaultKind.MISSING_TAB: r"does not have an? \w+ tab",
    FaultKind.BLOCKED: r"not a bot|captcha|HTTP Error (429|403)|rate-limited|IP is likely being blocked|PO token"
    r"|try again later|This content isn.t available",
    FaultKind.DEFERRED: r"members-only|channel's members"
    r"|Premieres? in|Premiere will|live event will|live event has ended",
    FaultKind.UNAVAILABLE: r"Private video|confirm your age|age-restricted|inappropriate for some|in your country"
    r"|Video unavailable|video is (private|unavailable|not available)|has been removed",
    FaultKind.NOT_FOUND: r"HTTP Error 404|does not exist|Failed to resolve url|been terminated|was removed"
    r"|channel is not available",
    FaultKind.REQUEST_FAILED: r"HTTP Error|Unable to download|timed out|Incomplete (yt initial )?data"
    r"|Connection|YouTube said",
}
_NO_SUCH_VIDEO = re.compile(r"(Video|This video is) unavailable\.?$|has been removed|no longer available")
_MAY_BE_SYMPTOMS = (FaultKind.PARSER_FAILED, FaultKind.NOT_FOUND, FaultKind.REQUEST_FAILED)


def fault_in(message: str, failed_request: SourceFault | None = None) -> SourceFault:
    """Unless the message gives YouTube's own answer, a request that failed on the way is the cause."""
    text = re.split(r"; please report this| Use --cookies| It is recommended| \(caused by", message)[0]
    text = text.removeprefix("ERROR: ").strip()
    kinds = (kind for kind, pattern in _KINDS.items() if re.search(pattern, text, re.IGNORECASE))
    kind = next(kinds, FaultKind.PARSER_FAILED)
    return failed_request if failed_request and kind in _MAY_BE_SYMPTOMS else SourceFault(kind, text)


def fault_of_request(path: str, error: RequestError) -> SourceFault:
    if isinstance(error, HTTPError):
        return SourceFault(kind_of_status(error.status), f"YouTube answered {error.status} for {path}")
    return SourceFault(FaultKind.REQUEST_FAILED, f"YouTube gave no answer for {path}: {error}")


def says_no_such_video(fault: SourceFault) -> bool:
    """Not one that is private, or closed to some ages or countries."""
    return fault.kind is FaultKind.UNAVAILABLE and bool(_NO_SUCH_VIDEO.search(fault.detail))
