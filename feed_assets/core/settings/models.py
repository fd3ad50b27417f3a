import os
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from feed_assets.core.settings.prices import OPENAI_URL, is_self_hosted, known_price
from feed_assets.core.settings.section import AS_LIST, Section, ServerUrl

Task = Literal["gate", "relevance", "names", "ask", "claims", "verify", "draft", "judge"]
_OF_THE_MODEL = {"usd_per_million_input", "usd_per_million_output"}
_OF_THE_SERVER = {"api_key_env", "fallback_urls", *_OF_THE_MODEL}


class Model(Section):
    model: str | None = Field(None, description="Naming a model, such as gpt-6-luna, turns model calls on")
    base_url: ServerUrl | None = Field(
        None, description="An OpenAI-compatible server; unset is OPENAI_BASE_URL, else OpenAI"
    )
    fallback_urls: Annotated[list[ServerUrl], AS_LIST] = Field(
        [], description="Servers with the same model, tried in order when a run finds the first one down"
    )
    api_key_env: str | None = Field(
        None, description="The variable with the key; OpenAI uses OPENAI_API_KEY, and Gemini GEMINI_API_KEY"
    )
    usd_per_million_input: float | None = Field(
        None, ge=0, description="Known for most hosted models, and 0 for one that you run yourself"
    )
    usd_per_million_output: float | None = Field(None, ge=0, description="Likewise, for output tokens")
    window_characters: int = Field(24_000, ge=500, description="Longer transcripts are read in windows")
    max_output_tokens: int = Field(12_288, ge=64, description="The longest reply, reasoning included")
    temperature: float | None = Field(None, ge=0, le=2, description="Unset, as some models reject any value")
    concurrency: int = Field(8, ge=1, le=64, description="Calls at once")
    timeout_s: float = Field(600, gt=0, description="How long to wait for one reply")

    @property
    def urls(self) -> list[str]:
        return [self.base_url or os.environ.get("OPENAI_BASE_URL") or OPENAI_URL, *self.fallback_urls]

    def price(self, url: str) -> tuple[float, float]:
        """Dollars a token, in and out."""
        known = known_price(self.model or "", url) or (None, None)
        given = (self.usd_per_million_input, self.usd_per_million_output)
        price_in, price_out = (listed if own is None else own for own, listed in zip(given, known, strict=True))
        if price_in is None or price_out is None:
            raise ValueError(
                f"the price of {self.model} at {url} is unknown; set usd_per_million_input and usd_per_million_output"
            )
        return price_in / 1e6, price_out / 1e6

    @property
    def is_free(self) -> bool:
        return not any(any(self.price(url)) for url in self.urls)

    def is_assumed_free(self, url: str) -> bool:
        has_price = self.usd_per_million_input is not None or self.usd_per_million_output is not None
        return not has_price and is_self_hosted(self.model or "", url)

    def with_changes(self, changes: "Model") -> "Model":
        """A key or a price never carries over to another server or model."""
        given = changes.model_dump(exclude_unset=True)
        dropped = _OF_THE_SERVER if "base_url" in given else _OF_THE_MODEL if "model" in given else set()
        return Model(**self.model_dump(include=Model.model_fields.keys() - dropped) | given)


class Models(Model):
    """The language model. Without one, the gate, relevance and names work keyless, and `ask` shows passages."""

    stages: dict[Task, Model | Literal[False]] = Field(
        {},
        description="Other values for gate, relevance, names, ask, claims, verify, draft or judge; "
        "false keeps a stage off the model",
    )

    def of(self, task: Task) -> Model | None:
        changes = self.stages.get(task, Model())
        chosen = None if changes is False else self.with_changes(changes)
        return chosen if chosen and chosen.model else None

    @model_validator(mode="after")
    def _are_priced(self) -> Self:
        if self.model or self.stages:
            for chosen in filter(None, map(self.of, get_args(Task))):
                for url in chosen.urls:
                    chosen.price(url)
        return self
