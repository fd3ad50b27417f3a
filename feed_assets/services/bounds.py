"""Limits on a reply's lists and strings, so that a model can't run on.

They are for the server to enforce. A reply that passes one was paid for all the same, so it is still read.
"""

import math
from typing import Any

from pydantic import Field

_BOUNDS = ("maxItems", "maxLength")
_FEWEST_ITEMS = 3


def characters(most: int) -> Any:
    return Field(json_schema_extra={"maxLength": most})


def entries(most: int) -> Any:
    return Field(json_schema_extra={"maxItems": most})


def without_bounds(schema: Any) -> Any:
    """A bound makes no other question, so changing one buys no reply again."""
    if isinstance(schema, dict):
        return {key: without_bounds(value) for key, value in schema.items() if key not in _BOUNDS}
    return schema


def with_shorter_lists(schema: Any, share: float) -> Any:
    if not isinstance(schema, dict):
        return schema
    shorter = {key: with_shorter_lists(value, share) for key, value in schema.items()}
    if most := schema.get("maxItems"):
        shorter["maxItems"] = min(most, max(_FEWEST_ITEMS, math.ceil(most * share)))
    return shorter
