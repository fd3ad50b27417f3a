"""Model servers that count, bill and refuse as particular providers do."""

import json

from feed_assets_tests.stand_ins.models import ModelServer
from feed_assets_tests.stand_ins.server import Reply


class Provider(ModelServer):
    """It keeps a bill of its own, to check the ledger against."""

    usd_per_million = (1, 2)

    def __init__(self):
        super().__init__()
        self.bill = 0

    def answer(self, request):
        reply = super().answer(request)
        if isinstance(reply, dict) and "choices" in reply:
            reply["usage"] = self.count(request.json, _prompt_tokens(request.json))
        elif isinstance(reply, dict) and "usage" in reply:
            self.charge(reply["usage"]["prompt_tokens"], 0)
        return reply

    def count(self, body, prompt_tokens):
        self.charge(prompt_tokens, 50)
        return {"prompt_tokens": prompt_tokens, "completion_tokens": 50, "total_tokens": prompt_tokens + 50}

    def charge(self, input_tokens, output_tokens):
        price_in, price_out = self.usd_per_million
        self.bill += (price_in * input_tokens + price_out * output_tokens) / 1e6


def _prompt_tokens(body):
    return sum(len(message["content"]) for message in body["messages"]) // 4


class OpenAI(Provider):
    """Each prompt is written to the cache, which costs a quarter more."""

    def answer(self, request):
        if request.body and "max_tokens" in request.json:
            return Reply({"error": {"message": "Unsupported parameter: 'max_tokens'"}}, 400)
        return super().answer(request)

    def count(self, body, prompt_tokens):
        self.charge(prompt_tokens / 4, 0)
        details = {"cached_tokens": 0, "cache_write_tokens": prompt_tokens}
        return super().count(body, prompt_tokens) | {"prompt_tokens_details": details}


class Gemini(Provider):
    """Its thinking is billed as output, but shows only in the total."""

    KEY = "gemini-test-key"
    usd_per_million = (1.5, 7.5)
    thinking_tokens = 1500

    def answer(self, request):
        if request.headers["authorization"] != f"Bearer {self.KEY}":
            return _invalid_argument("API key not valid. Please pass a valid API key.")
        if not request.path.endswith("/embeddings"):
            return super().answer(request)
        if len(request.json["input"]) > 100:
            return _invalid_argument("at most 100 requests can be in one batch")
        reply = super().answer(request)
        reply["data"].sort(key=lambda row: row["index"])
        del reply["data"][0]["index"], reply["usage"]
        return reply

    def count(self, body, prompt_tokens):
        self.charge(0, self.thinking_tokens)
        return super().count(body, prompt_tokens) | {"total_tokens": prompt_tokens + 50 + self.thinking_tokens}


def _invalid_argument(message):
    return Reply([{"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}}], 400)


class LiteLLM(Provider):
    """A proxy. It lists every model as OpenAI's, under whatever name its owner gave it."""

    def answer(self, request):
        if request.path == "/v1/models":
            return {"object": "list", "data": [{"id": "smart", "object": "model", "created": 0, "owned_by": "openai"}]}
        return super().answer(request)


class Ollama(Provider):
    """A prompt past its context loses its start, without an error."""

    usd_per_million = (0, 0)
    context_tokens = 4096

    def _chat(self, body):
        excess = 4 * (_prompt_tokens(body) - self.context_tokens)
        if excess > 0:
            data = json.loads(body["messages"][-1]["content"])
            longest = max(data, key=lambda key: len(str(data[key])))
            question = {"role": "user", "content": json.dumps(data | {longest: data[longest][excess:]})}
            body = body | {"messages": [question]}
        return super()._chat(body)

    def count(self, body, prompt_tokens):
        return super().count(body, min(prompt_tokens, self.context_tokens))
