"""Builds the prompt for one step, sized to the model that will read it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from iriis.agent import history as past
from iriis.agent.attachments import Attachments
from iriis.agent.few_tools import few_tools
from iriis.agent.memory_block import memory_block
from iriis.agent.policy import Policy
from iriis.agent.results import (
    RESULT_CHARACTERS,
    SHORT_RESULT_CHARACTERS,
    clip,
    clip_arguments,
    result_of,
)
from iriis.agent.role import Role
from iriis.core.messages import (
    AssistantMessage,
    Budget,
    Message,
    Prompt,
    ToolSpec,
    UserMessage,
    message_tokens,
)
from iriis.core.mind import InMind
from iriis.core.prompts import prompt
from iriis.core.text import estimate_tokens
from iriis.core.turns import History, TurnState

MOST_TOOLS = 64

_TURN_CHARACTERS = 60_000
_RECENT_RESULTS = 3
_TOOLS_SHARE = 0.45
_ATTACHMENTS_SHARE = 0.65
_SUMMARY_SHARE = 0.15
# Kept free for the last exchange, however large the turn itself grows.
_HISTORY_SHARE = 0.1
_USUAL_HISTORY_SHARE = 0.8


@dataclass(frozen=True)
class Context:
    """`tools` are in order of relevance, since a small model is offered only the first few."""

    state: TurnState
    history: History
    tools: Sequence[ToolSpec]
    policy: Policy
    now: datetime
    in_mind: InMind = field(default_factory=InMind)
    attachments: Attachments = field(default_factory=Attachments)
    role: Role | None = None


@dataclass(frozen=True)
class Fitted:
    """`history_room` is what history has beside an ordinary turn, whatever the size of this one."""

    prompt: Prompt
    history_room: int


def fit(context: Context, budget: Budget, said: str = "") -> Fitted:
    """`said` is what the owner already has of this step, from an attempt that was cut off."""
    block = memory_block(context.in_mind, context.now, budget.tokens)
    offered = context.tools if context.policy.offers_tools(context.state.steps) else ()
    tools = _fit_tools(offered, context.state.turn.request, budget)
    early, told, late = _placed(block.recalled, budget, bool(tools))
    if context.state.turn.voice:
        early = "\n\n".join(filter(None, (prompt(__file__, "spoken"), early)))
    steady = block.steady
    if role := context.role:
        steady = "\n\n".join(filter(None, (steady, role.instructions(budget))))
        early = "\n\n".join(filter(None, (early, role.knowledge(budget))))
    system = _system(steady, context.history.summary, early, context.now, budget, said)
    room = budget.tokens - estimate_tokens(system + late) - _tokens(told)
    room -= sum(tool.tokens for tool in tools)
    usual_room = min(int(room * _USUAL_HISTORY_SHARE), past.HISTORY_TOKENS)
    files = context.attachments.shown(int(room * _ATTACHMENTS_SHARE), budget)
    lead = "".join(f"{part}\n\n" for part in (late, files.text) if part)
    lead = lead and f"{lead}The owner's message:\n"
    if lead:
        room -= message_tokens(replace(files, text=lead.removeprefix(late)))

    reserved = int(room * _HISTORY_SHARE) if context.history.exchanges else 0
    for turn in _ever_shorter(context):
        if _tokens(turn) <= room - reserved:
            break
    earlier = past.recent(context.history.exchanges, min(room - _tokens(turn), past.HISTORY_TOKENS))
    turn[0] = UserMessage(lead + turn[0].text, files.images)
    return Fitted(Prompt(system, (*told, *earlier, *turn), tools), usual_room)


def greeting(tools: Sequence[ToolSpec], in_mind: InMind, now: datetime, budget: Budget) -> Prompt:
    """A prompt that begins as every real one does, to fill a local model's prefix cache."""
    system = _system(memory_block(in_mind, now, budget.tokens).steady, "", "", now, budget, "")
    return Prompt(system, (UserMessage("Hello!"),), _fit_tools(tools, "", budget))


def _placed(notes: str, budget: Budget, has_tools: bool) -> tuple[str, tuple[Message, ...], str]:
    """The notes as one of: system text, an opening exchange, or a lead to the owner's message."""
    if not budget.tiny:
        # A local model reads everything anew from the first change on, so there they go last.
        return ("", (), notes) if budget.local else (notes, (), "")
    # A tiny one takes a lead for part of the message, and denies knowing what the system text
    # says. It answers from an exchange, but then also answers in words where a call is due.
    if has_tools or not notes:
        return notes, (), ""
    told = UserMessage(f"I am the owner. {notes}")
    return "", (told, AssistantMessage(prompt(__file__, "noted"))), ""


def _system(
    steady: str, summary: str, recalled: str, now: datetime, budget: Budget, said: str
) -> str:
    """What changes least comes first, for the providers' prefix caches."""
    # A tiny model would begin its replies with the tag. Each wrapper still says what it is.
    outside = "" if budget.tiny else prompt(__file__, "outside")
    parts = [prompt(__file__, "system"), outside, steady]
    if summary:
        summary = clip(summary, int(budget.tokens * _SUMMARY_SHARE * 3))
        parts.append(f"Summary of the earlier conversation:\n{summary}")
    parts.append(recalled)
    # A local model would have to read the whole history again each time the minute changed.
    clock = "" if budget.local else f", {now:%H:%M}"
    parts.append(f"It is {now:%A %d %B %Y}{clock} ({now.tzinfo}).")
    if said:
        parts.append(prompt(__file__, "cut_off").format(said=said[-budget.tokens // 2 :]))
    return "\n\n".join(filter(None, parts))


def _fit_tools(tools: Sequence[ToolSpec], message: str, budget: Budget) -> tuple[ToolSpec, ...]:
    room = int(budget.tokens * _TOOLS_SHARE)
    kept: list[ToolSpec] = []
    for tool in few_tools(tools, message) if budget.tiny else tools:
        if len(kept) < MOST_TOOLS and tool.tokens <= room:
            kept.append(tool)
            room -= tool.tokens
    return tuple(kept)


def _ever_shorter(context: Context) -> Iterator[list[Message]]:
    """This turn's messages, then ever more compact versions of them."""
    state = context.state
    whole = len(state.turn.text)
    output = sum(min(len(action.result), RESULT_CHARACTERS) for action in state.actions)
    if output <= _TURN_CHARACTERS:
        yield _turn(context, whole, RESULT_CHARACTERS, RESULT_CHARACTERS)
    yield _turn(context, whole, SHORT_RESULT_CHARACTERS, RESULT_CHARACTERS)
    # From here on the longest texts give way first, whoever wrote them.
    limit = max(whole, RESULT_CHARACTERS)
    while (limit := limit * 3 // 4) > 40:
        recent = min(limit, RESULT_CHARACTERS)
        yield _turn(context, max(limit, 500), recent // 3, recent, arguments=recent)


def _turn(
    context: Context, asked: int, older: int, recent: int, arguments: int | None = None
) -> list[Message]:
    """Each limit is in characters. Results shrink, but no call ever loses its result."""
    state = context.state
    limits = {action.id: recent for action in state.actions[-_RECENT_RESULTS:]}
    messages: list[Message] = [UserMessage(clip(state.turn.text, asked))]
    if state.seen:
        messages += [AssistantMessage(state.seen), UserMessage(prompt(__file__, "follow_up"))]
    for step in state.steps:
        messages += _interjections(state, step.number, asked)
        if step.ending == "unbacked":
            messages.append(AssistantMessage(f"{step.message.text} {step.held}".lstrip()))
            messages.append(UserMessage(prompt(__file__, "unbacked").format(sentence=step.held)))
            continue
        if not step.message.text and not step.message.calls:
            continue
        calls = step.message.calls
        if arguments:
            calls = tuple(clip_arguments(call, arguments) for call in calls)
        messages.append(replace(step.message, calls=calls))
        actions = [action for action in state.actions if action.step == step.number]
        messages += [
            result_of(call, action, limits.get(action.id, older))
            for call, action in zip(calls, actions, strict=True)
        ]
    messages += _interjections(state, len(state.steps), asked)
    if not context.policy.offers_tools(state.steps):
        note = "empty" if state.steps[-1].ending == "empty" else "last_step"
        messages.append(UserMessage(prompt(__file__, note)))
    return messages


def _interjections(state: TurnState, step: int, limit: int) -> list[Message]:
    told = [each.text for each in state.interjections if each.step == step]
    words = prompt(__file__, "interjection")
    return [UserMessage(words.format(text=clip(text, max(limit, 2000)))) for text in told]


def _tokens(messages: Sequence[Message]) -> int:
    return sum(map(message_tokens, messages))
