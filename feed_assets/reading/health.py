"""What each stage's status means to an operator. The UI's colours and checks and `feed status` all follow this."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum, auto

from feed_assets.core.faults import NOTICES, FaultKind
from feed_assets.core.values import Row
from feed_assets.engine import completeness
from feed_assets.engine.failures import HALT_PREFIX
from feed_assets.engine.stage import INHERITED, TROUBLE, Progress, Reason, State, Status
from feed_assets.reading.advice import Controls, next_step
from feed_assets.sources.registry import Source
from feed_assets.stages.order import ACROSS_CHANNELS, PARTITIONED
from feed_assets.store.session import Session, grouped, one_of, under

_VIDEOS_NAMED = 5
_DETAIL_CHARACTERS = 200


class Health(StrEnum):
    # Complete, or short only of what can't be had or wasn't asked for.
    OK = auto()
    # Work failed, was blocked or was cut short, here or in a stage that this one reads.
    TROUBLE = auto()
    # A run is at work, or has left some for the next.
    PENDING = auto()
    # Switched off, or with nothing to read.
    IDLE = auto()


@dataclass(frozen=True)
class Problem:
    """Trouble, at the stage where it began."""

    stage: str
    cause: str
    videos: list[str]
    next_step: str

    def __str__(self) -> str:
        return f"{self.stage}: {self.cause.rstrip('.')}. {self.next_step}"


@dataclass(frozen=True)
class StageHealth:
    health: Health
    progress: Progress
    # The first few videos that have no result, each with the reason.
    videos: list[str]
    problem: Problem | None


_NEVER_RUN = StageHealth(Health.PENDING, Progress(Status.NOT_STARTED, Reason.WORK_LEFT, "not run yet"), [], None)


@dataclass(frozen=True)
class ChannelHealth:
    channel_id: str
    name: str
    stages: dict[str, StageHealth]

    @property
    def label(self) -> str:
        return self.name if self.name == self.channel_id else f"{self.name} ({self.channel_id})"

    def of(self, stage: str) -> StageHealth:
        return self.stages.get(stage, _NEVER_RUN)

    def problems(self, among: Collection[str] | None = None) -> list[Problem]:
        """What holds these stages back, each cause once, earliest first."""
        found = [stage.problem for name, stage in self.stages.items() if among is None or name in among]
        return list({problem.stage: problem for problem in found if problem}.values())


def channel_health(db: Session, channel_ids: Collection[str], controls: Controls) -> list[ChannelHealth]:
    these = one_of("channel_id", channel_ids)
    names = db.pairs(f"select channel_id, coalesce(name, channel_id) from channels where {these}")
    known = completeness.stored(db, channel_ids)
    errors = grouped(_first_errors(db, these), "channel_id")
    videos = grouped(_videos_without_result(db, these), "channel_id")
    return [
        ChannelHealth(c, names[c], _stage_healths(c, known, errors[c], videos[c], controls))
        for c in channel_ids
        if c in names
    ]


def channels_in_trouble(db: Session, controls: Controls) -> list[ChannelHealth]:
    suspects = db.column(
        f"""
        select channel_id from channels
        where channel_id in (select channel_id from completeness where {one_of("reason_code", TROUBLE)})
            or channel_id in (select channel_id from failures where starts_with(item_id, $halt))
        order by name, channel_id
        """,
        halt=HALT_PREFIX,
    )
    return [channel for channel in channel_health(db, suspects, controls) if channel.problems()] if suspects else []


def problems_across_channels(db: Session, controls: Controls) -> list[Problem]:
    """Those of the stages that aren't partitioned, which have no row in `completeness`."""
    errors = {row["stage"]: row for row in _first_errors(db, one_of("stage", ACROSS_CHANNELS))}
    return [
        Problem(name, error["detail"], [], next_step(FaultKind(error["kind"]), controls))
        for name, error in errors.items()
    ]


def stray_file_problems(db: Session, sources: Collection[Source], controls: Controls) -> list[Problem]:
    """The files of these sources that can't be read, and so can't be told to belong to any one channel."""
    inside = " or ".join(under("item_id", source.ref) for source in sources if not source.is_live) or "false"
    strays = db.rows(
        f"select stage, detail from channel_failures where channel_id is null and kind = $kind and ({inside}) "
        "order by item_id",
        kind=FaultKind.UNREADABLE_FILE,
    )
    if not strays:
        return []
    more = f" (and {len(strays) - 1} more)" if len(strays) > 1 else ""
    return [Problem(strays[0]["stage"], strays[0]["detail"] + more, [], next_step(FaultKind.UNREADABLE_FILE, controls))]


def _stage_healths(
    channel_id: str, known: completeness.ProgressByStage, errors: list[Row], videos: list[Row], controls: Controls
) -> dict[str, StageHealth]:
    first_errors, short_videos = {row["stage"]: row for row in errors}, grouped(videos, "stage")
    healths: dict[str, StageHealth] = {}
    for name in PARTITIONED:
        if (progress := known[name].get(channel_id)) is None:
            continue
        named = _named(short_videos[name])
        problem = _own_problem(channel_id, name, progress, first_errors.get(name), named, controls)
        if problem is None and progress.reason_code in TROUBLE:
            origin = _stage_where_trouble_began(name, channel_id, known)
            problem = healths[origin].problem if origin else Problem(name, progress.reason, named, controls.update)
        health = Health.TROUBLE if problem else _health_without_trouble(progress)
        healths[name] = StageHealth(health, progress, named, problem)
    return healths


def _stage_where_trouble_began(stage: str, channel_id: str, known: completeness.ProgressByStage) -> str | None:
    from feed_assets.stages.graph import stages

    origin = completeness.origin_of_trouble(stages(), stages()[stage], channel_id, known)
    return origin[0] if origin else None


def _own_problem(
    channel_id: str, stage: str, progress: Progress, error: Row | None, videos: list[str], controls: Controls
) -> Problem | None:
    if progress.reason_code is Reason.GATE_CLOSED:
        return Problem(stage, progress.reason, videos, controls.approve.format(channel=channel_id))
    if progress.reason_code is Reason.INTERRUPTED:
        return Problem(stage, progress.reason, videos, controls.update)
    if progress.reason_code in TROUBLE - INHERITED:
        kind = FaultKind(error["kind"]) if error else FaultKind.FAILED
        return Problem(stage, progress.reason, videos, next_step(kind, controls))
    # A stage can halt with all of its items done, as when the index can't be opened.
    if error and error["is_halt"] and progress.reason_code not in (Reason.SWITCHED_OFF, Reason.RUNNING):
        return Problem(stage, error["detail"], videos, next_step(FaultKind(error["kind"]), controls))
    return None


def _health_without_trouble(progress: Progress) -> Health:
    if progress.reason_code in (Reason.SWITCHED_OFF, Reason.NOTHING_TO_DO):
        return Health.IDLE
    if progress.reason_code in (Reason.WORK_LEFT, Reason.RUNNING, Reason.REBUILDING):
        return Health.PENDING
    return Health.OK


def _first_errors(db: Session, condition: str) -> list[Row]:
    """One open error for each channel and stage. A halt comes first, as it says why the work stopped."""
    return db.rows(
        f"""
        select distinct on (channel_id, stage) channel_id, stage, kind, detail, starts_with(item_id, $halt) as is_halt
        from channel_failures where {condition} and not {one_of("kind", NOTICES)}
        order by is_halt desc, detail
        """,
        halt=HALT_PREFIX,
    )


def _videos_without_result(db: Session, condition: str) -> list[Row]:
    states = [State.FAILED, State.BLOCKED, State.DEFERRED, State.CAPTIONLESS]
    return db.rows(
        f"""
        select channel_id, stage, video_id, title, state, left(detail, {_DETAIL_CHARACTERS}) as detail,
            count(*) over (partition by channel_id, stage) as video_count
        from work join (select video_id, title from videos) using (video_id)
        where {condition} and {one_of("state", states)}
        qualify row_number() over (partition by channel_id, stage order by state = $captionless, video_id)
            <= {_VIDEOS_NAMED}
        order by state = $captionless, video_id
        """,
        captionless=State.CAPTIONLESS,
    )


def _named(videos: list[Row]) -> list[str]:
    lines = []
    for video in videos:
        why = f"{video['state']}: {video['detail']}" if video["detail"] else video["state"]
        lines.append(f"{video['title'] or 'Untitled'} ({video['video_id']}), {why}")
    if videos and videos[0]["video_count"] > len(videos):
        lines.append(f"and {videos[0]['video_count'] - len(videos)} more")
    return lines
