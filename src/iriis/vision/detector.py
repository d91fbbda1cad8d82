"""Gets the detector that `IRIIS_DETECTOR` names onto the disk, and into the quick process."""

import asyncio
import hashlib
import re
import time
from importlib.util import find_spec
from pathlib import Path

from iriis.core.errors import IriisError
from iriis.core.settings import Settings
from iriis.embedded.model_files import ModelFiles
from iriis.embedded.resident import Resident
from iriis.embedded.resident_child import Packet
from iriis.vision.requests import Request

OFF = "Objects are not detected, since IRIIS_DETECTOR is off."

_RETRY_SECONDS = 300
_EXPORT_SECONDS = 600
_INSTEAD = "To use another, set IRIIS_DETECTOR to a YOLO model in ONNX form, or to off."


class Detector:
    """`graph` is set once it has been loaded. `problem` is why the last attempt failed."""

    def __init__(self, settings: Settings, quick: Resident) -> None:
        self.name = settings.detector
        self.graph: str | None = None
        self.problem = OFF if self.name == "off" else None
        self._cache = settings.cache / "detectors"
        self._home = settings.home
        self._quick = quick
        self._loading: asyncio.Task[None] | None = None
        self._retry_at = 0.0

    async def load(self, seconds: float) -> None:
        """Waits that long at most. The work goes on."""
        if self.graph or self.name == "off":
            return
        if not self._loading or (self._loading.done() and time.monotonic() >= self._retry_at):
            self._loading = asyncio.create_task(self._load())
        await asyncio.wait([self._loading], timeout=seconds)

    async def close(self) -> None:
        if self._loading:
            self._loading.cancel()
            await asyncio.wait([self._loading])

    async def _load(self) -> None:
        try:
            is_own = self.name.startswith(("/", "~", "."))
            file = self._own() if is_own else await self._downloaded()
            graph = str(await self._exported(file) if file.suffix == ".pt" else file)
            await self._quick.ask(Request("load", file=graph).pack())
            self.graph, self.problem = graph, None
        except (IriisError, OSError, RuntimeError) as error:
            cause = str(error).rstrip(".")
            self.problem = f"The detector {self.name} could not be loaded: {cause}. {_INSTEAD}"
            self._retry_at = time.monotonic() + _RETRY_SECONDS

    def _own(self) -> Path:
        path = self._home / Path(self.name).expanduser()
        if path.is_file():
            return path
        if not path.is_dir():
            raise IriisError(f"there is no file or folder {path}")
        for pattern in ("model.onnx", "onnx/model.onnx", "*.onnx", "*.pt"):
            if len(files := list(path.glob(pattern))) > 1:
                raise IriisError("the folder holds several models, so name one of the files")
            if files:
                return files[0]
        raise IriisError("the folder holds no .onnx or .pt file")

    async def _downloaded(self) -> Path:
        owner, repository, *rest = self.name.split("/", 2)
        name = "model.pt" if self.name.endswith(".pt") else "model.onnx"
        file = self._cache / re.sub(r"[^\w.-]", "--", self.name) / name
        arguments = ["detector", str(file), f"{owner}/{repository}", *rest]
        files = ModelFiles("it", [file], arguments, retry_seconds=_RETRY_SECONDS)
        try:
            await files.fetch()
        finally:
            await files.close()
        return file

    async def _exported(self, weights: Path) -> Path:
        digest = await asyncio.to_thread(lambda: hashlib.sha256(weights.read_bytes()).hexdigest())
        graph = self._cache / f"{digest[:16]}.onnx"
        if graph.exists():
            return graph
        if not find_spec("ultralytics"):
            raise IriisError("a .pt file needs the extra [ultralytics], which is not installed")
        exporter = Resident("iriis.vision.export", idle_seconds=1, answer_seconds=_EXPORT_SECONDS)
        try:
            await exporter.ask(Packet([str(weights), str(graph)]))
        finally:
            await exporter.stop()
        return graph
