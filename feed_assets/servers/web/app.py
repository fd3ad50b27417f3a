"""The reader's routes, and the server that runs them."""

import socket
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from feed_assets.core.errors import FeedError, Halt
from feed_assets.reading.warehouse import Warehouse
from feed_assets.servers.web.guard import OwnPagesOnly
from feed_assets.servers.web.pages import Pages


def make_app(warehouse: Warehouse) -> Starlette:
    pages = Pages(warehouse)
    routes = [
        Route("/", pages.search),
        Route("/ask", pages.ask, methods=["GET", "POST"]),
        Route("/video/{video_id}", pages.video),
        Route("/video/{video_id}/media", pages.media),
        Route("/summary/{subject}", pages.summary, methods=["GET", "POST"]),
        Route("/names", pages.names),
        Route("/name/{name:path}", pages.name),
        Route("/channels", pages.channels),
        Route("/channel/{channel_id}", pages.channel),
        Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
    ]
    handlers = dict.fromkeys([HTTPException, FeedError, Halt], pages.error)
    return Starlette(routes=routes, middleware=[Middleware(OwnPagesOnly)], exception_handlers=handlers)


def serve_reader(warehouse: Warehouse, listener: socket.socket) -> None:
    with warehouse.kept_open():
        uvicorn.Server(uvicorn.Config(make_app(warehouse), log_level="warning")).run([listener])
