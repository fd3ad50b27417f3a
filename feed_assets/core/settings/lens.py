from typing import Self

from pydantic import Field, model_validator

from feed_assets.core.settings.section import Section, ServerUrl

# A voice this strong counts as heard, unless `min_strength` says otherwise.
HEARD_AT = 0.3


class Voice(Section):
    name: str = Field(min_length=1)
    description: str = Field(min_length=1)
    weight: float = Field(1.0, ge=0)


class Lens(Section):
    """The voices that make a video relevant. With none, nothing is quarantined."""

    voices: list[Voice] = Field(
        [], description="Each has a name, a description of what such a person talks about, and a weight"
    )
    min_strength: float | None = Field(
        None,
        ge=0,
        le=1,
        description="A video in which no voice is this strong, from 0 to 1, is quarantined. If it is not set, a "
        f"language model's scores must reach {HEARD_AT}, and keyless scores only rank",
    )

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        if len({voice.name.casefold() for voice in self.voices}) < len(self.voices):
            raise ValueError("two voices have the same name")
        return self


class Archive(Section):
    """Pinecone, for finished rounds' summaries. It needs PINECONE_API_KEY and the `pinecone` extra."""

    index: str | None = Field(None, description="Naming an index turns this on")
    namespace: str = Field("rounds", description="The namespace in it")
    control_url: ServerUrl | None = Field(None, description="Pinecone's control plane, if not the usual one")
