"""Chat, embeddings, Perplexity, Pinecone and the queue."""

import pytest

from feed_assets_tests.faults.matrix import RequestKind, cases
from feed_assets_tests.stand_ins.models import api_error

RUN = ("run", "@warm", "--expect", "heat pumps and home heating")


def question(schema, *affects):
    def matches(request):
        return "chat" in request.path and request.json["response_format"]["json_schema"]["name"] == schema

    return RequestKind(schema, matches, affects)


def path(ending, *affects):
    return RequestKind(ending, lambda request: request.path.endswith(ending), affects)


@pytest.mark.parametrize(
    "case",
    cases(
        question("IdentityOpinion", "preflight_verdicts"),
        question("VoicesHeard", "relevance", "lancedb_index", "entities"),
        question("NamesFound", "entities"),
        path("embeddings", "lancedb_index"),
    ),
    ids=str,
)
def test_a_run(matrix, show, provider, case):
    matrix.check(case, provider, *RUN)


@pytest.mark.parametrize(
    "case",
    cases(
        question("ClaimsFound", "assertions", "verifications", "ledger_pages"),
        question("Rulings", "assertions", "verifications", "ledger_pages"),
        question("Verdict", "verifications", "ledger_pages"),
        path("search", "verifications", "ledger_pages"),
    ),
    ids=str,
)
def test_claims(matrix, show, provider, perplexity, case):
    matrix.prepare(RUN)
    matrix.billing += [provider, perplexity]
    matrix.check(case, perplexity if case.kind.name == "search" else provider, "claims")


@pytest.mark.parametrize("case", cases(question("Edit"), question("Comparison")), ids=str)
def test_promotion(matrix, show, provider, case):
    matrix.prepare(RUN, ("claims",))
    matrix.check(case, provider, "promote")


@pytest.mark.parametrize("case", cases(path("discover"), path("propose")), ids=str)
def test_submission(matrix, show, queue, case):
    matrix.prepare(RUN, ("claims",), ("promote",))
    matrix.check(case, queue, "submit")


@pytest.mark.parametrize("case", cases(path("memory"), path("upsert")), ids=str)
def test_archiving_a_round(feed, matrix, archive, embeddings, pinecone, case):
    (feed.folder / "round.yaml").write_text("- ref: archive/cycling\n")
    feed.configure(archive={"index": None})
    feed("run", "round.yaml")
    feed.configure(archive={"index": "memory"})
    matrix.check(case, pinecone, "run")


def test_a_killed_submission_is_not_sent_again_unasked(feed, matrix, show, queue):
    matrix.prepare(RUN, ("claims",), ("promote",))
    process = feed.start("submit")
    queue.intercept = lambda request, reply: process.kill() if queue.proposals else None
    assert process.wait() == -9

    assert "the queue may have it" in feed("submit", status=1).err
    assert len(queue.proposals) == 1


def test_an_episode_that_the_model_rejected_is_tried_again_on_request(feed, matrix, show, provider):
    matrix.prepare(RUN)
    healthy = provider.replies["ClaimsFound"]
    provider.replies["ClaimsFound"] = lambda data: api_error(400, "no") if "10" in data["transcript"] else healthy(data)
    feed("claims", status=1)
    provider.replies["ClaimsFound"] = healthy

    episodes = feed("claims", "--retry", "--json").json["episodes"]

    assert [episode["status"] for episode in episodes] == ["processed"] * 3
