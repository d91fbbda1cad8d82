"""The child process behind `downloads`. It prints its progress, and why it failed if it did."""

import asyncio
import json
import os
import shutil
import sys
import threading
from contextlib import suppress
from pathlib import Path

from iriis.core.errors import IriisError
from iriis.embedded.download_failures import explain


def _tell(done: int, total: int) -> None:
    os.write(1, f"progress {json.dumps([done, total])}\n".encode())


async def _packages(prefix: Path, specs: list[str]) -> None:
    from rattler import Gateway, VirtualPackage, install, solve
    from rattler.install import InstallerReporter

    # Whatever is there was cut off. Each program has its own scratch folder, under its lock.
    scratch = prefix.with_suffix(".partial")
    for folder in (prefix, scratch):
        shutil.rmtree(folder, ignore_errors=True)
    records = await solve(
        ["conda-forge"],
        specs,
        gateway=Gateway(cache_dir=scratch / "index"),
        virtual_packages=VirtualPackage.detect(),
    )
    total = sum(record.size or 0 for record in records)
    done: dict[int, int] = {}

    class Reporter(InstallerReporter):
        def on_populate_cache_start(self, operation: int, package_name: str) -> int:
            return operation

        def on_download_start(self, cache_entry: int) -> int:
            return cache_entry

        def on_download_progress(self, download_idx: int, progress: int, _: int | None) -> None:
            done[download_idx] = progress
            _tell(min(sum(done.values()), total), total)

    reporter = Reporter()  # type: ignore[abstract]  # The other methods do nothing by default.
    await install(records, prefix, cache_dir=scratch / "packages", reporter=reporter)
    shutil.rmtree(scratch)
    _tell(total, total)


def _weights(folder: Path, repository: str, names: list[str]) -> None:
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm  # type: ignore[import-untyped]

    class Bar(tqdm):  # type: ignore[misc]
        def display(self, *_: object, **__: object) -> None:
            if self.total and self.total > 10_000_000:  # Small files would make the bar jump.
                _tell(int(self.n), int(self.total))

    for name in names:
        hf_hub_download(repository, name, local_dir=folder, tqdm_class=Bar)


def _cross_encoder(graph: Path, repository: str) -> None:
    weights = "model.safetensors"
    _weights(graph.parent, repository, ["config.json", "tokenizer.json", weights])
    from iriis.embedded.cross_encoder_graph import build

    build(graph.parent, graph)
    (graph.parent / weights).unlink()


def _whisper(target: Path, source: str) -> None:
    """`source` is a folder, or a model on the hub."""
    from iriis.embedded.whisper_weights import SOURCES, convert

    if Path(source).is_absolute():
        convert(Path(source), target)
        return
    scratch = Path(f"{target}.source")
    _weights(scratch, source, SOURCES)
    convert(scratch, target)
    shutil.rmtree(scratch)


def _detector(target: Path, repository: str, name: str | None = None) -> None:
    """Without `name`, the ONNX file with the shortest one: variants add to it."""
    from huggingface_hub import list_repo_files
    from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError

    if not name:
        graphs = sorted(each for each in list_repo_files(repository) if each.endswith(".onnx"))
        if not graphs:
            raise IriisError(f"{repository} holds no ONNX file; a .pt file has to be named")
        name = min(graphs, key=len)
    scratch = target.parent / "source"
    _weights(scratch, repository, [name])
    with suppress(EntryNotFoundError, HfHubHTTPError):  # Some keep their class names there.
        _weights(target.parent, repository, ["config.json"])
    (scratch / name).replace(target)
    shutil.rmtree(scratch)


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


def main(kind: str, target: str, *names: str) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.umask(0o022)  # Postgres may have to run as another user.
    try:
        if kind == "packages":
            asyncio.run(_packages(Path(target), list(names)))
        elif kind == "cross-encoder":
            _cross_encoder(Path(target), names[0])
        elif kind == "whisper":
            _whisper(Path(target), names[0])
        elif kind == "detector":
            _detector(Path(target), *names)
        else:
            _weights(Path(target), names[0], list(names[1:]))
    except Exception as error:
        print(f"\nfailure {json.dumps(explain(error))}", flush=True)
        os._exit(1)
    os._exit(0)  # Rattler's threads can crash an interpreter that is shutting down.


if __name__ == "__main__":
    main(*sys.argv[1:])
