"""One method for each page. Only a POST may reach a paid model."""

import mimetypes
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, RedirectResponse, Response

from feed_assets.core.errors import FeedError, Halt
from feed_assets.core.name_kinds import NAME_KINDS
from feed_assets.core.secrets import redact
from feed_assets.core.values import Row, parse_seconds
from feed_assets.reading.warehouse import Warehouse
from feed_assets.servers.web.plot import plot_of
from feed_assets.servers.web.rendering import address, templates, web_link
from feed_assets.stages.index.hits import without_repeats
from feed_assets.stages.index.query import Query

_HITS, _MOST_HITS = 10, 200
_QUOTES_A_PAGE = 20
_VIDEOS_A_PAGE = 50
_NAMES_LISTED, _NAMES_AT_A_GLANCE = 150, 18


class Pages:
    def __init__(self, warehouse: Warehouse) -> None:
        self._warehouse, self._templates = warehouse, templates()
        settings = warehouse.workspace.settings
        model = settings.models.of("ask")
        self._is_search_paid = bool(settings.embedding.price)
        self._templates.globals |= {"model": model and model.model, "is_search_paid": self._is_search_paid}

    def search(self, request: Request) -> Response:
        form = _search_form(request)
        shown: Row = {"form": form, "channels": self._warehouse.channels(), "hits": [], "problem": None}
        if not form["q"]:
            return self._page("home", **shown, names=self._warehouse.names(limit=_NAMES_AT_A_GLANCE))
        k = min(_whole_number(request, "k", _HITS), _MOST_HITS)
        try:
            shown["hits"] = self._warehouse.search(
                form["q"],
                k,
                # Embedding the query would be a purchase, and opening a page must make none.
                mode="keyword" if self._is_search_paid else "hybrid",
                include_adverts=bool(form["adverts"]),
                nearest=bool(form["nearest"]),
                **_filters(form),
            )
        except FeedError as error:
            shown["problem"] = str(error)
        more = address(**form, k=k + 2 * _HITS) if len(shown["hits"]) == k < _MOST_HITS else None
        shown["hits"] = without_repeats(shown["hits"])
        return self._page("search", 400 if shown["problem"] else 200, **shown, more=more)

    async def ask(self, request: Request) -> Response:
        if request.method == "GET":
            return RedirectResponse(address(**_search_form(request)))
        form = _search_form(request, await request.form())
        return await run_in_threadpool(self._answer, form)

    def _answer(self, form: Row) -> Response:
        if not form["q"]:
            return RedirectResponse("/", 303)
        answer = self._warehouse.ask(form["q"], **_filters(form))
        return self._page("answer", form=form, channels=self._warehouse.channels(), answer=answer)

    def video(self, request: Request) -> Response:
        with _or_not_found():
            video = self._warehouse.transcript(request.path_params["video_id"])
        seconds, text = parse_seconds(request.query_params.get("t")), request.query_params.get("q", "").strip()
        said = request.query_params.get("said", "")
        is_local = (video.media_url or "").startswith("file:")
        return self._page(
            "video",
            video=video,
            current=video.index_of(said) if seconds is None else video.index_at(seconds),
            seconds=seconds,
            query=Query(text) if text else None,
            audio=address("video", video.video_id, "media") if is_local else web_link(video.media_url),
            names=self._warehouse.names(video_id=video.video_id, limit=_NAMES_AT_A_GLANCE),
        )

    def media(self, request: Request) -> Response:
        """A page can't play a file of this machine by itself."""
        with _or_not_found():
            url = urlsplit(self._warehouse.transcript(request.path_params["video_id"]).media_url or "")
        path = Path(url2pathname(url.path))
        is_media = (mimetypes.guess_type(path)[0] or "").startswith(("audio/", "video/"))
        if url.scheme != "file" or not is_media or not path.is_file():
            raise HTTPException(404, "Its recording isn't on this machine")
        return FileResponse(path)

    def summary(self, request: Request) -> Response:
        with _or_not_found():
            summary = self._warehouse.summary(request.path_params["subject"], with_model=request.method == "POST")
        if request.method == "POST" and summary.answer.kind == "answer":
            return RedirectResponse(address("summary", summary.subject_id), 303)
        return self._page("summary", summary=summary)

    def names(self, request: Request) -> Response:
        text, kind = request.query_params.get("q", "").strip(), request.query_params.get("kind") or None
        names = self._warehouse.names(text, kind=kind, limit=_NAMES_LISTED)
        return self._page("names", names=names, text=text, kind=kind, kinds=NAME_KINDS)

    def name(self, request: Request) -> Response:
        page, channel_id = _whole_number(request, "page", 1), request.query_params.get("channel") or None
        with _or_not_found():
            found = self._warehouse.mentions(
                request.path_params["name"],
                channel_id=channel_id,
                limit=_QUOTES_A_PAGE + 1,
                offset=(page - 1) * _QUOTES_A_PAGE,
            )
        return self._page(
            "name",
            found=found,
            quotes=found.quotes[:_QUOTES_A_PAGE],
            plot=plot_of(found.by_month),
            channel_id=channel_id,
            page=page,
            has_more=len(found.quotes) > _QUOTES_A_PAGE,
        )

    def channels(self, request: Request) -> Response:
        return self._page("channels", channels=self._warehouse.channels())

    def channel(self, request: Request) -> Response:
        page = _whole_number(request, "page", 1)
        with _or_not_found():
            channel = self._warehouse.channel(
                request.path_params["channel_id"], limit=_VIDEOS_A_PAGE, offset=(page - 1) * _VIDEOS_A_PAGE
            )
        names = self._warehouse.names(channel_id=channel["channel_id"], limit=_NAMES_AT_A_GLANCE)
        has_more = page * _VIDEOS_A_PAGE < channel["video_count"]
        return self._page("channel", channel=channel, names=names, page=page, has_more=has_more)

    def error(self, request: Request, error: Exception) -> Response:
        if isinstance(error, HTTPException):
            return self._page("error", error.status_code, status=error.status_code, message=error.detail)
        status = 503 if isinstance(error, Halt) else 400
        return self._page("error", status, status=status, message=redact(str(error)))

    def _page(self, template: str, status_code: int = 200, /, **values: Any) -> Response:
        return HTMLResponse(self._templates.get_template(f"{template}.html").render(values), status_code)


def _search_form(request: Request, posted: FormData | None = None) -> Row:
    given = request.query_params if posted is None else posted
    names = ("q", "since", "until", "speaker", "name", "video", "adverts", "nearest")
    form: Row = {name: str(given.get(name, "")).strip() for name in names}
    return form | {"channel": [str(channel) for channel in given.getlist("channel") if channel]}


def _filters(form: Row) -> Row:
    filters = {name: form[name] or None for name in ("since", "until", "speaker", "name")}
    return filters | {"channel_id": form["channel"], "video_id": form["video"] or None}


def _whole_number(request: Request, name: str, default: int) -> int:
    text = request.query_params.get(name, str(default))
    if not re.fullmatch(r"[1-9][0-9]{0,5}", text):
        raise HTTPException(400, f"`{name}` must be a whole number from 1")
    return int(text)


@contextmanager
def _or_not_found() -> Iterator[None]:
    try:
        yield
    except FeedError as error:
        raise HTTPException(404, str(error)) from error
