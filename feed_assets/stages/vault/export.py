"""Writing the vault. Only the pages whose contents have changed are made."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from feed_assets.core.concurrency import chunks
from feed_assets.core.progress import progress_bar
from feed_assets.core.settings import Settings
from feed_assets.core.values import Row, digest
from feed_assets.stages.names.quotes import sentences_saying
from feed_assets.stages.pages import PageFolder, escaped, link, moment, section, slug, transcript_section, wikilink
from feed_assets.stages.transcripts.timeline import Timeline
from feed_assets.stages.transcripts.videos import read_videos
from feed_assets.stages.vault.contents import Contents
from feed_assets.stages.vault.manifest import Manifest
from feed_assets.store.session import Session, grouped

# A batch of names reads the passages of most videos, however small it is.
_BATCH_SIZES = {"videos": 500, "channels": 500, "names": 2500}


class Vault:
    """A page for each video with a transcript, each of their channels, and each name that recurs."""

    def __init__(self, db: Session, settings: Settings, folder: Path) -> None:
        self._db = db
        self.pages = PageFolder(folder, settings)
        self._manifest = Manifest(self.pages)
        self._contents = Contents(db, settings.vault)
        self._hub = settings.vault.hub and wikilink(settings.vault.hub)
        self._video_link = cache(self._make_video_link)
        self._name_link = cache(self._make_name_link)
        self._channel_page = cache(self._make_channel_page)

    def write(self) -> PageFolder:
        kinds = {
            "videos": (self._contents.video_hashes(), self._videos),
            "channels": (self._contents.channel_hashes(), self._channels),
            "names": (self._contents.name_hashes(), self._names),
        }
        outdated = {kind: self._manifest.outdated(kind, hashes) for kind, (hashes, _) in kinds.items()}
        with progress_bar("vault", sum(map(len, outdated.values())), "pages") as bar:
            for kind, (hashes, write) in kinds.items():
                for batch in chunks(sorted(outdated[kind]), _BATCH_SIZES[kind]):
                    for key, page in write(batch):
                        self._manifest.record(kind, key, page, hashes[key])
                        bar.update()
                self.pages.remove_others(f"{kind}/*.md")
        self._manifest.save()
        return self.pages

    def _videos(self, video_ids: Sequence[str]) -> Iterator[tuple[str, str]]:
        documents, names, related = self._contents.of_videos(video_ids)
        for video in read_videos(self._db, video_ids):
            video_id = video.video_id
            front_matter = {
                "type": "Video",
                "title": video.title,
                "video-id": video_id,
                "channel": wikilink(self._channel_page(video.channel_id), video.channel_name),
                "url": video.url,
                "published": video.published_on,
                "duration-s": video.duration_s,
                "hub": self._hub,
            }
            links = [video.url and link("Watch", video.url), front_matter["channel"], self._hub]
            others = [row["related_video_id"] for row in related[video_id]]
            blocks = [
                f"# {escaped(video.title)}",
                " · ".join(str(part) for part in links if part),
                escaped(documents.get(video_id, "").partition("\n")[2]),
                *section("Names", (self._name_link(row["name_key"], row["name"]) for row in names[video_id]), ", "),
                *section("Related", (f"- {self._video_link(i)}" for i in others if i in self._contents.videos)),
                *transcript_section(video),
            ]
            page = self._video_page(video_id)
            self.pages.write(page, front_matter, blocks)
            yield video_id, page

    def _channels(self, channel_ids: Sequence[str]) -> Iterator[tuple[str, str]]:
        videos = grouped(self._contents.videos.values(), "channel_id")
        for channel_id in channel_ids:
            name, page = self._contents.channel_names[channel_id], self._channel_page(channel_id)
            front_matter = {"type": "Channel", "title": name, "channel-id": channel_id, "hub": self._hub}
            listed = (f"- {self._video_link(video['video_id'])}" for video in videos[channel_id])
            self.pages.write(page, front_matter, [f"# {escaped(name)}", self._hub or "", *section("Videos", listed)])
            yield channel_id, page

    def _names(self, keys: Sequence[str]) -> Iterator[tuple[str, str]]:
        for key, mentions in self._contents.mentions(keys).items():
            name, page = self._contents.names[key], _name_page(key)
            lines = [self._mention(mention) for mention in mentions]
            if older_count := mentions[0]["video_count"] - len(mentions):
                lines.append(f"- And {older_count} older videos, which are among this page's backlinks")
            front_matter = {"type": "Name", "title": name["name"], "kind": name["kind"], "hub": self._hub}
            blocks = [f"# {escaped(name['name'])}", self._hub or "", *section("Mentioned in", lines)]
            self.pages.write(page, front_matter, blocks)
            yield key, page

    def _mention(self, mention: Row) -> str:
        when = moment(mention["url"], mention["start_s"], mention["link_template"])
        line = f"- {self._video_link(mention['video_id'])} {when}".rstrip()
        if not mention["text"]:
            return line
        speaker = f"{escaped(mention['speaker'])}: " if mention["speaker"] else ""
        return f"{line}\n  - {speaker}“{escaped(_sentence(mention))}”"

    def _video_page(self, video_id: str) -> str:
        known = self._manifest.page_of("videos", video_id)
        return known or f"videos/{slug(self._contents.videos[video_id]['title'], video_id)}"

    def _make_video_link(self, video_id: str) -> str:
        return wikilink(self._video_page(video_id), self._contents.videos[video_id]["title"] or video_id)

    def _make_name_link(self, key: str, own_spelling: str) -> str:
        name = self._contents.names.get(key)
        return wikilink(_name_page(key), name["name"]) if name else escaped(own_spelling)

    def _make_channel_page(self, channel_id: str) -> str:
        return f"channels/{slug(self._contents.channel_names[channel_id], channel_id)}"


def _name_page(key: str) -> str:
    # C, C# and C++ would otherwise share a page.
    is_faithful = slug(key) == key.replace(" ", "-")
    return f"names/{slug(key, '' if is_faithful else digest(key)[:6])}"


def _sentence(mention: Row) -> str:
    """The first in the passage that says the name."""
    before = f"{mention['before']} " if mention["before"] else ""
    timeline = Timeline.of([before + " ".join(filter(None, [mention["text"], mention["after"]]))], [None], [None])
    for span, _ in sentences_saying(timeline, mention["surface_forms"]):
        return timeline.text[span.start : span.end].rstrip()
    return str(mention["text"])
