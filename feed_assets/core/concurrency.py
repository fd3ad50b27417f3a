"""Doing several things at once without losing any that were paid for."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from functools import partial
from itertools import islice
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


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
        for future in running:
            future.cancel()
    if failure:
        raise failure


def in_threads(work: Callable[[T], R], values: Sequence[T], count: int) -> Iterator[R]:
    """`work` of each value, in the order that they finish."""
    with ThreadPoolExecutor(count) as threads:
        for _, result in as_finished(threads, [partial(work, value) for value in values], count):
            yield result
