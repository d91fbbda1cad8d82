"""`iriis service`, on a PATH that holds nothing but stand-ins for the service managers."""

import os
import plistlib
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from iriis.cli import service, service_managers
from iriis.core.errors import IriisError
from iriis.core.settings import Settings, load_settings
from iriis.embedded.home import hold_home

ANALYZE = shutil.which("systemd-analyze")
ODD = """a b%h $HOME ${X} "c" o'd \\n é;<&>"""


@pytest.fixture
def machine(tmp_path, monkeypatch):
    tools, log = tmp_path / "bin", tmp_path / "commands"
    tools.mkdir()
    log.touch()

    def stand_in(name, script=""):
        (tools / name).write_text(f'#!/bin/sh\necho "{name} $*" >> "{log}"\n{script}\n')
        (tools / name).chmod(0o755)

    def commands():
        lines = log.read_text().splitlines()
        log.write_text("")
        return lines

    stand_in("systemctl")
    stand_in("loginctl", "echo Linger=no")
    stand_in("launchctl", 'case "$*" in "print gui/501/"* | bootout*) exit 113;; esac')
    for name in [*(each.alias for each in Settings.model_fields.values()), "XDG_CONFIG_HOME"]:
        monkeypatch.delenv(name or "IRIIS_HOME", raising=False)
    for name, value in {"PATH": tools, "HOME": tmp_path, "IRIIS_HOME": tmp_path / ODD}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setattr(os, "geteuid", lambda: 501)
    monkeypatch.setattr(service_managers, "sys", SimpleNamespace(platform="linux"))
    monkeypatch.setattr(service_managers, "SYSTEM_UNITS", tmp_path / "system")
    unit = tmp_path / ".config/systemd/user/iriis.service"
    return SimpleNamespace(tools=tools, stand_in=stand_in, commands=commands, unit=unit)


def run(*arguments):
    return CliRunner().invoke(service.app, arguments, catch_exceptions=False).output


def test_a_user_unit_is_installed_and_removed(machine, monkeypatch, tmp_path):
    monkeypatch.setenv("GROQ_API_KEY", "hush")
    monkeypatch.setenv("DATABASE_URL", "postgresql://me:hush@127.0.0.1/iriis")
    said, unit = run("install"), machine.unit.read_text()
    assert "enable-linger" in said and "DATABASE_URL, GROQ_API_KEY" in said
    assert "hush" not in said + unit and unit == run("show")
    assert "Restart=on-failure" in unit and "WantedBy=default.target" in unit
    assert machine.commands()[1:4] == [
        "systemctl --user daemon-reload",
        "systemctl --user enable iriis.service",
        "systemctl --user restart iriis.service",
    ]

    machine.stand_in("loginctl", "echo Linger=yes")
    with hold_home(load_settings()):  # As the service itself does.
        assert "linger" not in run("install")
    run("uninstall")
    assert "systemctl --user disable --now iriis.service" in machine.commands()
    assert not machine.unit.exists() and (tmp_path / ODD).exists()
    with pytest.raises(IriisError, match="There is no"):
        run("uninstall")


def test_root_gets_a_system_unit(machine, monkeypatch, tmp_path):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    assert "runs as root" in run("install", "--name", "work")
    assert "WantedBy=multi-user.target" in (tmp_path / "system/work.service").read_text()
    assert machine.commands()[-1] == "systemctl restart work.service"


@pytest.mark.parametrize(
    ("folder", "start"),
    [
        ("100% mine", '"{}/100%% mine/python"'),
        (
            ODD,
            r"""/bin/sh -c "exec \"$$0\" \"$$@\"" """
            r'''"{}/a b%%h $$HOME $${{X}} \"c\" o'd \\n é;<&>/python"''',
        ),
    ],
    ids=["spaces", "quotes"],
)
def test_odd_paths_are_quoted_for_systemd(machine, monkeypatch, tmp_path, folder, start):
    python = tmp_path / folder / "python"
    python.parent.mkdir()
    python.symlink_to(sys.executable)
    monkeypatch.setattr(sys, "executable", str(python))
    run("install")
    lines = machine.unit.read_text().splitlines()
    assert f"ExecStart={start.format(tmp_path)} -P -m iriis up" in lines
    home = r"""a b%%h $HOME ${X} \"c\" o'd \\n é;<&>"""
    assert f'Environment="IRIIS_HOME={tmp_path}/{home}"' in lines

    if ANALYZE:  # It only reads the file. Where there is one, it has the last word.
        read = subprocess.run(
            [ANALYZE, "verify", "--man=no", machine.unit],
            env={"SYSTEMD_LOG_LEVEL": "debug"},
            capture_output=True,
            text=True,
        )
        assert read.returncode == 0 and f"{machine.unit}:" not in read.stderr
        assert f"Environment: IRIIS_HOME={tmp_path / ODD}\n" in read.stdout


def test_a_launchd_agent_is_installed_and_removed(machine, monkeypatch, tmp_path):
    service_managers.sys.platform = "darwin"
    monkeypatch.setenv("GROQ_API_KEY", "hush")
    run("install")
    path = tmp_path / "Library/LaunchAgents/local.iriis.plist"
    agent = plistlib.loads(path.read_bytes())
    assert agent["ProgramArguments"] == [sys.executable, "-P", "-m", "iriis", "up"]
    kept = {"IRIIS_HOME": str(tmp_path / ODD), "PATH": str(machine.tools)}
    assert kept.items() <= agent["EnvironmentVariables"].items() and "hush" not in str(agent)
    assert agent["KeepAlive"] == {"SuccessfulExit": False}
    assert Path(agent["StandardErrorPath"]).parent.is_dir()
    assert machine.commands()[-1] == f"launchctl bootstrap gui/501 {path}"
    run("uninstall")
    assert "launchctl bootout gui/501/local.iriis" in machine.commands() and not path.exists()

    machine.stand_in("launchctl", "exit 125")
    with pytest.raises(IriisError, match="Log in at the Mac's screen"):
        run("install")


def test_nothing_is_written_when_it_could_not_work(machine, monkeypatch):
    def refused(why, *arguments):
        with pytest.raises(IriisError, match=why):
            run("install", *arguments)
        assert not machine.unit.parent.exists()

    refused("letters, digits and dashes", "--name", "../up")
    with hold_home(load_settings()):
        refused("already running")
    machine.stand_in("systemctl", "echo Failed to connect to bus >&2; exit 1")
    refused("systemd does not answer.*connect to bus.*not by su")
    (machine.tools / "systemctl").unlink()
    refused("systemctl cannot be run.*your own supervisor")
    monkeypatch.setenv("LANG", "C\nExecStartPre=/bin/true")
    refused("LANG holds a control character")


@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_the_owners_own_unit_is_left_alone(machine, command):
    machine.unit.parent.mkdir(parents=True)
    machine.unit.write_text("[Service]\n")
    with pytest.raises(IriisError, match="not written by Iriis"):
        run(command)
    assert machine.unit.read_text() == "[Service]\n"
