"""Hits, quotes and answers, as text."""

import shutil
import sys
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

import typer

from feed_assets.cli.output import printable, say, warn
from feed_assets.core.marks import marked_pieces
from feed_assets.core.values import clock

if TYPE_CHECKING:
    from feed_assets.reading.ask import Answer
    from feed_assets.stages.index.hits import Hit

_WIDEST = 100
_INDENT = "    "
# Stand for a match's ends while its text is wrapped. Outside text can't hold them, as it is made printable first.
_OPEN, _CLOSE = "\x02", "\x03"


def say_heading(*parts: object) -> None:
    typer.secho(" · ".join(" ".join(printable(part).split()) for part in parts if part), bold=True)


def say_said(speaker: str | None, text: str, matches: Sequence[tuple[int, int]] = (), indent: str = _INDENT) -> None:
    """In a terminal it is wrapped, with its matches in colour. Elsewhere it is one line, with them in asterisks."""
    pieces = [(printable(piece), is_match) for piece, is_match in marked_pieces(text, matches)]
    line = " ".join("".join(f"{_OPEN}{piece}{_CLOSE}" if is_match else piece for piece, is_match in pieces).split())
    if speaker:
        line = f"{printable(speaker)}: {line}"
    if not sys.stdout.isatty():
        typer.echo(indent + line.replace(_OPEN, "*").replace(_CLOSE, "*"))
        return
    width = min(_WIDEST, shutil.get_terminal_size().columns)
    wrapped = textwrap.fill(line, width, initial_indent=indent, subsequent_indent=indent)
    highlight = typer.style("", fg="yellow", bold=True, reset=False)
    typer.echo(wrapped.replace(_OPEN, highlight).replace(_CLOSE, typer.style("")))


def time_of(seconds: float | None) -> str | None:
    return None if seconds is None else clock(seconds)


def say_hit(number: int, hit: "Hit") -> None:
    advert = "advert" if hit.is_advert else None
    say_heading(f"[{number}] {hit.title}", hit.channel_name, hit.published_on, time_of(hit.start_s), advert)
    at = "" if hit.start_s is None else f" --at {clock(hit.start_s)}"
    say(_INDENT + (hit.url or f"feed show {hit.video_id}{at}"))
    for turn in hit.turns:
        matches = [(start - turn.start, end - turn.start) for start, end in hit.matches]
        say_said(turn.speaker, hit.context[turn.start : turn.end], matches)
    say()


def say_answer(answer: "Answer") -> None:
    say_said(None, answer.text, indent="")
    for citation in answer.citations:
        say()
        say_heading(f"[{citation.number}] {citation.title}", time_of(citation.start_s), citation.url)
        for turn in citation.turns:
            say_said(turn.speaker, citation.text[turn.start : turn.end])
        if not citation.turns:
            say_said(citation.speaker, citation.text)
    for text in answer.biographies.values():
        say("About " + text.replace("\n", ": "))
    if answer.dropped_count:
        warn(f"Statements left out because they failed their checks: {answer.dropped_count}")
