"""What a tool can do to the world, and so whether the owner is asked first."""

import re

from mcp.types import ToolAnnotations

from iriis.core.actions import Effect, Tier

_VERBS: dict[Effect, str] = {
    "destructive": """
        delete remove drop destroy erase purge wipe clear truncate kill terminate revoke cancel
        reset overwrite uninstall unlink rm prune discard trash forget exec execute run eval shell
        bash command pay buy purchase transfer withdraw refund charge sell ban shutdown reboot
    """,
    "write": """
        create add insert append update edit modify change set put patch write save store remember
        send post publish reply forward share upload submit notify invite book reserve schedule
        move rename copy replace apply merge push commit deploy install assign mark archive
        restore start stop restart pause resume enable disable toggle turn lock unlock close
        approve reject accept decline subscribe unsubscribe import sync make generate place
        play press click fill remind trigger register dial launch mute attach grant complete
    """,
    "read": """
        get list search find fetch read describe show view look lookup inspect check count recall
        calculate compute browse peek preview stat info status tree diff echo ping retrieve
        summarize summarise explain compare
    """,
}
_EFFECT_OF_VERB = {verb: effect for effect, verbs in _VERBS.items() for verb in verbs.split()}
_WEAKEST_FIRST: tuple[Effect, ...] = ("read", "write", "destructive")


def words_in(name: str) -> list[str]:
    """`getHTTPStatus`, `get-http-status` and `get_http_status` all give the same three words."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)]


def effect_of(name: str, annotations: ToolAnnotations | None = None) -> Effect:
    """The strongest verb in the name decides. A server's word can raise that, never lower it."""
    found = [_EFFECT_OF_VERB[word] for word in words_in(name) if word in _EFFECT_OF_VERB]
    found = found or ["destructive"]
    if annotations and annotations.read_only_hint is False:
        found.append("write")
    if annotations and annotations.destructive_hint and not annotations.read_only_hint:
        found.append("destructive")
    return max(found, key=_WEAKEST_FIRST.index)


def default_tier(effect: Effect) -> Tier:
    return "auto" if effect == "read" else "confirm"
