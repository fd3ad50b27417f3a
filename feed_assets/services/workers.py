"""Where heavy work runs: on this machine's cores, or on a Dask cluster."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from feed_assets.core.errors import FeedError, Halt
from feed_assets.core.faults import FaultKind

if TYPE_CHECKING:
    from distributed import Client


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def dask_client(address: str) -> Iterator["Client"]:
    """Of a cluster that has at least one worker."""
    try:
        from distributed import Client
    except ImportError as error:
        raise FeedError("dask_scheduler needs the extra: pip install '.[dask]'") from error
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except OSError as error:
        raise Halt(FaultKind.OUTAGE, f"the Dask scheduler at {address} doesn't answer") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=30)
        except TimeoutError as error:
            raise Halt(FaultKind.OUTAGE, f"the Dask scheduler at {address} has no workers") from error
        yield client
