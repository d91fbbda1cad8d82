"""A loopback server that offers a model the way that Ollama does, after a download."""

import json
from dataclasses import dataclass, field

from tests.standins.model import Reply
from tests.standins.openai import OpenAIServer


@dataclass(eq=False)
class OllamaServer(OpenAIServer):
    pulled: bool = False
    # The latest download. It stops at a quarter until `resume` is set.
    download: Reply = field(default_factory=Reply)
    # What loading the model fails with.
    fault: str | None = None

    async def route(self, request):
        path = request.url.path
        if not path.startswith("/api/"):
            return await super().route(request)
        await request.body()
        if path == "/api/pull":
            return self._pull
        if path == "/api/show" and not self.pulled:
            return self.whole({"error": "model not found"}, 404)
        if path == "/api/generate" and self.fault:
            return self.whole({"error": self.fault}, 500)
        return self.whole({})

    async def _pull(self, scope, receive, send):
        async def report(event):
            line = json.dumps(event).encode() + b"\n"
            await send({"type": "http.response.body", "body": line, "more_body": True})

        quarter = {"status": "pulling", "digest": "sha256:1", "completed": 1, "total": 4}
        self.download = Reply()
        await send({"type": "http.response.start", "status": 200, "headers": []})
        if await self._hold(self.download, receive, lambda _: report(quarter)):
            self.pulled = True
            await report({"status": "success"})
        await send({"type": "http.response.body"})
