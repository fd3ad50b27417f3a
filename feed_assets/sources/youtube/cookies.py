"""A cookies.txt file. yt-dlp prints any line that it can't read, secret and all, so it is given none such."""

import io
import re
from pathlib import Path

from feed_assets.core.errors import FeedError
from feed_assets.core.files import read_text
from feed_assets.core.log import log
from feed_assets.core.secrets import keep_secret

# A domain has a leading dot exactly when its subdomains are included.
_COOKIE = re.compile(
    r"(?:#HttpOnly_)?(?:\.[^\t]+\tTRUE|[^.#\t][^\t]*\tFALSE)\t[^\t]*\t(?:TRUE|FALSE)\t\d*(?:\.\d+)?\t[^\t]*\t([^\t]*)"
)


def read_cookies(path: Path) -> io.StringIO:
    """A copy, as yt-dlp writes cookies back."""
    kept, unreadable = [], []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if cookie := _COOKIE.fullmatch(line):
            keep_secret(cookie[1])
            kept.append(line)
        elif line.strip() and (not line.startswith("#") or line.startswith("#HttpOnly_")):
            unreadable.append(number)
    if unreadable and not kept:
        raise FeedError(f"{path} holds no cookie in the Netscape format, which has seven fields with tabs between")
    if unreadable:
        log.warning("%s: passing over line %s, not in the Netscape format", path, ", ".join(map(str, unreadable)))
    return io.StringIO("\n".join(["# Netscape HTTP Cookie File", *kept, ""]))
