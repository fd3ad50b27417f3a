"""The kinds of thing that a name can stand for."""

from typing import Literal, get_args

NameKind = Literal["person", "organization", "product", "place", "concept"]
NAME_KINDS: tuple[str, ...] = get_args(NameKind)
