import re
from pathlib import Path

from feed_assets import Warehouse
from feed_assets.cli.app import _HELP_ORDER
from feed_assets.cli.reference import generated_docs
from feed_assets_tests.samples import CYCLING, write_video

DOCS = Path(__file__).parents[1] / "docs"


def test_generated_pages_are_current():
    for page, text in generated_docs(DOCS).items():
        assert page.read_text() == text, "run `make docs`"


def test_help_describes_every_command_without_cutting_a_sentence(feed):
    commands = feed("--help").out.partition("Commands:\n")[2]

    assert commands.split()[0] == "run"
    assert "..." not in commands


def test_a_command_with_no_place_in_the_help_comes_last(feed, monkeypatch):
    monkeypatch.setattr("feed_assets.cli.app._HELP_ORDER", [name for name in _HELP_ORDER if name != "run"])

    commands = feed("--help").out.partition("Commands:\n")[2].partition("\n\n")[0]

    assert re.findall(r"^  (\w+)", commands, re.MULTILINE)[-1] == "run"


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    readme = DOCS.with_name("README.md")
    for page in [readme, DOCS.with_name("CHANGELOG.md"), *DOCS.glob("*.md"), *DOCS.parent.glob("examples/*/*.md")]:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            assert not anchor or anchor in anchors(target), (page.name, path, anchor)
    assert [page.name for page in DOCS.glob("*.md") if f"(docs/{page.name})" not in readme.read_text()] == []


def test_every_query_in_the_manual_gives_rows(feed, archive, youtube, apify, models):
    youtube.add("Crumb", ["Baking sourdough bread", "Baking rye bread", "Kneading bread dough"])
    (archive / "broken.srt").write_text("not captions")
    claim = {"claim": "Yeast likes warmth.", "kind": "quote", "source": "Maria O'Neill", "confidence": 0.9}
    models.replies["ClaimsFound"] = lambda _: {
        "claims": [claim | {"quote": "likes a warm kitchen", "topics": ["yeast"]}]
    }
    feed.configure(
        lens={
            "voices": [
                {"name": "baker", "description": "baking bread"},
                {"name": "mechanic", "description": "bicycles"},
            ]
        },
        claims={"channels": [{"channel": "Baking", "focus": "bread"}]},
        models={"stages": {"claims": {"base_url": models.base_url, "model": "stand-in"}}},
    )
    for day, views in enumerate((11, 333)):
        write_video(
            archive / str(day),
            "views000004",
            "Gears",
            ["Shift gears."],
            CYCLING,
            view_count=views,
            epoch=1.7e9 + day * 86400,
        )
    feed("run", archive, "@crumb", "--expect", "baking bread", status=1)
    feed("claims", status=None)

    queries = re.findall(r"```sql\n(.*?)```", (DOCS / "sql.md").read_text(), re.DOTALL)

    assert len(queries) >= 10
    for query in queries:
        assert Warehouse(feed.root).sql(query).height, query
    feed("status", "--html")
    page = (feed.folder / "status.html").read_text()
    assert (page.count("<svg"), "Crumb" in page, "http" in page) == (2, True, False)
