"""Printing outside text safely."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import typer

# Escape sequences could move the cursor or retitle the window, and overrides could reorder a line.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_CELL_CHARACTERS = 80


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
    from tabulate import tabulate

    def cell(value: Any) -> str:
        text = " ".join(printable("" if value is None else value).split())
        return text if len(text) <= width else text[: width - 1] + "…"

    say(tabulate([list(map(cell, row)) for row in rows], list(map(cell, headers)), disable_numparse=True))
