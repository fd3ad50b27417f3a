"""Doing several things at once without losing any that were paid for."""

import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import TypeVar

from feed_assets.core.log import log
from feed_assets.core.waiting import calls_under_way

T = TypeVar("T")
R = TypeVar("R")
_SILENT_WAIT_S = 1
_QUICK_SWITCH_S = 0.0001


def chunks(values: Sequence[T], size: int) -> list[Sequence[T]]:
    return [values[start : start + size] for start in range(0, len(values), size)]


def as_finished(
    executor: Executor, tasks: Iterable[Callable[[], R]], ahead: int, meanwhile: Callable[[], object] = lambda: None
) -> Iterator[tuple[int, R]]:
    """Each task's number and result, with at most `ahead` submitted at a time.

    After an error no more are started, but those under way are handed over before it is raised.
    """
    waiting = enumerate(tasks)
    running: dict[Future[R], int] = {executor.submit(task): n for n, task in islice(waiting, ahead)}
    failure: BaseException | None = None
    try:
        meanwhile()
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                number = running.pop(future)
                if error := future.exception():
                    failure = failure or error
                else:
                    yield number, future.result()
            if not failure:
                running |= {executor.submit(task): n for n, task in islice(waiting, ahead - len(running))}
    finally:
        wind_down(running)
    if failure:
        raise failure


def wind_down(futures: Iterable[Future[R]]) -> None:
    """After Ctrl-C, calls under way are let finish, since they are paid for and their replies are kept."""
    under_way = [future for future in futures if not future.cancel()]
    if wait(under_way, timeout=_SILENT_WAIT_S).not_done and (calls := calls_under_way()):
        log.warning("Waiting for %s, so that nothing is paid for twice. Ctrl-C again stops at once.", calls)
        with _interrupt_ends_process():
            wait(under_way)


@contextmanager
def _interrupt_ends_process() -> Iterator[None]:
    """Python would otherwise go on waiting for its threads. All that is committed survives."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


def seen_through(work: Callable[[], R]) -> R:
    """Ctrl-C reaches only the main thread, so work that it mustn't cut short is moved to another."""
    if threading.current_thread() is not threading.main_thread():
        return work()
    (result,) = in_threads(lambda _: work(), [None], 1)
    return result


def in_threads(work: Callable[[T], R], values: Sequence[T], count: int) -> Iterator[R]:
    """`work` of each value, in the order that they finish."""
    with ThreadPoolExecutor(count) as threads:
        for _, result in as_finished(threads, [partial(work, value) for value in values], count):
            yield result


@contextmanager
def quick_thread_switches() -> Iterator[None]:
    """For threads that make short calls to a model, beside one that runs Python.

    After each call they wait for the interpreter, by default for 5 ms, which is longer than the call took.
    """
    before = sys.getswitchinterval()
    sys.setswitchinterval(_QUICK_SWITCH_S)
    try:
        yield
    finally:
        sys.setswitchinterval(before)
