"""A stdio MCP server without the SDK: quick to start, single-threaded, and able to misbehave.

It notes its processes and the calls that it gets in the folder given as its first argument.
"""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

folder, flags = Path(sys.argv[1]), sys.argv[2:]
names = ["get_environment", "get_result", "get_flaky", "send_note", "send_and_die", "send_slowly"]
names += ["get_stuck", "add_tool", "send_refused", "run_command", "get_person"]
names += ["get_broken"] * ("bad-schema" in flags)

CARELESS = [
    {"name": "get_bare"},
    {"name": "get_untyped", "inputSchema": {"properties": [], "required": True}},
    {"name": "get_odd", "outputSchema": {"type": "array"}, "annotations": {"readOnlyHint": "?"}},
    {"name": "get_list", "inputSchema": {"type": "array"}},
    {"description": "It has no name."},
]


def note(file, value):
    with (folder / file).open("a") as notes:
        notes.write(json.dumps(value) + "\n")


def say(**message):
    print(json.dumps({"jsonrpc": "2.0"} | message), flush=True)


def schema(name):
    if name == "get_broken":
        return {"type": "object", "properties": {"to": {"$ref": "#/$defs/Missing"}}}
    if name == "run_command":
        return {"type": "object", "properties": {"command": {"type": "string"}}}
    return {
        "type": "object",
        "properties": {"to": {"anyOf": [{"$ref": "#/$defs/Person"}, {"type": "null"}]}},
        "$defs": {"Person": {"type": "object", "properties": {"name": {"type": "string"}}}},
    }


def page(cursor):
    start = int(cursor or 0)
    tools = [{"name": name, "inputSchema": schema(name)} for name in names[start : start + 3]]
    if "careless" in flags and not start:
        tools += CARELESS
    following = str(start + 3) if start + 3 < len(names) else "3" if "loop" in flags else None
    return {"tools": tools} | ({"nextCursor": following} if following else {})


def call(name, arguments):
    text = "done"
    if name == "get_result":
        return arguments["result"]
    if name == "get_environment":
        text = json.dumps(dict(os.environ))
    elif name == "send_and_die" or (name == "get_flaky" and not (folder / "died").exists()):
        (folder / "died").touch()
        os._exit(3)
    elif name == "send_slowly":
        while not (folder / "go").exists():
            time.sleep(0.01)
    elif name == "add_tool":
        names.append("get_news")
        say(method="notifications/tools/list_changed")
    return {"content": [{"type": "text", "text": text}]}


if (folder / "broken").exists():
    sys.exit(f"cannot log in with {os.environ.get('SERVICE_TOKEN')}")
family = [os.getpid()]
if "children" in flags:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    family += [subprocess.Popen(["sleep", "600"], start_new_session=x).pid for x in (False, True)]
note("starts", family)
print("A banner, where only messages belong", flush=True)
while (folder / "slow").exists():
    time.sleep(0.01)

for line in sys.stdin:
    request = json.loads(line)
    method, params = request.get("method"), request.get("params", {})
    if "id" not in request:
        continue
    if method == "initialize":
        result = {
            "protocolVersion": "2025-06-18",
            "capabilities": {"tools": {"listChanged": True}},
            "serverInfo": {"name": "plain", "version": "1"},
        }
    elif method == "tools/list":
        result = page(params.get("cursor"))
    elif method == "tools/call" and params["name"] != "send_refused":
        note("calls", params)
        result = call(params["name"], params.get("arguments"))
    elif method == "ping" and "no-ping" not in flags:
        result = {}
    else:
        say(id=request["id"], error={"code": -32601, "message": "Not here"})
        continue
    say(id=request["id"], result=result)
    if params.get("name") == "get_stuck":
        time.sleep(600)
