"""The slow calls that are under way, so that a pause can be explained."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

_under_way: list[str] = []


@contextmanager
def waiting_for(service: str) -> Iterator[None]:
    _under_way.append(service)
    try:
        yield
    finally:
        _under_way.remove(service)


def calls_under_way() -> str:
    """Such as "2 calls to gpt-6-luna at https://api.openai.com/v1". Empty if there are none."""
    counts = Counter(_under_way.copy())
    return ", ".join(f"{count} {'call' if count == 1 else 'calls'} to {service}" for service, count in counts.items())
