"""LlamaIndex: an IngestionPipeline with a document store, into LanceDB, searched hybrid."""

import os
import sys
from pathlib import Path

from asking import answer_all
from llama_index.core import Document, VectorStoreIndex
from llama_index.core.embeddings import BaseEmbedding
from llama_index.core.ingestion import IngestionPipeline
from llama_index.core.node_parser import SentenceSplitter
from llama_index.core.storage.docstore import SimpleDocumentStore
from llama_index.vector_stores.lancedb import LanceDBVectorStore

IS_ONNX = os.environ["VARIANT"] == "onnx"


def onnx_embedding() -> BaseEmbedding:
    """The int8 model that Feed Assets uses, behind LlamaIndex's interface for custom embedders."""
    import numpy as np
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    name = "Xenova/all-MiniLM-L6-v2"
    session = onnxruntime.InferenceSession(hf_hub_download(name, "onnx/model_quantized.onnx"))
    tokenizer = Tokenizer.from_file(hf_hub_download(name, "tokenizer.json"))
    tokenizer.enable_padding()
    tokenizer.enable_truncation(256)

    class Onnx(BaseEmbedding):
        def _get_text_embeddings(self, texts: list[str]) -> list[list[float]]:
            ids = np.array([encoded.ids for encoded in tokenizer.encode_batch(texts)])
            mask = (ids > 0).astype(np.int64)
            states = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0})[0]
            sums = np.einsum("btd,bt->bd", states, mask.astype(np.float32))
            return (sums / np.linalg.norm(sums, axis=1, keepdims=True)).tolist()

        def _get_text_embedding(self, text: str) -> list[float]:
            return self._get_text_embeddings([text])[0]

        _get_query_embedding = _get_text_embedding

        async def _aget_query_embedding(self, query: str) -> list[float]:
            return self._get_text_embedding(query)

    return Onnx(embed_batch_size=32)


def documented_embedding() -> BaseEmbedding:
    from huggingface_hub.constants import HF_HUB_CACHE
    from llama_index.embeddings.huggingface import HuggingFaceEmbedding

    return HuggingFaceEmbedding("sentence-transformers/all-MiniLM-L6-v2", cache_folder=HF_HUB_CACHE)


embedding = onnx_embedding() if IS_ONNX else documented_embedding()
mode = "append" if Path("lancedb").exists() else "overwrite"
store = LanceDBVectorStore(uri="lancedb", query_type="hybrid", mode=mode)

if sys.argv[1] == "ingest":
    # 60 tokens is about the 47 words of a Feed Assets passage.
    splitter = SentenceSplitter(chunk_size=60 if IS_ONNX else 256, chunk_overlap=0)
    pipeline = IngestionPipeline(
        transformations=[splitter, embedding], vector_store=store, docstore=SimpleDocumentStore(), disable_cache=True
    )
    if Path("pipeline").exists():
        pipeline.load("pipeline")
    pipeline.run(documents=[Document(id_=path.stem, text=path.read_text()) for path in Path("text").iterdir()])
    pipeline.persist("pipeline")
else:
    index = VectorStoreIndex.from_vector_store(store, embedding)

    def search(question: str, video_id: str | None) -> list[dict]:
        where = {"where": f"doc_id = '{video_id}'"} if video_id else {}
        nodes = index.as_retriever(similarity_top_k=10, vector_store_kwargs=where).retrieve(question.replace('"', " "))
        return [{"video_id": n.node.ref_doc_id, "text": n.text, "offset": n.node.start_char_idx} for n in nodes]

    answer_all(search)
