"""An OpenAI-compatible server, Perplexity's search, Pinecone, and a governed queue."""

import base64
import json
import re
import zlib
from dataclasses import dataclass

import numpy as np

from feed_assets_tests.stand_ins.server import DROP, Reply, StandIn


@dataclass
class Message:
    """A chat reply that isn't plain JSON."""

    content: str = None
    finish_reason: str = "stop"
    refusal: str = None


def api_error(status, code):
    return Reply({"error": {"message": code, "type": code, "code": code}}, status, {"retry-after": "0"})


def agreeing(data):
    return {"rulings": [{"statement": statement["number"], "is_supported": True} for statement in data["statements"]]}


def bag_of_words(text, dimensions):
    vector = np.zeros(dimensions, np.float32)
    for word in re.findall(r"\w+", text.lower()):
        vector[zlib.crc32(word.encode()) % dimensions] += 1
    return vector


class ModelServer(StandIn):
    """`replies` maps a reply schema's name to a function of the question's data."""

    def __init__(self):
        super().__init__()
        self.base_url = f"{self.url}/v1"
        self.replies = {}
        self.fault = None
        self.dimensions = 64
        self.embedded = []

    def questions(self, schema=None):
        bodies = [request.json for request in self.requests if request.path.endswith("/chat/completions")]
        chosen = [body for body in bodies if schema in (None, body["response_format"]["json_schema"]["name"])]
        return [json.loads(body["messages"][-1]["content"]) for body in chosen]

    def answer(self, request):
        if self.fault:
            return self.fault
        if request.path == "/v1/models":
            return {"object": "list", "data": [{"id": "stand-in", "object": "model", "created": 0, "owned_by": "x"}]}
        return self._embed(request.json) if request.path == "/v1/embeddings" else self._chat(request.json)

    def _embed(self, body):
        self.embedded += body["input"]
        vectors = [base64.b64encode(bag_of_words(text, self.dimensions)).decode() for text in body["input"]]
        rows = [{"object": "embedding", "index": n, "embedding": vector} for n, vector in enumerate(vectors)]
        tokens = sum(len(text.split()) for text in body["input"])
        usage = {"prompt_tokens": tokens, "total_tokens": tokens}
        return {"object": "list", "model": body["model"], "data": rows[::-1], "usage": usage}

    def _chat(self, body):
        question = body["messages"][-1]["content"]
        replies = {"Rulings": agreeing} | self.replies
        reply = replies[body["response_format"]["json_schema"]["name"]](json.loads(question))
        if isinstance(reply, Reply) or reply is DROP:
            return reply
        message = reply if isinstance(reply, Message) else Message(json.dumps(reply))
        said = {"role": "assistant", "content": message.content, "refusal": message.refusal}
        return {
            "id": "x",
            "object": "chat.completion",
            "created": 0,
            "model": body["model"],
            "choices": [{"index": 0, "message": said, "finish_reason": message.finish_reason}],
            "usage": {"prompt_tokens": len(question) // 4, "completion_tokens": 50, "total_tokens": 0},
        }


class Perplexity(StandIn):
    fault = None
    bill = 0

    def answer(self, request):
        if "query" not in request.json:
            return self.fault or api_error(422, "query is required")
        self.bill += 0 if self.fault else 0.005
        found = {"title": "A report", "url": "https://example.org/report", "snippet": request.json["query"]}
        return self.fault or {"id": "x", "results": [found]}


class Pinecone(StandIn):
    fault = None

    def __init__(self):
        super().__init__()
        self.vectors = {}

    def answer(self, request):
        if self.fault:
            return self.fault
        if request.path == "/vectors/upsert":
            self.vectors |= {(request.json["namespace"], v["id"]): v for v in request.json["vectors"]}
            return {"upsertedCount": len(request.json["vectors"])}
        if request.path == "/vectors/delete":
            for record_id in request.json["ids"]:
                self.vectors.pop((request.json["namespace"], record_id), None)
            return {}
        return {
            "name": request.path.rpartition("/")[2],
            "host": self.url,
            "status": {"ready": True, "state": "Ready"},
            "schema": {"fields": {"values": {"type": "dense_vector", "dimension": 384, "metric": "cosine"}}},
            "deployment": {"deployment_type": "managed", "cloud": "aws", "region": "us-east-1"},
            "deletion_protection": "disabled",
        }


class Queue(StandIn):
    fault = None

    def __init__(self):
        super().__init__()
        self.classes = []
        self.proposals = []

    def answer(self, request):
        if request.path.endswith("/discover"):
            return {"results": [{"iri": f"urn:ngm:class:{slug}"} for slug in self.classes]}
        fields = request.json["proposal"]["amendment"]["custom_fields"]
        if self.fault or not all(isinstance(value, str) for value in fields.values()):
            return self.fault or Reply({"error": "custom_fields must be strings"}, 400)
        self.proposals.append(request.json)
        return {"data": {"proposal": {"proposal_id": request.json["proposal"]["target_iri"], "status": "pending"}}}
