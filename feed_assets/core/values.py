"""Hashes, times and numbers, read and written the same way everywhere."""

import hashlib
import json
import math
import re
from datetime import UTC, date, datetime
from typing import Any

from dateutil import parser

Row = dict[str, Any]


def to_json(value: object) -> str:
    """Canonical JSON: equal values give equal text."""
    return json.dumps(value, sort_keys=True, ensure_ascii=False, separators=(",", ":"), default=str)


def digest(*parts: object) -> str:
    return hashlib.sha256(to_json(parts).encode(errors="replace")).hexdigest()[:32]


def now() -> datetime:
    return datetime.now(UTC)


def parse_time(value: object) -> datetime | None:
    """A moment in UTC, or None where the value doesn't state one full, unambiguous date."""
    try:
        moment = _read_time(value)
        return moment and (moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC))
    except (ValueError, OverflowError, OSError):
        return None


def _read_time(value: object) -> datetime | None:
    if isinstance(value, date):
        return datetime.fromisoformat(value.isoformat())
    text = str(value).strip()
    if re.fullmatch(r"\d{9,13}(\.\d+)?", text):
        return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
    if re.match(r"\d{4}-\d\d-\d\d|\d{8}$", text):
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            pass
    if not isinstance(value, str) or len(text) > 60:
        return None
    # Two readings that disagree mean a guess: a missing part, or 01/02/2024.
    year_first = bool(re.match(r"\d{4}", text))
    first = parser.parse(text, default=datetime.fromisoformat("2001-01-01"))
    second = parser.parse(text, default=datetime.fromisoformat("2002-03-03"), dayfirst=not year_first)
    return first if first == second else None


def parse_count(value: object) -> int | None:
    """A whole count such as 1200 or "1,200". Unknown is None, never zero."""
    if isinstance(value, str) and re.fullmatch(r"\d{1,3}([,. \u00a0\u202f]\d{3})+", value.strip()):
        value = re.sub(r"\D", "", value)
    number = _non_negative(value)
    return None if number is None else int(number)


def parse_seconds(value: object) -> float | None:
    """Seconds from a number or from clock text such as 1:01:49."""
    parts = [_non_negative(part) for part in str(value).replace(",", ".").split(":")]
    if None in parts or len(parts) > 3:
        return None
    return sum((part or 0) * 60**place for place, part in enumerate(reversed(parts)))


def _non_negative(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) and 0 <= number < 2**62 else None


def clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"
