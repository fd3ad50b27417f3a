"""A small file beside the LanceDB table, so that planning a run needn't import LanceDB."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from feed_assets.core.files import write_whole
from feed_assets.core.values import Row

FILE_NAME = "state.json"


@dataclass
class IndexState:
    # New at each rebuild, which puts every video's entry out of date.
    generation: str
    embedding: Row
    trained_row_count: int = 0
    # Sizes by path when the index was last at rest. None from a write until the upkeep after it.
    files: dict[str, int] | None = field(default_factory=dict)
    # False for an index of format version 1, until maintenance adds that column.
    has_keywords: bool = False
    # From an erasure until the upkeep after it.
    has_erased_rows: bool = False
    # Whether the vector index may hold vectors of deleted rows that compacting won't take out.
    has_stray_vectors: bool = True

    @property
    def needs_maintenance(self) -> bool:
        return self.files is None or not self.has_keywords

    @classmethod
    def read(cls, folder: Path) -> "IndexState | None":
        try:
            return cls(**json.loads((folder / FILE_NAME).read_bytes()))
        except (OSError, ValueError, TypeError):
            return None

    def write(self, folder: Path) -> None:
        write_whole(folder / FILE_NAME, json.dumps(asdict(self)))

    def is_damaged(self, folder: Path) -> bool:
        return not (self.files or {}).items() <= list_files(folder).items()


def list_files(folder: Path) -> dict[str, int]:
    sizes = {}
    for path in folder.glob("*.lance/**/*"):
        try:
            if path.is_file():
                sizes[path.relative_to(folder).as_posix()] = path.stat().st_size
        except FileNotFoundError:
            continue  # Another run is pruning.
    return sizes
