"""Reference text made from the declarations, so that it can't drift from them."""

import json
from pathlib import Path

from pydantic.fields import FieldInfo

from feed_assets.settings import Settings
from feed_assets.settings.section import Section
from feed_assets.store import schema


def data_dictionary() -> str:
    lines = [
        "# Data dictionary",
        "",
        "Made from the table declarations by `make docs`. Times are UTC. A table's key is in bold.",
    ]
    lines += ["", "## Views", "", "| View | Holds |", "|---|---|"]
    lines += [f"| `{view.name}` | {view.comment} |" for view in sorted(schema.views(), key=lambda view: view.name)]
    for table in sorted(schema.tables(), key=lambda table: table.name):
        lines += ["", f"## {table.name}", "", table.comment, "", "| Column | Type | Meaning |", "|---|---|---|"]
        for column in table.columns:
            name = f"**{column.name}**" if column.name in table.key else column.name
            lines.append(f"| {name} | {column.type} | {column.comment} |")
    return "\n".join(lines) + "\n"


def settings_template() -> str:
    """A `feed.yaml` in which every setting is described and commented out at its default."""
    lines = [
        "# Feed Assets settings. All are optional, and the defaults spend nothing.",
        "# Keys belong in .env, never here.",
    ]
    for name, section in Settings.model_fields.items():
        assert isinstance(section.annotation, type) and issubclass(section.annotation, Section)
        lines += ["", f"# {section.annotation.__doc__}", f"{name}:"]
        for key, field in section.annotation.model_fields.items():
            lines += [f"  # {field.description}.", f"  # {key}: {_default(field)}"]
    return "\n".join(lines) + "\n"


def _default(field: FieldInfo) -> str:
    return str(field.default) if isinstance(field.default, str | Path) else json.dumps(field.default)
