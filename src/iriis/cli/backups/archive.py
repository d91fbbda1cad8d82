"""A backup's file: a zip of a manifest, the database as SQL, and folders.

A zip ends in its index and has a checksum for each member, so no damage goes unnoticed.
"""

import os
import shutil
import stat
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import IO
from urllib.parse import quote_from_bytes, unquote_to_bytes
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from pydantic import BaseModel, ValidationError

from iriis.core.errors import IriisError
from iriis.core.files import flush, replacing
from iriis.store.database import migration_files

MANIFEST, DATABASE, HOME, WORKSPACES = "manifest.json", "database.sql", "home", "workspaces"
FORMAT = 1
CHUNK = 1 << 20

# The zip's comment, and so the file's last bytes.
_MARK = b"Iriis backup"
_LONGEST_SMALL_MEMBER = 1 << 16
# What can become of a name between listing and opening it, while Iriis runs.
_GONE = (FileNotFoundError, NotADirectoryError)

Choice = Callable[[PurePosixPath], bool]


class Manifest(BaseModel):
    format: int
    iriis: str
    created: datetime
    migrations: set[int]


def is_backup(file: IO[bytes]) -> bool:
    size = os.fstat(file.fileno()).st_size
    return os.pread(file.fileno(), len(_MARK), max(0, size - len(_MARK))) == _MARK


class Writer:
    def __init__(self, zip: ZipFile, own: os.stat_result) -> None:
        self._zip, self._own = zip, own

    def open(self, name: str, mode: int = stat.S_IFREG | 0o600) -> IO[bytes]:
        # A zip's names are UTF-8, and a file's need not be.
        member = ZipInfo(quote_from_bytes(os.fsencode(name), safe="/ @+,="))
        member.external_attr, member.compress_type = mode << 16, ZIP_DEFLATED
        member._compresslevel = 1  # type: ignore[attr-defined]  # Public only from Python 3.13.
        return self._zip.open(member, "w", force_zip64=True)

    def add_folder(self, name: str, folder: Path, wanted: Choice, follow: Choice) -> None:
        """Both choices are asked of paths within `folder`. A link not followed is kept as one."""

        # By descriptors, so that a folder which is swapped for a link meanwhile leads nowhere.
        def add(parent: int, path: PurePosixPath, above: list[os.stat_result]) -> None:
            member, followed = f"{name}/{path}", follow(path)
            status = os.stat(path.name, dir_fd=parent, follow_symlinks=followed)
            if stat.S_ISLNK(status.st_mode):
                target = os.readlink(path.name, dir_fd=parent)
                with self.open(member, status.st_mode) as link:
                    link.write(os.fsencode(target))
                return
            if not (stat.S_ISDIR(status.st_mode) or stat.S_ISREG(status.st_mode)):
                return
            if any(os.path.samestat(status, each) for each in (self._own, *above)):
                return
            flags = os.O_RDONLY | os.O_NONBLOCK | (0 if followed else os.O_NOFOLLOW)
            with _opened(path.name, flags, parent) as descriptor:
                if stat.S_ISDIR(status.st_mode):
                    self.open(f"{member}/", status.st_mode).close()  # As `unzip` expects.
                    add_all(descriptor, path, [*above, status])
                else:
                    self._add_file(member, descriptor, status.st_mode)

        def add_all(parent: int, path: PurePosixPath, above: list[os.stat_result]) -> None:
            for child in filter(wanted, (path / each for each in sorted(os.listdir(parent)))):
                try:
                    add(parent, child, above)
                except _GONE:
                    continue
                except PermissionError:
                    raise IriisError(
                        f"{folder / child} cannot be read. Make it readable, or move it away."
                    ) from None

        with suppress(*_GONE), _opened(folder, os.O_RDONLY) as top:
            add_all(top, PurePosixPath(), [os.fstat(top)])

    def _add_file(self, member: str, descriptor: int, mode: int) -> None:
        with os.fdopen(descriptor, "rb", closefd=False) as file:
            if not is_backup(file):  # Or each backup kept in the home would hold all before it.
                with self.open(member, mode) as target:
                    shutil.copyfileobj(file, target, CHUNK)


@contextmanager
def write(path: Path, manifest: Manifest) -> Iterator[Writer]:
    """The file appears whole or not at all, readable by its owner alone."""
    if path.exists() and not _is_replaceable(path):
        raise IriisError(f"{path} exists, and is not an Iriis backup. Choose another name.")
    with replacing(path, ".iriis-backup-") as file, ZipFile(file, "w") as zip:
        zip.comment = _MARK
        writer = Writer(zip, os.fstat(file.fileno()))
        with writer.open(MANIFEST) as member:
            member.write(manifest.model_dump_json(indent=2).encode())
        yield writer
    flush(path.parent)


def _is_replaceable(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return path.stat().st_size == 0 or is_backup(file)


class Reader:
    def __init__(self, path: Path, zip: ZipFile) -> None:
        self._path, self._zip = path, zip
        self.manifest = self._read_manifest()
        self._members = {
            self._place(each): each
            for each in zip.infolist()
            if each.filename not in (MANIFEST, DATABASE)
        }

    def database(self) -> IO[bytes]:
        return self._zip.open(DATABASE)

    def names_in(self, name: str) -> set[str]:
        return {place.parts[1] for place in self._members if place.parts[0] == name}

    def extract(self, name: str, folder: Path) -> None:
        """Into a new folder. Links are made last, so that nothing is written through one."""
        folder.mkdir(mode=0o700, parents=True)
        links: dict[Path, bytes] = {}
        for place, member in self._members.items():
            if place.parts[0] != name:
                continue
            path, mode = folder.joinpath(*place.parts[1:]), member.external_attr >> 16
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if stat.S_ISDIR(mode):
                path.mkdir(mode=0o700, exist_ok=True)
            elif stat.S_ISLNK(mode):
                links[path] = self._read_small(member)
            else:
                with self._zip.open(member) as source, path.open("xb") as file:
                    os.fchmod(file.fileno(), mode & 0o755 | 0o600)
                    shutil.copyfileobj(source, file, CHUNK)
        for path, target in links.items():
            if os.path.lexists(path) or not target or b"\0" in target:
                raise self._unsafe(str(path.relative_to(folder)))
            path.symlink_to(os.fsdecode(target))

    def _read_manifest(self) -> Manifest:
        try:
            self._zip.getinfo(DATABASE)
            manifest = Manifest.model_validate_json(self._read_small(self._zip.getinfo(MANIFEST)))
        except (KeyError, ValidationError):
            raise IriisError(
                f"{self._path} is not an Iriis backup. Give a file that `iriis backup` wrote."
            ) from None
        if manifest.format > FORMAT or manifest.migrations - migration_files().keys():
            raise IriisError(
                f"{self._path} was written by a newer Iriis ({manifest.iriis}). "
                "Upgrade to restore it."
            )
        return manifest

    def _read_small(self, member: ZipInfo) -> bytes:
        with self._zip.open(member) as file:
            return file.read(_LONGEST_SMALL_MEMBER)

    def _place(self, member: ZipInfo) -> PurePosixPath:
        parts = os.fsdecode(unquote_to_bytes(member.filename)).removesuffix("/").split("/")
        is_plain = all(part not in ("", ".", "..") and "\0" not in part for part in parts)
        if not is_plain or len(parts) < 2 or parts[0] not in (HOME, WORKSPACES):
            raise self._unsafe(member.filename)
        return PurePosixPath(*parts)

    def _unsafe(self, name: str) -> IriisError:
        return IriisError(
            f"{self._path} has a member with an unsafe name, “{name}”. "
            "Give a file as `iriis backup` wrote it."
        )


@contextmanager
def read(path: Path) -> Iterator[Reader]:
    try:
        with ZipFile(path) as zip:
            yield Reader(path, zip)
    except (BadZipFile, zlib.error, EOFError, NotImplementedError):
        raise IriisError(
            f"{path} is cut short, damaged, or not an Iriis backup. "
            "Copy it again, or give another that `iriis backup` wrote."
        ) from None


@contextmanager
def _opened(path: str | Path, flags: int, parent: int | None = None) -> Iterator[int]:
    descriptor = os.open(path, flags, dir_fd=parent)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
