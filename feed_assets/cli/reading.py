"""The commands that only read: `search`, `ask`, `sql`, `evaluate` and `mcp`."""

import csv
import math
import re
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from feed_assets.cli.app import AsJson, InWarehouse, app, warehouse_of
from feed_assets.cli.output import printable, say, say_json, say_table, warn
from feed_assets.core.values import clock

if TYPE_CHECKING:
    from feed_assets.reading.ask import Answer

_Channel = Annotated[str | None, typer.Option(help="Only this channel: its id, @handle or name.")]
_Video = Annotated[str | None, typer.Option(help="Only this video.")]
_Since = Annotated[str | None, typer.Option(help="Only videos published on or after this date.")]
_Until = Annotated[str | None, typer.Option(help="Only videos published on or before this date.")]
_Mode = Annotated[Literal["hybrid", "keyword", "vector"], typer.Option(help="How to match.")]
_K = Annotated[int, typer.Option("-k", help="How many passages.")]
_TABLE_ROWS = 1000


def _say_passage(number: int, title: str, start_s: float | None, url: str | None, text: str) -> None:
    say(" ".join(f"[{number}] {title} {'' if start_s is None else clock(start_s)} {url or ''}".split()))
    say(f"    {' '.join(text.split())}")


@app.command(cls=InWarehouse)
def search(
    context: typer.Context,
    query: Annotated[str, typer.Argument(help="Words or a question.")],
    k: _K = 10,
    channel: _Channel = None,
    video: _Video = None,
    since: _Since = None,
    until: _Until = None,
    mode: _Mode = "hybrid",
    include_quarantined: Annotated[bool, typer.Option("--include-quarantined", help="Off-lens videos too.")] = False,
    as_json: AsJson = False,
) -> None:
    """Find passages, each with a link to its second."""
    hits = warehouse_of(context).search(
        query,
        k,
        video,
        channel_id=channel,
        since=since,
        until=until,
        mode=mode,
        include_quarantined=include_quarantined,
    )
    if as_json:
        say_json([asdict(hit) for hit in hits])
        return
    for number, hit in enumerate(hits, 1):
        _say_passage(number, hit.title, hit.start_s, hit.url, hit.text)
    if not hits:
        warn("Nothing matches. `feed status` lists the channels." if channel else "Nothing matches.")


@app.command(cls=InWarehouse)
def ask(
    context: typer.Context,
    question: str,
    k: _K = 10,
    channel: _Channel = None,
    video: _Video = None,
    since: _Since = None,
    until: _Until = None,
    biography: Annotated[bool, typer.Option("--biography", help="Join the channels' biographies.")] = False,
    as_json: AsJson = False,
) -> None:
    """Answer from the transcripts, with checked citations. With no model set, show the best passages."""
    from feed_assets.engine.run import publish_changes

    warehouse = warehouse_of(context)
    hits = warehouse.search(question, k, video, channel_id=channel, since=since, until=until)
    answer = warehouse.ask(question, hits, with_biography=biography)
    if as_json:
        say_json(asdict(answer))
    else:
        _say_answer(answer)
    publish_changes(warehouse.workspace.store)  # So that analysts see what the answer cost.


def _say_answer(answer: "Answer") -> None:
    say(f"{answer.text}\n" if answer.citations else answer.text)
    for citation in answer.citations:
        _say_passage(citation.number, citation.title, citation.start_s, citation.url, citation.text)
    for text in answer.biographies.values():
        say("About " + text.replace("\n", ": "))
    if answer.dropped_count:
        warn(f"Statements left out because their citations didn't check out: {answer.dropped_count}")


@app.command(cls=InWarehouse)
def sql(
    context: typer.Context,
    query: Annotated[str, typer.Argument(help="One read-only DuckDB query.")],
    output: Annotated[Literal["table", "csv", "json"], typer.Option("--format")] = "table",
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    as_json: AsJson = False,
) -> None:
    """Query the warehouse. docs/sql.md has examples."""
    with warehouse_of(context).cursor(query) as result:
        names = [column[0] for column in result.description]
        if as_json or output == "json":
            say_json([dict(zip(names, map(_finite, row), strict=True)) for row in result.fetchall()])
        elif as_csv or output == "csv":
            writer = csv.writer(sys.stdout, lineterminator="\n")
            writer.writerow(map(_inert, names))
            while rows := result.fetchmany(10_000):
                writer.writerows(map(_inert, row) for row in rows)
        else:
            say_table(names, result.fetchmany(_TABLE_ROWS))
            if result.fetchone():
                warn(f"These are the first {_TABLE_ROWS} rows. --csv and --json print all.")


def _finite(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _inert(value: Any) -> Any:
    """Text that a spreadsheet won't run as a formula. A bare id or handle can't call anything, so it stays."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if re.match(r"\s*[=+@-]", text) and not re.fullmatch(r"[@-][\w.-]+", text) else text


@app.command(cls=InWarehouse)
def evaluate(
    context: typer.Context,
    questions: Annotated[Path, typer.Argument(help="JSON lines with question, video_id and spans.")],
    mode: _Mode = "hybrid",
    compare: Annotated[
        bool, typer.Option("--compare", help="Also compare video-only with whole-row documents.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Score search on your own labelled questions."""
    from feed_assets.reading.evaluation import compare_documents, hit_rate, read_questions

    warehouse, labelled = warehouse_of(context), read_questions(questions)
    result = hit_rate(warehouse, labelled, mode)
    documents = compare_documents(warehouse, labelled) if compare else {}
    if as_json:
        say_json(result | {"documents": documents})
        return
    say(f"Hit rate {result['hit_rate']}: {result['answered']} of {result['questions']} questions answered.")
    if missing := result["about_videos_not_indexed"]:
        say(f"{missing} of them are about videos that aren't in the index.")
    if documents:
        say_table(
            ["documents", "video in top 10", "MRR"], [[name, *scores.values()] for name, scores in documents.items()]
        )


@app.command(cls=InWarehouse)
def mcp(context: typer.Context) -> None:
    """Serve search, transcripts, names, status and read-only SQL to agents, over stdio."""
    from feed_assets.servers.mcp import serve

    serve(warehouse_of(context))
