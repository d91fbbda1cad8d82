"""What a tool can do to the world, and so whether the owner is asked first."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import TYPE_CHECKING

from iriis.core.actions import Effect, Tier

if TYPE_CHECKING:  # The SDK would triple the time that `iriis chat` takes to start.
    from mcp.types import ToolAnnotations

_VERBS: dict[Effect, str] = {
    "destructive": """
        delete del remove drop destroy erase purge wipe clear truncate kill terminate revoke cancel
        reset overwrite uninstall unlink rm prune discard trash forget exec execute run eval shell
        bash command pay buy purchase transfer withdraw refund charge sell ban shutdown reboot
        evaluate flush expire evict expunge revert rollback deactivate unpublish pop consume query
    """,
    "write": """
        create add insert append update edit modify change set put patch write save store remember
        send post publish reply forward share upload submit notify invite book reserve schedule
        move rename copy replace apply merge push commit deploy install assign mark archive
        restore start stop restart pause resume enable disable toggle turn lock unlock close
        approve reject accept decline subscribe unsubscribe import sync make generate place
        play press click fill remind trigger register dial launch mute attach grant complete
        upsert increment decrement bump checkout checkin navigate refresh fix resolve activate
        acknowledge ack dismiss rotate renew regenerate ensure reorder rebuild rerun retry
    """,
    "read": """
        get list search find fetch read describe show view look lookup inspect check count recall
        calculate compute browse peek preview stat info status tree diff echo ping retrieve
        summarize summarise explain compare
    """,
}
_EFFECT_OF_VERB = {verb: effect for effect, verbs in _VERBS.items() for verb in verbs.split()}
_WEAKEST_FIRST: tuple[Effect, ...] = ("read", "write", "destructive")

# These are verbs wherever they stand. The other reading words may be what an unknown verb acts
# on, as in `sort_list`, so they count only where nothing but a subject can have come before.
_ONLY_VERBS = {"get", "describe", "retrieve", "inspect", "summarize", "summarise"}
_SUBJECTS = """
    git github gitlab slack jira confluence notion linear google gmail drive gdrive calendar maps
    brave tavily exa firecrawl web browser directory file files memory kubectl docker pods
    namespaces events system server api obsidian todoist aws
"""
_JOINERS = {"and", "or", "then", "n"}
_NOT_READS = {("check", each) for each in ("in", "out", "off", "into", "item", "box", "checkbox")}
_NOT_READS |= {("list", "item"), ("count", "up"), ("count", "down"), ("for", "sale")}


def words_in(name: str) -> list[str]:
    """`getHTTPStatus`, `get-http-status` and `get_http_status` all give the same three words."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)]


def effect_of(name: str, annotations: "ToolAnnotations | None" = None) -> Effect:
    """The strongest verb in the name decides. A server's word can raise that, never lower it."""
    words = words_in(name)
    found = [_EFFECT_OF_VERB[word] for word in words if word in _EFFECT_OF_VERB]
    if not found or (strongest(found) == "read" and not _only_reads(words)):
        found.append("destructive")
    if annotations and annotations.read_only_hint is False:
        found.append("write")
    if annotations and annotations.destructive_hint and not annotations.read_only_hint:
        found.append("destructive")
    return strongest(found)


def _only_reads(words: list[str]) -> bool:
    """Whether the reading words of a name are really its verbs, and its only ones."""
    for pair in pairwise(words):
        if pair in _NOT_READS or (pair[0] in _JOINERS and pair[1] not in _EFFECT_OF_VERB):
            return False
    first = next(index for index, word in enumerate(words) if word in _EFFECT_OF_VERB)
    before, verb, after = words[:first], words[first], words[first + 1 :]
    if _JOINERS.intersection(before) or (verb == "check" and after[-1:] in (["in"], ["out"])):
        return False
    if verb in ("status", "info", "stat", "tree") and after:
        return after[-1] in _EFFECT_OF_VERB  # The noun comes first, as in `status_flip`.
    return verb in _ONLY_VERBS or set(before) <= set(_SUBJECTS.split())


def strongest(effects: Iterable[Effect]) -> Effect:
    return max(effects, key=_WEAKEST_FIRST.index)


def default_tier(effect: Effect) -> Tier:
    return "auto" if effect == "read" else "confirm"
