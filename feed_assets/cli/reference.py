"""Reference text made from the declarations, so that it can't drift from them."""

import json
import sys
from pathlib import Path

from pydantic.fields import FieldInfo

from feed_assets.core.files import write_whole
from feed_assets.core.settings import Settings
from feed_assets.core.settings.section import Section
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


def stage_reference() -> str:
    from feed_assets.stages.graph import stages

    lines = [
        "# Stages",
        "",
        "Made from `stages/graph.py` by `make docs`. Each stage is a Dagster asset and a row in `feed status CHANNEL`.",
        "An arrow leads to a stage from one that it reads. Arrows that a longer path implies are left out.",
        "",
        "```mermaid",
        "flowchart TD",
    ]
    upstream: dict[str, set[str]] = {}
    for name, stage in stages().items():
        implied = {earlier for dependency in stage.deps for earlier in upstream[dependency]}
        upstream[name] = implied.union(stage.deps)
        lines += [f"  {dependency} --> {name}" for dependency in stage.deps if dependency not in implied]
    lines += ["```", "", "| Stage | Works on | Part of `feed run` | Makes |", "|---|---|---|---|"]
    for name, stage in stages().items():
        scope = "Each channel" if stage.is_partitioned else "All channels"
        makes = " ".join((stage.__doc__ or "").split())
        lines.append(f"| `{name}` | {scope} | {'No' if stage.is_on_request else 'Yes'} | {makes} |")
    return "\n".join(lines) + "\n"


def settings_template() -> str:
    """A `feed.yaml` in which every setting is described and commented out at its default."""
    lines = [
        "# Feed Assets settings. All are optional, and the defaults spend nothing.",
        "# Keys belong in .env, never here.",
    ]
    for name, section in _sections().items():
        lines += ["", f"# {section.__doc__}", f"{name}:"]
        for key, field in section.model_fields.items():
            lines += [f"  # {field.description}.", f"  # {key}: {_default(field)}"]
    return "\n".join(lines) + "\n"


def _default(field: FieldInfo) -> str:
    return str(field.default) if isinstance(field.default, str | Path) else json.dumps(field.default)


def settings_table() -> str:
    lines = ["| Setting | Default | Meaning |", "|---|---|---|"]
    for name, section in _sections().items():
        for key, field in section.model_fields.items():
            lines.append(f"| `{name}.{key}` | `{_default(field)}` | {field.description} |")
    return "\n".join(lines) + "\n"


def _sections() -> dict[str, type[Section]]:
    return {name: type(section) for name, section in Settings()}


def generated_docs(folder: Path) -> dict[Path, str]:
    """Each page as it should be."""
    by_hand = (folder / "settings.md").read_text(encoding="utf-8").partition("| Setting | Default |")[0]
    return {
        folder / "data-dictionary.md": data_dictionary(),
        folder / "settings.md": by_hand + settings_table(),
        folder / "stages.md": stage_reference(),
    }


if __name__ == "__main__":
    for page, text in generated_docs(Path(sys.argv[1])).items():
        write_whole(page, text)
