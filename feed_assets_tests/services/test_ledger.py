"""Each of the ledger's guards, by itself. In a whole run, an earlier guard would hide that one had stopped working."""

from contextlib import contextmanager
from datetime import timedelta

import pytest

from feed_assets.core.errors import Halt
from feed_assets.core.faults import FaultKind
from feed_assets.core.values import now
from feed_assets.engine.run import running
from feed_assets.engine.workspace import Workspace
from feed_assets.services.ledger import Ledger, NotBilled, Purchase
from feed_assets.sources.registry import Source, register
from feed_assets.store.tables.catalogue import CHANNELS
from feed_assets.store.tables.live import PREFLIGHT_VERDICTS
from feed_assets.store.tables.registry import SOURCE_CHANNELS

BAKING = "home bread baking"


@contextmanager
def ledger():
    with running(Workspace.locate()) as run:
        yield Ledger(run)


def add_live_channel(book, expect, verdicts):
    with book.run.store.transaction() as db:
        (source,) = register(db, [Source("youtube", "channel", "@crumb", expect=expect)])
        db.insert(CHANNELS, [{"channel_id": "crumb"}])
        db.insert(SOURCE_CHANNELS, [{"source_id": source.source_id, "channel_id": "crumb"}])
        for number, verdict in enumerate(verdicts):
            db.insert(PREFLIGHT_VERDICTS, [verdict | {"channel_id": "crumb", "decided_at": now() + timedelta(number)}])


def refusal(book, usd, channel_id=None):
    """Why a call that would cost this much isn't made, or None once it has been."""
    calls = []
    try:
        book.pay(Purchase("someone", "a stage", channel_id, usd), lambda: calls.append(usd), lambda reply: usd)
    except Halt as halt:
        assert calls == []
        return halt.kind
    assert calls == [usd]
    return None


@pytest.mark.parametrize(
    ("expect", "verdicts", "may_spend"),
    [
        pytest.param(BAKING, [], False, id="no verdict"),
        pytest.param(BAKING, [{"verdict": "GO", "expect": BAKING}], True, id="go"),
        pytest.param(BAKING, [{"verdict": "NO_GO", "expect": BAKING}], False, id="no go"),
        pytest.param(BAKING, [{"verdict": "REVIEW", "expect": BAKING}], False, id="review"),
        pytest.param(None, [{"verdict": "GO"}], False, id="go for a free run"),
        pytest.param("cycling", [{"verdict": "GO", "expect": BAKING}], False, id="go for another expectation"),
        pytest.param(None, [{"verdict": "GO", "overridden_by": "someone"}], True, id="approved"),
        pytest.param(
            BAKING,
            [{"verdict": "NO_GO", "overridden_by": "someone"}, {"verdict": "GO", "expect": BAKING}],
            False,
            id="refused by a person",
        ),
    ],
)
def test_a_live_channel_needs_a_go_that_rests_on_something(feed, expect, verdicts, may_spend):
    with ledger() as book:
        add_live_channel(book, expect, verdicts)
        assert refusal(book, 0.01, "crumb") == (None if may_spend else FaultKind.NOT_CLEARED)


def test_a_run_has_a_cap_and_so_has_the_month(feed):
    feed.configure(budget={"run_usd": 1, "month_usd": 1.5})
    with ledger() as book:
        assert [refusal(book, usd) for usd in (0.6, 0.6, 0.4)] == [None, FaultKind.CAP_REACHED, None]
    with ledger() as book:
        assert [refusal(book, usd) for usd in (0.6, 0.5)] == [FaultKind.CAP_REACHED, None]


def test_a_reservation_counts_until_the_call_is_known_to_be_unbilled(feed):
    def fail_with(error):
        def call():
            raise error

        with pytest.raises(TimeoutError):
            book.pay(Purchase("someone", "a stage", None, 2), call, lambda reply: 0)

    with ledger() as book:
        fail_with(NotBilled(TimeoutError()))
        assert book.allowance()[0] == 5
        fail_with(TimeoutError())
        assert book.allowance()[0] == 3
