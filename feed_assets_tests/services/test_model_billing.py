"""By each provider's own bill: the ledger covers it, no cap is passed, and a refusal is understood."""

import os
import socket
from datetime import date

import pytest

from feed_assets.core.errors import Halt
from feed_assets.core.settings.embedding import Embedding
from feed_assets.core.settings.prices import OPENAI_URL, known_price, listed_price
from feed_assets.engine.run import running
from feed_assets.engine.workspace import Workspace
from feed_assets.services.embedding.embedder import Embedder
from feed_assets.services.perplexity import search_web
from feed_assets_tests.samples import write_video
from feed_assets_tests.stand_ins.models import api_error
from feed_assets_tests.stand_ins.providers import Gemini, LiteLLM, Ollama, OpenAI, Provider
from feed_assets_tests.stand_ins.server import DROP, Reply

pytestmark = pytest.mark.usefixtures("without_dagster", "without_waits", "embeddings")
GEMINI_URL = "https://generativelanguage.googleapis.com/v1beta/openai/"
PLACES = ("Lisbon", "Porto", "Faro")


def places(data):
    return {"names": [{"name": p, "said_as": p, "kind": "place"} for p in PLACES if p in data["transcript"]]}


def spent(feed):
    return feed.value("select coalesce(sum(coalesce(charged_usd, reserved_usd)), 0) from spend")


def write_talks(count):
    for number in range(count):
        write_video("talks", f"talk{number:07}", f"Talk {number}", [f"On day {number} we sailed to Lisbon."])


@pytest.fixture
def use(feed):
    """Starts a provider, and makes it the language model."""
    servers = []

    def use(kind, **settings):
        servers.append(server := kind())
        server.replies["NamesFound"] = places
        os.environ["TEST_KEY"] = Gemini.KEY
        price_in, price_out = kind.usd_per_million
        prices = {"usd_per_million_input": price_in, "usd_per_million_output": price_out}
        model = {"base_url": server.base_url, "model": "stand-in", "api_key_env": "TEST_KEY"}
        feed.configure(models=model | prices | settings)
        return server

    yield use
    for server in servers:
        server.__exit__()


@pytest.mark.parametrize(("kind", "model"), [(Gemini, "gemini-3.8-flash"), (OpenAI, "gpt-6-luna")])
def test_thinking_and_cache_writes_are_on_the_ledger(feed, use, kind, model):
    server = use(kind, model=model)
    write_talks(2)
    feed("run", "talks")
    assert spent(feed) == pytest.approx(server.bill)


@pytest.mark.parametrize("most_output", [2048, 256], ids=["within the limit", "past the limit"])
def test_a_model_that_thinks_stays_within_the_cap(feed, use, most_output):
    server = use(Gemini, max_output_tokens=most_output, concurrency=1)
    feed.configure(budget={"run_usd": 0.055})
    write_talks(8)

    assert "budget.run_usd" in feed("run", "talks", status=1).err

    assert 0.03 < server.bill <= 0.055


def test_calls_side_by_side_cannot_think_past_the_cap(feed, use):
    server = use(Gemini, max_output_tokens=256, concurrency=8)
    server.delay_s = 0.2
    feed.configure(budget={"run_usd": 0.055})
    write_talks(8)

    feed("run", "talks", status=1)

    assert 0 < server.bill <= 0.055


def test_a_later_run_reserves_for_thinking_that_an_earlier_one_saw(feed, use):
    server = use(Gemini, max_output_tokens=256)
    write_talks(1)
    feed("run", "talks")
    feed.configure(budget={"run_usd": server.bill * 0.9})
    write_talks(2)

    feed("run", "talks", status=1)

    assert len(server.questions()) == 1


@pytest.mark.parametrize(("cap_usd", "status", "bought"), [(0.12, 0, 4), (0.085, 1, 2)])
def test_calls_under_way_do_not_stop_a_run_short_of_its_cap(feed, use, cap_usd, status, bought):
    """Each call reserves about $0.065 and costs $0.012, so only one fits at a time."""
    server = use(Gemini, concurrency=4, max_output_tokens=8192)
    server.delay_s = 0.2
    feed.configure(budget={"run_usd": cap_usd})
    write_talks(4)

    feed("run", "talks", status=status)

    assert len(server.questions("NamesFound")) == bought
    assert spent(feed) == pytest.approx(server.bill)


def test_prices_follow_the_date_and_the_maker():
    assert listed_price("gemini-3.8-flash", GEMINI_URL, date(2026, 12, 31)) == (0.75, 3.75)
    assert listed_price("gemini-3.8-flash", GEMINI_URL, date(2027, 1, 1)) == (1.5, 7.5)
    assert known_price("gpt-6-luna", "http://localhost:4000/v1") == known_price("gpt-6-luna", OPENAI_URL) > (0, 0)
    assert known_price("claude-haiku-4-5", "http://localhost:4000/v1") > (0, 0)
    assert known_price("gpt-oss-20b", "http://localhost:11434/v1") == (0, 0)
    assert known_price("no-such-model", OPENAI_URL) is None


@pytest.mark.parametrize("lost", [Reply("Gateway timeout", 504), DROP], ids=["504", "dropped"])
def test_a_call_that_may_have_been_billed_is_not_repeated_and_stays_on_the_ledger(feed, use, lost):
    server = use(Provider)
    server.intercept = lambda request, reply: lost
    write_talks(1)

    feed("run", "talks", status=1)

    assert len(server.requests) == 1
    assert spent(feed) >= server.bill > 0


def test_a_reply_that_was_lost_twice_is_bought_again_only_on_request(feed, use):
    server = use(Provider)
    server.intercept = lambda request, reply: DROP
    write_talks(1)

    said = [feed("run", "talks", status=1).err for _ in range(4)]

    assert len(server.requests) == 2
    assert "lost twice" in said[-1]
    assert spent(feed) >= server.bill
    server.intercept = lambda request, reply: None
    feed("run", "talks", "--retry")
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    "model",
    """openai/gpt-6-luna anthropic/claude-haiku-4-5 grok-4.3 deepseek-chat mistral-large-latest groq/llama-3.3-70b
    openrouter/qwen/qwen3-32b qwen3-max us.amazon.nova-pro-v1:0 glm-5:cloud""".split(),
)
def test_a_hosted_model_behind_a_local_proxy_is_not_free(model):
    assert known_price(model, "http://localhost:4000/v1") != (0, 0)


@pytest.mark.parametrize(
    "model", ["openai/gpt-oss-20b", "deepseek-r1:8b", "mistral-small:latest", "mistral:latest", "Qwen/Qwen3-8B"]
)
def test_an_open_model_on_this_machine_is_free(model):
    assert known_price(model, "http://localhost:11434/v1") == (0, 0)


@pytest.mark.parametrize(
    ("section", "prices"),
    [("models", ["usd_per_million_input", "usd_per_million_output"]), ("embedding", ["usd_per_million_tokens"])],
)
def test_a_proxy_that_hides_the_model_behind_an_alias_needs_a_price(feed, section, prices):
    write_talks(1)
    with LiteLLM() as proxy:
        proxy.replies["NamesFound"] = places
        feed.configure(**{section: {"base_url": proxy.base_url, "model": "smart"}})

        assert f"Set {section}.{prices[0]}" in feed("run", "talks", status=1).err
        assert proxy.bill == 0

        feed.configure(**{section: dict.fromkeys(prices, 2)})
        feed("run", "talks")
        assert spent(feed) >= proxy.bill > 0


def test_a_call_that_was_turned_away_is_tried_again_and_costs_nothing(feed, use):
    server = use(Provider)
    server.fault = api_error(429, "rate_limit_exceeded")
    write_talks(1)

    feed("run", "talks", status=1)

    assert (len(server.requests), spent(feed)) == (3, 0)


def test_a_wrong_gemini_key_stops_the_run_and_the_right_one_continues(feed, use):
    use(Gemini)
    write_talks(2)
    os.environ["TEST_KEY"] = "a-mistyped-key"
    feed("run", "talks", status=1)
    assert set(feed.column("select kind from failures")) == {"bad_key"}

    os.environ["TEST_KEY"] = Gemini.KEY
    feed("run", "talks")

    assert feed.status("entities")[0] == "complete"


def test_gemini_embeddings_work(feed):
    for number in range(60):
        write_video("talks", f"talk{number:07}", f"Talk {number}", [f"We speak of topic{number} today."])
    os.environ["TEST_KEY"] = Gemini.KEY
    with Gemini() as server:
        feed.configure(embedding={"base_url": server.base_url, "model": "gemini-embedding-001"})
        feed.configure(embedding={"api_key_env": "TEST_KEY"})

        feed("run", "talks")

        assert len(server.embedded) > 100
        assert spent(feed) >= sum(len(text.split()) for text in server.embedded) * 0.15e-6
        assert feed.search("We speak of topic0 today.", mode="vector")[0].video_id == "talk0000000"


@pytest.mark.parametrize("context_tokens", [1500, 4096])
def test_a_prompt_that_the_server_cut_is_read_again_in_smaller_windows(feed, use, context_tokens):
    server = use(Ollama)
    server.context_tokens = context_tokens
    filler = [f"Then on day {number} we mended the sails and waited for the wind." for number in range(160)]
    write_video("talks", "talk0000000", "Voyage", ["We left Lisbon.", *filler, "We passed Porto.", *filler, "At Faro."])

    feed("run", "talks")

    assert set(feed.column("select name from entities")) >= set(PLACES)
    assert "too_long" in feed.column("select outcome from model_replies")
    assert all(request.json["max_tokens"] for request in server.requests)


def test_a_killed_call_stays_on_the_ledger_and_only_it_is_asked_again(feed, use):
    server = use(Provider, concurrency=1)
    write_talks(3)
    process = feed.start("run", "talks")
    server.intercept = lambda request, reply: process.kill() or DROP if len(server.requests) == 2 else None
    assert process.wait() == -9

    feed("run", "talks")

    assert len(server.requests) == 4
    assert spent(feed) >= server.bill


@pytest.mark.parametrize("service", ["model", "perplexity"])
def test_a_refused_connection_costs_nothing(feed, service):
    os.environ["PERPLEXITY_API_KEY"] = "perplexity-test-key"
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}"
        feed.configure(claims={"perplexity_url": url})
        with running(Workspace.locate()) as run, pytest.raises(Halt, match="can't be reached"):
            if service == "perplexity":
                search_web(run, "heat pumps", "verifications", None, "talk0000000")
            else:
                Embedder(run, Embedding(base_url=url, usd_per_million_tokens=1)).query("heat pumps")
    assert feed.column("select charged_usd from spend") == [0]


def test_a_stored_reply_is_used_when_the_rest_of_its_video_is_tried_again(feed, use):
    server = use(Provider, window_characters=500)
    server.intercept = lambda request, reply: DROP if len(server.requests) == 2 else None
    write_video("talks", "talk0000000", "Voyage", [f"On day {number} we sailed to Lisbon." for number in range(25)])
    feed("run", "talks", status=1)

    feed("run", "talks")

    first, *later = server.questions()
    assert first not in later


def test_no_model_is_paid_to_read_a_video_before_the_lens_has_had_its_say(feed, use):
    server = use(Provider)
    server.replies["VoicesHeard"] = lambda data: api_error(503, "down")
    feed.configure(lens={"voices": [{"name": "sailor", "description": "boats and harbours"}]})
    write_talks(1)

    feed("run", "talks", status=1)

    assert server.questions("NamesFound") == []
