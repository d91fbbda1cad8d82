"""Whether a sentence hands the owner a file that does not exist."""

import re

from iriis.agent.claims.evidence import Evidence
from iriis.core.handles import attached, marked, mentioned

_ENDING = r"\.(?:pdf|docx?|xlsx?|pptx?|csv|png|jpe?g|svg|zip|mp3|mp4)\b"
# No client can open these, but models write them for files that they imagine.
_DEAD_LINK = re.compile(
    rf"\]\(\s*<?(?:(?:sandbox|attachment):|(?:file:)?(?!\w+:|//|www\.)[^)\s]*{_ENDING})", re.I
)
_HERE = r"(?:here(?:['’]s| is| are)|attached (?:is|are)|download|(?:find|I|I['’]ve|have) attached)"
_WHICH = r"(?::?\s+(?:your|the|an?|new|updated|finished|final|full|requested|file|document))*"
_READY = r"\s+(?:is|are)\s+(?:now\s+)?(?:attached|ready|below|available (?:for|to) download)"
_NAME = rf"[*`\"“]*(?P<name>[\w()+-][\w.()+-]*{_ENDING})[*`\"”]*"
_KIND = (
    r"(?:PDF|Word (?:doc|document|file)|Excel (?:file|workbook)|PowerPoint|slide deck|spreadsheet)"
)
# A part of a media type, and the words for it.
_TYPES = {
    "pdf": "pdf",
    "word": "word",
    "sheet": "excel|spreadsheet",
    "presentation": "powerpoint|slide|deck|presentation",
    "image/": "chart|graph|plot|sketch|diagram|image",
}
# These may be written out in the reply itself, so only words like "attached" make them files.
_ANY_KIND = (
    r"(?:chart|graph|plot|sketch|diagram|image|file|document|report|presentation|slides|deck)"
)
_ONLY_ABOUT = r"(?!['’]s|[ -](?!for\b|of\b|with\b|you\b|that\b|file\b|here\b|below\b|now\b)\w)"
_BY_NAME = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"\b{_HERE}{_WHICH}(?:\s+\w+[:,])?:?\s+{_NAME}(?!:?[ \t]+[a-z]+:|:|['’]s)",
        rf"(?<![\w./]){_NAME}{_READY}",
    )
]
_BY_KIND = re.compile(
    rf"\b{_HERE}{_WHICH}\s+{_KIND}{_ONLY_ABOUT}|\b(?:your|the) {_KIND}{_READY}"
    rf"|^\W*(?:your|the) {_ANY_KIND} (?:is|are) (?:now )?"
    r"(?:attached(?! to (?!this))|ready (?:to|for) download)",
    re.I,
)
_NOT_GIVEN = re.compile(
    r"\?\W*$|n['’]t\b|\b(?:not|no|cannot|if|once|when|until|how to|from)\b", re.I
)


def names_missing_file(sentence: str, spoken: str, evidence: Evidence) -> bool:
    """`spoken` is the sentence without its code, drafts and quotations."""
    known = {file.id for file in evidence.files}
    # A client takes a marker for a file wherever it stands.
    if not known.issuperset(mentioned(spoken) + marked(sentence)) or _DEAD_LINK.search(spoken):
        return True
    if _NOT_GIVEN.search(spoken):
        return False
    done = [each for each in (*evidence.actions, *evidence.earlier) if each.status == "succeeded"]
    for found in filter(None, (pattern.search(spoken) for pattern in _BY_NAME)):
        sources = [file.name for file in evidence.files]
        sources += [f"{each.arguments} {each.result}" for each in done]
        name = re.compile(rf"(?<![^\W_]){re.escape(found['name'])}", re.I)
        return not any(map(name.search, sources))
    given = _BY_KIND.search(spoken)
    return given is not None and not marked(sentence) and not _could_give(given[0], evidence)


def _could_give(handing: str, evidence: Evidence) -> bool:
    """What the owner has just attached is not the file that they asked to have made of it."""
    if any(each.status == "succeeded" and each.tool != "inspect_file" for each in evidence.actions):
        return True
    theirs = attached(evidence.request)
    kind = next((kind for kind, said in _TYPES.items() if re.search(said, handing, re.I)), "")
    return any(file.id not in theirs and kind in file.media_type for file in evidence.files)
