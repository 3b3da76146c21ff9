"""A scripted model, both as an object and behind Ollama's HTTP interface."""

import json
import threading

from pipeline.model import ModelIdentity, Reply
from tests.servers import LoopbackServer, Response


def first_choices(schema, **overrides):
    """What a model that agrees with the rules would say."""
    properties = schema.get("properties", {})
    return json.dumps({name: overrides.get(name, choices["enum"][0]) for name, choices in properties.items()})


class ScriptedModel:
    """A step is a Reply, raw text, values to put into a good answer, or an exception. After the last, all is well."""

    def __init__(self, *script):
        self.script, self.asked = list(script), []

    def identify(self):
        return ModelIdentity("scripted", "digest")

    def ask(self, messages, schema):
        self.asked.append((messages, schema))
        step = self.script.pop(0) if self.script else {}
        if isinstance(step, Exception):
            raise step
        if isinstance(step, Reply):
            return step
        return Reply(step if isinstance(step, str) else first_choices(schema, **step), tokens_in=100, tokens_out=10)


class OllamaServer(LoopbackServer):
    def __init__(self):
        self.models = [{"name": "scripted:latest", "digest": "d1gest"}]
        self.capabilities, self.prompts, self.paths = ["completion"], [], []
        # Given a request's JSON, returns what to answer instead of a good reply, or None.
        self.misbehave = lambda request: None
        self.may_answer = threading.Event()
        self.may_answer.set()

    def respond(self, request):
        self.paths.append(request.path)
        if request.path == "/api/tags":
            return Response({"models": self.models})
        if request.path == "/api/show":
            return Response({"capabilities": self.capabilities})
        if request.path == "/api/pull":
            return Response({"error": "pull model manifest: no such host"}, 500)
        self.prompts.append(request.json)
        self.may_answer.wait(60)
        text = first_choices(request.json["format"])
        said = (
            {"message": {"role": "assistant", "content": text}} if request.path == "/api/chat" else {"response": text}
        )
        good = said | {"done": True, "done_reason": "stop", "prompt_eval_count": 100, "eval_count": 10}
        return self.misbehave(request.json) or Response(good)
