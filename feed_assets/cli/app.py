"""The command group, and the options that every command shares."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

app = typer.Typer(
    help="Turn YouTube channels and podcasts into knowledge that you can search, ask and query.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
_Warehouse = Annotated[Path | None, typer.Option(help="The warehouse folder; else FEED_WAREHOUSE, else ./warehouse.")]
_Config = Annotated[Path | None, typer.Option(help="The settings file; else FEED_CONFIG, else ./feed.yaml.")]
# For commands whose arguments may be video ids, which can start with a hyphen.
TAKES_IDS = {"ignore_unknown_options": True}


@app.callback()
def _before_the_command(context: typer.Context, warehouse: _Warehouse = None, config: _Config = None) -> None:
    context.obj = warehouse, config


def command(group: typer.Typer = app, **options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Register a function whose first parameter is the workspace that --warehouse and --config name."""

    def register(function: Callable[..., Any]) -> Callable[..., Any]:
        def located(context: typer.Context, warehouse: _Warehouse = None, config: _Config = None, **given: Any) -> None:
            from feed_assets.engine.workspace import Workspace

            function(Workspace.locate(warehouse or context.obj[0], config or context.obj[1]), **given)

        own = list(inspect.signature(function).parameters.values())[1:]
        shared = list(inspect.signature(located).parameters.values())[:-1]
        parameters = [shared[0], *own, *shared[1:]]
        located.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        located.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        group.command(function.__name__, help=function.__doc__, **options)(located)
        return function

    return register
