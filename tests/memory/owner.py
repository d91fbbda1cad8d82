"""What the owner brings to an import, and the commands that they run."""

import io
import zipfile
from datetime import datetime

from tests.harness import Processes, environment_for

START = 1_720_000_000


def said(role, *parts, at=None, content_type="text", **more):
    content = {"content_type": content_type, "parts": list(parts)}
    return {"author": {"role": role}, "content": content, "create_time": at} | more


def chat(id, title, *messages):
    """A conversation as ChatGPT exports it, with one branch."""
    mapping = {"n0": {"message": None, "parent": None}}
    for number, message in enumerate(messages, 1):
        mapping[f"n{number}"] = {"message": message, "parent": f"n{number - 1}"}
    head = {"conversation_id": id, "title": title, "create_time": START}
    return head | {"mapping": mapping, "current_node": f"n{len(messages)}"}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


async def upload(iriis, files):
    parts = [("file", (name, content)) for name, content in files.items()]
    return await iriis.http.post("/api/import", files=parts)


async def run(iriis, model, folder, *arguments):
    """An `iriis` command, in `folder`, against the Iriis of this process."""
    port = {"IRIIS_PORT": iriis.url.rpartition(":")[2]}
    async with Processes(environment_for(folder / "cli", model) | port) as processes:
        return await processes.run(*arguments)


async def sit(iriis, conversation, lines, digest=None, *, closed=True):
    """A past sitting. Each line is a time and a text, and the speakers alternate."""
    messages = [
        {"role": ("user", "assistant")[place % 2], "text": text, "created": at}
        for place, (at, text) in enumerate(lines)
    ]
    await iriis.post(f"/api/conversations/{conversation}/import", messages=messages)
    started, ended = (datetime.fromisoformat(lines[place][0]) for place in (0, -1))
    await iriis.backend.db.execute(
        """
        INSERT INTO sittings (conversation, started, ended, digest)
        SELECT id, $2, $3, $4 FROM conversations WHERE name = $1
        """,
        *(conversation, started, ended if closed else None, digest),
    )
