"""Progress on standard error: a bar in a terminal, and an occasional line in a log."""

import sys

from tqdm import tqdm


def progress_bar(description: str, total: int | None, unit: str) -> tqdm:
    is_terminal = sys.stderr.isatty()
    return tqdm(
        desc=description,
        total=total,
        unit=f" {unit}",
        leave=False,
        delay=0.3 if is_terminal else 3,
        mininterval=0.1 if is_terminal else 10,
        bar_format=None if is_terminal else "{desc}: {n_fmt} of {total_fmt}{unit}\n",
    )
