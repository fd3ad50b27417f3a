"""Texts that are nearly the same as one in another split."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl
from rensa import RMinHash

from feed_assets.core.concurrency import chunks

_PERMUTATIONS = 96
_ROWS_A_BAND = 4
_SHINGLE_CHARACTERS = 5
# The estimate only picks pairs to compare exactly, so it errs on the side of more.
_ESTIMATE_SLACK = 0.15
# Each text is compared with this many from each other split in its bucket, which keeps the work linear.
_RIVALS = 2


def shingles(text: str) -> set[str]:
    """Runs of characters, as titles are short and some languages have no spaces."""
    plain = re.sub(r"\W+", " ", text.casefold()).strip() or text
    return {plain[at : at + _SHINGLE_CHARACTERS] for at in range(max(1, len(plain) - _SHINGLE_CHARACTERS + 1))}


def crossing_splits(texts: Sequence[str], splits: Sequence[frozenset[str]], threshold: float) -> set[int]:
    """The places of the texts that have a near-duplicate in another split."""
    if len(set().union(*splits)) < 2:
        return set()
    signatures = np.concatenate([_signatures(batch) for batch in chunks(texts, 2000)])
    labels = pl.DataFrame({"split": ["+".join(sorted(split)) for split in splits]}).with_row_index("place")
    found = np.zeros(len(texts), bool)
    compared: set[tuple[int, int]] = set()
    for start in range(0, _PERMUTATIONS, _ROWS_A_BAND):
        buckets = labels.with_columns(bucket=pl.DataFrame(signatures[:, start : start + _ROWS_A_BAND]).hash_rows())
        rivals = buckets.group_by("bucket", "split").head(_RIVALS)
        pairs = buckets.join(rivals, on="bucket").filter(pl.col("split") != pl.col("split_right"))
        one, other = pairs["place"].to_numpy(), pairs["place_right"].to_numpy()
        is_close = (signatures[one] == signatures[other]).mean(axis=1) >= threshold - _ESTIMATE_SLACK
        for pair in zip(one[is_close].tolist(), other[is_close].tolist(), strict=True):
            if not (found[pair[0]] and found[pair[1]]) and pair not in compared:
                compared.add(pair)
                first, second = shingles(texts[pair[0]]), shingles(texts[pair[1]])
                found[list(pair)] |= len(first & second) >= threshold * len(first | second)
    return set(np.flatnonzero(found).tolist())


def _signatures(texts: Sequence[str]) -> np.ndarray:
    return np.array(RMinHash.digests_from_token_sets(list(map(shingles, texts)), _PERMUTATIONS, 1), np.uint32)
