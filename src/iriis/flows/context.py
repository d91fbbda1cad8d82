"""What a flow is given as `ctx`. It runs in the flow's own process, and imports little.

Each method asks the worker, which keeps the journal. If the answer is to wait, none comes: the
process is ended where it stands, so no `except` can swallow a wait.
"""

import json
import math
import threading
import traceback
from collections.abc import Callable, Mapping
from datetime import MAXYEAR, MINYEAR, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from iriis.flows.fingerprints import Fingerprints, digest, parsed

Duration: TypeAlias = float | timedelta

_LONGEST_NAME = 200
_LONGEST_TEXT = 15_000
_LONGEST_SECONDS = 100 * 365 * 86_400


class StepError(Exception):
    """A step, a read, an expert or an effect failed. Unless the flow catches it, the job parks."""


class Context:
    def __init__(self, job: str, file: Path, ask: Callable[[dict[str, Any]], Any]) -> None:
        self.job = job
        self._file = file
        self._ask = ask
        self._fingerprints = Fingerprints(file.parent)
        self._thread = threading.get_ident()
        self._inside = False

    def step(self, name: str, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """What `fn` gives, as JSON. It runs once, or again if it was cut off before its end."""
        parts = [self._fingerprints.of(fn), args, sorted(kwargs.items())]
        return self._take("step", _name(name), parts, partial(fn, *args, **kwargs))

    def now(self) -> datetime:
        """When the job first came to this point, in the owner's time zone."""
        return datetime.fromisoformat(self._take("now", "now", []))

    def sleep(self, until: Duration | datetime) -> None:
        """For a duration, or until a time."""
        if not isinstance(until, datetime):
            self._take("sleep", "sleep", [_seconds(until)], seconds=_seconds(until))
        elif until.utcoffset() is None:
            raise ValueError("The time has no zone. Give it one, or count from ctx.now().")
        elif until.year in (MINYEAR, MAXYEAR):  # In another zone, it may have no date at all.
            raise ValueError("Give a time in the years 2 to 9998. ctx.wait_for waits without end.")
        else:
            self._take("sleep", "sleep", [until], at=until.isoformat())

    def wait_for(self, signal: str, timeout: Duration | None = None) -> Any:
        """The payload of the earliest such signal not yet taken. Raises `TimeoutError`."""
        seconds = None if timeout is None else _seconds(timeout)
        return self._take("signal", _name(signal), [seconds], seconds=seconds)

    def approve(self, question: str) -> bool:
        """Whether the owner says yes. Raises `TimeoutError` if the question lapses."""
        return bool(self._take("approval", _text(question), []))

    def ask_expert(self, name: str, brief: str) -> str:
        """The expert's report. It sees only `brief`, and its own instructions and sources."""
        pieces = _apart(_text(brief), parsed(self._file).phrases())
        return str(self._take("expert", _name(name), [brief], brief=pieces))

    def read(self, source: str) -> str:
        """One of the expert's sources. Inside a step or a check, it is read afresh each time."""
        if self._inside and threading.get_ident() == self._thread:
            return str(_value(self._ask({"kind": "look", "name": _name(source)})))
        return str(self._take("read", _name(source), []))

    def tell(self, text: str) -> None:
        """Send the owner a message, in Markdown."""
        self._take("tell", "tell", [_text(text)], text=text)

    def effect(
        self,
        name: str,
        tool: str,
        arguments: Mapping[str, Any],
        check: Callable[[str], object] | None = None,
        *,
        patience: Duration = 30,
    ) -> str:
        """Call a tool at most once, and give its words.

        `check` is given those words, or "" if the call was cut off, and looks for the result. It
        is tried until it gives something true, and the job parks if that takes over `patience`.
        """
        if not isinstance(arguments, Mapping):
            raise TypeError("A tool's arguments must be a dict.")
        arguments = as_json(dict(arguments), "A tool's arguments")
        call = digest([_name(tool), json.dumps(arguments, sort_keys=True)])
        parts = [call, None if check is None else self._fingerprints.of(check)]
        look = None if check is None else lambda text: bool(check(text))
        details = {"tool": tool, "arguments": arguments, "call": call}
        seconds = None if check is None else _seconds(patience)
        return str(self._take("effect", _name(name), parts, look, seconds=seconds, **details))

    def _take(
        self,
        kind: str,
        name: str,
        parts: list[Any],
        work: Callable[..., Any] | None = None,
        **details: Any,
    ) -> Any:
        if self._inside or threading.get_ident() != self._thread:
            raise RuntimeError(
                "A step or a check may call only ctx.read, and another thread nothing of ctx. "
                "Move this call into `run`."
            )
        step = {"kind": kind, "name": name, "fingerprint": digest([kind, name, *parts])}
        answer = self._ask(step | details)
        if work and "run" in answer:
            self._inside = True
            try:
                outcome = {"kind": "result", "value": as_json(work(*answer["run"]), "Its result")}
            except Exception as error:
                outcome = {"kind": "error", "text": locate(error, self._file)}
            finally:
                self._inside = False
            answer = self._ask(outcome)
        return _value(answer)


def locate(error: BaseException, file: Path) -> str:
    """The error, after the innermost place in the flow's folder that it passed through."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [(Path(each.filename), each.lineno) for each in frames]
    words = str(error)
    if isinstance(error, SyntaxError) and error.filename:
        places, words = [*places, (Path(error.filename), error.lineno)], error.msg
    own = [f"{path}:{line}" for path, line in places if path.is_relative_to(file.parent)]
    what = type(error).__name__ + (f": {words[:1_000]}" if words else "")
    return f"{own[-1] if own else file}: {what}"


def _apart(brief: str, phrases: list[str]) -> tuple[str, str, str]:
    """Its start and its end, as far as the flow's author wrote them, and what lies between."""
    start = max((each for each in phrases if brief.startswith(each)), key=len, default="")
    rest = brief.removeprefix(start)
    end = max((each for each in phrases if rest.endswith(each)), key=len, default="")
    return start, rest.removesuffix(end), end


def _value(answer: dict[str, Any]) -> Any:
    if "error" in answer:
        raise (TimeoutError if answer.get("timeout") else StepError)(answer["error"])
    return answer["value"]


def as_json(value: Any, what: str) -> Any:
    try:
        return json.loads(json.dumps(value, allow_nan=False))
    except (TypeError, ValueError) as error:
        raise TypeError(f"{what} must be JSON. {error}.") from None


def _name(name: object) -> str:
    return _text(name, _LONGEST_NAME)


def _text(text: object, most: int = _LONGEST_TEXT) -> str:
    if not isinstance(text, str) or not text.strip() or len(text) > most:
        raise ValueError(f"Give a text of 1 to {most:,} characters, not {text!r:.60}.")
    return text


def _seconds(duration: object) -> float:
    seconds = duration.total_seconds() if isinstance(duration, timedelta) else duration
    if not isinstance(seconds, int | float) or math.isnan(seconds) or seconds > _LONGEST_SECONDS:
        raise ValueError(f"Give seconds or a timedelta, under 100 years, not {duration!r:.60}.")
    return max(float(seconds), 0.0)
