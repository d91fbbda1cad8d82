from contextlib import AsyncExitStack

import pytest

from tests.tools.support import Plain, toolbox_of


@pytest.fixture
def plain(tmp_path):
    return Plain(tmp_path / "plain")


@pytest.fixture
async def open_tools(db, tmp_path):
    async with AsyncExitStack() as stack:

        async def open_tools(servers, **variables):
            return await stack.enter_async_context(toolbox_of(db, tmp_path, servers, **variables))

        yield open_tools
