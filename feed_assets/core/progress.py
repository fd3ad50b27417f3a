"""Progress on standard error: a bar in a terminal, and an occasional line in a log."""

import sys
from typing import Any

from tqdm import tqdm


class _Lines(tqdm):
    """Never moves the cursor."""

    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        if msg is None:
            count = f"{self.n} of {self.total}" if self.total else self.n
            sys.stderr.write(f"{self.desc}: {count}{self.unit}\n")

    def clear(self, *_: Any, **__: Any) -> None:
        pass


def progress_bar(description: str, total: int | None, unit: str) -> tqdm:
    kind, delay_s, every_s = (tqdm, 0.3, 0.1) if sys.stderr.isatty() else (_Lines, 3, 5)
    return kind(desc=description, total=total, unit=f" {unit}", leave=False, delay=delay_s, mininterval=every_s)
