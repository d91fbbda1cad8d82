from contextlib import AsyncExitStack, ExitStack

import pytest

from tests.standins.mcp_remote import remote_server
from tests.tools.support import Plain, toolbox_of


@pytest.fixture
def plain(tmp_path):
    return Plain(tmp_path / "plain")


@pytest.fixture
def serve_remote():
    """Ask for it before `open_tools`, so that its servers outlast their clients."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(remote_server(**options))


@pytest.fixture
async def open_tools(db, tmp_path):
    async with AsyncExitStack() as stack:

        async def open_tools(servers, **variables):
            return await stack.enter_async_context(toolbox_of(db, tmp_path, servers, **variables))

        yield open_tools
