"""The prompt that folds old exchanges into a conversation's rolling summary."""

from iriis.core.messages import Budget, Prompt, UserMessage
from iriis.core.prompts import prompt
from iriis.core.text import estimate_tokens, shorten
from iriis.core.turns import Exchange, History

SUMMARY_CHARACTERS = 2_000

_MOST_TOKENS = 6_000


def summary_prompt(due: History, budget: Budget) -> tuple[Prompt, int]:
    """As many of the exchanges as fit, oldest first, and the id of the last message among them."""
    system = prompt(__file__, "summary")
    parts = [f"Summary so far:\n{due.summary or '(none)'}", "New messages:"]
    room = min(budget.tokens, _MOST_TOKENS) - estimate_tokens(system + parts[0]) - 20
    through = due.exchanges[0].last_message
    for place, exchange in enumerate(due.exchanges):
        limit = max(room, 100) * 3
        while estimate_tokens(text := transcript(exchange, limit)) > room and limit > 100:
            if place:
                return Prompt(system, (UserMessage("\n\n".join(parts)),)), through
            limit = limit * 3 // 4
        parts.append(text)
        room -= estimate_tokens(text) + 1
        through = exchange.last_message
    return Prompt(system, (UserMessage("\n\n".join(parts)),)), through


def transcript(exchange: Exchange, limit: int) -> str:
    # Results stay out: they may be outside text, and the summary is read as Iriis's own.
    calls = ", ".join(f"{action.tool} ({action.status})" for action in exchange.actions)
    lines = {"Owner": exchange.asked, "Tools": calls, "Iriis": exchange.reply}
    return "\n".join(f"{who}: {shorten(text, limit)}" for who, text in lines.items() if text)
