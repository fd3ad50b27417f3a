"""Looking up a row's values, however their names are spelled."""

import re
from functools import lru_cache
from typing import Any

_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")


@lru_cache(maxsize=4096)
def plain_key(key: str) -> str:
    return re.sub(r"[\W_]", "", key).lower()


class Fields:
    """A row's values by name, whatever the name's letter case or separators."""

    def __init__(self, *rows: Any) -> None:
        self._values = {
            plain_key(str(key)): value
            for row in reversed(rows)
            if isinstance(row, dict)
            for key, value in row.items()
            if value is not None
        }

    def get(self, *names: str) -> Any:
        for name in names:
            if (value := self._values.get(name)) is not None:
                return value
        return None

    def text(self, *names: str) -> str | None:
        for name in names:
            value = self._values.get(name)
            if isinstance(value, str | int) and not isinstance(value, bool) and (text := str(value).strip()):
                return text
        return None

    def id(self, *names: str) -> str | None:
        return next((text for name in names if _ID.fullmatch(text := self.text(name) or "")), None)
