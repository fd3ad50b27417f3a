"""What every block of settings shares: strict keys, and errors that name the mistake."""

from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from feed_assets.core.errors import FeedError


def _beside_file(path: Path, info: ValidationInfo) -> Path:
    return (info.context or {}).get("folder", Path.cwd()) / path.expanduser()


def _plain_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("must be an address that starts with http:// or https://")
    if parts.username or parts.query:
        raise ValueError("must hold no password or key; put that in .env")
    return url


def lowered(value: object) -> str:
    return str(value).strip().lower()


# One value, or several with commas between, where a list is wanted.
AS_LIST = BeforeValidator(lambda value: value.split(",") if isinstance(value, str) else value)
ServerUrl = Annotated[str, AfterValidator(_plain_url)]
# A relative path means the same thing wherever the command is started.
SettingPath = Annotated[Path, AfterValidator(_beside_file)]


class Section(BaseModel):
    """Keys may differ in letter case or use hyphens. A key left blank keeps its default."""

    model_config = ConfigDict(
        frozen=True, defer_build=True, str_strip_whitespace=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        values = {str(key).strip().lower().replace("-", "_"): value for key, value in given.items()}
        for key, value in values.items():
            if key not in cls.model_fields:
                close = get_close_matches(key, cls.model_fields, n=1)
                if not close and cls.is_remark(value):
                    continue
                hint = f"did you mean {close[0]!r}?" if close else f"known: {', '.join(cls.model_fields)}"
                raise ValueError(f"unknown setting {key!r}; {hint}")
        return {key: value for key, value in values.items() if value is not None}

    @classmethod
    def is_remark(cls, value: Any) -> bool:
        """Whether this value, under a key that is like no known one, may be passed over."""
        return False

    @classmethod
    def from_values(cls, values: Any, path: Path) -> Self:
        try:
            return cls.model_validate(values, context={"folder": path.resolve().parent})
        except ValidationError as error:
            faults = (
                f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].removeprefix('Value error, ')}"
                for fault in error.errors()
            )
            raise FeedError(f"{path}: {'; '.join(fault.lstrip(': ') for fault in faults)}") from error
