from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from feed_assets.core.name_kinds import NameKind
from feed_assets.core.settings.section import AS_LIST, Section, lowered


def _as_kind(value: object) -> str:
    return lowered(value).replace("organisation", "organization")


Kind = Annotated[NameKind, BeforeValidator(_as_kind)]
Name = Annotated[str, Field(min_length=1)]
NameList = Annotated[list[Name], AS_LIST]


class Names(Section):
    """Your corrections to the names that are found. Every run applies them, and they cost nothing."""

    merge: dict[Name, NameList] = Field({}, description="Under the name to keep, the others that mean the same")
    split: dict[Name, NameList] = Field({}, description="Under what was taken for one name, the names in it")
    keep_apart: NameList = Field([], description="Short forms that never join a full name")
    kinds: dict[Name, Kind] = Field({}, description="By name: person, organization, product, place or concept")
    ban: NameList = Field([], description="What is never a name")

    @model_validator(mode="after")
    def _merges_agree(self) -> Self:
        kept_as: dict[str, str] = {}
        for name, variants in self.merge.items():
            for variant in (name, *variants):
                other = kept_as.setdefault(variant.casefold(), name)
                if other != name:
                    raise ValueError(f"merge has {variant!r} under both {other!r} and {name!r}; keep one")
        return self
