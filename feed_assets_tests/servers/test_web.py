import html
import re
import socket

import pytest
from playwright.sync_api import expect
from starlette.testclient import TestClient

from feed_assets import Warehouse
from feed_assets.servers.web.app import make_app
from feed_assets_tests.browser import needs_chromium, open_page
from feed_assets_tests.samples import BAKING
from feed_assets_tests.show import GUEST, HOST, write_episode, write_show

PAGES = (
    "/",
    "/?q=salt",
    "/video/salt0000003?t=3&q=salt",
    "/summary/salt0000003",
    f"/summary/{BAKING}",
    "/names",
    "/name/Harbour%20Mill",
    "/channels",
    f"/channel/{BAKING}",
)


@pytest.fixture
def show(feed, without_dagster, tmp_path):
    return write_show(tmp_path / "show")


def reader(feed):
    return TestClient(make_app(Warehouse(feed.root)), base_url="http://127.0.0.1:8420")


def test_pages_show_outside_text_as_text_and_change_and_buy_nothing(feed, show, paid_model):
    served = {"base_url": paid_model.base_url, "model": "stand-in", "usd_per_million_tokens": 1}
    feed.configure(embedding=served, models={"stages": {"names": False}})
    feed("run", show)
    paid_model.requests.clear()
    before = {path: path.read_bytes() for path in feed.root.rglob("*.duckdb")}
    client = reader(feed)

    for address in (*PAGES, "/?q=<script>alert(2)</script>", "/video/oven0000002", "/ask?q=salt"):
        page = client.get(address)
        assert page.status_code == 200, address
        assert "<script>alert" not in page.text
        assert "<b>costs" not in page.text
    assert paid_model.requests == []
    assert {path: path.read_bytes() for path in feed.root.rglob("*.duckdb")} == before

    statement = {
        "text": "Salt slows yeast <i>.",
        "support": [{"passage": 1, "quote": "Salt slows the yeast and tightens"}],
    }
    paid_model.replies["CitedAnswer"] = lambda _: {"statements": [statement]}
    answer = client.post("/ask", data={"q": "what does salt do to yeast?"}).text
    assert 'Salt slows yeast &lt;i&gt;. <a class="cite" href="#cite-1">' in answer


def test_other_hosts_and_origins_are_refused_and_mistakes_explained(feed, show, embeddings):
    feed("run", show)
    client = reader(feed)
    from_elsewhere = {"sec-fetch-site": "cross-site"}

    assert client.get("/", headers={"host": "reader.example.org:8420"}).status_code == 403
    assert client.post("/ask", data={"q": "salt"}, headers={"origin": "http://127.0.0.1:9999"}).status_code == 403
    assert client.post("/ask", data={"q": "salt"}, headers=from_elsewhere).status_code == 403
    assert client.get("/?q=salt", headers=from_elsewhere | {"sec-fetch-dest": "image"}).status_code == 403
    assert client.get("/?q=salt", headers=from_elsewhere | {"sec-fetch-dest": "document"}).status_code == 200

    mistakes = {
        "/video/nothing": (404, "has no video"),
        "/video/salt0000003/media": (404, "on this machine"),
        "/name/Nobody": (404, "No name"),
        "/?q=salt&since=soon": (400, "YYYY-MM-DD"),
        "/?q=salt&k=-1": (400, "whole number"),
        "/elsewhere": (404, "no page at this address"),
    }
    for address, (status, words) in mistakes.items():
        page = client.get(address)
        assert (page.status_code, words in page.text) == (status, True), address


@needs_chromium
def test_a_reader_goes_from_a_search_to_a_transcript_to_a_name(feed, show):
    feed("run", show)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = feed.start("web", "--port", port)
    try:
        assert f"http://127.0.0.1:{port}" in server.stdout.readline()
        with open_page(390, base_url=f"http://127.0.0.1:{port}") as page:
            hosts = set()
            page.on("request", lambda request: hosts.add(request.url.split("/")[2]))

            page.goto("/")
            page.get_by_role("searchbox").fill("little gluten")
            page.keyboard.press("Enter")
            page.get_by_role("link", name="Rye and its troubles").first.click()
            expect(page.locator("#now")).to_be_in_viewport()
            expect(page.locator("mark").last).to_have_text("gluten")
            page.get_by_role("link", name="Harbour Mill").click()
            expect(page.get_by_text("3 mentions in 3 videos")).to_be_visible()
            expect(page.get_by_role("img", name="Jan 2026: 1")).to_be_visible()
            expect(page.get_by_text(GUEST).first).to_be_visible()

            write_episode(show, "new00000004", "New", "20260501", [(HOST, "We visited Harbour Mill again.")])
            feed("run")
            page.reload()
            expect(page.get_by_text("4 mentions in 4 videos")).to_be_visible()

            for address in PAGES:
                page.goto(address)
                assert page.evaluate("document.documentElement.scrollWidth") == 390, address
            assert hosts == {f"127.0.0.1:{port}"}
    finally:
        server.terminate()
        server.wait(60)


def test_a_hit_without_a_time_opens_at_its_words(feed, show):
    turns = [f"{name}: Loaf number {n} rose well." for n in range(20) for name in ("Ines Varga", "Tomas Okafor")]
    (show / "notes.txt").write_text("\n\n".join([*turns, "Ines Varga: Bees swarm when the hive is crowded. " * 9]))
    feed("run", show)
    client = reader(feed)

    link = re.search(r'href="(/video/[^"]*)#now"', client.get("/?q=bees swarm").text)[1]
    above, _ = client.get(html.unescape(link)).text.split('id="now"')
    assert "Loaf number 12" in above
