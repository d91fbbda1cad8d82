"""Serves SmolVLM in OpenAI's wire format. It runs in an environment that has torch."""

import base64
import io
import json
from http.server import BaseHTTPRequestHandler, HTTPServer

from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor

NAME = "HuggingFaceTB/SmolVLM-256M-Instruct"


def parts_of(content):
    for part in [{"text": content or ""}] if not isinstance(content, list) else content:
        if "image_url" in part:
            data = base64.b64decode(part["image_url"]["url"].partition(",")[2])
            yield {"type": "image", "image": Image.open(io.BytesIO(data))}
        else:
            yield {"type": "text", "text": part["text"]}


def answer(messages):
    chat = [{"role": each["role"], "content": list(parts_of(each["content"]))} for each in messages]
    prompt = processor.apply_chat_template(chat, add_generation_prompt=True)
    images = [part["image"] for each in chat for part in each["content"] if "image" in part]
    inputs = processor(text=prompt, images=images or None, return_tensors="pt")
    made = model.generate(**inputs, max_new_tokens=40, do_sample=False)
    return processor.decode(made[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        delta = {"content": answer(request["messages"]).strip()}
        chunk = {"choices": [{"index": 0, "delta": delta, "finish_reason": "stop"}]}
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode())


processor = AutoProcessor.from_pretrained(NAME, do_image_splitting=False)
model = AutoModelForImageTextToText.from_pretrained(NAME, dtype="float32")
server = HTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
