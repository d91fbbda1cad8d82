"""The local model: an Ollama server, ours or the owner's, with one model loaded in it."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import httpx2

from iriis.core.errors import ConflictError, IriisError, UnavailableError, describe, root_cause
from iriis.core.progress import Progress, Report, ignore
from iriis.core.settings import Settings
from iriis.embedded import smollm2
from iriis.embedded.home import hold_server
from iriis.embedded.ollama_api import OllamaApi, OllamaError
from iriis.embedded.ports import LOOPBACK, claim_port
from iriis.embedded.processes import Command
from iriis.embedded.programs import OLLAMA, install
from iriis.embedded.supervisor import Server, supervise

logger = logging.getLogger(__name__)

# Calls tools and sees images, and does not think aloud first, which is slow without a GPU.
DEFAULT_MODEL = "qwen3-vl:2b-instruct"
CONTEXT_TOKENS = 8192

# What an Ollama that does not report its context uses on most machines.
_ASSUMED_CONTEXT_TOKENS = 4096
_NETWORK_VARIABLES = {"HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR"}
_LOOK_EVERY_SECONDS = 0.5
_STARTING = Progress("Starting the local model")


@dataclass(frozen=True)
class LocalModel:
    base_url: str
    name: str
    context_tokens: int
    vision: bool


class Ollama:
    """Entering returns at once; the model is prepared in the background."""

    def __init__(self, settings: Settings, report: Report = ignore) -> None:
        self._settings = settings
        self._report = report
        self._task: asyncio.Task[None] | None = None
        self._settled = asyncio.Event()
        self._outcome: LocalModel | str = "The local model is not running. Start Iriis again."
        self.progress: Progress | None = None

    async def __aenter__(self) -> Self:
        self._begin()
        return self

    async def __aexit__(self, *_: object) -> None:
        if task := self._task:
            self._task = None
            task.cancel()
            await asyncio.wait([task])
        self._settle("The local model has been stopped. Start Iriis again.")

    @property
    def ready(self) -> bool:
        return isinstance(self._outcome, LocalModel)

    @property
    def problem(self) -> str | None:
        """Why the last try failed, until the next begins."""
        return self._outcome if isinstance(self._outcome, str) and not self.progress else None

    def serves(self, settings: Settings) -> bool:
        own = self._settings
        return (own.local_choice, own.ollama_url) == (settings.local_choice, settings.ollama_url)

    async def model(self) -> LocalModel:
        """Waits for the model. After a failure, the next call tries again."""
        if self._task and self._task.done():
            self._begin()
        if self._task:
            await self._settled.wait()
        if isinstance(self._outcome, str):
            raise UnavailableError(self._outcome)
        return self._outcome

    def _begin(self) -> None:
        self._settled = asyncio.Event()
        self._show(_STARTING)
        self._task = asyncio.create_task(self._run())

    def _settle(self, outcome: LocalModel | str) -> None:
        self._outcome = outcome
        self._show(None)
        self._settled.set()

    def _show(self, progress: Progress | None) -> None:
        """One job is shown at a time, and each is finished when the next begins."""
        last = self.progress
        if progress and progress.finished:
            progress = _STARTING
        self.progress = progress
        if last and (not progress or progress.label != last.label):
            self._report(replace(last, finished=True))
        if progress:
            self._report(progress)

    async def _run(self) -> None:
        try:
            if url := self._settings.ollama_url:
                await self._offer(url.removesuffix("/v1"))
            else:
                await self._share()
        except Exception as error:
            problem = self._explain(root_cause(error))
            logger.warning("%s", problem)
            self._settle(problem)

    async def _share(self) -> None:
        """A home has one Ollama. Its other workers use that, until it falls to them to run it."""
        async with AsyncExitStack() as stack:
            async with asyncio.TaskGroup() as group:
                borrowing = None
                while not _try_to_hold(stack, self._settings):
                    borrowing = borrowing or group.create_task(self._borrow())
                    await asyncio.sleep(_LOOK_EVERY_SECONDS)
                if borrowing:
                    borrowing.cancel()
            if self.ready:
                self._outcome, self._settled = "The local model is starting.", asyncio.Event()
            self._show(_STARTING)
            await self._offer(await stack.enter_async_context(_serve(self._settings, self._show)))

    async def _borrow(self) -> None:
        self._show(Progress("Waiting for another worker to start the local model"))
        while True:
            with suppress(OSError, ValueError, httpx2.HTTPError, OllamaError):
                url = f"http://{LOOPBACK}:{int(_port_file(self._settings).read_text())}"
                async with _client(url) as api:
                    await api.ping()
                break
            await asyncio.sleep(_LOOK_EVERY_SECONDS)
        await self._offer(url)

    async def _offer(self, url: str) -> None:
        """Runs until it is cancelled."""
        async with _client(url) as api:
            name = await self._obtain(api)
            self._show(Progress(f"Loading {name}"))
            facts = await api.show(name)
            context = await api.load(name) or _ASSUMED_CONTEXT_TOKENS
            self._show(Progress(f"{name} is ready"))  # A log file has no bar that goes away.
            self._settle(LocalModel(f"{url}/v1", name, context, bool(facts and facts.vision)))
            await _keep_warm(api, name)

    async def _obtain(self, api: OllamaApi) -> str:
        """The name of a model that Ollama has. Nothing is fetched if there is one already."""
        choice = self._settings.local_choice
        chosen = choice.name if choice else None
        if chosen and chosen != smollm2.NAME:
            if not await api.show(chosen):
                await _pull_chosen(api, chosen, self._show)
            return chosen
        if not chosen and await api.show(DEFAULT_MODEL):
            return DEFAULT_MODEL
        if not chosen and not await api.show(smollm2.WEIGHTS):
            try:
                await api.pull(DEFAULT_MODEL, self._show)
            except OllamaError as error:
                logger.info("%s cannot be pulled (%s); using SmolLM2.", DEFAULT_MODEL, error)
            else:
                return DEFAULT_MODEL
        await smollm2.build(api, self._settings.cache, _models(self._settings), self._show)
        return smollm2.NAME

    def _explain(self, error: BaseException) -> str:
        if isinstance(error, IriisError) and not isinstance(error, OllamaError):
            cause = str(error)
        elif self._settings.ollama_url:
            cause = f"Ollama failed ({describe(error)}). Check that it is running at OLLAMA_URL."
        else:
            log = self._settings.home / "logs" / "ollama.log"
            cause = f"Ollama failed ({describe(error)}). Check free memory and disk, and {log}."
        return (
            f"The local model is not available. {cause} "
            "A provider key, such as GEMINI_API_KEY, works without it."
        )


async def _pull_chosen(api: OllamaApi, name: str, report: Report) -> None:
    try:
        await api.pull(name, report)
    except OllamaError as error:
        raise IriisError(
            f"{name} could not be pulled ({error}). "
            "Check its name in IRIIS_MODELS, and the internet connection."
        ) from None


async def _keep_warm(api: OllamaApi, name: str) -> None:
    """Also brings the model back after Ollama has restarted."""
    while True:
        await asyncio.sleep(60)
        with suppress(OllamaError, httpx2.HTTPError):
            await api.load(name)


def _models(settings: Settings) -> Path:
    return settings.cache / "ollama" / "models"


@asynccontextmanager
async def _client(url: str) -> AsyncIterator[OllamaApi]:
    # Loading or converting a model takes as long as it takes. The thread is for the CA bundle.
    timeout = httpx2.Timeout(None, connect=5)
    http = await asyncio.to_thread(
        httpx2.AsyncClient, base_url=url, timeout=timeout, trust_env=False
    )
    async with http:
        yield OllamaApi(http)


def _try_to_hold(stack: AsyncExitStack, settings: Settings) -> bool:
    try:
        stack.enter_context(hold_server(settings, "Ollama"))
    except ConflictError:
        return False
    return True


def _port_file(settings: Settings) -> Path:
    return settings.home / "ollama" / "port"


@asynccontextmanager
async def _serve(settings: Settings, report: Report) -> AsyncIterator[str]:
    folder = settings.home / "ollama"
    program = await install(OLLAMA, settings, report)
    folder.mkdir(mode=0o700, exist_ok=True)
    with claim_port(_port_file(settings)) as port:
        url = f"http://{LOOPBACK}:{port}"
        environment = {
            **{key: os.environ[key] for key in os.environ if key.upper() in _NETWORK_VARIABLES},
            "HOME": str(folder),
            "OLLAMA_HOST": url,
            "OLLAMA_MODELS": str(_models(settings)),
            "OLLAMA_CONTEXT_LENGTH": str(CONTEXT_TOKENS),
            "OLLAMA_NO_CLOUD": "1",
        }
        async with _client(url) as api:
            server = Server(
                "Ollama",
                Command(program, ["serve"], folder, environment),
                probe=api.ping,
                remedy="Mend what the log names, or set OLLAMA_URL to use your own Ollama.",
                stop_seconds=1,
            )
            async with supervise(server, settings.home):
                yield url
