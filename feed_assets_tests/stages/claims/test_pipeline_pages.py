"""Taking over from the earlier podcast pipeline: its pages, its statuses and `--file`."""

import re
from datetime import UTC, datetime

import pytest
import yaml

from feed_assets_tests.samples import BREAD_TITLES, write_video
from feed_assets_tests.stand_ins.models import Message

PAGE = """# {title}

- **Date**: 2026-03-0{number}
- **Duration**: 12:00
- **YouTube**: https://www.youtube.com/watch?v=episode000{number}

## Show Notes

Buy our mugs.

## Transcript

welcome back to the show so the Energy Institute counted {number}0 new heat pump sites this spring
"""
ON_LINE_1 = "ingest-status:: {status}\n"
IN_FRONT_MATTER = "---\ntype: Transcript\ningest-status: {status}\npublic: false\n---\n"
LEDGER = "---\ntype: Episode\nassertions: []\n---\n# Old evidence\n\nThe institute counted many sites last spring.\n"


def extract(data):
    said = re.findall(r"the Energy Institute counted \d+ new heat pump sites", data["transcript"])
    claim = {"kind": "quantity", "source": "Energy Institute", "confidence": 0.9, "topics": []}
    return {"claims": [claim | {"claim": quote, "quote": quote} for quote in said]}


def page(style, number, status):
    text = style.format(status=status) + PAGE.format(title=f"Episode {number}", number=number)
    return text.replace("\n", "\r\n" if number == 2 else "\n").encode()


def processed(count):
    return f"processed:{datetime.now(UTC).date()}:{count}"


def opt_in(folder, models, channel):
    podcast = {"channel": channel, "name": "The Show", "focus": "energy", "output_dir": "out"}
    settings = {"loom_url": models.base_url, "loom_model": "stand-in"}
    (folder / "podcasts.yaml").write_text(yaml.safe_dump({"podcasts": [podcast], "settings": settings}))
    models.replies["ClaimsFound"] = extract


@pytest.fixture
def out(tmp_path, embeddings):
    (folder := tmp_path / "out" / "podcast-evidence").mkdir(parents=True)
    (folder / "old.md").write_text(LEDGER)
    (folder.parent / "one.md").write_bytes(page(ON_LINE_1, 1, "downloaded"))
    (folder.parent / "two.md").write_bytes(page(IN_FRONT_MATTER, 2, "downloaded"))
    opt_in(tmp_path, embeddings, "The Show")
    return folder.parent


def test_both_styles_are_read_and_only_their_status_changes(feed, out, models):
    report = feed("claims", "--file", "two.md", "--json").json
    assert [(e["video_id"], e["title"], e["claim_count"]) for e in report["episodes"]] == [
        ("episode0002", "Episode 2", 1)
    ]
    assert (out / "one.md").read_bytes() == page(ON_LINE_1, 1, "downloaded")

    for _ in range(2):
        feed("claims")

    assert (out / "one.md").read_bytes() == page(ON_LINE_1, 1, processed(1))
    assert (out / "two.md").read_bytes() == page(IN_FRONT_MATTER, 2, processed(1))
    assert sorted(path.name for path in out.glob("*.md")) == ["one.md", "two.md"]
    assert feed.column("select video_id from videos order by all") == ["episode0001", "episode0002"]
    assert [question["date"] for question in models.questions("ClaimsFound")] == ["2026-03-02", "2026-03-01"]
    assert not any("mugs" in question["transcript"] for question in models.questions("ClaimsFound"))


def test_a_file_that_is_missing_or_of_no_podcast_is_refused(feed, out, tmp_path):
    assert "no file nope.md" in feed("claims", "--file", "nope.md", status=2).err
    (tmp_path / "stray.md").write_bytes(page(ON_LINE_1, 3, "downloaded"))
    assert "output_dir" in feed("claims", "--file", "stray.md", status=2).err
    assert feed.value("select count(*) from claim_evidence") == 0


def test_each_episode_gets_a_page_with_its_status_which_is_never_read_back(feed, tmp_path, embeddings):
    out = tmp_path / "out"
    write_video(out, "episode0001", "Counting", ["So the Energy Institute counted 12 new heat pump sites."])
    write_video(out, "episode0002", "Chatting", ["We only chat today, about # and [[this]]."])
    opt_in(tmp_path, embeddings, "Baking")
    feed("run", out)
    embeddings.replies["ClaimsFound"] = lambda data: Message("no") if "chat" in data["transcript"] else extract(data)

    def statuses():
        return [
            yaml.safe_load(path.read_text().split("---\n")[1])["ingest-status"] for path in sorted(out.glob("*.md"))
        ]

    feed("claims", status=1)
    assert statuses() == [f"error:{datetime.now(UTC).date()}:invalid", processed(1)]
    assert "[0:00](https://www.youtube.com/watch?v=episode0001&t=0s) So the" in max(out.glob("*.md")).read_text()

    embeddings.replies["ClaimsFound"] = extract
    feed("claims", "--retry", "--file", "chatting-episode0002.md")
    feed("run")
    assert statuses() == [processed(0), processed(1)]
    assert feed.value("select count(*) from caption_tracks") == 2


def test_a_listing_claims_the_pages_and_their_transcripts_are_not_fetched(feed, out, youtube, apify, models, tmp_path):
    channel = youtube.add("Crumb", BREAD_TITLES[:4])
    channel.videos[0].id, channel.videos[1].id = "episode0001", "episode0002"
    opt_in(tmp_path, models, "@crumb")
    (tmp_path / "podcasts.yaml").write_text((tmp_path / "podcasts.yaml").read_text().replace("energy", "baking bread"))

    feed("claims")

    assert feed.column("select distinct channel_id from episode_status where status = 'processed'") == [channel.id]
    assert set(feed.column("select video_id from purchases")) == {video.id for video in channel.videos[2:]}
    assert (out / "one.md").read_bytes() == page(ON_LINE_1, 1, processed(1))
    assert len(list(out.glob("*.md"))) == 4
