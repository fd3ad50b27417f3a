"""Making what a file or a service gave safe to store."""

import re
from typing import Any

from feed_assets.core.errors import FeedError
from feed_assets.core.files import MAX_NESTING

_PRIVATE_KEYS = frozenset({"cookies", "http_headers", "__x_forwarded_for_ip", "po_token", "authorization"})
_SIGNED_URL = re.compile(
    r"https?://(?:[\w.-]+\.googlevideo\.com/|\S*[?&](?:signature|sig|sigh|lsig|pot|key|token)=)\S*"
)
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_PROSE_KEYS = frozenset({"description", "text", "title", "channelDescription", "data"})


def sanitized(value: Any, key: str = "text", depth: int = 0) -> Any:
    """A payload without cookies, signed links, or characters that a database can't hold."""
    if isinstance(value, str):
        if key not in _PROSE_KEYS and _SIGNED_URL.fullmatch(value):
            return "[signed link removed]"
        return _UNSTORABLE.sub("", value)
    if depth > MAX_NESTING:
        raise FeedError(f"nested more than {MAX_NESTING} levels deep")
    if isinstance(value, dict):
        return {
            sanitized(str(name)): sanitized(item, name, depth + 1)
            for name, item in value.items()
            if name not in _PRIVATE_KEYS
        }
    if isinstance(value, list | tuple):
        return [sanitized(item, key, depth + 1) for item in value]
    return value
