"""The stage that cuts transcripts into passages."""

from collections.abc import Iterator, Sequence

from feed_assets.core.log import log
from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, Stage, ids
from feed_assets.engine.workspace import Workspace
from feed_assets.services.embedding.tokens import fitting
from feed_assets.stages.adverts.spans import ADVERTS_HASH, load_adverts
from feed_assets.stages.index.cutting import cut_at, cut_transcript
from feed_assets.stages.index.paid_passages import is_paid_for, paid_passages
from feed_assets.stages.transcripts.timeline import Span, Timeline, load_timelines, outside
from feed_assets.store.tables.transcripts import PASSAGES

# Passages are cut at an advert's edges, unless their vectors were bought before it was found. Then one counts as an
# advert from this share.
_ADVERT_SHARE = 0.3


class Passages(Stage):
    """Transcripts cut into short timed passages that fit the embedding model's window."""

    name = "passages"
    group = "search"
    deps = ("transcripts", "advert_spans", "relevance")
    tables = (PASSAGES,)
    version = 2
    batch_size = 200

    def inputs(self, workspace: Workspace) -> str:
        asked_for = "uncorrected_text_hash" if workspace.settings.transcripts.embed_corrections else "null"
        return f"""
            select video_id as item_id, channel_id, concat(content_hash, adverts_hash, {asked_for}) as input_hash
            from transcripts left join {ADVERTS_HASH} using (video_id)
        """

    def relevant_settings(self, workspace: Workspace) -> object:
        embedding = workspace.settings.embedding
        return embedding.identity, embedding.tokenizer, embedding.window

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
        fits = fitting(run.settings.embedding)
        with run.store.transaction() as db:
            timelines, adverts = load_timelines(db, ids(items)), load_adverts(db, ids(items))
        paid = paid_passages(run, ids(items))
        outdated_count = 0
        for item in items:
            timeline = timelines[item.item_id]
            spans = list(cut_transcript(timeline, fits))
            if adverts[item.item_id] and not is_paid_for(run, [timeline.text[start:end] for start, end in spans]):
                spans = [part for span in spans for part in cut_at(timeline.text, span, adverts[item.item_id])]
            video = {"video_id": item.item_id, "channel_id": item.channel_id}
            rows = [video | _row(timeline, n, span, adverts[item.item_id]) for n, span in enumerate(spans)]
            kept = paid.get(item.item_id, rows)
            if [row["text"] for row in kept] != [row["text"] for row in rows]:
                rows = kept
                outdated_count += 1
            yield Outcome(item, {PASSAGES: rows})
        if outdated_count:
            log.warning(
                "Search keeps the earlier wording of %d corrected transcripts, as embedding them again costs money. "
                "Set transcripts.embed_corrections to pay for that",
                outdated_count,
            )


def _row(timeline: Timeline, position: int, span: Span, adverts: list[Span]) -> Row:
    not_advert = sum(end - start for start, end in outside(span, adverts))
    return {
        "position": position,
        "start_s": timeline.time_at(span.start),
        "end_s": timeline.time_at(span.end),
        "text": timeline.text[span.start : span.end],
        "speaker": timeline.main_speaker(span),
        "is_advert": not_advert <= (1 - _ADVERT_SHARE) * (span.end - span.start),
    }
