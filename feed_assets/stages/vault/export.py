from collections.abc import Iterator
from pathlib import Path

from feed_assets.core.concurrency import chunks
from feed_assets.core.progress import progress_bar
from feed_assets.core.settings import Settings
from feed_assets.core.values import Row, digest
from feed_assets.stages.pages import PageFolder, escaped, link, moment, section, slug, wikilink
from feed_assets.store.session import Session, grouped, one_of

_PASSAGES_A_PARAGRAPH = 3


class Vault:
    """A page for each video with a transcript, each of their channels, and each name that recurs."""

    def __init__(self, db: Session, settings: Settings, folder: Path) -> None:
        self._db = db
        self.pages = PageFolder(folder, settings)
        self._hub = settings.vault.hub and wikilink(settings.vault.hub)
        videos = db.rows(
            "select video_id, channel_id, title, url, published_at::date as day, duration_s "
            "from active_videos semi join transcripts using (video_id) order by published_at desc, video_id"
        )
        self._videos = {video["video_id"]: video for video in videos}
        self._channel_names = db.pairs("select channel_id, name from channels")
        recurring = db.rows(
            f"select name_key, name, kind from names where video_count >= {settings.vault.recurring_in}"
        )
        self._names = {name["name_key"]: name for name in recurring}
        self._mentions = db.rows(
            "select video_id, name_key, name, mention_times_s[1] as start_s from entities "
            "semi join active_videos using (video_id) order by mention_count desc, name_key, video_id"
        )
        self._video_pages = {i: f"videos/{slug(video['title'], i)}" for i, video in self._videos.items()}
        self._video_links = {i: wikilink(self._video_pages[i], v["title"] or i) for i, v in self._videos.items()}
        self._name_pages = {key: _name_page(key) for key in self._names}
        self._name_links = {key: wikilink(self._name_pages[key], name["name"]) for key, name in self._names.items()}

    def write(self) -> PageFolder:
        related = grouped(
            self._db.rows("select video_id, related_video_id from related_videos order by rank"), "video_id"
        )
        mentions_in = grouped(self._mentions, "video_id")
        with progress_bar("vault", len(self._videos), "videos") as bar:
            for batch in chunks(list(self._videos), 500):
                these = one_of("video_id", batch)
                passages = self._db.rows(
                    f"select video_id, start_s, text from passages where {these} order by position"
                )
                documents = self._db.pairs(f"select video_id, text from video_documents where {these}")
                spoken = grouped(passages, "video_id")
                for i in batch:
                    self._video(self._videos[i], documents.get(i, ""), spoken[i], mentions_in[i], related[i])
                bar.update(len(batch))
        for channel_id, videos in grouped(self._videos.values(), "channel_id").items():
            self._channel(channel_id, videos)
        for key, mentions in grouped(self._mentions, "name_key").items():
            if key in self._names:
                self._name(key, mentions)
        for folder in ("videos", "channels", "names"):
            self.pages.remove_others(f"{folder}/*.md")
        return self.pages

    def _video(self, video: Row, document: str, passages: list[Row], mentions: list[Row], related: list[Row]) -> None:
        title = video["title"] or video["video_id"]
        front_matter = {
            "type": "Video",
            "title": title,
            "video-id": video["video_id"],
            "channel": wikilink(self._channel_page(video["channel_id"]), self._channel_names[video["channel_id"]]),
            "url": video["url"],
            "published": video["day"],
            "duration-s": video["duration_s"],
            "hub": self._hub,
        }
        names = [self._name_links.get(mention["name_key"]) or escaped(mention["name"]) for mention in mentions]
        others = [self._video_links[r["related_video_id"]] for r in related if r["related_video_id"] in self._videos]
        blocks = [
            f"# {escaped(title)}",
            " · ".join(
                filter(None, [video["url"] and link("Watch", video["url"]), front_matter["channel"], self._hub])
            ),
            escaped(document.partition("\n")[2]),
            *section("Names", names, ", "),
            *section("Related", (f"- {other}" for other in others)),
            *section("Transcript", _paragraphs(video["url"], passages), "\n\n"),
        ]
        self.pages.write(self._video_pages[video["video_id"]], front_matter, blocks)

    def _channel(self, channel_id: str, videos: list[Row]) -> None:
        name = self._channel_names[channel_id]
        front_matter = {"type": "Channel", "title": name, "channel-id": channel_id, "hub": self._hub}
        listed = (f"- {self._video_links[video['video_id']]}" for video in videos)
        blocks = [f"# {escaped(name)}", self._hub or "", *section("Videos", listed)]
        self.pages.write(self._channel_page(channel_id), front_matter, blocks)

    def _name(self, key: str, mentions: list[Row]) -> None:
        name = self._names[key]
        lines = (
            f"- {self._video_links[m['video_id']]} {moment(self._videos[m['video_id']]['url'], m['start_s'])}".rstrip()
            for m in mentions
        )
        front_matter = {"type": "Name", "title": name["name"], "kind": name["kind"], "hub": self._hub}
        blocks = [f"# {escaped(name['name'])}", self._hub or "", *section("Mentioned in", lines)]
        self.pages.write(self._name_pages[key], front_matter, blocks)

    def _channel_page(self, channel_id: str) -> str:
        return f"channels/{slug(self._channel_names[channel_id], channel_id)}"


def _name_page(key: str) -> str:
    # C, C# and C++ would otherwise share a page.
    is_faithful = slug(key) == key.replace(" ", "-")
    return f"names/{slug(key, '' if is_faithful else digest(key)[:6])}"


def _paragraphs(url: str | None, passages: list[Row]) -> Iterator[str]:
    for group in chunks(passages, _PASSAGES_A_PARAGRAPH):
        yield f"{moment(url, group[0]['start_s'])} {escaped(' '.join(p['text'] for p in group))}".lstrip()
