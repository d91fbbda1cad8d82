"""The zip of XML parts that an Office or OpenDocument file is, opened with guards."""

import posixpath
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, TypeAlias
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from lxml import etree  # type: ignore[import-untyped]

from iriis.core.errors import FileError
from iriis.files.readers.refused import CUT_SHORT, ENCRYPTED, EXPANDS

Element: TypeAlias = Any  # lxml has no types.

# libxml2 itself stops entities that multiply.
SAFE_XML = {
    "resolve_entities": "internal",
    "no_network": True,
    "load_dtd": False,
    "remove_comments": True,
    "remove_pis": True,
}

_FREE_BYTES = 30_000_000
_MOST_TIMES_PACKED = 100
_LARGEST_WHOLE_PART = 64_000_000


@dataclass(frozen=True)
class Relation:
    """`target` is the name of a part, or an address that is never followed."""

    kind: str
    target: str


class Package:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._parts = {e.filename.replace("\\", "/").lower(): e for e in archive.infolist()}
        self._opened: set[str] = set()
        self._allowance = _FREE_BYTES
        self._relations: dict[str, dict[str, Relation]] = {}

    def __contains__(self, part: str) -> bool:
        return part.lower() in self._parts

    def open(self, part: str, *, whole: bool = False) -> IO[bytes]:
        """A part never gives more than the size that it declares, so that size is checked."""
        if part not in self:
            raise FileError(CUT_SHORT)
        entry = self._parts[part.lower()]
        if entry.flag_bits & 1:
            raise FileError(ENCRYPTED)
        if entry.filename not in self._opened:
            self._opened.add(entry.filename)
            self._allowance += entry.compress_size * _MOST_TIMES_PACKED
        self._allowance -= entry.file_size
        # Other methods of packing expand a block whole, however large it turns out.
        if self._allowance < 0 or entry.compress_type > ZIP_DEFLATED:
            raise FileError(EXPANDS)
        if whole and entry.file_size > _LARGEST_WHOLE_PART:
            raise FileError(EXPANDS)
        return self._archive.open(entry)

    def xml(self, part: str) -> Element:
        with self.open(part, whole=True) as stream:
            return etree.fromstring(stream.read(), etree.XMLParser(**SAFE_XML))

    def stream(self, part: str, *names: str, under: str = "") -> Iterator[Element]:
        """Each element so named, whose parent is `under` if given. It is forgotten after use."""
        with self.open(part) as stream:
            for _, element in etree.iterparse(stream, tag=[f"{{*}}{n}" for n in names], **SAFE_XML):
                parent = element.getparent()
                if parent is not None and under in ("", name_of(parent)):
                    yield element
                    element.clear()
                    while element.getprevious() is not None:
                        del parent[0]

    def relations(self, part: str) -> dict[str, Relation]:
        if part not in self._relations:
            folder, name = posixpath.split(part)
            listing = posixpath.join(folder, "_rels", name + ".rels")
            found = self._relations[part] = {}
            for each in self.xml(listing) if listing in self else ():
                target = each.get("Target", "")
                if each.get("TargetMode") != "External":
                    target = posixpath.normpath(posixpath.join("/", folder, unquote(target)))[1:]
                found[each.get("Id")] = Relation(each.get("Type", "").rpartition("/")[2], target)
        return self._relations[part]

    def target(self, part: str, identifier: str) -> str:
        relation = self.relations(part).get(identifier)
        return relation.target if relation else ""

    def related(self, part: str, *kinds: str) -> list[str]:
        relations = self.relations(part).values()
        return [each.target for each in relations if each.kind in kinds and each.target in self]

    def main_part(self) -> str:
        return next(iter(self.related("", "officeDocument")), "missing")


@contextmanager
def opened(path: Path) -> Iterator[Package]:
    try:
        with naming_xml_faults(), ZipFile(path) as archive:
            yield Package(archive)
    except (BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, UnicodeError):
        raise FileError(CUT_SHORT) from None


@contextmanager
def naming_xml_faults() -> Iterator[None]:
    try:
        yield
    except etree.XMLSyntaxError as error:
        fault = str(error).lower()
        if any(sign in fault for sign in ("amplification", "entity reference loop", "huge")):
            raise FileError(EXPANDS) from None
        raise FileError(CUT_SHORT) from None


# Namespaces differ between editions of a format, and names do not. So only names are compared.
def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element | None, name: str) -> str:
    """One with a namespace wins over one without, as `r:id` does over `id`."""
    if element is None:
        return ""
    spaced = (value for key, value in element.items() if key.endswith("}" + name))
    return str(next(spaced, element.get(name, "")))


def find(element: Element | None, path: str) -> Element | None:
    return next(iter(find_all(element, path)), None)


def find_all(element: Element | None, path: str) -> list[Element]:
    """`path` is like `pPr/numPr`, or `.//t` for any depth."""
    if element is None:
        return []
    steps = (step if step in ("", ".", "*") else "{*}" + step for step in path.split("/"))
    return list(element.iterfind("/".join(steps)))


def value(element: Element | None, path: str) -> str:
    return attribute(find(element, path), "val")


def whole_number(text: str | None, default: int = 0) -> int:
    try:
        return int(text or default)
    except ValueError:
        return default
