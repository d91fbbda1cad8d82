"""The second pass of an import: keeping what is new, in short transactions."""

import asyncio
import hashlib
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import IO

from iriis.core.mind import Draft, Source
from iriis.core.text import shorten
from iriis.memory.importing.chatgpt import PastConversation, read_conversation
from iriis.memory.importing.files import File
from iriis.memory.importing.reading import read_uploads
from iriis.memory.importing.report import ImportReport, Tally
from iriis.memory.mind import learn
from iriis.store import imports, messages, mind
from iriis.store.database import Pool, transaction

_LONGEST_MESSAGE = 100_000
_ITEMS_AT_ONCE = 10
# Below what the owner says to Iriis, so that a pile of notes does not crowd that out of a prompt.
_IMPORTANCE = 4


async def import_files(pool: Pool, uploads: Sequence[tuple[str, IO[bytes]]]) -> ImportReport:
    report = ImportReport(Tally(), Tally(), Tally(), 0, [])
    contents = await asyncio.to_thread(read_uploads, uploads, report)
    for file in contents.exports:
        await _save_export(pool, file, report)
    await _save_statements(pool, contents.statements, report)
    return report


async def _save_export(pool: Pool, file: File, report: ImportReport) -> None:
    now = datetime.now(UTC)
    found = ([read_conversation(each, now)] for each in file.json_values())
    while one := await asyncio.to_thread(lambda: next(found, None)):
        if (past := one[0]) is None:
            report.leave_out("conversation", "It is malformed.", file.name)
        elif not past.messages:
            report.leave_out("conversation", "Nothing was said in it.", file.name)
        else:
            await _save_conversation(pool, past, file.name, report)


async def _save_conversation(
    pool: Pool, past: PastConversation, file: str, report: ImportReport
) -> None:
    async with transaction(pool) as db:
        is_new = await imports.open_conversation(db, past.name, past.title)
        keys = await imports.claim_messages(db, past.name, [each.key for each in past.messages])
        new = [each for each in past.messages if each.key in keys]
        rows = [(each.role, shorten(each.text, _LONGEST_MESSAGE), each.created) for each in new]
        await messages.add_past(db, past.name, rows)
    report.conversations.added += is_new
    report.conversations.already_there += not is_new
    report.messages.added += len(new)
    report.messages.already_there += len(past.messages) - len(new)
    report.leave_out("message", "It is only a picture, a sound or a file.", file, past.wordless)
    cut = sum(len(each.text) > _LONGEST_MESSAGE for each in new)
    report.leave_out("message", f"Only the first {_LONGEST_MESSAGE:,} characters fit.", file, cut)


async def _save_statements(pool: Pool, statements: dict[str, str], report: ImportReport) -> None:
    now = datetime.now(UTC)
    # The words name the occasion, so a line is known again even if the owner has edited its item.
    lines = {hashlib.sha256(text.encode()).hexdigest()[:32]: text for text in statements}
    known = await imports.items_of(pool, list(lines))
    own = {id for ids in known.values() for id in ids}
    new = [each for each in lines if each not in known]
    report.items.already_there += len(known)
    for start in range(0, len(new), _ITEMS_AT_ONCE):
        batch = new[start : start + _ITEMS_AT_ONCE]
        async with transaction(pool) as db:
            await mind.lock(db)
            meanwhile = await imports.items_of(db, batch)
            for occasion in batch:
                if occasion in meanwhile:
                    own.update(meanwhile[occasion])
                    report.items.already_there += 1
                    continue
                text = lines[occasion]
                source = Source("import", occasion, now, label=statements[text])
                learned = await learn(db, Draft("fact", text, _IMPORTANCE), source, beside=own)
                own.add(learned.item.id)
                report.corrected += len(learned.replaced)
                if learned.outcome == "outdated":
                    report.leave_out("line", "You have corrected it since.", statements[text])
                report.items.added += learned.outcome == "added"
                report.items.already_there += learned.outcome == "reinforced"
