"""Keys come from the environment or `.env`, and are kept out of logs and tables."""

import io
import os
import re
from pathlib import Path

from dotenv import load_dotenv

from feed_assets.core.errors import FeedError
from feed_assets.core.files import MAX_SETTINGS_BYTES, read_text

_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
# A private feed's token is hidden already, in a form that commands accept.
_URL_SECRET = re.compile(r"(?<=://)[^/\s@]+(?=@)|(?:(?<=[?&]key=)|(?<=[?&]token=))(?!\[hidden-[0-9a-f]{8}\])[^&\s\"']+")
_OTHER_NAMES = {"APIFY_TOKEN": "APIFY_API_TOKEN"}
_values_in_use: set[str] = set()


def load_env_file(path: Path) -> None:
    """Variables that are already set win over the file's."""
    if path.is_file():
        load_dotenv(stream=io.StringIO(read_text(path, MAX_SETTINGS_BYTES)))


def secret(name: str) -> str | None:
    value = os.environ.get(name, "").strip() or os.environ.get(_OTHER_NAMES.get(name, name), "").strip()
    keep_secret(value)
    return value or None


def keep_secret(value: str) -> None:
    _values_in_use.add(value)


def required_secret(name: str, purpose: str) -> str:
    if value := secret(name):
        return value
    raise FeedError(f"{purpose} needs {name}. Set it in the environment or in .env")


def redact(text: str) -> str:
    named_as_secret = {value for name, value in os.environ.items() if _SECRET_NAME.search(name)}
    for value in sorted(_values_in_use | named_as_secret, key=len, reverse=True):
        if len(value) >= 8:
            text = text.replace(value, "[redacted]")
    return _URL_SECRET.sub("[redacted]", text)
