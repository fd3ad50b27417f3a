"""CocoIndex, along the lines of its LanceDB example, with chunks short enough for the model to read whole."""

import asyncio
import sys
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import cocoindex as coco
from asking import answer_all
from cocoindex.connectors import lancedb, localfs
from cocoindex.ops.sentence_transformers import SentenceTransformerEmbedder
from cocoindex.ops.text import RecursiveSplitter
from cocoindex.resources.file import FileLike
from numpy.typing import NDArray

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
DATABASE = coco.ContextKey[lancedb.LanceAsyncConnection]("database")
EMBEDDER = coco.ContextKey[SentenceTransformerEmbedder]("embedder")


@dataclass
class Piece:
    key: str
    video_id: str
    start: int
    text: str
    vector: Annotated[NDArray, EMBEDDER]


@coco.lifespan
async def resources(builder: coco.EnvironmentBuilder) -> AsyncIterator[None]:
    builder.settings.db_path = Path("state").resolve()
    builder.provide(DATABASE, await lancedb.connect_async("lancedb"))
    builder.provide(EMBEDDER, SentenceTransformerEmbedder(MODEL))
    yield


@coco.fn(memo=True)
async def index_transcript(file: FileLike, table: lancedb.TableTarget[Piece]) -> None:
    video_id = file.file_path.path.stem
    chunks = RecursiveSplitter().split(await file.read_text(), chunk_size=1000, chunk_overlap=0)
    vectors = await coco.map(coco.use_context(EMBEDDER).embed, [chunk.text for chunk in chunks])
    for chunk, vector in zip(chunks, vectors, strict=True):
        start = chunk.start.char_offset
        table.declare_row(row=Piece(f"{video_id}:{start}", video_id, start, chunk.text, vector))


@coco.fn
async def index_folder(folder: Path) -> None:
    schema = await lancedb.TableSchema.from_class(Piece, primary_key=["key"])
    table = await lancedb.mount_table_target(DATABASE, "pieces", schema)
    await coco.mount_each(index_transcript, localfs.walk_dir(folder).items(), table)


if sys.argv[1] == "ingest":
    coco.App(coco.AppConfig(name="transcripts"), index_folder, folder=Path("text")).update_blocking()
else:
    embedder, pieces, loop = SentenceTransformerEmbedder(MODEL), lancedb.connect("lancedb")["pieces"], asyncio.Runner()

    def search(question: str, video_id: str | None) -> list[dict]:
        query = pieces.search(loop.run(embedder.embed(question))).limit(10)
        rows = (query.where(f"video_id = '{video_id}'") if video_id else query).to_list()
        return [{"video_id": row["video_id"], "text": row["text"], "offset": row["start"]} for row in rows]

    answer_all(search)
