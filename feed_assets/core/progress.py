"""Progress on standard error: a bar in a terminal, and an occasional line in a log."""

import sys
from collections.abc import Sequence
from typing import Any

from tqdm import tqdm

# Without tqdm's own estimate, which knows nothing of the waits ahead.
_WITH_NOTES = "{l_bar}{bar:10}| {n_fmt}/{total_fmt}{postfix}"


class Bar(tqdm):
    notes: Sequence[str] = ()

    def expect(self, seconds_left: float | None, *notes: str) -> None:
        """Show the time left, if the caller knows it, and these notes."""
        self.notes = [f"about {duration(seconds_left)} left", *notes] if seconds_left else notes
        self.bar_format = _WITH_NOTES if self.notes else None
        self.set_postfix_str(", ".join(self.notes), refresh=False)

    def summary(self) -> str:
        count = f"{self.n} of {self.total}" if self.total else self.n
        return ", ".join([f"{count}{self.unit}", *self.notes])


class _Lines(Bar):
    """Never moves the cursor."""

    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        if msg is None:
            sys.stderr.write(f"{self.desc}: {self.summary()}\n")

    def clear(self, *_: Any, **__: Any) -> None:
        pass


def progress_bar(description: str, total: int | None, unit: str) -> Bar:
    kind, delay_s, every_s = (Bar, 0.3, 0.1) if sys.stderr.isatty() else (_Lines, 3, 5)
    return kind(desc=description, total=total, unit=f" {unit}", leave=False, delay=delay_s, mininterval=every_s)


def duration(seconds: float) -> str:
    """As a person would say it: 40 s, 12 min, 7 h 5 min."""
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"
