"""The agent's hands on the owner's repositories. They reach a throwaway copy, and nothing else."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from uuid import UUID

from mcp.server.mcpserver import Context, MCPServer
from mcp.types import CallToolResult, TextContent

from iriis.core.errors import IriisError
from iriis.core.notices import NoticeKind
from iriis.core.settings import Settings
from iriis.core.text import as_markdown, shorten
from iriis.core.tools import UNKNOWN_KEY
from iriis.embedded.locks import wait_for_lock
from iriis.servers.calling import action_of, home_of, refusals, row_of, state_of, text_result
from iriis.store import changes
from iriis.store.changes import Called, Workspace
from iriis.store.database import Connection, Pool, transaction
from iriis.workspace import applying, editing, sandbox
from iriis.workspace.changes import pack
from iriis.workspace.disk import shown
from iriis.workspace.tree import Tree, shelf

Tell = Callable[[Connection, str, NoticeKind, str, str], Awaitable[int]]

_LONGEST_COMMAND = 20_000
_MOST_SECONDS = 600
_NONE_OPEN = "No workspace is open. Call open_workspace first."
_CUT_OFF = (
    "This call was cut off, and has not been run again. It may have done some or all of its work "
    "in the workspace. Look there before you repeat it."
)
_OFFERED = (
    "Offered to the owner, who has a link to review it. Nothing is applied or committed. "
    "Only the owner can apply it, and you will be told."
)


def build(settings: Callable[[], Settings], db: Pool, tell: Tell) -> MCPServer:
    server = MCPServer("workspace", log_level="WARNING")

    @asynccontextmanager
    async def working(context: Context) -> AsyncIterator[Tree]:
        async with refusals():
            now, turn = settings(), (await state_of(db, context)).turn
            found = await changes.use_workspace(db, turn.conversation)
            tree = found and Tree(now, found.id, Path(found.repository))
            if not (tree and tree.repository in now.repositories and tree.is_ready):
                raise IriisError(_NONE_OPEN)
            async with _holding(tree):
                yield tree

    async def once(
        context: Context, tree: Tree, work: Callable[[], Awaitable[str]]
    ) -> CallToolResult:
        """Under the workspace's lock, so a call that is claimed and has no result is dead."""
        action = action_of(context)
        if not (called := await changes.claim_call(db, action)):
            if not await changes.note_work(db, tree.id):
                raise IriisError(_NONE_OPEN)
            try:
                called = Called(await work(), failed=False)
            except IriisError as error:
                called = Called(str(error), failed=True)
            await changes.end_call(db, action, called)
        if called.result is None:
            cut_off = TextContent(text=_CUT_OFF)
            return CallToolResult(content=[cut_off], is_error=True, _meta={UNKNOWN_KEY: True})
        if called.failed:
            raise IriisError(called.result)
        return text_result(called.result)

    @server.tool(structured_output=False)
    async def open_workspace(context: Context, repository: str = "", fresh: bool = False) -> str:
        """Open a private copy of one of the owner's git repositories, to read or change its code.
        `fresh` throws away this conversation's earlier copy."""
        async with refusals():
            now, turn = settings(), (await state_of(db, context)).turn
            root = _repository(now, repository)
            opened = await changes.open_workspace(
                db, row_of(context), turn.conversation, str(root), fresh=fresh
            )
            async with _holding(tree := Tree(now, opened.id, root)):
                if not (was_open := tree.is_ready):
                    await asyncio.to_thread(tree.create)
                files = await asyncio.to_thread(editing.list_files, tree, "")
        how = "as you left it" if was_open else "as the owner's files are now"
        return f"The workspace of {root.name} is open, {how}. End with offer_changes.\n{files}"

    @server.tool(structured_output=False)
    async def list_workspace(context: Context, folder: str = "") -> str:
        """List the files in the open workspace."""
        async with working(context) as tree:
            return await asyncio.to_thread(editing.list_files, tree, folder)

    @server.tool(structured_output=False)
    async def read_workspace_file(path: str, context: Context, line: int = 1) -> str:
        """Read a file in the open workspace, from this line on."""
        async with working(context) as tree:
            return await asyncio.to_thread(editing.read, tree, path, line)

    @server.tool(structured_output=False)
    async def write_workspace_file(path: str, content: str, context: Context) -> CallToolResult:
        """Create a file in the open workspace, or replace all of one."""
        async with working(context) as tree:
            return await once(
                context, tree, lambda: asyncio.to_thread(editing.write, tree, path, content)
            )

    @server.tool(structured_output=False)
    async def edit_workspace_file(
        path: str, old_text: str, new_text: str, context: Context
    ) -> CallToolResult:
        """Replace text that occurs exactly once in a file in the open workspace."""
        async with working(context) as tree:
            return await once(
                context,
                tree,
                lambda: asyncio.to_thread(editing.edit, tree, path, old_text, new_text),
            )

    @server.tool(structured_output=False)
    async def run_in_workspace(
        command: str, context: Context, seconds: int = 120
    ) -> CallToolResult:
        """Run a shell command in the open workspace: to search, test, move or delete files. It has
        no network, and git is read-only."""
        async with working(context) as tree:
            return await once(context, tree, lambda: _run(tree, command, seconds))

    @server.tool(structured_output=False)
    async def offer_changes(title: str, context: Context) -> str:
        """Offer the workspace's changes for the owner to review and apply. `title`: one line."""
        async with working(context) as tree:
            id, action = row_of(context), action_of(context)
            applied = await changes.applied_from(db, tree.id)
            found, barred = await asyncio.to_thread(lambda: tree.changes(applying.taken(applied)))
            left_out = shorten(", ".join(map(shown, barred)), 500)
            note = f" These cannot be offered: {left_out}" if barred else ""
            if await changes.get(db, id):
                return _OFFERED + note
            if not found:
                raise IriisError(f"Nothing has changed, but for files that git ignores.{note}")
            title = shorten(" ".join(title.split()), 200) or "Changes"
            name = await home_of(db, await state_of(db, context))
            content = await asyncio.to_thread(pack, found)
            text = _invitation(id, title, tree.repository, len(found))
            async with transaction(db) as connection:
                await changes.add(
                    connection,
                    id,
                    action=action,
                    message=await tell(connection, name, "report", "Changes to review", text),
                    workspace=Workspace(tree.id, str(tree.repository)),
                    title=title,
                    content=content,
                    hunks=sum(len(each.hunks) for each in found),
                )
        return _OFFERED + note

    return server


@asynccontextmanager
async def _holding(tree: Tree) -> AsyncIterator[None]:
    """One call at a time, so that no command is running while files are read or offered."""
    try:
        shelf(tree.settings).mkdir(mode=0o700, parents=True, exist_ok=True)
        tree.folder.mkdir(exist_ok=True)
        async with wait_for_lock(tree.folder / "lock"):
            yield
    except OSError as error:
        raise IriisError(f"That could not be done: {error.strerror or error}.") from None


async def _run(tree: Tree, command: str, seconds: int) -> str:
    if len(command) > _LONGEST_COMMAND:
        raise IriisError(f"It is over {_LONGEST_COMMAND:,} characters. Put it in a file.")
    ran = await sandbox.run(tree, command, min(max(seconds, 1), _MOST_SECONDS))
    if ran.status is None:
        raise IriisError(f"The command was stopped: {ran.stopped}.\n{ran.output}")
    return f"Exit status {ran.status}.\n{ran.output}"


def _repository(settings: Settings, name: str) -> Path:
    known, name = settings.repositories, name.strip().rstrip("/").casefold()
    if not known:
        raise IriisError("The owner has named no repository. They can, in IRIIS_REPOSITORIES.")
    found = [each for each in known if name in ("", each.name.casefold(), str(each).casefold())]
    if len(found) != 1:
        raise IriisError(f"`repository` must be one of: {', '.join(map(str, known))}.")
    return found[0]


def _invitation(id: UUID, title: str, repository: Path, files: int) -> str:
    count = "1 file" if files == 1 else f"{files} files"
    return (
        f"“{as_markdown(title)}” would change {count} in {as_markdown(repository.name)}. "
        f"Nothing is applied until you [review it in the app](#/changes/{id})."
    )
