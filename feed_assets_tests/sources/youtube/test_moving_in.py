"""Transcripts from another pipeline are imported, and then their channel is run live."""

import json

import pytest

from feed_assets_tests.samples import BREAD_TITLES, vtt, write_video

pytestmark = pytest.mark.usefixtures("without_dagster")
RUN = ("run", "@crumb", "--expect", "home bread baking")
LINK = "https://www.youtube.com/watch?v="


def said(video):
    return f"Imported words about {video.title.lower()}, as Maria Okafor told them."


def write_page(folder, video, transcript):
    about = f"- **Date**: 2026-03-01\n- **YouTube**: {LINK}{video.id}"
    (folder / f"{video.title}.md").write_text(f"# {video.title}\n\n{about}\n\n## Transcript\n\n{transcript}\n")


@pytest.fixture
def channel(youtube, tmp_path):
    """Five of its six videos are in the folder, each in another form. Only the first file names the channel."""
    channel = youtube.add("Crumb", BREAD_TITLES)
    archived, named, paged, exported, titled, _ = channel.videos
    folder = tmp_path / "old"
    write_video(folder / "archive", archived.id, archived.title, [said(archived)], channel.id, channel="Crumb")
    (folder / f"{named.title} [{named.id}].en.vtt").write_text(vtt([said(named)]))
    write_page(folder, paged, said(paged))
    cues = [{"text": said(exported), "start": 0, "duration": 4}]
    row = {"inputUrl": LINK + exported.id, "transcript": cues, "videoDetails": {"videoId": exported.id, "author": "C"}}
    (folder / "export.json").write_text(json.dumps([row]))
    (folder / "titled").mkdir()
    (folder / "titled" / f"{titled.title}.en.vtt").write_text(vtt([said(titled)]))
    entry = {"_type": "url", "ie_key": "Youtube", "id": titled.id, "title": titled.title, "url": LINK + titled.id}
    (folder / "titled" / "listing.json").write_text(json.dumps({"_type": "playlist", "entries": [entry]}))
    return channel


def visited(youtube):
    return [request.query["v"] for request in youtube.asked("/watch")]


def test_no_imported_video_is_fetched_again(feed, youtube, channel, embeddings):
    feed.configure(youtube={"requests_per_second": 100})
    feed("run", "old")
    assert feed("preflight", "@crumb", "--json").json[0]["fetching_s"] == 0

    feed(*RUN)

    assert visited(youtube) == [channel.videos[5].id]
    assert feed.column("select text from transcripts order by video_id")[:5] == list(map(said, channel.videos[:5]))
    assert feed.column("select channel_id from channels") == [channel.id]
    assert feed.status("transcripts")[0] == feed.status("lancedb_index")[0] == "complete"
    assert {hit.channel_id for hit in feed.search("imported words", mode="keyword")} == {channel.id}


def test_nothing_is_bought_again(feed, youtube, apify, channel, paid_model):
    served = {"base_url": paid_model.base_url, "model": "stand-in", "usd_per_million_tokens": 1}
    feed.configure(models={"stages": {"gate": False}}, embedding=served)
    paid_model.replies["NamesFound"] = lambda question: {"names": []}
    feed("run", "old")
    assert len(paid_model.questions()) == 5
    paid_model.requests.clear()
    paid_model.embedded.clear()

    feed(*RUN)

    assert apify.bought == {channel.videos[5].id: 1}
    assert visited(youtube) == [channel.videos[5].id]
    assert len(paid_model.questions()) == 1
    assert not [text for text in paid_model.embedded if "Imported words" in text]


def test_a_file_with_no_words_does_not_keep_its_video_from_being_fetched(feed, youtube, embeddings, tmp_path):
    channel = youtube.add("Crumb", BREAD_TITLES[:1])
    (video,) = channel.videos
    write_video(tmp_path / "old", video.id, video.title, [], channel.id)
    feed("run", "old")

    feed("run", "@crumb")
    feed("run")

    assert visited(youtube) == [video.id]
    assert "today we talk" in feed.value("select text from transcripts")
