"""`iriis doctor`."""

import asyncio

import typer
from rich.text import Text

from iriis.cli.terminal import inert, out, progress_bars

_MARKS = {"ok": ("✓", "green"), "note": ("!", "yellow"), "fault": ("✗", "red")}


def doctor() -> None:
    """Check each part of Iriis, running or not, and say how to mend what is wrong."""
    if not asyncio.run(_examine()):
        raise typer.Exit(1)


async def _examine() -> bool:
    from iriis.cli.checks import findings

    well = True
    with progress_bars() as report:
        async for finding in findings(report):
            well = well and finding.level != "fault"
            name = (f" {inert(finding.part)}: ", "bold")
            out.print(Text.assemble(_MARKS[finding.level], name, inert(finding.detail)))
    return well
