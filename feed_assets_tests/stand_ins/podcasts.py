"""A podcast host, and Apple's directory. It refuses the user agents of Python's libraries, as real hosts do."""

import base64
import gzip
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from hashlib import sha1
from urllib.parse import urlencode
from xml.sax.saxutils import escape, quoteattr

from feed_assets_tests.stand_ins.server import Reply, StandIn

FIRST_DAY = datetime(2025, 1, 6, 9, 30, tzinfo=UTC)
NAMESPACES = (
    'xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd" xmlns:atom="http://www.w3.org/2005/Atom" '
    'xmlns:podcast="https://podcastindex.org/namespace/1.0"'
)


def vtt(title):
    return (
        f"WEBVTT\n\n00:00:02.000 --> 00:00:09.000\n<v Ada>Welcome back. Today we talk about {title.lower()}.\n\n"
        f"00:01:15.000 --> 00:01:24.000\n<v Ben>What I learned about {title.lower()} took me many years.\n"
    )


@dataclass
class Episode:
    title: str
    slug: str
    guid: str | None
    number: int | None
    published_at: datetime
    duration_s: int | None = 120
    audio: bytes | None = None
    # By suffix: its type and its text.
    transcripts: dict = field(default_factory=dict)
    chapters: list | None = None
    # In place of the host's own address for it.
    audio_url: str | None = None
    more: str = ""


@dataclass
class Show:
    host: "PodcastHost"
    title: str
    path: str
    episodes: list = field(default_factory=list)
    guid: str | None = None
    page_size: int | None = None
    # The feed holds only the newest so many.
    window: int | None = None
    new_feed_url: str | None = None
    # Every request must have these in its query, and every link has them.
    query: dict = field(default_factory=dict)
    # Likewise, for the links to files alone.
    signature: str | None = None
    login: str | None = None
    more: str = ""

    @property
    def url(self):
        address = self.address("feed.xml")
        return address.replace("://", f"://{self.login}@") if self.login else address

    def address(self, name, **query):
        query = urlencode(self.query | {key: value for key, value in query.items() if value})
        return f"{self.host.url}{self.path}/{name}{'?' if query else ''}{query}"

    def publish(self, title, **facts):
        number = len(self.episodes) + 1
        slug = f"ep{number}"
        usual = {"guid": f"{self.title}-{number}", "number": number, "transcripts": {"vtt": ("text/vtt", vtt(title))}}
        episode = Episode(title, slug, **usual | {"published_at": FIRST_DAY + timedelta(weeks=number)} | facts)
        self.episodes.append(episode)
        return episode

    def xml(self, page=1):
        newest_first = self.episodes[::-1][: self.window]
        size = self.page_size or max(1, len(newest_first))
        header = [f"<title>{escape(self.title)}</title><description>A show.</description><language>en</language>"]
        header += [_tag("podcast:guid", self.guid), _tag("itunes:new-feed-url", self.new_feed_url), self.more]
        if page * size < len(newest_first):
            header.append(f'<atom:link rel="next" href={quoteattr(self.address("feed.xml", page=page + 1))}/>')
        items = map(self._item, newest_first[(page - 1) * size : page * size])
        body = "\n".join([*header, *items])
        return f'<?xml version="1.0"?>\n<rss version="2.0" {NAMESPACES}><channel>{body}</channel></rss>'

    def _item(self, episode):
        def link(suffix):
            return quoteattr(self.address(f"{episode.slug}.{suffix}", sig=self.signature))

        audio = quoteattr(episode.audio_url) if episode.audio_url else link("mp3")
        parts = [
            _tag("title", episode.title),
            _tag("description", f"<p>All about {episode.title.lower()}.</p>"),
            _tag("link", f"https://show.example/{episode.slug}"),
            _tag("guid", episode.guid),
            _tag("pubDate", format_datetime(episode.published_at)),
            _tag("itunes:duration", episode.duration_s),
            _tag("itunes:episode", episode.number),
            f'<enclosure url={audio} type="audio/mpeg" length="1"/>',
            *(f'<podcast:transcript url={link(s)} type="{kind}"/>' for s, (kind, _) in episode.transcripts.items()),
            f'<podcast:chapters url={link("chapters")} type="application/json+chapters"/>' if episode.chapters else "",
        ]
        return f"<item>{''.join(parts)}{episode.more}</item>"

    def answer(self, request, name):
        expected = self.login and f"Basic {base64.b64encode(self.login.encode()).decode()}"
        if self.query.items() - request.query.items() or (
            expected and request.headers.get("authorization") != expected
        ):
            return Reply("Who are you?", 401)
        if name == "feed.xml":
            return _feed_reply(request, self.xml(int(request.query.get("page", 1))))
        if request.query.get("sig") != self.signature:
            return Reply("The link has expired", 403)
        slug, _, suffix = name.partition(".")
        for episode in (episode for episode in self.episodes if episode.slug == slug):
            files = {suffix: text for suffix, (_, text) in episode.transcripts.items()}
            files |= {"mp3": episode.audio, "chapters": {"version": "1.2.0", "chapters": episode.chapters}}
            if (content := files.get(suffix)) is not None:
                return Reply(content.encode() if isinstance(content, str) else content)
        return Reply("Not found", 404)


def _tag(name, value):
    return "" if value is None else f"<{name}>{escape(str(value))}</{name}>"


def _feed_reply(request, text):
    headers = {"content-type": "application/rss+xml", "etag": f'"{sha1(text.encode()).hexdigest()}"'}
    if request.headers.get("if-none-match") == headers["etag"]:
        return Reply("", 304, headers)
    return Reply(text, headers=headers)


def gzipped(content):
    return Reply(gzip.compress(content), headers={"content-encoding": "gzip"})


class PodcastHost(StandIn):
    def __init__(self):
        super().__init__()
        self.shows = []
        # Replies by path, which come before any show's.
        self.fixed = {}
        # Feeds' addresses by Apple's id.
        self.directory = {}

    def add(self, title, titles=(), path=None, **facts):
        show = Show(self, title, path or f"/{title.lower().replace(' ', '-')}", **facts)
        for episode_title in titles:
            show.publish(episode_title)
        self.shows.append(show)
        return show

    def redirect(self, path, target, status=301):
        self.fixed[path] = Reply("", status, {"location": target})

    def asked_for(self, suffix):
        return [request for request in self.requests if request.path.endswith(suffix)]

    def answer(self, request):
        if request.headers.get("user-agent", "python").lower().startswith("python"):
            return Reply("Forbidden", 403)
        if request.path in self.fixed:
            return self.fixed[request.path]
        if request.path == "/lookup":
            show_id = request.query["id"]
            feed = {"feedUrl": self.directory[show_id]} if self.directory.get(show_id) else {}
            results = [{"kind": "podcast", **feed}] if show_id in self.directory else []
            return {"resultCount": len(results), "results": results}
        folder, _, name = request.path.rpartition("/")
        show = next((show for show in self.shows if show.path == folder), None)
        return show.answer(request, name) if show else Reply("Not found", 404)
