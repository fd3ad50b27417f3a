import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from feed_assets.core.errors import FeedError
from feed_assets.core.faults import Fault, FaultKind
from feed_assets.core.values import Row, digest
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, Progress, Reason, Stage, State, Status, ids
from feed_assets.engine.workspace import Workspace
from feed_assets.sources.captions.embedded import content_at
from feed_assets.sources.captions.formats import READER_VERSION
from feed_assets.sources.captions.parsed import ParsedCaptions
from feed_assets.stages.transcripts.choice import Candidate, choose
from feed_assets.stages.transcripts.corrections import earlier_readings, uncorrected_text_hash
from feed_assets.store.session import Session, grouped, one_of
from feed_assets.store.tables.transcripts import TRANSCRIPT_SEGMENTS, TRANSCRIPTS

_OUT_OF_REACH = ("deferred", "unavailable", "fetch_failed", "without_a_caption_file", "not_transcribed")


class Transcripts(Stage):
    """One transcript for each video, from the best of its caption tracks, with each word once."""

    name = "transcripts"
    group = "transcripts"
    deps = ("catalogue_snapshots", "caption_tracks", "speech_tracks")
    tables = (TRANSCRIPTS, TRANSCRIPT_SEGMENTS)
    version = READER_VERSION

    def inputs(self, workspace: Workspace) -> str:
        return """
            select
                video_id as item_id,
                videos.channel_id,
                videos.language,
                concat(videos.language, list_sort(list(concat(observation_id, origin)))::text) as input_hash
            from videos join all_tracks using (video_id)
            group by video_id, videos.channel_id, videos.language
        """

    def relevant_settings(self, workspace: Workspace) -> object:
        return workspace.settings.transcripts.language

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
        these = one_of("video_id", ids(items))
        with run.store.transaction() as db:
            tracks = db.rows(f"from all_tracks where {these} order by origin")
            wanted = one_of("observation_id", {track["observation_id"] for track in tracks})
            payloads = db.pairs(f"select observation_id, payload from raw_observations where {wanted}")
            readings = earlier_readings(db, ids(items))
        tracks_of = grouped(tracks, "video_id")
        for item in items:
            candidates, faults = _parse(tracks_of[item.item_id], payloads, run.outermost.shared(ParsedCaptions))
            earlier = readings.get(item.item_id)
            if earlier and not candidates and not faults:
                faults = _emptied(earlier, tracks_of[item.item_id])
            if candidates:
                language = run.settings.transcripts.language
                best, rivals = choose(
                    candidates, language, item.row["language"], earlier["origin"] if earlier else None
                )
                faults += [_conflict(best, rival) for rival in rivals]
                transcript, segments = _rows(item, best)
                payload = payloads[best.track["observation_id"]]
                transcript["uncorrected_text_hash"] = uncorrected_text_hash(earlier, transcript, payload)
                yield Outcome(item, {TRANSCRIPTS: [transcript], TRANSCRIPT_SEGMENTS: segments}, faults=faults)
            elif faults:
                yield Outcome(item, state=State.FAILED, detail=faults[0].detail, faults=faults)
            else:
                yield Outcome(item, state=State.EMPTY, detail="it has no words")

    def assess(self, db: Session, statuses: dict[str, Progress]) -> dict[str, Progress]:
        """Judge by the videos that should have a transcript, not just by those that have captions."""
        these = one_of("channel_id", statuses)
        coverage = db.rows(
            f"select channel_id, state, count(*) as n from transcript_coverage "
            f"where {these} and state <> 'not_selected' group by all order by all"
        )
        for channel_id, rows in grouped(coverage, "channel_id").items():
            counts = Counter({row["state"]: row["n"] for row in rows})
            total, settled = counts.total(), sum(counts[state] for state in ("done", "empty", "blank", "captionless"))
            notes = [f"{n} {state.replace('_', ' ')}" for state, n in counts.items() if state != "done"]
            if settled == total:
                status, code = Status.COMPLETE, Reason.ALL_DONE
            elif settled + sum(counts[state] for state in _OUT_OF_REACH) == total:
                # Had fetching failed for a cause that can be mended, that stage's trouble would replace this.
                status, code = (Status.PARTIAL if settled else Status.NOT_STARTED), Reason.UNAVAILABLE
            elif settled or counts["failed"]:
                status, code = Status.PARTIAL, Reason.WORK_LEFT
            else:
                status, code = Status.NOT_STARTED, Reason.WORK_LEFT
            reason = ", ".join([f"{counts['done']} of {total} known videos have a transcript", *notes])
            statuses[channel_id] = Progress(status, code, reason, settled, total)
        return statuses


def _parse(tracks: list[Row], payloads: dict[str, str], parsed: ParsedCaptions) -> tuple[list[Candidate], list[Fault]]:
    candidates, faults = [], []
    for track in tracks:
        content = content_at(json.loads(payloads[track["observation_id"]]), track["payload_path"])
        try:
            captions = parsed.read(track["format"], content)
        except FeedError as error:
            faults.append(Fault(FaultKind.UNREADABLE_FILE, f"{track['origin']}: {error}"))
            continue
        if captions.segments:
            is_generated = bool(track["is_generated"] or captions.looks_generated)
            candidates.append(Candidate(track, captions.segments, is_generated, captions.is_bare_prose))
    return candidates, faults


def _emptied(earlier: Row, tracks: list[Row]) -> list[Fault]:
    """A file that has lost its words was more likely cut short than meant to be blank."""
    if any(track["observation_id"] == earlier["observation_id"] for track in tracks):
        return []
    detail = (
        f"{earlier['origin']} holds no words any more, so its earlier transcript is kept; `feed forget` erases that"
    )
    return [Fault(FaultKind.UNREADABLE_FILE, detail)]


def _conflict(kept: Candidate, rival: Candidate) -> Fault:
    origins = f"{kept.track['origin']} is in use, and {rival.track['origin']} is kept in raw_observations"
    return Fault(FaultKind.CONFLICT, f"two different transcripts have this id: {origins}")


def _rows(item: Item, best: Candidate) -> tuple[Row, list[Row]]:
    video = {"video_id": item.item_id, "channel_id": item.channel_id}
    text = best.text
    transcript = {
        **video,
        **{key: best.track[key] for key in ("language", "source", "origin", "observation_id")},
        "is_generated": best.is_generated,
        "is_timed": best.segments[-1].start_s is not None,
        "is_cased": _is_cased(text),
        "word_count": text.count(" ") + 1,
        "content_hash": digest(best.segments),
        "text_hash": digest(text),
        "reader_version": READER_VERSION,
        "text": text,
    }
    segments = [
        {**video, "position": position, "start_s": start_s, "end_s": end_s, "text": said, "speaker": speaker}
        for position, (start_s, end_s, said, speaker) in enumerate(best.segments)
    ]
    return transcript, segments


def _is_cased(text: str) -> bool:
    """Older automatic captions have no sentences, and capitals only here and there."""
    sample = text[:20_000]
    sentence_count = len(re.findall(r"(?:^|[.?!] )[^\W\da-z]", sample))
    return sentence_count * 80 > sample.count(" ") and not sample.isupper() and not sample.islower()
