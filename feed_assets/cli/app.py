"""The command group, and the options that commands share."""

from collections.abc import Callable
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

if TYPE_CHECKING:
    from feed_assets.engine.workspace import Workspace
    from feed_assets.reading.warehouse import Warehouse

_HELP_ORDER = """run preflight status search ask summary show names mentions sql web mcp export evaluate claims promote
    submit ui init doctor override release remove forget backup restore""".split()


class _InOrderOfUse(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        places = {name: place for place, name in enumerate(_HELP_ORDER)}
        return sorted(super().list_commands(ctx), key=lambda name: places.get(name, len(places)))


app = typer.Typer(
    cls=_InOrderOfUse,
    epilog="Start with `feed run SOURCE`, where SOURCE is an @handle, a link, a podcast's feed or a folder.",
    help="Turn YouTube channels and podcasts into knowledge that you can search, ask and query.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
# For commands whose arguments may be video ids, which can start with a hyphen.
TAKES_IDS = {"ignore_unknown_options": True}


def shared_option(*names: str, help: str) -> Any:
    """An option that goes into `context.meta` when it is given, and not to the command's function."""

    def remember(context: typer.Context, option: typer.CallbackParam, value: Any) -> None:
        if value not in (None, (), []):
            context.meta[option.name] = value

    return typer.Option(*names, help=help, callback=remember, expose_value=False)


def given_options(context: typer.Context, declaration: Callable[..., None]) -> dict[str, Any]:
    """The values of the shared options that this function declares."""
    return {name: context.meta[name] for name in signature(declaration).parameters if name in context.meta}


def command_with(*declarations: Callable[..., None]) -> type[TyperCommand]:
    """A kind of command that also takes the shared options that these functions declare."""

    class Command(TyperCommand):
        def __init__(self, *arguments: Any, **named: Any) -> None:
            super().__init__(*arguments, **named)
            for declaration in declarations:
                holder = typer.Typer(add_completion=False)
                holder.command()(declaration)
                self.params += typer.main.get_command(holder).params

    return Command


@app.callback()
def location_options(
    warehouse: Annotated[
        Path | None, shared_option(help="The folder with your data. Default: FEED_WAREHOUSE, or ./warehouse.")
    ] = None,
    config: Annotated[Path | None, shared_option(help="The settings. Default: FEED_CONFIG, or ./feed.yaml.")] = None,
) -> None:
    pass


# Takes --warehouse and --config after its name as well as before it.
InWarehouse = command_with(location_options)


def workspace_of(context: typer.Context) -> "Workspace":
    from feed_assets.engine.workspace import Workspace

    return Workspace.locate(context.meta.get("warehouse"), context.meta.get("config"))


def warehouse_of(context: typer.Context) -> "Warehouse":
    from feed_assets.reading.warehouse import Warehouse

    return Warehouse(context.meta.get("warehouse"), context.meta.get("config"))
