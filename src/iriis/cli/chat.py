"""`iriis chat`."""

import shlex
import sys
from typing import Annotated

import typer

from iriis.cli.client import Api
from iriis.cli.terminal import complain, out
from iriis.core.errors import IriisError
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
    from iriis.cli.dialogue import Dialogue

    dialogue = Dialogue(Api(load_settings()), conversation)
    if message:
        dialogue.send(" ".join(message))
    elif not sys.stdin.isatty():
        dialogue.send(sys.stdin.buffer.read().decode("utf-8-sig", "replace"))
    else:
        dialogue.show_open_questions()
        out.print(
            f"Conversation “{conversation}”. Ctrl-C stops a reply, Ctrl-D leaves.", style="dim"
        )
    interactive = not message and sys.stdin.isatty()
    while interactive or dialogue.awaits_answer:
        try:
            dialogue.respond_to(dialogue.read_line())
        except IriisError as error:
            if not interactive:
                raise
            complain(str(error))
        except KeyboardInterrupt:
            if not interactive:
                break
        except EOFError:
            break
    if dialogue.has_open_question:
        option = "" if conversation == "main" else f" -c {shlex.quote(conversation)}"
        out.print(f"The question stays open. Answer with `iriis chat{option} yes`, or `no`.")
