"""Handing a service's file to systemd or launchd, and taking it back."""

import os
import re
import shlex
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from pathlib import Path

from iriis.cli.service_files import MARK, Job, launchd_agent, systemd_unit
from iriis.core.errors import ConflictError, IriisError, SettingsError
from iriis.core.files import read_text, write_private

SYSTEM_UNITS = Path("/etc/systemd/system")

_PATIENCE_SECONDS = 90  # Longer than a service is given to stop.


class Manager(ABC):
    path: Path

    @abstractmethod
    def render(self, job: Job) -> str: ...

    @abstractmethod
    def check(self) -> None:
        """Raises `IriisError` unless the manager answers."""

    @abstractmethod
    def install(self, job: Job, content: str) -> None: ...

    @abstractmethod
    def uninstall(self) -> None: ...

    @abstractmethod
    def log_command(self, job: Job) -> str: ...

    @abstractmethod
    def advice(self) -> str | None: ...

    def installed(self) -> bool:
        if self.path.exists() and MARK not in read_text(self.path):
            raise ConflictError(
                f"{self.path} was not written by Iriis, so it is left alone. "
                "Move it away, or choose another --name."
            )
        return self.path.exists()

    def _write(self, content: str) -> None:
        try:
            write_private(self.path, content)
            self.path.chmod(0o644)
        except OSError as error:
            raise IriisError(
                f"{self.path} cannot be written: {error.strerror}. "
                "Mend that, or place what `iriis service show` prints by hand."
            ) from None


class Systemd(Manager):
    def __init__(self, name: str) -> None:
        self._system = os.geteuid() == 0
        self._scope = [] if self._system else ["--user"]
        self._unit = f"{name}.service"
        config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        self.path = (SYSTEM_UNITS if self._system else config / "systemd/user") / self._unit

    def render(self, job: Job) -> str:
        return systemd_unit(job, system=self._system)

    def check(self) -> None:
        try:
            self._systemctl("show-environment")
        except IriisError as error:
            login = "" if self._system else "If it runs here, log in directly, not by su or sudo. "
            raise IriisError(
                f"systemd does not answer. {error} {login}"
                "Without it, have your own supervisor run `iriis up`, or use Docker Compose."
            ) from None

    def install(self, job: Job, content: str) -> None:
        self._write(content)
        self._systemctl("daemon-reload")
        self._systemctl("enable", self._unit)
        self._systemctl("restart", self._unit)

    def uninstall(self) -> None:
        self._systemctl("disable", "--now", self._unit)
        self.path.unlink()
        self._systemctl("daemon-reload")

    def log_command(self, job: Job) -> str:
        return shlex.join(["journalctl", *self._scope, "-f", "-u", self._unit])

    def advice(self) -> str | None:
        if self._system:
            return "It runs as root, and so do its tools. Installed without sudo, it runs as you."
        if _answer("loginctl", "show-user", str(os.geteuid()), "-p", "Linger") == "Linger=yes":
            return None
        return "It runs only while you are logged in, until you run `loginctl enable-linger`."

    def _systemctl(self, *arguments: str) -> None:
        _run("systemctl", *self._scope, *arguments)


class Launchd(Manager):
    def __init__(self, name: str) -> None:
        self._label = f"local.{name}"
        self._domain = f"gui/{os.geteuid()}"
        self._target = f"{self._domain}/{self._label}"
        self.path = Path.home() / "Library/LaunchAgents" / f"{self._label}.plist"

    def render(self, job: Job) -> str:
        return launchd_agent(job, self._label)

    def check(self) -> None:
        if os.geteuid() == 0 or _answer("launchctl", "print", self._domain) is None:
            raise IriisError(
                "launchd has no session for this user. "
                "Log in at the Mac's screen, and run this without sudo."
            )

    def install(self, job: Job, content: str) -> None:
        job.log.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._write(content)
        self._stop()
        _run("launchctl", "enable", self._target)
        _run("launchctl", "bootstrap", self._domain, str(self.path))

    def uninstall(self) -> None:
        self._stop()
        self.path.unlink()

    def log_command(self, job: Job) -> str:
        return shlex.join(["tail", "-f", str(job.log)])

    def advice(self) -> str | None:
        return "It runs only while you are logged in, and the Mac is awake."

    def _stop(self) -> None:
        """`bootout` returns before the service has gone, and fails if there is none."""
        _answer("launchctl", "bootout", self._target)
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while _answer("launchctl", "print", self._target) is not None:
            if time.monotonic() > deadline:
                raise IriisError(f"It does not stop. See `launchctl print {self._target}`.")
            time.sleep(0.2)


def manager_for(name: str) -> Manager:
    if not re.fullmatch(r"\w[\w-]{0,63}", name, re.ASCII):
        raise SettingsError("--name takes up to 64 letters, digits and dashes, like iriis-work.")
    return Launchd(name) if sys.platform == "darwin" else Systemd(name)


def _run(*command: str) -> str:
    try:
        done = subprocess.run(
            command, capture_output=True, errors="replace", timeout=_PATIENCE_SECONDS
        )
    except OSError as error:
        raise IriisError(f"{command[0]} cannot be run: {error.strerror}.") from None
    except subprocess.TimeoutExpired:
        raise IriisError(f"`{shlex.join(command)}` did not end. Try it by hand.") from None
    if done.returncode:
        cause = done.stderr.strip().rstrip(".") or f"status {done.returncode}"
        raise IriisError(f"`{shlex.join(command)}` failed: {cause}.")
    return done.stdout.strip()


def _answer(*command: str) -> str | None:
    try:
        return _run(*command)
    except IriisError:
        return None
