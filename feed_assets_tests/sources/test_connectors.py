import json

import pytest

from feed_assets.sources.connectors import link_at
from feed_assets_tests.samples import vtt


@pytest.mark.parametrize(
    ("url", "link"),
    [
        ("https://www.youtube.com/watch?v=abcdefghij0", "https://www.youtube.com/watch?v=abcdefghij0&t=5s"),
        ("https://example.org/talk.mp3?size=2", "https://example.org/talk.mp3?size=2#t=5"),
    ],
)
def test_python_and_sql_make_the_same_link(feed, embeddings, tmp_path, url, link):
    (folder := tmp_path / "talks").mkdir()
    (folder / "a.info.json").write_text(json.dumps({"id": "abcdefghij0", "title": "A talk", "webpage_url": url}))
    (folder / "a.en.vtt").write_text(vtt(["Hello there.", "Marie Curie spoke."]))

    feed("run", folder)

    assert link_at(url, 5.7) == link
    assert feed.column("select url from name_mentions where name = 'Marie Curie'") == [link]
    assert feed.column("select platform from videos") == ["youtube" if "youtube" in url else "files"]
