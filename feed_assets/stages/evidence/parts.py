"""Asking about much text in parts, and in smaller ones when a prompt is too long or a reply is cut off."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from feed_assets.core.faults import FaultKind
from feed_assets.services.chat import Prompt, Reply, Unanswered
from feed_assets.stages.evidence.transcript import Passage, word_edge

Part = TypeVar("Part")
Result = TypeVar("Result")

_HALVINGS = 3
_SHORTEST_SPLIT = 400
_MAY_FIT_SMALLER = (FaultKind.CUT_OFF, FaultKind.TOO_LONG, FaultKind.REJECTED)


def ask_until_it_fits(
    ask: Callable[[Prompt[Reply], Part], Result],
    prompt: Prompt[Reply],
    part: Part,
    split: Callable[[Part], Sequence[Part]],
    halvings: int = 0,
) -> list[Result]:
    """The result for the part, or else for each of its halves."""
    try:
        return [ask(replace(prompt, list_share=prompt.list_share * prompt.half_share**halvings), part)]
    except Unanswered as error:
        if error.kind not in _MAY_FIT_SMALLER:
            raise
        smaller = split(part)
        if halvings < _HALVINGS and len(smaller) > 1:
            return [found for half in smaller for found in ask_until_it_fits(ask, prompt, half, split, halvings + 1)]
        if halvings:
            raise Unanswered(error.kind, f"even with 1/{2**halvings} of the text, {error}") from error
        raise


def windows(passage: Passage, size: int) -> list[Passage]:
    """Of even length, overlapping a little, so that no sentence is lost at a seam."""
    overlap, length = min(400, size // 10), passage.end - passage.start
    count = math.ceil((length - overlap) / (size - overlap))
    if count <= 1:
        return [passage]
    text, step = passage.transcript.text, math.ceil((length - overlap) / count)
    starts = [passage.start + number * step for number in range(count)]
    return [
        Passage(passage.transcript, word_edge(text, start), min(passage.end, word_edge(text, start + step + overlap)))
        for start in starts
    ]


def passage_halves(passage: Passage) -> list[Passage]:
    length = passage.end - passage.start
    return windows(passage, length * 6 // 10) if length >= _SHORTEST_SPLIT else [passage]


def halves(items: list[Part]) -> list[list[Part]]:
    middle = len(items) // 2
    return [items[:middle], items[middle:]] if middle else [items]


def batches(items: Sequence[Part], size_of: Callable[[Part], int], most: int) -> list[list[Part]]:
    """In order, each as full as `most` allows."""
    groups: list[list[Part]] = []
    room = 0
    for item in items:
        if not groups or size_of(item) > room:
            groups.append([])
            room = most
        groups[-1].append(item)
        room -= size_of(item)
    return groups
