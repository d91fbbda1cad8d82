"""Reads stored files, each once, and never in this process."""

import asyncio
from contextlib import aclosing
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Self

from iriis.core.errors import FileError, UnavailableError
from iriis.core.settings import Settings
from iriis.core.tasks import unless
from iriis.core.tools import StoredFile
from iriis.files.child import CapError, Caps, in_child
from iriis.files.scratch import scratch_folder
from iriis.store import files, readings
from iriis.store.database import Pool
from iriis.store.readings import Reading
from iriis.voice.hearing import Hearing

MOST_CHARACTERS = 20_000_000
# How long a turn waits for a file before it makes do with the beginning.
PATIENCE_SECONDS = 120

_AT_ONCE = 4
_DELETION_CHECK_SECONDS = 0.5
_TRY_AGAIN_AFTER = timedelta(minutes=1)
_TOO_LONG = f"Only its first {MOST_CHARACTERS // 10**6} million characters are read."
_UNFINISHED = "It is still being read. Ask again in a few minutes for the rest."


class _Job:
    """A reading under way, of which the beginning can already be used."""

    task: asyncio.Task[Reading]

    def __init__(self) -> None:
        self.picture: bytes | None = None
        self._lines: list[str] = []
        self._room = MOST_CHARACTERS

    def add(self, text: str) -> None:
        if text:
            self._lines.append(text[: self._room])
            self._room -= len(text) + 1
        if self._room < 0:
            raise CapError(_TOO_LONG)

    def so_far(self, problem: str = "") -> Reading:
        return Reading("\n".join(self._lines).strip(), self.picture, problem)


class Readings:
    """One for each process. Without `hearing`, sound is not transcribed."""

    def __init__(self, db: Pool, settings: Settings, hearing: Hearing | None = None) -> None:
        self.caps = Caps(settings.file_seconds, megabytes=settings.file_megabytes)
        self._db, self._settings, self._hearing = db, settings, hearing
        self._jobs: dict[int, _Job] = {}
        self._places = asyncio.Semaphore(_AT_ONCE)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        tasks = [job.task for job in self._jobs.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def begin(self, file: StoredFile) -> None:
        """So that a file is read while the owner is still typing the question."""
        if file.id not in self._jobs:
            job = self._jobs[file.id] = _Job()
            job.task = asyncio.create_task(self._run(file, job))
            job.task.add_done_callback(lambda task: self._end(file.id, task))

    def is_under_way(self, file: int) -> bool:
        return file in self._jobs and not self._jobs[file].task.done()

    async def of(self, file: StoredFile, patience: float | None = None) -> Reading:
        """After `patience` seconds, what has been read so far. The reading goes on."""
        self.begin(file)
        job = self._jobs[file.id]
        await asyncio.wait([job.task], timeout=patience)
        if job.task.cancelled():
            return Reading(problem="Iriis stopped while it was read.")
        return job.task.result() if job.task.done() else job.so_far(_UNFINISHED)

    async def picture(self, file: StoredFile) -> bytes | None:
        """As soon as there is one, which is well before a long video's transcript."""
        if found := await readings.picture(self._db, file.id):
            return found
        while (reading := await self.of(file, 0.05)).problem == _UNFINISHED and not reading.picture:
            pass
        return reading.picture

    def _end(self, file: int, task: asyncio.Task[Reading]) -> None:
        del self._jobs[file]
        if not task.cancelled():
            task.exception()  # Whoever waits is told. With nobody waiting, it is tried again later.

    async def _run(self, file: StoredFile, job: _Job) -> Reading:
        if stored := await readings.find(self._db, file.id):
            return stored
        reading = await unless(self._deletion(file), self._read(file, job))
        return reading or Reading(problem="It has been deleted.")

    async def _deletion(self, file: StoredFile) -> None:
        """A file also goes with its message or conversation, and perhaps in another process."""
        while await files.among(self._db, [file.id]):  # noqa: ASYNC110
            await asyncio.sleep(_DELETION_CHECK_SECONDS)

    async def _read(self, file: StoredFile, job: _Job) -> Reading:
        lifetime = None
        try:
            with scratch_folder(self._settings) as scratch:
                async with self._places:
                    sound = await self._parse(file, job, scratch)
                if sound:
                    await self._transcribe(sound, job)
            reading = job.so_far()
        except (CapError, UnavailableError) as error:
            reading = job.so_far(str(error))
            # A busy machine can hit a cap that an idle one would not.
            if isinstance(error, UnavailableError) or not reading.text:
                lifetime = _TRY_AGAIN_AFTER
        except FileError as error:
            reading = Reading(problem=str(error))
        if not (reading.text or reading.picture or reading.problem):
            reading = replace(reading, problem="It holds no text.")
        await readings.save(self._db, file.id, reading, lifetime)
        return reading

    async def _parse(self, file: StoredFile, job: _Job, scratch: Path) -> Path | None:
        """Gives the sound that is still to be transcribed, if there is any."""
        path, made, sound = scratch / "file", scratch / "made", None
        made.mkdir()
        await files.copy(self._db, file, path)
        arguments = (str(path), file.name, str(made), str(self._settings.cache))
        async with aclosing(
            in_child("iriis.files.readers:read", *arguments, caps=self.caps)
        ) as got:
            async for piece in got:
                match piece:
                    case ["text", str(text)]:
                        job.add(text)
                    case ["picture", str(picture)]:
                        job.picture = Path(picture).read_bytes()
                    case ["sound", str(recording)]:
                        sound = Path(recording)
        return sound

    async def _transcribe(self, sound: Path, job: _Job) -> None:
        if not self._hearing:
            raise UnavailableError("Nothing here can transcribe its sound.")
        heading = "\n## Transcript\n"
        async with aclosing(self._hearing.recording(sound)) as passages:
            async for passage in passages:
                minutes, seconds = divmod(int(passage.start), 60)
                job.add(f"{heading}[{minutes}:{seconds:02}] {passage.text}")
                heading = ""
        if heading:
            job.add("No speech was heard in it.")
