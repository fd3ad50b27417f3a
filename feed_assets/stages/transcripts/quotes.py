"""Finding a model's quote in the words that were really said."""

import re

FEWEST_LETTERS = 12


def find_quote(quote: str, text: str) -> tuple[int, int] | None:
    """Where the quote stands, whatever its case, spacing and punctuation. Too short a quote proves nothing."""
    # A number keeps its separators, so that 3.5 is not 35.
    pieces = re.findall(r"\d+(?:[.,]\d+)*|[^\W\d_]", quote)
    if len(pieces) < FEWEST_LETTERS:
        return None
    pattern = r"[\W_]*+".join(map(re.escape, pieces))
    found = re.search(rf"(?<![a-z0-9])(?<!\d[.,]){pattern}(?![a-z0-9]|[.,]\d)", text, re.IGNORECASE)
    return found.span() if found else None
