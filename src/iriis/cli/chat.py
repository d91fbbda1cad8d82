"""`iriis chat`."""

import sys
from typing import Annotated
from uuid import uuid4

import typer

from iriis.agent.closing import INTERRUPTED
from iriis.cli.client import Api
from iriis.cli.terminal import complain, inert, out
from iriis.core.errors import IriisError, UnavailableError
from iriis.core.settings import load_settings


def chat(
    message: Annotated[
        list[str] | None, typer.Argument(help="One message. Without it, chat until Ctrl-D.")
    ] = None,
    conversation: Annotated[
        str, typer.Option("--conversation", "-c", help="A new name starts a new conversation.")
    ] = "main",
) -> None:
    """Talk to Iriis. Ctrl-C stops a reply."""
    api = Api(load_settings())
    if message:
        _send(api, conversation, " ".join(message))
    elif not sys.stdin.isatty():
        _send(api, conversation, sys.stdin.buffer.read().decode("utf-8-sig", "replace"))
    else:
        _converse(api, conversation)


def _converse(api: Api, conversation: str) -> None:
    from prompt_toolkit import PromptSession

    api.call("GET", "/api/keys")  # Fail now, not after the first message is typed.
    out.print(f"Conversation “{conversation}”. Ctrl-C stops a reply, Ctrl-D leaves.", style="dim")
    session: PromptSession[str] = PromptSession([("bold", "› ")])
    while True:
        try:
            if text := session.prompt().strip():
                _send(api, conversation, text)
                out.print()
        except IriisError as error:
            complain(str(error))
        except KeyboardInterrupt:
            continue
        except EOFError:
            return


def _send(api: Api, conversation: str, text: str) -> None:
    from iriis.cli.reply_view import ReplyView

    turn, shown = str(uuid4()), 0
    try:
        with ReplyView() as view:
            for event in api.chat(turn, conversation, text):
                match event.name:
                    case "sentence":
                        view.sentence(event.data["text"])
                        shown += 1
                    case "status":
                        view.status(event.data["text"])
                    case "tool":
                        view.tool(event.data["name"], event.data["status"])
                    case "error":
                        raise IriisError(event.data["detail"])
    except KeyboardInterrupt:
        _stop(api, turn, conversation, text, shown)
        raise


def _stop(api: Api, turn: str, conversation: str, text: str, heard: int) -> None:
    try:
        api.call("POST", f"/api/turns/{turn}/interrupt", {"heard": heard})
    except UnavailableError:
        complain("Iriis is down, so the reply could not be stopped. It goes on once Iriis is back.")
        return
    # A write that was under way runs to its end, and the owner must learn how it went.
    *_, last = api.chat(turn, conversation, text)
    afterwards = last.data.get("text", "").rpartition(INTERRUPTED)[2]
    out.print("Stopped." + inert(afterwards), style="dim")
