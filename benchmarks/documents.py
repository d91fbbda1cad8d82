"""How the time and memory of reading a PDF grow from 30 pages to 300.

    python -m benchmarks.documents [--pages 30] [--scans]

Each file is read in the capped child process, as an attachment is. Ten times the pages should take
at most ten times as long and as much. "Net" leaves out what a file of one page costs, which is
mostly the start of the process. With --scans the pages are pictures, and it takes many minutes.
"""

import argparse
import asyncio
import os
import random
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pypdfium2 as pdfium

from iriis.files.child import Caps, in_child
from iriis.files.pieces import Source
from iriis.files.readers import pdf
from tests.files.pages import pdf_of, show

WORDS = "the of and rent garden invoice winter meeting paid doctor train before under total"


def page(number: int) -> str:
    """Two columns of prose above a table: about 3,000 characters."""
    pick = random.Random(number)
    lines = [show(50, 750, f"Section {number} of the report on what was spent during the year")]
    for x in (50, 320):
        lines += [
            show(x, 720 - 12 * y, " ".join(pick.choices(WORDS.split(), k=7))) for y in range(30)
        ]
    for y in range(10):
        lines += [show(50 + 110 * x, 320 - 16 * y, str(pick.randrange(10**6))) for x in range(5)]
    return "".join(lines)


def make(path: Path, pages: int, *, scans: bool) -> None:
    path.write_bytes(pdf_of(*map(page, range(1, pages + 1))))
    if scans:
        drawn = pdfium.PdfDocument(path.read_bytes())
        pictures = [each.render(150 / 72, grayscale=True).to_pil() for each in drawn]
        pictures[0].save(path, save_all=True, append_images=pictures[1:], resolution=150)


def job(path: str) -> Iterator[str | list[float]]:
    """Runs in the child: the pages, then its CPU seconds and its peak memory in MB."""
    folder = Path(path).parent
    for piece in pdf.read(Source(Path(path), "report.pdf", "application/pdf", folder, folder)):
        yield piece.text
    if sys.platform == "linux":  # There `ru_maxrss` starts at the parent's peak.
        peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024
    else:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    yield [time.process_time(), peak / 10**6]


async def measure(pages: int, *, scans: bool) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        make(path := Path(folder, "report.pdf"), pages, scans=scans)
        started = time.perf_counter()
        reading = in_child("benchmarks.documents:job", str(path), caps=Caps(seconds=7200))
        *texts, used = [value async for value in reading]
        seconds = time.perf_counter() - started
    assert len(texts) == pages
    assert all(f"Section {number} " in text for number, text in enumerate(texts, start=1))
    print(f"{pages:4} pages: {seconds:6.2f} s, {used[0]:6.2f} CPU s, {used[1]:4.0f} MB")
    return [seconds, *used]


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--pages", type=int, default=30, help="the smaller size")
    parser.add_argument("--scans", action="store_true")
    options = parser.parse_args()
    os.environ["PYTHONPATH"] = os.pathsep.join([str(Path(__file__).parents[1]), *sys.path])
    sizes = (1, options.pages, 10 * options.pages)
    one, few, many = [await measure(pages, scans=options.scans) for pages in sizes]
    for at, name in enumerate(("time", "CPU time", "memory")):
        print(f"{name}: {many[at] / few[at]:.2f} times")
    net = (many[1] - one[1]) / (sizes[2] - 1) / ((few[1] - one[1]) / (sizes[1] - 1))
    print(f"net CPU time for each page: {net:.2f} times")


if __name__ == "__main__":
    asyncio.run(main())
