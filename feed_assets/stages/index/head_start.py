"""Embedding takes most of a run, so it starts with the first file that is read, on the passages that are likely."""

from collections.abc import Callable
from functools import partial

from feed_assets.core.settings.embedding import Embedding
from feed_assets.engine.run import Run
from feed_assets.services.embedding.early import EarlyVectors
from feed_assets.services.embedding.tokens import fitting
from feed_assets.sources.captions.parsed import ParsedCaptions
from feed_assets.sources.captions.segment import Captions
from feed_assets.stages.index.cutting import cut_transcript
from feed_assets.stages.transcripts.timeline import Timeline


def embed_files_as_they_are_read(run: Run) -> None:
    command = run.outermost

    def start(load: Callable[[], Captions]) -> None:
        command.shared(EarlyVectors).add(partial(_likely_passages, load, run.settings.embedding))

    command.shared(ParsedCaptions).on_kept = start


def _likely_passages(load: Callable[[], Captions], embedding: Embedding) -> list[str]:
    """They are the real ones, unless an advert is found in them or the video has a better track."""
    timeline = Timeline.of_segments(load().segments)
    return [timeline.text[start:end] for start, end in cut_transcript(timeline, fitting(embedding))]
