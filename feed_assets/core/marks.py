"""Text with its matches marked, for each interface to show in its own way."""

from collections.abc import Iterator, Sequence


def marked_pieces(text: str, matches: Sequence[tuple[int, int]]) -> Iterator[tuple[str, bool]]:
    """The text in order, and whether each piece is a match. Matches may reach past its ends."""
    position = 0
    for start, end in matches:
        start, end = max(start, position), min(end, len(text))
        if start < end:
            yield text[position:start], False
            yield text[start:end], True
            position = end
    yield text[position:], False
