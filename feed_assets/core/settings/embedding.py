from typing import Self

from pydantic import Field, PositiveInt, model_validator

from feed_assets.core.settings.prices import known_price
from feed_assets.core.settings.section import Section, ServerUrl


class Embedding(Section):
    """How text becomes vectors. Changing the model rebuilds the index."""

    model: str = Field(
        "Xenova/all-MiniLM-L6-v2",
        description="A mean-pooled ONNX model on Hugging Face or in a folder; with base_url, that server's model",
    )
    base_url: ServerUrl | None = Field(
        None, description="An OpenAI-compatible server, such as https://api.openai.com/v1; unset is local"
    )
    api_key_env: str | None = Field(
        None, description="The variable that holds the server's key; OpenAI itself uses OPENAI_API_KEY"
    )
    usd_per_million_tokens: float | None = Field(
        None, ge=0, description="The server's price; known for OpenAI's models, and 0 on a private network"
    )
    tokenizer: str | None = Field(
        None, description="For a served model that isn't OpenAI's: the Hugging Face model with its tokenizer"
    )
    max_tokens: int | None = Field(
        None, ge=16, description="The model's window; unset is 256 locally, 8191 for OpenAI's, else 512"
    )
    threads: PositiveInt | None = Field(None, description="Batches embedded at once; unset is one a core")
    dask_scheduler: str | None = Field(None, description="Embed on a Dask cluster, such as tcp://127.0.0.1:8786")

    @model_validator(mode="after")
    def _is_priced(self) -> Self:
        if self.base_url and self.usd_per_million_tokens is None and not known_price(self.model, self.base_url):
            raise ValueError(f"the price of {self.model} is unknown; set usd_per_million_tokens")
        return self

    @property
    def price(self) -> float:
        if not self.base_url:
            return 0.0
        if self.usd_per_million_tokens is not None:
            return self.usd_per_million_tokens
        return (known_price(self.model, self.base_url) or (0.0,))[0]

    @property
    def window(self) -> int:
        served = 8191 if self.model.startswith("text-embedding-") else 512
        return self.max_tokens or (served if self.base_url else 256)

    @property
    def identity(self) -> str:
        """Vectors with different identities must never meet."""
        return f"{'served' if self.base_url else 'local'}:{self.model}"
