from pathlib import Path
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, PositiveInt, ValidationInfo, field_validator, model_validator

from feed_assets.core.settings.prices import is_own_server, is_self_hosted
from feed_assets.core.settings.section import Section, ServerUrl, lowered

DEFAULT_MODEL = "openai/whisper-base"
_USD_PER_MINUTE = {
    ("api.openai.com", "gpt-transcribe"): 0.0045,
    ("api.openai.com", "whisper-1"): 0.006,
    ("api.groq.com", "whisper-large-v3-turbo"): 0.04 / 60,
}
# Whisper knows languages, not regions.
_Language = Annotated[str, BeforeValidator(lambda code: lowered(code).replace("_", "-").partition("-")[0])]


class Speech(Section):
    """How recordings with no captions are transcribed."""

    enabled: bool = Field(True, description="Whether recordings with no captions are transcribed at all")
    model: str = Field(
        DEFAULT_MODEL, description="A Whisper model on Hugging Face or in a folder; with base_url, that server's model"
    )
    language: _Language | None = Field(
        None, pattern="^[a-z]{2,3}$", description="The code of the language spoken, such as de; unset detects it"
    )
    base_url: ServerUrl | None = Field(
        None, description="An OpenAI-compatible transcription server, such as https://api.openai.com/v1; unset is local"
    )
    api_key_env: str | None = Field(
        None, description="The variable that holds the server's key; OpenAI itself uses OPENAI_API_KEY"
    )
    usd_per_minute: float | None = Field(
        None, ge=0, description="The server's price; known for some hosted models, and 0 on a private network"
    )
    threads: PositiveInt | None = Field(
        None, description="Pieces transcribed at once; unset is one a core, up to 4, or 4 requests to a server"
    )
    dask_scheduler: str | None = Field(None, description="Transcribe on a Dask cluster, such as tcp://127.0.0.1:8786")

    @field_validator("model")
    @classmethod
    def _folder_in_full(cls, model: str, info: ValidationInfo) -> str:
        folder = (info.context or {}).get("folder", Path.cwd()) / Path(model).expanduser()
        return str(folder.resolve()) if folder.is_dir() else model

    @model_validator(mode="after")
    def _server_is_described(self) -> Self:
        if self.base_url and not is_own_server(self.base_url) and "model" not in self.model_fields_set:
            raise ValueError("set model to the name of one of the server's models")
        if self.usd_per_minute is None and self._known_price() is None:
            raise ValueError(f"the price of {self.model} is unknown; set usd_per_minute")
        return self

    def _known_price(self) -> float | None:
        if not self.base_url:
            return 0.0
        # Only OpenAI runs these, so any other server that offers one is a proxy.
        if self.is_gpt:
            return _USD_PER_MINUTE.get(("api.openai.com", self.model))
        return 0.0 if is_self_hosted(self.model, self.base_url) else _USD_PER_MINUTE.get((self.host, self.model))

    @property
    def is_gpt(self) -> bool:
        return self.model.startswith("gpt-")

    @property
    def host(self) -> str:
        return urlsplit(self.base_url or "").hostname or ""

    @property
    def price(self) -> float:
        """US dollars a minute."""
        if self.base_url and self.usd_per_minute is not None:
            return self.usd_per_minute
        return self._known_price() or 0.0

    @property
    def identity(self) -> str:
        """What decides the words that are heard."""
        return f"{'served' if self.base_url else 'local'}:{self.model}:{self.language or 'any'}"
