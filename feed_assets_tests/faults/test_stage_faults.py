"""One passing error in each stage."""

from contextlib import contextmanager
from unittest.mock import patch

import pytest

from feed_assets.stages.graph import stages
from feed_assets_tests.faults.matrix import sampled
from feed_assets_tests.faults.show import EXPECT
from feed_assets_tests.spoken import write_recording

CAUSE = "a passing error"
COMMANDS = [("run", "round.yaml"), ("claims",), ("promote",), ("submit",), ("export", "corpus", "corpus")]


@contextmanager
def raising(name):
    failed = []

    def process(run, items):
        failed.extend(items)
        raise RuntimeError(CAUSE)

    with patch.object(stages()[name], "process", process):
        yield failed


@pytest.mark.parametrize("name", sampled(list(stages())))
def test_recovery_equals_a_clean_run(feed, matrix, show, apify, perplexity, pinecone, queue, transcription, name):
    for video in show.videos:
        video.tab = "shorts"
    feed.configure(transcripts={"providers": ["yt-dlp"]}, youtube={"enrich": True}, vault={"path": "vault"})
    sources = [f'{{ref: "@warm", expect: {EXPECT}, shorts: 5}}']
    if name == "speech_tracks":
        write_recording(feed.folder / "talk.mp3", "bees")
        sources = ["{ref: talk.mp3}", *sources]
    (feed.folder / "round.yaml").write_text(f"[{', '.join(sources)}]")
    # Launching a finished round again starts another.
    matrix.history_tables |= {"rounds", "round_archive"}
    if name == "video_details":
        # Names and voices don't depend on a date, so their prompts don't wait for one as those for claims do.
        matrix.varying_columns |= {"input_tokens", "reply_hashes"}

    matrix.check_commands(raising(name), [name], CAUSE, COMMANDS)


def test_a_video_whose_passages_failed_once_is_indexed(feed, archive, embeddings, without_dagster):
    with raising("passages"):
        feed("run", archive, status=1)

    feed("run")

    assert feed.search("wild yeast", mode="keyword")[0].video_id == "-starter001"
