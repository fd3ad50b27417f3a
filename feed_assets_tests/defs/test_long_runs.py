"""A run from the UI waits for YouTube's allowance, and publishes as it goes."""

from feed_assets_tests.samples import BREAD_TITLES


def test_the_first_videos_are_published_before_the_last_is_visited(feed, youtube, embeddings, history):
    channel = youtube.add("Crumb", BREAD_TITLES[:3])
    feed.configure(youtube={"videos_per_hour": 2, "hour_s": 15})
    history.launch("add_source", ref="@crumb")
    indexed = []

    def look(request, reply):
        if request.path == "/watch" and request.query["v"] == channel.videos[2].id:
            indexed.extend(feed.column("select video_id from indexed_videos order by video_id"))

    youtube.intercept = look
    result = history.update(channel.id)

    assert indexed == [video.id for video in channel.videos[:2]]
    assert "2 of 3 videos" in history.log(result)
    assert (result.success, history.colour("lancedb_index", channel.id)) == (True, "green")
    assert history.shown("transcripts", channel.id)["new"] == 3
