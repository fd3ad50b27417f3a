"""`feed search`, `ask`, `summary` and `evaluate`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from feed_assets.cli.app import TAKES_IDS, AsJson, InWarehouse, app, warehouse_of
from feed_assets.cli.filters import MODE_HELP, AmongPassages, Mode, filters_of
from feed_assets.cli.output import say, say_json, say_table, warn
from feed_assets.cli.passages import say_answer, say_heading, say_hit, say_said, time_of

_K = Annotated[int, typer.Option("-k", help="How many passages.")]


@app.command(cls=AmongPassages)
def search(
    context: typer.Context,
    query: Annotated[
        str, typer.Argument(help='Words or a question. Words in "double quotes" must appear as a phrase.')
    ],
    k: _K = 10,
    as_json: AsJson = False,
) -> None:
    """Find passages, each with a link to its second."""
    from feed_assets.stages.index.hits import without_repeats

    filters = filters_of(context)
    hits = warehouse_of(context).search(query, k, **filters)
    if as_json:
        say_json([asdict(hit) for hit in hits])
        return
    for number, hit in enumerate(without_repeats(hits), 1):
        say_hit(number, hit)
    if not hits:
        if "channel_id" in filters:
            warn("Nothing matches in that channel.")
        elif "since" in filters or "until" in filters:
            warn("Nothing matches in those dates. They leave out videos that have no date.")
        else:
            warn("Nothing matches. --nearest shows the closest passages anyway.")
        if not (filters["include_adverts"] and filters["include_quarantined"]):
            warn("--include-adverts and --include-quarantined also search what is left out by default.")


@app.command(cls=AmongPassages)
def ask(
    context: typer.Context,
    question: Annotated[str, typer.Argument(help="In your own words.")],
    k: _K = 10,
    biography: Annotated[bool, typer.Option("--biography", help="Show the model the channels' biographies.")] = False,
    as_json: AsJson = False,
) -> None:
    """Answer from the transcripts, with checked citations. With no model set, show the best passages."""
    answer = warehouse_of(context).ask(question, with_biography=biography, k=k, **filters_of(context))
    if as_json:
        say_json(asdict(answer))
    else:
        say_answer(answer)
    if answer.fault:
        raise typer.Exit(1)


@app.command(cls=InWarehouse, context_settings=TAKES_IDS)
def summary(
    context: typer.Context,
    subject: Annotated[str, typer.Argument(metavar="VIDEO|CHANNEL", help="Its id, link, @handle, name or title.")],
    as_json: AsJson = False,
) -> None:
    """Summarize a video or a channel, with checked citations. With no model set, show its most central passages."""
    found = warehouse_of(context).summary(subject)
    if as_json:
        say_json(asdict(found))
    else:
        say_heading(found.title)
        for chapter in found.chapters:
            say(f"{time_of(chapter['start_s']) or '':>8}  {chapter['title']}")
        if found.names:
            say_said("Names", ", ".join(name["name"] for name in found.names), indent="")
        say(f"Read: {found.basis}\n")
        say_answer(found.answer)
    if found.answer.fault:
        raise typer.Exit(1)


@app.command(cls=InWarehouse)
def evaluate(
    context: typer.Context,
    questions: Annotated[Path, typer.Argument(help="JSON lines with question, video_id and spans.")],
    mode: Annotated[Mode, typer.Option(help=MODE_HELP)] = "hybrid",
    compare: Annotated[
        bool, typer.Option("--compare", help="Also compare embedding videos' own text with whole export rows.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Score search on questions whose answers you know."""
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
