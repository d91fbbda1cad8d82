"""`iriis chat`."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from iriis.cli.client import Api
from iriis.cli.terminal import complain, out
from iriis.core.errors import IriisError
from iriis.core.settings import load_settings

if TYPE_CHECKING:
    from iriis.cli.dialogue import Dialogue


def chat(
    message: Annotated[
        list[str] | None, typer.Argument(help="One message. Without it, chat until Ctrl-D.")
    ] = None,
    conversation: Annotated[
        str, typer.Option("--conversation", "-c", help="A new name starts a new conversation.")
    ] = "main",
    attach: Annotated[
        list[Path] | None,
        typer.Option("--attach", "-a", metavar="PATH", help="A file to send. Can be repeated."),
    ] = None,
    save: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", file_okay=False, help="Save the replies' files there."),
    ] = None,
) -> None:
    """Talk to Iriis. Ctrl-C stops a reply."""
    from iriis.cli.attachments import expanded
    from iriis.cli.dialogue import Dialogue

    dialogue = Dialogue(Api(load_settings()), conversation, save and expanded(save))
    dialogue.is_interactive = not message and sys.stdin.isatty()
    try:
        if attach:
            dialogue.attach([expanded(path) for path in attach])
        _talk(dialogue, conversation, message)
    finally:
        dialogue.attachments.discard()


def _talk(dialogue: "Dialogue", conversation: str, message: list[str] | None) -> None:
    if message:
        dialogue.send(" ".join(message))
    elif not sys.stdin.isatty():
        dialogue.send(sys.stdin.buffer.read().decode("utf-8-sig", "replace"))
    else:
        dialogue.show_open_questions()
        out.print(
            f"Conversation “{conversation}”. /attach PATH adds a file, Ctrl-C stops a reply, "
            "Ctrl-D leaves.",
            style="dim",
        )
    interactive = dialogue.is_interactive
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
