"""`feed export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from feed_assets.cli.app import AsJson, app, command
from feed_assets.cli.output import say, say_json, warn
from feed_assets.core.errors import FeedError

if TYPE_CHECKING:
    from feed_assets.engine.workspace import Workspace

export = typer.Typer(help="Write files for other tools.", no_args_is_help=True)
app.add_typer(export, name="export")
_Folder = Annotated[Path, typer.Argument(help="Where to write.", file_okay=False)]


@command(export)
def corpus(
    workspace: "Workspace",
    folder: _Folder,
    parquet: Annotated[bool, typer.Option("--parquet", help="Write Parquet files too.")] = False,
    chunk: Annotated[bool, typer.Option("--chunk", help="Cut oversized documents instead of holding them.")] = False,
    max_tokens: Annotated[int | None, typer.Option(help="The token budget; else corpus.max_tokens.")] = None,
    as_json: AsJson = False,
) -> None:
    """Video and channel documents for training and evaluation, split by creator, with an audit."""
    from feed_assets.cli.driver import conclude, driving
    from feed_assets.reading.corpus_export import export_corpus

    stages = {"video_documents", "channel_documents", "corpus"}
    with workspace.store.published() as db:
        channel_ids = db.column("select channel_id from channels")
    with driving(workspace, corpus={"chunk_oversized": chunk or None, "max_tokens": max_tokens}) as driver:
        driver.update_channels(channel_ids, stages)
        driver.update_warehouse(stages)
        conclude(driver.failures(None, stages))
        workspace.store.publish()
    with workspace.store.published() as db:
        audit = export_corpus(db, driver.run.settings, folder, parquet)
    if as_json:
        say_json(audit)
        return
    say(
        f"{audit['videoDocuments']} documents, {audit['reviewDocuments']} held for review, "
        f"{audit['channelRecords']} channels: {folder}"
    )
    for warning in audit["warnings"]:
        say(warning)


@command(export)
def vault(workspace: "Workspace", folder: _Folder, as_json: AsJson = False) -> None:
    """Markdown for Obsidian. Only changed pages are written, and never over one that a person edited."""
    from feed_assets.stages.vault.export import Vault

    with workspace.store.published() as db:
        pages = Vault(db, workspace.settings, folder).write()
    if as_json:
        say_json({**pages.counts, "kept": pages.kept})
        return
    say(f"{', '.join(f'{count} {what}' for what, count in pages.counts.items())}: {folder}")
    for name in pages.kept:
        warn(f"Left alone, as a person wrote or edited it: {name}")


@command(export)
def transcripts(
    workspace: "Workspace",
    folder: _Folder,
    output: Annotated[Literal["text", "srt", "json"], typer.Option("--format")] = "text",
    channel: Annotated[str | None, typer.Option(help="Only this channel.")] = None,
    as_json: AsJson = False,
) -> None:
    """One file for each transcript."""
    from feed_assets.reading.transcript_export import export_transcripts
    from feed_assets.sources.lookup import find_channel

    with workspace.store.published() as db:
        channel_id = channel and find_channel(db, channel)
        if channel and not channel_id:
            raise FeedError(f"The warehouse has no channel {channel!r}. `feed status` lists them")
        counts = export_transcripts(db, folder, output, channel_id)
    if as_json:
        say_json(counts)
    else:
        untimed = counts["untimed_as_text"]
        say(f"{counts['written']} transcripts{f', {untimed} of them untimed and so as text' * bool(untimed)}: {folder}")
