"""`feed export`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from feed_assets.cli.app import AsJson, InWarehouse, app, warehouse_of
from feed_assets.cli.output import say, say_json, warn

export = typer.Typer(help="Write files for other tools.", no_args_is_help=True)
app.add_typer(export, name="export")
_Folder = Annotated[Path, typer.Argument(help="Where to write.", file_okay=False)]


@export.command(cls=InWarehouse)
def corpus(
    context: typer.Context,
    folder: _Folder,
    parquet: Annotated[bool, typer.Option("--parquet", help="Write Parquet files too.")] = False,
    chunk: Annotated[bool, typer.Option("--chunk", help="Cut long documents instead of setting them aside.")] = False,
    max_tokens: Annotated[int | None, typer.Option(help="The longest document. Default: corpus.max_tokens.")] = None,
    as_json: AsJson = False,
) -> None:
    """Titles and descriptions as training data. They are split by creator, and come with an audit."""
    from feed_assets.cli.reports import conclude
    from feed_assets.cli.updating import updating
    from feed_assets.operations.corpus import build_corpus

    warehouse = warehouse_of(context)
    warehouse.check_exists()
    with updating(warehouse.workspace, corpus={"chunk_oversized": chunk or None, "max_tokens": max_tokens}) as updater:
        conclude(build_corpus(updater))
    audit = warehouse.export_corpus(folder, with_parquet=parquet)
    if as_json:
        say_json(audit)
        return
    say(
        f"{audit['videoDocuments']} documents, {audit['reviewDocuments']} held for review, "
        f"{audit['channelRecords']} channels: {folder}"
    )
    for warning in audit["warnings"]:
        say(warning)


@export.command(cls=InWarehouse)
def vault(context: typer.Context, folder: _Folder, as_json: AsJson = False) -> None:
    """Linked Markdown pages for Obsidian. Only changed pages are written, and never over one that you edited."""
    pages = warehouse_of(context).export_vault(folder)
    if as_json:
        say_json({**pages.counts, "kept": pages.kept})
        return
    say(f"{', '.join(f'{count} {what}' for what, count in pages.counts.items())}: {folder}")
    for name in pages.kept:
        warn(f"Left alone, as a person wrote or edited it: {name}")


@export.command(cls=InWarehouse)
def transcripts(
    context: typer.Context,
    folder: _Folder,
    output: Annotated[Literal["text", "srt", "json"], typer.Option("--format", help="Text is in paragraphs.")] = "text",
    channel: Annotated[str | None, typer.Option(help="Only this channel.")] = None,
    as_json: AsJson = False,
) -> None:
    """One file for each transcript."""
    counts = warehouse_of(context).export_transcripts(folder, output, channel)
    if as_json:
        say_json(counts)
    elif untimed := counts["untimed_as_text"]:
        say(f"{counts['written']} transcripts, {untimed} of them untimed and so as text: {folder}")
    else:
        say(f"{counts['written']} transcripts: {folder}")
