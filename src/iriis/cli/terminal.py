"""Writing to the owner's terminal."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

from rich import progress as bars
from rich.console import Console
from rich.table import Table
from rich.text import Text

from iriis.core.progress import Progress, Report
from iriis.core.secrets import redact

out = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)
err = Console(highlight=False, markup=False, emoji=False, soft_wrap=True, stderr=True)

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def inert(text: str) -> str:
    """Without control characters, with which a model or a page could drive the terminal."""
    return _CONTROLS.sub("", text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def complain(message: str) -> None:
    err.print(inert(redact(message)), style="red")


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(box=None, pad_edge=False, header_style="bold")
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*(Text(inert(cell)) for cell in row))
    out.print(table, soft_wrap=False, width=None if out.is_terminal else 200)


def log_to_terminal() -> None:
    logging.basicConfig(level=logging.ERROR, handlers=[_Handler()])
    logging.getLogger("iriis").setLevel(logging.WARNING)
    # It would log a trace at each retry of a server whose failure we report once.
    logging.getLogger("mcp.client").setLevel(logging.CRITICAL)


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        self.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%H:%M:%S"))
        with suppress(OSError):  # A log file on a full disk must not stop whoever logs.
            err.print(inert(redact(self.format(record))), style="yellow")


@contextmanager
def progress_bars() -> Iterator[Report]:
    """A bar for each job while it lasts; in a log file, a line for each tenth of it."""
    display = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
        console=out,
        transient=True,
    )
    tasks: dict[str, bars.TaskID] = {}
    tenths: dict[str, int] = {}

    def draw(job: Progress) -> None:
        if job.label not in tasks:
            display.start()
            tasks[job.label] = display.add_task(job.label, total=job.total)
        display.update(tasks[job.label], completed=job.done, total=job.total)
        if job.finished:
            display.remove_task(tasks.pop(job.label))
            if not tasks:
                display.stop()

    def write(job: Progress) -> None:
        tenth = job.done * 10 // job.total if job.total else 0
        if not job.finished and tenths.get(job.label) != tenth:
            tenths[job.label] = tenth
            out.print(str(job))

    try:
        yield draw if out.is_terminal else write
    finally:
        if tasks:
            display.stop()
