"""The model of last resort, built from Hugging Face where Ollama's library is out of reach."""

import asyncio
import shutil
from pathlib import Path

from iriis.core.progress import Progress, Report
from iriis.embedded.downloads import download
from iriis.embedded.locks import wait_for_lock
from iriis.embedded.ollama_api import OllamaApi

NAME = "iriis-smollm2"
# The weights are a model of their own, so that a new template needs no new import.
WEIGHTS = "iriis-smollm2-weights"
REPOSITORY = "HuggingFaceTB/SmolLM2-1.7B-Instruct"

_UNQUANTISED = "iriis-smollm2-f16"
_FILES = (
    "config.json",
    "generation_config.json",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "model.safetensors",
)
_PARAMETERS = {
    "temperature": 0,
    # Ollama's /v1 replaces the temperature with 1 when a request has none. It leaves this alone.
    "top_k": 1,
    # A penalty would steer it away from copying a number out of the question or a result.
    "repeat_penalty": 1,
    # Each thousand tokens costs this model 200 MB, and a small CPU many seconds to read.
    "num_ctx": 4096,
    "num_predict": 600,
    "stop": ["<|im_end|>", "<|im_start|>"],
}


async def build(api: OllamaApi, cache: Path, models: Path, report: Report) -> None:
    """Leaves Ollama with the model `NAME`. `models` is where our own Ollama keeps its files."""
    folder = cache / "smollm2"
    async with wait_for_lock(folder.with_suffix(".lock")) as lock:
        if not await api.show(WEIGHTS):
            arguments = ["weights", str(folder), REPOSITORY, *_FILES]
            await download("SmolLM2", arguments, lock=lock, report=report)
            report(Progress("Converting SmolLM2, which takes a few minutes"))
            await _convert(api, folder, models)
        await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
        template = Path(__file__).with_suffix(".gotmpl").read_text(encoding="utf-8")
        await api.create(NAME, {"from": WEIGHTS, "template": template, "parameters": _PARAMETERS})


async def _convert(api: OllamaApi, folder: Path, models: Path) -> None:
    # In two steps, because Ollama would otherwise keep gigabytes of uploaded and unquantised
    # weights that no model names, and that its API therefore cannot delete.
    files = {name: await api.upload(folder / name) for name in _FILES}
    await api.create(_UNQUANTISED, {"files": files})
    uploaded = models / "blobs" / files["model.safetensors"].replace(":", "-")
    await asyncio.to_thread(uploaded.unlink, missing_ok=True)
    await api.create(WEIGHTS, {"from": _UNQUANTISED, "quantize": "q4_K_M"})
    await api.delete(_UNQUANTISED)
