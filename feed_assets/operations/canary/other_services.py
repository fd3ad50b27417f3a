"""Perplexity, Pinecone and the proposal queue."""

import shutil
from collections.abc import Iterator
from functools import partial
from http import HTTPStatus

from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.operations.canary.probe import Differs, Result, probe
from feed_assets.services.archive import pinecone_client
from feed_assets.services.embedding.embedder import Embedder
from feed_assets.services.perplexity import perplexity_client
from feed_assets.stages.claims.queues import classes_like, queue_client

_TIMEOUT_S = 10


def probe_other_services(run: Run) -> Iterator[Row]:
    claims = run.settings.claims
    if claims.verifier:
        advice = "Check PERPLEXITY_API_KEY and claims.perplexity_url"
        yield probe("Perplexity: the key reaches its search", partial(_perplexity, run), advice)
    if run.settings.archive.index:
        advice = "Check PINECONE_API_KEY and archive.index, and install the pinecone extra"
        yield probe("Pinecone: the index takes our vectors", partial(_pinecone, run), advice)
    if claims.submit_command:
        yield probe("Queue: its command is installed", partial(_command, claims.submit_command[0]), "")
    elif claims.submit_url:
        advice = "Check SUBMIT_TOKEN and claims.submit_url, or set claims.submit_command"
        yield probe("Queue: its classes can be searched", partial(_queue, claims.submit_url), advice)


def _perplexity(run: Run) -> str:
    """Every search costs, so this sends no query. A server that knows the key complains of that."""
    from perplexity import APIStatusError

    try:
        perplexity_client(run).post("/search", body={}, cast_to=object)
    except APIStatusError as error:
        if error.status_code not in (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY):
            raise
        return "it refused a request with no query, and not the key"
    raise Differs("it accepted a request with no query; check claims.perplexity_url")


def _pinecone(run: Run) -> str:
    fields = pinecone_client(run.settings).indexes.describe(run.settings.archive.index or "").schema.fields.values()
    widths = {width for field in fields if (width := getattr(field, "dimension", None))}
    if run.settings.embedding.price:
        raise Differs(f"it exists; its vectors have {widths} dimensions, and ours cost to make", Result.UNTESTED)
    ours = len(Embedder(run).query("a test"))
    if ours not in widths:
        raise Differs(f"make an index for vectors of {ours} dimensions, and name it in archive.index")
    return f"{ours} dimensions"


def _command(program: str) -> str:
    if not (found := shutil.which(program)):
        raise Differs(f"{program} isn't found; correct claims.submit_command")
    return found


def _queue(url: str) -> str:
    with queue_client(url, _TIMEOUT_S) as queue:
        classes_like(queue, "a test")
    return "nothing was proposed, so whether it still takes proposals over HTTP is unknown"
