"""Why a request to YouTube gave nothing. The kinds differ in what should happen next."""

import re

# In order. Bot, private and age messages all say "Sign in", so that decides nothing.
_KINDS = {
    "missing_tab": r"does not have an? \w+ tab",
    "blocked": r"not a bot|captcha|HTTP Error (429|403)|rate-limited|IP is likely being blocked|PO token",
    "deferred": r"members-only|channel's members|Premieres? in|Premiere will|live event will|live event has ended",
    "unavailable": r"Private video|confirm your age|age-restricted|inappropriate for some|in your country"
    r"|Video unavailable|video is (private|unavailable|not available)|has been removed",
    "not_found": r"HTTP Error 404|does not exist|Failed to resolve url|been terminated|was removed"
    r"|channel is not available",
    "request_failed": r"HTTP Error|Unable to download|timed out|Incomplete (yt initial )?data|Connection|YouTube said",
}


class YouTubeFault(Exception):
    """`kind` is one of those above, `missing_fields` or `parser_failed`."""

    def __init__(self, kind: str, detail: str) -> None:
        super().__init__(kind, detail)
        self.kind = kind
        self.detail = detail

    def __str__(self) -> str:
        return self.detail

    @classmethod
    def from_message(cls, message: str) -> "YouTubeFault":
        text = re.split(r"; please report this| Use --cookies| \(caused by", message.removeprefix("ERROR: "))[0]
        kinds = (kind for kind, pattern in _KINDS.items() if re.search(pattern, text, re.IGNORECASE))
        return cls(next(kinds, "parser_failed"), text)
