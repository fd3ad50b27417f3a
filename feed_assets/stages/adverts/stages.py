import re
from collections.abc import Iterator, Sequence
from enum import StrEnum, auto

from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, Stage, ids
from feed_assets.engine.workspace import Workspace
from feed_assets.stages.adverts.chapters import advert_chapters
from feed_assets.stages.adverts.recurrence import REACH, is_scripted, start_of_script, word_runs
from feed_assets.stages.adverts.wording import Candidate, candidates
from feed_assets.stages.transcripts.chapters import read_chapters
from feed_assets.stages.transcripts.timeline import Span, Timeline, load_timelines
from feed_assets.store.session import grouped, one_of
from feed_assets.store.tables.adverts import ADVERT_CANDIDATES, ADVERT_SPANS

# A candidate is compared with this many reads for the same sponsor, so that a new episode seldom redoes old ones.
_COMPARED_WITH = 8


class Evidence(StrEnum):
    OPENING = auto()
    OFFER = auto()
    ADDRESS = auto()
    CHAPTER = auto()
    RECURRENCE = auto()


class AdvertCandidates(Stage):
    """Stretches of each transcript that its own wording or chapters suggest are adverts."""

    name = "advert_candidates"
    group = "transcripts"
    deps = ("transcripts",)
    tables = (ADVERT_CANDIDATES,)
    version = 2
    batch_size = 200

    def inputs(self, workspace: Workspace) -> str:
        return """
            select video_id as item_id, channel_id, chapters, name, concat(content_hash, chapters, name) as input_hash
            from transcripts
            join (select video_id, chapters from videos) using (video_id)
            join channels using (channel_id)
        """

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
        with run.store.transaction() as db:
            timelines = load_timelines(db, ids(items))
        for item in items:
            timeline = timelines[item.item_id]
            own_names = set(re.findall(r"[a-z]{4,}", item.row["name"].lower())) - {"podcast", "show"}
            rows = [_candidate_row(timeline, candidate) for candidate in candidates(timeline, own_names)]
            for start, end in advert_chapters(timeline, read_chapters(item.row["chapters"])):
                rows.append({"start_char": start, "end_char": end, "sponsor": None, "found_by": Evidence.CHAPTER})
            video = {"video_id": item.item_id, "channel_id": item.channel_id}
            yield Outcome(
                item, {ADVERT_CANDIDATES: [video | row for row in rows if row["end_char"] > row["start_char"]]}
            )


def _candidate_row(timeline: Timeline, candidate: Candidate) -> Row:
    unannounced = Evidence.OFFER if candidate.is_sure else Evidence.ADDRESS
    return {
        "start_char": candidate.start,
        "end_char": candidate.end,
        "sponsor": candidate.sponsor or None,
        "found_by": Evidence.OPENING if candidate.is_announced else unannounced,
        "script": timeline.text[max(0, candidate.start - REACH) : candidate.end],
    }


_OTHER_READS = f"""
    select channel_id, sponsor, text_hash as other_hash, script as other_script
    from advert_candidates join (select video_id, text_hash from transcripts) using (video_id)
    qualify row_number() over (partition by channel_id, sponsor order by video_id, start_char) <= {_COMPARED_WITH}
"""
# Each candidate, with the reads in other episodes that it is compared with. A copy of its own
# transcript is no other episode, and an announced read needs none.
_COMPARED = f"""
    select own.* exclude (script), list(other_script order by other_script) filter (other_hash is not null) as others
    from advert_candidates as own
    join (select video_id, text_hash from transcripts) using (video_id)
    left join ({_OTHER_READS}) as other
        on (own.channel_id, own.sponsor) = (other.channel_id, other.sponsor)
        and text_hash <> other_hash and found_by <> 'opening'
    group by all
"""


class AdvertSpans(Stage):
    """The sponsor reads in each transcript, from their wording, their recurrence in the channel, and chapters."""

    name = "advert_spans"
    group = "transcripts"
    deps = ("advert_candidates",)
    tables = (ADVERT_SPANS,)
    batch_size = 200

    def inputs(self, workspace: Workspace) -> str:
        return f"""
            select video_id as item_id, transcripts.channel_id, candidates_hash is not null as has_candidates,
                concat(content_hash, candidates_hash) as input_hash
            from transcripts
            left join (
                select video_id, sum(md5_number_lower(compared::text)) as candidates_hash
                from ({_COMPARED}) as compared group by video_id
            ) using (video_id)
        """

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
        video_ids = [item.item_id for item in items if item.row["has_candidates"]]
        with run.store.transaction() as db:
            timelines = load_timelines(db, video_ids)
            found = grouped(db.rows(f"from ({_COMPARED}) where {one_of('video_id', video_ids)}"), "video_id")
        for item in items:
            rows = _spans(timelines[item.item_id], found[item.item_id]) if item.item_id in timelines else []
            yield Outcome(item, {ADVERT_SPANS: rows})


def _spans(timeline: Timeline, found: list[Row]) -> list[Row]:
    """The candidates that hold up, with those that overlap made one."""
    confirmed = filter(None, (_confirmed(timeline, candidate) for candidate in found))
    spans: list[Row] = []
    for span in sorted(confirmed, key=lambda span: (span["start_char"], span["end_char"])):
        if spans and span["start_char"] < spans[-1]["end_char"]:
            last = spans[-1]
            last["end_char"] = max(last["end_char"], span["end_char"])
            last["evidence"] = sorted({*last["evidence"], *span["evidence"]})
            last["sponsor"] = last["sponsor"] or span["sponsor"]
        else:
            spans.append(span)
    for span in spans:
        span["text"] = timeline.text[span["start_char"] : span["end_char"]].rstrip()
        span["end_char"] = span["start_char"] + len(span["text"])
        span["start_s"], span["end_s"] = timeline.time_at(span["start_char"]), timeline.time_at(span["end_char"])
    return spans


def _confirmed(timeline: Timeline, candidate: Row) -> Row | None:
    span = {key: candidate[key] for key in ("video_id", "channel_id", "start_char", "end_char", "sponsor")}
    span["evidence"] = [candidate["found_by"]]
    elsewhere = word_runs(candidate["others"] or ())
    if elsewhere and is_scripted(timeline.text[span["start_char"] : span["end_char"]], elsewhere):
        span["start_char"] = start_of_script(timeline, Span(span["start_char"], span["end_char"]), elsewhere)
        span["evidence"].append(Evidence.RECURRENCE)
    return None if span["evidence"] == [Evidence.ADDRESS] else span
