"""Why a request to a live source gave nothing. The kinds differ in what should happen next."""

from feed_assets.core.faults import FaultKind
from feed_assets.engine.stage import Wait


class SourceFault(Exception):
    def __init__(self, kind: FaultKind, detail: str) -> None:
        super().__init__(kind, detail)
        self.kind = kind
        self.detail = detail

    def __str__(self) -> str:
        return self.detail


class NotYet(Exception):
    """The source's allowance is used up. The caller yields `wait` to the engine, and then asks again."""

    def __init__(self, wait: Wait) -> None:
        super().__init__(wait)
        self.wait = wait


def kind_of_status(status: int) -> FaultKind:
    """What an HTTP error says."""
    kinds = {403: FaultKind.BLOCKED, 429: FaultKind.BLOCKED, 404: FaultKind.NOT_FOUND}
    return kinds.get(status, FaultKind.REQUEST_FAILED)
