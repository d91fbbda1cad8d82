"""Shows a reply as it streams: Markdown on a terminal, and plain text in a pipe."""

import sys
from typing import Self

from rich.console import Group, RenderableType
from rich.live import Live
from rich.segment import SegmentLines
from rich.spinner import Spinner
from rich.text import Text

from iriis.cli.markdown import markdown
from iriis.cli.terminal import err, inert, out
from iriis.core.fences import fence_after

_MARKS = {
    "succeeded": ("✓", "green"),
    "failed": ("✗", "red"),
    "declined": ("–", "yellow"),
    "unknown": ("?", "yellow"),
}


class ReplyView:
    """Only the block being written is redrawn; finished ones scroll away like any output."""

    def __init__(self, receipts_shown: set[str]) -> None:
        self._receipts_shown = receipts_shown
        self._block = ""
        self._status = ""
        self._live = Live(console=out, transient=True, get_renderable=self._render)

    def __enter__(self) -> Self:
        if out.is_terminal:
            self._live.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._finish_block()
        if out.is_terminal:
            self._live.stop()

    def sentence(self, text: str) -> None:
        text, self._status = inert(text), ""
        if not out.is_terminal:
            sys.stdout.write(text)
            sys.stdout.flush()
        elif self._starts_block(text):
            self._finish_block()
            out.print()
        self._block += text

    def status(self, text: str) -> None:
        self._status = inert(text)
        if not out.is_terminal:
            err.print(self._status)

    def tool(self, action: str, name: str, status: str, reason: str | None) -> None:
        if status not in _MARKS:
            self.status(f"Running {name}")
        elif out.is_terminal:
            self._status = ""
            self._receipt(action, name, status, reason)

    def receipts(self, receipts: list[dict[str, str]]) -> None:
        """Those not yet shown: in a pipe they all come last, to keep the reply in one piece."""
        for receipt in receipts:
            if receipt["id"] not in self._receipts_shown:
                self._receipt(receipt["id"], receipt["tool"], receipt["status"], receipt["reason"])

    def _receipt(self, action: str, name: str, status: str, reason: str | None) -> None:
        self._finish_block()
        self._receipts_shown.add(action)
        outcome = "was already done" if reason == "repeat" else status
        out.print(Text.assemble(_MARKS[status], (f" {inert(name)} {outcome}", "dim")))

    def _starts_block(self, text: str) -> bool:
        fence = ""
        for line in self._block.splitlines():
            fence = fence_after(line, fence)
        return self._block.endswith("\n\n") and not fence and not text.startswith((" ", "\t"))

    def _finish_block(self) -> None:
        block, self._block = self._block, ""
        if not out.is_terminal:
            print(end="\n" if block and not block.endswith("\n") else "", flush=True)
        elif block.strip():
            out.print(markdown(block), soft_wrap=False)

    def _render(self) -> RenderableType:
        waiting = Spinner("dots", Text(self._status, "dim"))
        waiting.start_time = 0
        # Only as much of the block's end as the screen holds, or it would seem to stand still.
        lines = out.render_lines(markdown(self._block), pad=False)[-max(out.height - 2, 1) :]
        return Group(SegmentLines(lines, new_lines=True), waiting)
