"""Stop asking once YouTube keeps refusing, since asking on only prolongs a block."""

from feed_assets.core.errors import Halt
from feed_assets.core.faults import FaultKind
from feed_assets.sources.faults import SourceFault

BLOCKS_IN_A_ROW = 3
FAILURES_IN_A_ROW = 10
# These are answers about one video, and show that YouTube is answering.
_ANSWERS = (FaultKind.DEFERRED, FaultKind.UNAVAILABLE, FaultKind.NOT_FOUND)


class Streak:
    """The faults since a request of one kind last worked."""

    def __init__(self) -> None:
        self._faults: list[SourceFault] = []

    def note(self, fault: SourceFault | None) -> None:
        if fault is None or fault.kind in _ANSWERS:
            self._faults = []
        else:
            self._faults.append(fault)

    @property
    def has_faults(self) -> bool:
        return bool(self._faults)

    def halt_if_too_long(self) -> None:
        faults = list(self._faults)
        blocks = [fault for fault in faults if fault.kind is FaultKind.BLOCKED]
        if len(blocks) >= BLOCKS_IN_A_ROW:
            raise Halt(
                FaultKind.BLOCKED,
                f"YouTube blocked {len(blocks)} videos in a row ({blocks[-1].detail}). "
                "Run again in an hour, or set youtube.cookies or youtube.proxy",
            )
        if len(faults) >= FAILURES_IN_A_ROW:
            raise Halt(
                faults[-1].kind,
                f"{len(faults)} videos in a row failed ({faults[-1].detail}). `feed doctor --live` looks for the cause",
            )
