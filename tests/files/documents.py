"""Makes small office files, and reads them in this process."""

import io
import zipfile
from importlib import import_module

import pytest

from iriis.core.errors import FileError
from iriis.files.kinds import media_type_of, reader_of
from iriis.files.pieces import Source

RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PREFIXES = ("w", "r", "a", "m", "mc", "wp", "c", "dgm", "office", "text", "table", "draw", "svg")
SPACES = " ".join(f'xmlns:{p}="urn:{p.replace("draw", "drawing")}"' for p in PREFIXES)


def pieces_of(folder, name, data):
    path = folder / "upload"
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    kind = media_type_of(path, name)
    reader = import_module(f"iriis.files.readers.{reader_of(kind)}")
    return reader.read(Source(path, name, kind, folder, folder))


def text_of(folder, name, data):
    return "\n".join(piece.text for piece in pieces_of(folder, name, data))


def refusal_of(folder, name, data):
    with pytest.raises(FileError) as caught:
        text_of(folder, name, data)
    return str(caught.value)


def zipped(parts):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else None)
    return data.getvalue()


def saved(document):
    data = io.BytesIO()
    document.save(data)
    return data.getvalue()


def xml(root, inside):
    return f'<{root} xmlns="urn:main" {SPACES}>{inside}</{root}>'


def relations(**targets):
    """Each is named for its kind, which is also its id."""
    return xml(
        "Relationships",
        "".join(
            f'<Relationship Id="{kind}" Type="{RELATIONS}/{kind}" Target="{target}" '
            f'TargetMode="{"External" if ":" in target else "Internal"}"/>'
            for kind, target in targets.items()
        ),
    )


def office(main, content, **parts):
    folder, name = main.split("/")
    targets = {kind: text if text[:4] == "http" else f"{kind}.xml" for kind, text in parts.items()}
    return zipped(
        {
            "[Content_Types].xml": "<Types/>",
            "_rels/.rels": relations(officeDocument=main),
            main: content,
            f"{folder}/_rels/{name}.rels": relations(**targets),
            **{f"{folder}/{kind}.xml": text for kind, text in parts.items()},
        }
    )


def open_document(kind, body, manifest=""):
    inside = f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    return zipped(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "content.xml": xml("office:document-content", inside),
            "META-INF/manifest.xml": xml("manifest", manifest),
        }
    )


def compound(*streams):
    """The header and the directory of an old Office file, with no content."""
    entries = (name.encode("utf-16-le").ljust(128, b"\0") for name in ("Root Entry", *streams))
    return b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1".ljust(512, b"\0") + b"".join(entries)
