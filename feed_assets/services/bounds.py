"""Limits on a reply's lists and strings, so that a model can't run on.

They are for the server to enforce. A reply that passes one was paid for all the same, so it is still read.
"""

import copy
from typing import Any

from pydantic import Field

from feed_assets.core.values import Row

_BOUNDS = ("maxItems", "maxLength")


def characters(most: int) -> Any:
    assert most < 2000, "llama.cpp ignores the whole schema if a bound is this large"
    return Field(json_schema_extra={"maxLength": most})


def entries(most: int) -> Any:
    return Field(json_schema_extra={"maxItems": most})


def without_bounds(schema: Any) -> Any:
    """A bound makes no other question, so changing one buys no reply again."""
    if isinstance(schema, dict):
        return {key: without_bounds(value) for key, value in schema.items() if key not in _BOUNDS}
    return schema


def with_shorter_lists(schema: Row, share: float) -> Row:
    """The reply's own lists get this share of their bounds. Lists inside those keep theirs."""
    shorter = copy.deepcopy(schema)
    for field in shorter["schema"]["properties"].values():
        if most := field.get("maxItems"):
            field["maxItems"] = min(most, max(1, round(most * share)))
    return shorter
