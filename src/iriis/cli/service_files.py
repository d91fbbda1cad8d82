"""The files that tell systemd and launchd how to run Iriis."""

import os
import plistlib
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from iriis.core.errors import SettingsError
from iriis.core.settings import Settings

MARK = "Written by `iriis service install`."

# Others can read a service's file, so it takes only variables that never hold a secret.
CARRIED = ("IRIIS_CACHE", "PATH", "LANG", "XDG_CACHE_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR")

_RESTART_SECONDS = 5
_STOP_SECONDS = 60


@dataclass(frozen=True)
class Job:
    command: Sequence[str]
    environment: Mapping[str, str]
    home: Path

    @classmethod
    def of(cls, settings: Settings) -> Self:
        environment = {"IRIIS_HOME": str(settings.home), "HOME": str(Path.home())}
        environment |= {name: value for name in CARRIED if (value := os.environ.get(name))}
        if "IRIIS_CACHE" in environment:
            environment["IRIIS_CACHE"] = str(settings.cache)  # It may have been relative.
        for name, value in (environment | {"Python's path": sys.executable}).items():
            if re.search(r"[\x00-\x1f\x7f\ud800-\udfff]", value):
                raise SettingsError(
                    f"{name} holds a control character or bytes that are not UTF-8, "
                    "which a service's file cannot. Use another path."
                )
        # With -P, a folder named iriis in the working directory is not taken for the package.
        return cls([sys.executable, "-P", "-m", "iriis", "up"], environment, settings.home)

    @property
    def log(self) -> Path:
        return self.home / "logs" / "service.log"


def systemd_unit(job: Job, *, system: bool) -> str:
    command = job.command
    if re.search(r"""["'\\$]""", command[0]):  # systemd takes these only in arguments.
        command = ["/bin/sh", "-c", 'exec "$0" "$@"', *command]
    network = ["Wants=network-online.target", "After=network-online.target"]
    lines = [
        f"# {MARK}",
        "[Unit]",
        "Description=Iriis, your personal agent",
        *(network if system else []),
        "StartLimitIntervalSec=0",
        "",
        "[Service]",
        "ExecStart=" + " ".join(_quoted(word.replace("$", "$$")) for word in command),
        *(f"Environment={_quoted(f'{name}={value}')}" for name, value in job.environment.items()),
        "SyslogIdentifier=iriis",
        "Restart=on-failure",
        f"RestartSec={_RESTART_SECONDS}",
        "# Iriis stops its servers itself, in order, and restarts one that is killed.",
        "KillMode=mixed",
        "OOMPolicy=continue",
        f"TimeoutStopSec={_STOP_SECONDS}",
        "",
        "[Install]",
        f"WantedBy={'multi-user' if system else 'default'}.target",
    ]
    return "\n".join(lines) + "\n"


def _quoted(word: str) -> str:
    word = word.replace("%", "%%")
    if re.fullmatch(r"[\w./:=+-]+", word, re.ASCII):
        return word
    return '"' + re.sub(r'["\\]', r"\\\g<0>", word) + '"'


def launchd_agent(job: Job, label: str) -> str:
    agent = {
        "Label": label,
        "ProgramArguments": list(job.command),
        "EnvironmentVariables": dict(job.environment),
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "ThrottleInterval": _RESTART_SECONDS,
        "ExitTimeOut": _STOP_SECONDS,
        "ProcessType": "Interactive",  # Or macOS would ration its CPU and disk.
        "SoftResourceLimits": {"NumberOfFiles": 4096},
        "StandardOutPath": str(job.log),
        "StandardErrorPath": str(job.log),
    }
    return plistlib.dumps(agent).decode().replace("<plist ", f"<!-- {MARK} -->\n<plist ", 1)
