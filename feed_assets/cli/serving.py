"""`feed web` and `feed mcp`."""

import os
import socket
from typing import Annotated

import typer

from feed_assets.cli.app import InWarehouse, app, warehouse_of
from feed_assets.cli.output import warn
from feed_assets.core.errors import FeedError


@app.command(cls=InWarehouse)
def web(
    context: typer.Context, port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 8420
) -> None:
    """Search and read in a browser. It listens on this machine only."""
    from feed_assets.servers.web.app import serve_reader

    warehouse = warehouse_of(context)
    warehouse.check_exists()
    with listening_on(port) as listener:
        warn(f"The reader is at http://127.0.0.1:{port}. Ctrl-C stops it.")
        serve_reader(warehouse, listener)


@app.command(cls=InWarehouse)
def mcp(context: typer.Context) -> None:
    """Serve the warehouse to an AI agent. It speaks the Model Context Protocol on standard input and output."""
    from feed_assets.servers.mcp import serve

    serve(warehouse_of(context))


def listening_on(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        why = os.strerror(error.errno or 0)
        raise FeedError(f"Port {port} can't be used ({why}). Choose another with --port") from error
