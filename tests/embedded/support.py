import asyncio
from uuid import uuid4

import asyncpg
import psutil
from temporalio.client import Client


async def query(url, sql):
    connection = await asyncpg.connect(url)
    try:
        return await connection.fetchval(sql)
    finally:
        await connection.close()


async def start_workflow(server):
    client = await Client.connect(server.address)
    return await client.start_workflow("waiting", id=uuid4().hex, task_queue="nobody")


def server_process(settings, name):
    return psutil.Process(int((settings.home / f"{name}.pid").read_text().split()[0]))


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


async def all_end(processes):
    async with asyncio.timeout(60):
        while any(map(alive, processes)):  # noqa: ASYNC110
            await asyncio.sleep(0.05)


async def eventually(attempt):
    async with asyncio.timeout(60):
        while True:
            try:
                return await attempt()
            except Exception:
                await asyncio.sleep(0.05)
