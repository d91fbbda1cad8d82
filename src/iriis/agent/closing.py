"""What Iriis itself says at the end of a turn, from the ledger and never from the model."""

import json
import re
from collections.abc import Sequence

from iriis.agent.permission import same_call
from iriis.core.actions import Action
from iriis.core.text import shorten
from iriis.core.tools import OFFER_CHANGES, STUDIO_TOOLS, WORKSPACE_WRITES
from iriis.core.turns import TurnState

INTERRUPTED = "[interrupted]"

_NO_ANSWER = "Sorry, I could not come up with an answer. Please ask again, perhaps in other words."
_NO_REPORT = "Sorry, I could not put an answer together."
_HELD = "I held back the rest of my reply, because my records do not support it."
_NOTHING = "I have not changed anything, and nothing is planned for later."
_NO_CHANGE = "I have not changed anything."
_CUT_OFF = "That is as much as the model writes at once."
_LIMIT = "I stopped at my limit of {steps} steps for one {unit}."
_ONLY_OFFERED = "Your own files stay as they are until you approve the changes in the app."
_ONLY_A_COPY = "That was in a copy of your repository. Your own files are unchanged."
_SAYS_IT_WAITS = re.compile(
    r"\b(?:awaits|awaiting|(?:ready|waiting) for) your (?:review|approval)\b|\buntil you approve\b"
)


def closing_words(state: TurnState, failure: str | None) -> list[str]:
    """The paragraphs that end the reply. `failure` is why no model could finish it."""
    ending = state.steps[-1].ending if state.steps else None
    # What its experts got done is among `done_before`.
    mishaps = [action for action in state.delegated if action.is_setback]
    writes = [
        action
        for action in (*mishaps, *state.done_before, *state.actions)
        if action.is_setback or (action.writes and action.status == "succeeded")
    ]
    if state.turn.mode in ("proposal", "flow"):
        return _account(state.actions)
    if state.turn.interrupted:
        return _account([action for action in writes if action.started and action.is_setback])
    if state.called_off:
        return _account(writes)
    if failure:
        return [*_account(writes), failure]
    # A task may well run again, and "go on" would not reach it.
    in_chat = state.turn.converses
    if ending == "limit":
        limit = _LIMIT.format(steps=len(state.steps), unit="message" if in_chat else "round")
        return [f"{limit} Say “go on” for more." if in_chat else limit, *_account(writes)]
    if ending == "unbacked":
        nothing = _NOTHING if in_chat else _NO_CHANGE
        return [_HELD, *_account(writes)] if writes else [f"{_HELD} {nothing}"]
    if ending == "empty":
        return [_NO_REPORT, *_account(writes)] if writes else [_NO_ANSWER]
    cut_off = f"{_CUT_OFF} Say “go on” for the rest." if in_chat else _CUT_OFF
    setbacks = _account(_setbacks(writes))
    return [*([cut_off] if ending == "cut_off" else []), *setbacks, *_of_the_copy(state, writes)]


def saved_reply(state: TurnState) -> str:
    """What the history keeps: after an interruption, only what was heard, and a note."""
    if not state.turn.interrupted:
        return "".join(sentence.text for sentence in state.sentences)
    heard = len(state.sentences) if state.turn.heard is None else state.turn.heard
    said = [each.text for each in state.sentences[:heard] if each.step is not None]
    # Iriis's own words tell what became of an action, so they stay even if they went unheard.
    own = ["\n\n" + each.text.strip() for each in state.sentences if each.step is None]
    return f"{''.join(said).rstrip()} {INTERRUPTED}{''.join(own)}".lstrip()


def account_of(actions: Sequence[Action], *, with_successes: bool) -> list[str]:
    """For work of several turns: what did not go through, and if need be what did."""
    writes = [e for e in actions if e.is_setback or (e.writes and e.status == "succeeded")]
    return _account(writes if with_successes else _setbacks(writes))


def without_details(reply: str, actions: Sequence[Action]) -> str:
    """The reply, less the arguments and results that Iriis's own account of the calls quotes."""
    for action in actions:
        reply = reply.replace(code(describe_call(action)), code(action.tool))
        reply = reply.replace(_tool_said(action), "")
    return reply


def _of_the_copy(state: TurnState, writes: Sequence[Action]) -> list[str]:
    """“I fixed the typo” is true of a workspace, but would be taken to be of the owner's files."""
    done = {each.tool for each in writes if each.status == "succeeded"}
    if OFFER_CHANGES in done:
        return [] if _SAYS_IT_WAITS.search(saved_reply(state)) else [_ONLY_OFFERED]
    return [_ONLY_A_COPY] if done & (WORKSPACE_WRITES - {"open_workspace"}) else []


def _setbacks(writes: Sequence[Action]) -> list[Action]:
    """The writes that did not go through, except where the same call later succeeded."""
    return [
        action
        for place, action in enumerate(writes)
        if action.status != "succeeded"
        and (action.status == "unknown" or not _made_good(action, writes[place + 1 :]))
    ]


def _made_good(failed: Action, later: Sequence[Action]) -> bool:
    done = [each for each in later if each.status == "succeeded"]
    return any(same_call(each, failed) or _same_file(each, failed) for each in done)


def _same_file(one: Action, other: Action) -> bool:
    """The studio tells a model how to mend a call, and the second try is the same file."""
    titles = [each.arguments.get("title") or each.arguments.get("name") for each in (one, other)]
    return one.tool in STUDIO_TOOLS and one.tool == other.tool and titles[0] == titles[1]


def _account(actions: Sequence[Action]) -> list[str]:
    return [_line(action) for action in actions]


def _line(action: Action) -> str:
    call = code(describe_call(action))
    match action.status:
        case "succeeded":
            return f"This succeeded: {call}."
        case "failed":
            return f"This failed: {call}.{_tool_said(action)}"
        case "unknown" | "started":
            return (
                f"The outcome of this is unknown: {call}. It was cut off, so it may or may not "
                "have happened. Please check before you ask for it again."
            )
        case "declined" | "intended":
            return f"This was not done: {call}. {action.result}"


def _tool_said(action: Action) -> str:
    return f" The tool said: {code(shorten(action.result, 200))}"


def describe_call(action: Action) -> str:
    if action.erased:
        return action.tool
    arguments = ", ".join(
        f"{name}: {shorten(json.dumps(value, ensure_ascii=False), 60)}"
        for name, value in action.arguments.items()
    )
    return f"{action.tool}({shorten(arguments, 200)})"


def code(text: str) -> str:
    """As inline code, so that nothing in a tool's words can become a link or an image."""
    return "`" + " ".join(text.replace("`", "'").split()) + "`"
