"""`iriis flows`: the flows, and their jobs."""

import json
import shutil
import sys
from typing import Annotated, Any
from uuid import UUID

import typer

from iriis.cli.client import Api
from iriis.cli.terminal import err, inert, out, print_table
from iriis.core.errors import IriisError
from iriis.core.settings import load_settings
from iriis.core.shipped import shipped
from iriis.core.text import shorten

app = typer.Typer(help="List and start flows, and steer their jobs.")

JobId = Annotated[UUID, typer.Argument(help="As `iriis flows jobs` shows it.")]


@app.callback(invoke_without_command=True)
def list_flows(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        flows = _call("GET", "/api/flows")["items"]
        rows = ((each["name"], str(each["open_jobs"]), each["description"]) for each in flows)
        print_table(("Flow", "Open jobs", "Description"), rows)
        if not flows:
            err.print("There are none. `iriis flows example` adds one.")


@app.command()
def start(
    flow: Annotated[str, typer.Argument(help="As `iriis flows` shows it.")],
    input: Annotated[str, typer.Argument(help="What the flow is given, as JSON.")] = "{}",
) -> None:
    """Start a job, and print its id."""
    out.print(_call("POST", "/api/jobs", {"flow": flow, "input": _parsed(input)})["id"])


@app.command()
def jobs() -> None:
    """List the latest 50 jobs."""
    rows = ((e["id"], e["flow"], _state(e)) for e in _call("GET", "/api/jobs")["items"])
    print_table(("Id", "Flow", "Status"), rows)


@app.command()
def show(id: JobId) -> None:
    """Show a job's steps, and its result or why it is parked."""
    job = _call("GET", f"/api/jobs/{id}")
    out.print(inert(f"{job['flow']}: {_state(job)}"), style="bold")
    print_table(("Kind", "Name", "Status", "Result"), map(_step, job["steps"]))
    for text in filter(None, (job["problem"], job["on_resume"], _shown(job["result"]))):
        out.print(inert(text))


@app.command()
def signal(
    id: JobId,
    name: Annotated[str, typer.Argument(help="The name that the flow waits for.")],
    payload: Annotated[str, typer.Argument(help="What the signal carries, as JSON.")] = "null",
) -> None:
    """Send a job a signal. It is kept until the flow waits for it."""
    _call("POST", f"/api/jobs/{id}/signal", {"name": name, "payload": _parsed(payload)})
    err.print("Sent.")


@app.command()
def resume(
    id: JobId,
    again: Annotated[bool, typer.Option("--again", help="Send the effect in doubt again.")] = False,
    done: Annotated[bool, typer.Option("--done", help="Take the effect in doubt as done.")] = False,
) -> None:
    """Have a parked job go on, with the flow as it now stands. By default no effect is repeated."""
    if again and done:
        raise IriisError("Give either --again or --done.")
    effect = "again" if again else "done" if done else None
    _call("POST", f"/api/jobs/{id}/resume", {"effect": effect})
    err.print("Resumed.")


@app.command()
def cancel(id: JobId) -> None:
    """End a job, close its questions and stop its experts."""
    _call("POST", f"/api/jobs/{id}/cancel")
    err.print("Cancelled.")


@app.command()
def delete(id: JobId) -> None:
    """End a job, and erase it with its journal."""
    _call("DELETE", f"/api/jobs/{id}")
    err.print("Deleted.")


@app.command()
def example() -> None:
    """Add the example team, newsroom, with its tool server."""
    from iriis.core.experts import FOLDER
    from iriis.tools.config import load_servers
    from iriis.tools.editing import add_servers

    home = load_settings().home
    folder, script = home / FOLDER / "newsroom", f"{FOLDER}/newsroom/press.py"
    press = load_servers(home).get("press")
    if folder.exists():
        raise IriisError(f"{folder} exists already. Move it away to have a fresh copy.")
    if press and press.args != [script]:
        raise IriisError("You have a tool server “press”, which the example needs. Rename yours.")
    if not press:
        entry = {"command": sys.executable, "args": [script]}
        # The flow asks the owner itself, so the call need not.
        trust = {"tier": "auto", "outside": False, "effects": {"publish_bulletin": "write"}}
        add_servers(home, {"press": entry | trust})
    litter = shutil.ignore_patterns("__pycache__")
    shutil.copytree(shipped("examples") / "newsroom", folder, ignore=litter)
    err.print(inert(f"Added {folder}. Try it with `iriis flows start bulletin`."))


def _call(method: str, path: str, body: Any = None) -> Any:
    return Api(load_settings()).call(method, path, body)


def _parsed(text: str) -> Any:
    try:
        value = json.loads(text)
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except ValueError as error:
        example = """'{"topic": "ferry"}'"""
        raise IriisError(f"That is not JSON ({error}). Write it like {example}.") from None
    return value


def _state(job: dict[str, Any]) -> str:
    wait = job["waits_for"]
    if not wait:
        return str(job["status"])
    what = wait["kind"] if wait["name"] == wait["kind"] else f"{wait['kind']} “{wait['name']}”"
    return _brief(f"waiting: {what}")


def _step(step: dict[str, Any]) -> tuple[str, ...]:
    status = step["status"] + ", set aside" * step["set_aside"]
    return step["kind"], _brief(step["name"]), status, _brief(_shown(step["result"]))


def _shown(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)


def _brief(text: str) -> str:
    return shorten(" ".join(text.split()), 60)
