"""Whether calls reached every file, person or list item that some words name."""

import re
from collections.abc import Sequence

from iriis.agent.claims import people, verbs
from iriis.agent.claims.clauses import FILE_NAME, terms
from iriis.agent.claims.deeds import Deed
from iriis.agent.claims.evidence import Claim
from iriis.agent.claims.words import words

_FILE = re.compile(FILE_NAME)
_FILES = re.compile(
    rf"(?:^(?:\S+ )?|\b(?:to|as|in|into) )(?:(?:both|the|files?) )*"
    rf"({FILE_NAME}(?: and {FILE_NAME})*)"
)
_PEOPLE = re.compile(r"(?:^(?=\w+ (?:has|is|was) )|^\w+ |\bto )(?=(?:both )?(\w+(?: and \w+)*))")
_TOPIC = re.compile(r" (?:about|that|saying|regarding|to say) .*")
_ITEMS = re.compile(r"add(?:ed)? (?!(?:the|an?|to|your|that|this) )(.+?)(?: (?:to|for) .*)?$")
_ADDRESS = re.compile(r"[\w.+-]+@[\w.-]+\w")
# The files named after one of these are read, and it is another that is written.
_FROM_SOURCES = words("merge copy convert compress zip unzip duplicate split export import compile")


def named_in(claim: Claim) -> bool:
    """Whether it says for itself which file or person it is about."""
    is_to_person = _is_message(claim) and terms(claim.text) & people.GIVEN_NAMES
    return bool(_FILE.search(claim.text) or is_to_person)


def misses_file(claim: Claim, done: Sequence[Deed]) -> bool:
    given = " ".join(str(deed.action.arguments) for deed in done).lower()
    if claim.verb in _FROM_SOURCES or "look" in verbs.kinds_of(claim.verb):
        return False
    # An id, a folder or a pattern may stand for any file.
    if "*" in given or not all(deed.files for deed in done):
        return False
    reached = frozenset().union(*(deed.files for deed in done))
    listed = [each.split(" and ") for each in _FILES.findall(claim.text)]
    lists = [{path.rpartition("/")[2] for path in paths} for paths in listed]
    return bool(lists) and not any(names <= reached for names in lists)


def misses_person(
    claim: Claim, done: Sequence[Deed], names: frozenset[str], sources: Sequence[str]
) -> bool:
    """`names`: the capitalised words. `sources`: texts that may say whose an address is."""
    if not _is_message(claim) or not all(deed.addresses for deed in done):
        return False
    addresses = {address for deed in done for address in deed.addresses}
    lists = []
    for listed in _PEOPLE.findall(_TOPIC.sub("", claim.text)):
        named = set(listed.split(" and ")) & (names | people.GIVEN_NAMES)
        # A capital alone does not make a person: "the tickets to Paris".
        if named & people.GIVEN_NAMES or any(name in each for name in named for each in addresses):
            lists.append(named)
    return bool(lists) and not any(_reach(addresses, named, sources) for named in lists)


def misses_item(claim: Claim, done: Sequence[Deed], earlier: Sequence[Deed], request: str) -> bool:
    """Adding milk does not back “I added eggs”, where it was eggs that the owner named."""
    listed = _ITEMS.match(claim.text)
    if not listed or not all("item" in deed.action.arguments for deed in done):
        return False
    known = frozenset().union(*(deed.terms for deed in [*done, *earlier]))
    asked = terms(request)
    items = [terms(item) for item in listed[1].split(" and ")]
    return any(item and item <= asked and not item & known for item in items)


def _is_message(claim: Claim) -> bool:
    return bool(verbs.kinds_of(claim.verb) & {"send", "call"})


def _reach(addresses: set[str], names: set[str], sources: Sequence[str]) -> bool:
    """Each name needs an address that spells it, or a spare one that could be that person's."""
    unspelled = {name for name in names if not any(people.spells(a, name) for a in addresses)}
    spare = {a for a in addresses if not any(people.spells(a, name) for name in names)}
    if len(spare) < len(unspelled) and all(map(people.reaches_one, spare)):
        return False
    return all(
        any(not people.is_anothers(a, name) or _is_given_for(a, name, sources) for a in spare)
        for name in unspelled
    )


def _is_given_for(address: str, name: str, sources: Sequence[str]) -> bool:
    return any(
        address in text
        and name in text
        and not any(people.spells(other, name) for other in _ADDRESS.findall(text))
        for text in map(str.lower, sources)
    )
