"""What is heavy is not imported until it is needed."""

import subprocess
import sys


def loaded_by(modules):
    script = f"import sys, {modules}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_a_server_starts_without_the_models_libraries_and_telegram():
    unwanted = {"numpy", "onnxruntime", "tokenizers", "piper"}
    unwanted |= {"iriis.telegram", "iriis.channels.telegram"}
    assert not unwanted & loaded_by("iriis.worker, iriis.api.app")


def test_the_terminal_chat_starts_without_the_servers_libraries():
    assert not {"mcp", "temporalio", "fastapi", "asyncpg"} & loaded_by("iriis.cli.dialogue")
