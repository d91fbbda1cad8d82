"""What a tool call amounts to, going by the words of its name and arguments."""

import re
from dataclasses import dataclass

from iriis.agent.claims import verbs
from iriis.agent.claims.clauses import FILE_NAME, terms
from iriis.agent.claims.words import PLACES, words
from iriis.core.actions import Action
from iriis.core.delegations import KEEP_NOTE

_READ_AT_MOST = 2000
# As `tools.effects.words_in`, whose module would bring the whole MCP client with it.
_NAME_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_COMMAND_KEYS = words("command cmd command_line commands script code sql")
_INTENT_KEYS = _COMMAND_KEYS | words(
    "purpose action operation service method status state response"
)
_TARGET_KEYS = words("to recipient recipients channel path file item entity_id name title id")
_ADDRESS_KEYS = words("to cc bcc recipient recipients")
_READING = words("get list find show view describe recall calculate count lookup status")
_MEMORY = words("memory remember memorize memorise")
# Nouns in a tool's name that are spelled like verbs: `delete_email` sends nothing.
_NOUNS = words("email mail message text file post comment order issue list label note slack sms")

# What creating one of these amounts to.
_MAKING = {
    "send": words("message comment post tweet reply invitation review issue ticket request return"),
    "book": words("booking reservation appointment event ride"),
    "schedule": words("event meeting appointment calendar reminder task"),
    "remind": words("reminder alarm timer"),
    "pay": words("order payment transfer charge refund purchase invoice"),
    "call": words("call"),
}
_KIND_OF_NAME = {
    "pay": words("money payment"),
    "book": words("check checkin"),
    "switch": words("queue next previous"),
}
_KIND_OF_KEY = {
    "send": words("attendee invitee guest notify"),
    "attach": words("attachment attach file"),
    "remind": words("reminder due alarm"),
}
_KIND_OF_COMMAND = {
    "delete": words("rm rmdir unlink truncate"),
    "move": words("mv"),
    "save": words("cp rsync tar tee wget scp"),
    "send": words("sendmail mutt"),
    "cancel": words("pkill killall"),
}


@dataclass(frozen=True)
class Deed:
    action: Action
    kinds: frozenset[str]
    places: frozenset[str]
    terms: frozenset[str]
    target: frozenset[str]  # Who or what it was done to.
    files: frozenset[str]  # The names, without folders, in its arguments and result.
    addresses: frozenset[str]
    ways: frozenset[str]  # The words that say which way it went, such as "off".
    shown: frozenset[str]  # What its result says has been done, as base forms.
    is_memory: bool
    is_draft: bool
    is_open: bool  # A command, or a name with no known verb: it could have done many things.


def places_of(nouns: frozenset[str]) -> frozenset[str]:
    return frozenset(place for place, members in PLACES.items() if members & nouns)


def deed_of(action: Action) -> Deed:
    name = [word.lower() for word in _NAME_WORD.findall(action.tool)]
    own = _own_words(action.tool)
    nouns = terms(" ".join(name))
    given = {k.lower(): str(v)[:_READ_AT_MOST] for k, v in action.arguments.items() if v}
    known = [word for word in own if word in verbs.KINDS]
    named = [word for word in known if word not in _NOUNS][:1] or known[:1]
    if "and" in own or "or" in own:
        named = known
    is_command = bool(_COMMAND_KEYS & given.keys())
    wanted = " ".join(given[key] for key in _INTENT_KEYS & given.keys())
    intent = terms(wanted)
    if not named:
        intent |= terms(action.result[:200])
    if is_command or own[-1:] == ["service"]:
        named = ["run"]
    kinds = {
        kind for word in (*named, *intent) for kind in verbs.kinds_of(verbs.past(word) or word)
    }
    kinds |= _matching(_KIND_OF_COMMAND, intent)
    kinds |= _matching(_KIND_OF_NAME, terms(" ".join(own)) if action.writes else frozenset())
    is_draft = "draft" in nouns and not {"send", "delete", "publish"} & set(own)
    if is_draft:
        kinds = {"add", "save", "edit"}
    elif named == ["post"] and not nouns & ((_MAKING["send"] | PLACES["messages"]) - {"post"}):
        kinds |= {"add"}  # It may be the method of a web request, as in `post_page`.
    elif kinds & {"add", "schedule", "book"} or named in ([], ["request"]):
        kinds |= _matching(_MAKING, terms(" ".join(own)))
    kinds |= _matching(
        _KIND_OF_KEY, terms(" ".join(k for k, v in given.items() if not v.isdigit()))
    )
    kinds |= _kinds_of_labels(given)
    targets = [given[key] for key in _TARGET_KEYS & given.keys()] or list(given.values())
    result = terms(action.result[:_READ_AT_MOST])
    target = re.sub(r"@[\w.-]+|(?<![\w.-])[\w.-]*/|\.\w{2,4}\b", " ", " ".join(targets))
    files = re.findall(FILE_NAME, " ".join([*targets, *given.values()]).lower().replace("/", " "))
    if files:
        files += re.findall(FILE_NAME, action.result[:_READ_AT_MOST].lower().replace("/", " "))
    addressed = ",".join(given[key] for key in _ADDRESS_KEYS & given.keys()).lower()
    return Deed(
        action=action,
        kinds=frozenset(kinds),
        places=frozenset() if is_command else places_of(nouns),
        terms=nouns | result | terms(" ".join(given.values())),
        target=terms(target) or frozenset(target.lower().split()),
        files=frozenset(files),
        addresses=frozenset(each.strip("[]'\" ") for each in re.split("[,;]", addressed)) - {""},
        ways=frozenset(re.findall("[a-z]+", wanted.lower()) or own),
        shown=frozenset(map(verbs.past, result)) - {""},
        is_memory=bool(nouns & _MEMORY) or action.tool in ("forget", KEEP_NOTE),
        is_draft=is_draft,
        is_open=is_command or not named or named == ["run"] or "trigger" in named,
    )


def is_named_as_read(tool: str) -> bool:
    own = _own_words(tool)
    known = [w for w in own if w in _READING or (w in verbs.KINDS and w not in _NOUNS)]
    looks = [word in _READING or verbs.kinds_of(word) == {"look"} for word in known]
    return bool(looks) and (all(looks) if "and" in own else looks[0])


def _own_words(tool: str) -> list[str]:
    return [word.lower() for word in _NAME_WORD.findall(tool.rpartition("__")[2])]


def _kinds_of_labels(given: dict[str, str]) -> set[str]:
    """Mail is archived and binned by changing its labels."""
    kinds = set()
    for key, value in given.items():
        if "label" in key and key.startswith("remove") and "inbox" in value.lower():
            kinds.add("move")
        if "label" in key and key.startswith("add") and "trash" in value.lower():
            kinds.add("delete")
    return kinds


def _matching(table: dict[str, frozenset[str]], found: frozenset[str]) -> set[str]:
    return {kind for kind, members in table.items() if members & found}


def makes_good(later: Deed, failed: Deed) -> bool:
    """Whether a call that succeeded was another try at one that did not."""
    shared = len(later.target & failed.target)
    same_target = 2 * shared > min(len(later.target), len(failed.target)) or not failed.target
    same_work = later.action.tool == failed.action.tool or bool(later.kinds & failed.kinds)
    return same_work and same_target and later.is_memory == failed.is_memory
