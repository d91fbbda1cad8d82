"""Which tools a tiny model is shown. It calls one of whatever it sees, even for "hi"."""

import re
from collections.abc import Sequence

from iriis.core.handles import without_handles
from iriis.core.messages import ToolSpec
from iriis.tools.routing_words import terms

_CODE = r"\b(?:workspace|repo|repository|codebase)\b"
_CUES = {
    name: re.compile(cue, re.I)
    for name, cue in {
        "calculate": r"\d\s*[-+*/×÷^%x]|\b(?:plus|minus|times|divid|multipl|percent|squar|calcul)",
        "get_time": r"\b(?:time is|the time|(?:day|date) is|the date|today.s date|current time)",
        "remember": r"\b(?<!you )remember\b|\b(?:can|could) you remember|\bnote (?:that|down)",
        "forget": r"\bforget\b",
        "search_conversation": r"\b(?:did|have) (?:we|i|you) (?:say|said|decide|discuss|talk|tell)",
        "set_reminder": r"\bremind me\b|\b(?:a|new) (?:reminder|timer)\b",
        "schedule_call": r"\b(?:call|ring|wake) me\b|\ban alarm\b",
        "schedule_task": r"\bin the background\b|\bkeep (?:an eye|watch)\b|\bmonitor\b",
        "list_scheduled": r"\b(?:reminders|alarms|tasks|scheduled|cancel)\b",
        "cancel_scheduled": r"\bcancel\b",
        "web_search": r"\b(?:search|look up|google|news|weather|latest|current|price)\b",
        "read_page": r"https?://|\bwww\.",
        "create_chart": r"\b(?:chart|histogram)\b",
        "create_plot": r"\b(?:plot|graph)\b",
        "create_sketch": r"\b(?:sketch|diagram|draw)\b",
        "create_pdf": r"\b(?:an?|as|to|into) pdf\b",
        "create_word_document": r"\b(?:an?|as|to|into) (?:word (?:doc|file)|docx)",
        "create_slides": r"\b(?:make|create|build)\b.*\b(?:slides|deck|presentation)\b",
        "create_spreadsheet": r"\b(?:an?|as|to|into) (?:spreadsheet|excel|xlsx)\b",
        "save_procedure": r"\b(?:save|make|create|add|turn)\b.*\b(?:procedure|checklist)\b",
        "save_instrument": r"\b(?:save|add|set)\b.*\b(?:instrument|gauge|meter)\b",
        "save_manual": r"\b(?:save|keep|add)\b.*\b(?:manual|handbook)\b",
        "search_manuals": r"\b(?:manuals?|handbook)\b",
        "list_readings": r"\b(?:readings|last reading|measurements)\b",
        "review_video": r"\breview\b.*\b(?:video|clip|recording)\b",
        "open_workspace": _CODE,
        "list_workspace": r"\blist\b.*\b(?:workspace|repo|repository)\b",
        "read_workspace_file": _CODE,
        "write_workspace_file": rf"\b(?:add|create|write)\b.*{_CODE}",
        "edit_workspace_file": _CODE,
        "run_in_workspace": rf"\brun\b.*(?:\btests?\b|{_CODE})",
        "offer_changes": rf"{_CODE}|\boffer\b",
        "inspect_file": r"\b(?:file|part) \d",
        "go_to_sleep": r"\b(?:(?:good ?)?bye|good ?night|go to sleep|hang up|stop listening)\b",
        "look_through_camera": r"\bcamera\b",
        "delegate": r"\b(?:experts?|delegate)\b",
        "tell_expert": r"\S",
        "keep_note": r"\b(?:note|remember)\b",
        "ask_owner": r"\bask (?:me|the owner)\b",
        "get_status": r"\b(?:status|tokens|errors)\b",
    }.items()
}
_MOST_OUTSIDE = 2
_READ_CHARACTERS = 2_000


def few_tools(tools: Sequence[ToolSpec], message: str) -> list[ToolSpec]:
    """Built-in ones that the message calls for, and the best others that share a word with it."""
    message = without_handles(message)[:_READ_CHARACTERS]
    said = set(terms(message))
    cued = [each for each in tools if each.name in _CUES and _CUES[each.name].search(message)]
    outside = [
        each
        for each in tools
        if "__" in each.name and said.intersection(terms(f"{each.name} {each.description}"))
    ]
    return cued + outside[:_MOST_OUTSIDE]
