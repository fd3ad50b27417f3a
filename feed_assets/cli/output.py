"""Printing outside text safely."""

import json
import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import typer

# Escape sequences could move the cursor or retitle the window, and overrides could reorder a line.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_CELL_CHARACTERS = 80
# A skin tone, or an emoji after a joiner, is drawn as part of the emoji before it.
_EMOJI_PART = re.compile("[\U0001f3fb-\U0001f3ff]|\u200d[\u2190-\u2bff\U0001f000-\U0001faff]\ufe0f?")
# This selector makes an emoji, two columns wide, of any sign.
_SIGN_AS_EMOJI = re.compile(".\ufe0f")


def printable(text: object) -> str:
    return _UNPRINTABLE.sub(" ", str(text))


def say(text: object = "") -> None:
    typer.echo(printable(text))


def warn(text: object) -> None:
    from feed_assets.core.secrets import redact

    typer.echo(printable(redact(str(text))), err=True)


def say_json(value: Any) -> None:
    text = json.dumps(value, indent=2, default=_as_json, ensure_ascii=False)
    sys.stdout.write(_UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + "\n")


def _as_json(value: Any) -> Any:
    from decimal import Decimal

    if isinstance(value, Decimal):
        return float(value)
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def say_table(headers: Sequence[str], rows: Iterable[Sequence[Any]], width: int = _CELL_CHARACTERS) -> None:
    """Laid out here, as loading a library for it takes a sixth of a run that has nothing to do."""
    head, *body = [[_cell(value, width) for value in row] for row in (headers, *rows)]
    widths = [max([_columns(title) + 2, *(_columns(row[n]) for row in body)]) for n, title in enumerate(head)]
    for row in (head, ["-" * each for each in widths], *body):
        padded = (text + " " * (each - _columns(text)) for text, each in zip(row, widths, strict=True))
        say("  ".join(padded).rstrip())


def _cell(value: Any, width: int) -> str:
    text = " ".join(printable("" if value is None else value).split())
    return text if len(text) <= width else text[: width - 1] + "…"


def _columns(text: str) -> int:
    """How wide it is in a terminal."""
    text = _SIGN_AS_EMOJI.sub("  ", _EMOJI_PART.sub("", text))
    shown = (letter for letter in text if unicodedata.category(letter) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(letter) in ("W", "F") else 1 for letter in shown)
