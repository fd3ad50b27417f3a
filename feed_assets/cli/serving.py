"""`feed web`, `mcp` and `ui`."""

import os
import signal
import socket
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import typer

from feed_assets.cli.app import InWarehouse, app, warehouse_of, workspace_of
from feed_assets.cli.output import warn
from feed_assets.core.errors import FeedError
from feed_assets.core.signals import exit_after_calls


@app.command(cls=InWarehouse)
def web(
    context: typer.Context, port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 8420
) -> None:
    """Search and read in a browser. It listens on this machine only."""
    from feed_assets.servers.web.app import serve_reader

    warehouse = warehouse_of(context)
    warehouse.check_exists()
    with _listening_on(port) as listener:
        warn(f"The reader is at http://127.0.0.1:{port}. Ctrl-C stops it.")
        serve_reader(warehouse, listener)


@app.command(cls=InWarehouse)
def mcp(context: typer.Context) -> None:
    """Serve the warehouse to an AI agent. It speaks the Model Context Protocol on standard input and output."""
    from feed_assets.servers.mcp import serve

    signal.signal(signal.SIGINT, exit_after_calls)
    serve(warehouse_of(context))


@app.command(cls=InWarehouse)
def ui(
    context: typer.Context,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 3000,
    definitions: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A Python file whose `defs` adds your own assets.")
    ] = None,
) -> None:
    """Start the Dagster UI, for runs, schedules and backfills. It listens on this machine only."""
    from feed_assets.store.database import is_held

    _listening_on(port).close()
    workspace = workspace_of(context)
    workspace.check_settings()
    sole_use = workspace.store.lock("ui")
    if is_held(sole_use):
        raise FeedError("This warehouse's UI is running already. Two would launch every run twice")
    os.environ["DAGSTER_HOME"] = str(workspace.root / "dagster")
    os.environ["FEED_WAREHOUSE"] = str(workspace.root)
    os.environ["FEED_CONFIG"] = str(workspace.config or "")
    os.environ["PYTHONWARNINGS"] = "ignore"
    # A background job inherits SIGINT as ignored, and would pass that on to the runs, which are stopped with it.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)

    from feed_assets.defs.launch import open_for_ui
    from feed_assets.defs.server import serve

    with suppress(KeyboardInterrupt), sole_use, closing(workspace.store), open_for_ui(workspace) as instance:
        warn(f"The UI will be at http://127.0.0.1:{port}. Ctrl-C stops it.")
        serve(instance, port, definitions and definitions.resolve())


def _listening_on(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        why = os.strerror(error.errno or 0)
        raise FeedError(f"Port {port} can't be used ({why}). Choose another with --port") from error
