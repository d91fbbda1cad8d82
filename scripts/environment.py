"""The work of scripts/setup, once that has found a Python. Standard library only."""

import fcntl
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"


def succeeds(*command: str | Path) -> bool:
    try:
        return subprocess.run(command, capture_output=True).returncode == 0
    except OSError:
        return False


def fingerprint() -> str:
    """Includes the checkout's place, because an editable install does not survive a move."""
    files = (ROOT / "pyproject.toml", ROOT / "constraints.txt")
    return hashlib.sha256(bytes(ROOT) + b"".join(file.read_bytes() for file in files)).hexdigest()


def make_venv() -> None:
    if Path(sys.prefix).resolve() != VENV.resolve():
        # Either there is none, or its Python has gone or is too old.
        print("Creating .venv", file=sys.stderr)
        command = [sys.executable, "-m", "venv", "--clear", "--without-pip", VENV]
        if subprocess.run(command, stdout=sys.stderr).returncode:
            sys.exit(f"{VENV} cannot be created. Check that the checkout is yours to write in.")


def installer() -> list[str | Path]:
    if succeeds(PYTHON, "-m", "pip", "--version") or succeeds(PYTHON, "-m", "ensurepip"):
        return [PYTHON, "-m", "pip", "install", "--disable-pip-version-check"]
    # Debian and Ubuntu ship Python without ensurepip; an installer outside .venv will do.
    base = os.path.realpath(sys.executable)
    if succeeds(base, "-m", "pip", "--python", PYTHON, "--version"):
        return [base, "-m", "pip", "--python", PYTHON, "install"]
    if uv := shutil.which("uv"):
        return [uv, "pip", "install", "--python", PYTHON]
    sys.exit(
        "This Python has neither pip nor ensurepip. On Debian or Ubuntu, run "
        f"`sudo apt install python3.{sys.version_info.minor}-venv`, then try again."
    )


def install_with_uv(pip: list[str | Path], wanted: list[str]) -> bool:
    """In a third of pip's time. uv reads none of pip's settings, so it is given pip's index."""
    if pip[1:3] != ["-m", "pip"] or not succeeds(*pip, "-c", ROOT / "constraints.txt", "uv"):
        return False
    setting = [*pip[:3], "config", "get", "global.index-url"]
    index = os.environ.get("PIP_INDEX_URL") or subprocess.getoutput(shlex.join(map(str, setting)))
    command = [VENV / "bin" / "uv", "pip", "install", "--python", PYTHON, "--system-certs"]
    command += ["--default-index", index] if "://" in index else []
    return subprocess.run([*command, *wanted], cwd=ROOT, capture_output=True).returncode == 0


def main(extra: str = "") -> None:
    # Two first runs at once take turns.
    fcntl.flock(os.open(__file__, os.O_RDONLY), fcntl.LOCK_EX)
    make_venv()
    stamps = [VENV / f".installed{name}" for name in {"", extra and f"-{extra}"}]
    wanted = fingerprint()
    if all(stamp.exists() and stamp.read_text() == wanted for stamp in stamps):
        return
    print("Installing Iriis and its libraries. This takes a minute or two, once.", file=sys.stderr)
    project = f".[{extra}]" if extra else "."
    pip, packages = installer(), ["--quiet", "-c", "constraints.txt", "-e", project]
    if not (extra and install_with_uv(pip, packages)):
        # Standard output belongs to the command that the caller runs next.
        done = subprocess.run(
            [*pip, *packages], cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr
        )
        if done.returncode:
            sys.exit("The install failed; the cause is above. Check the connection and try again.")
    for stamp in stamps:
        stamp.write_text(wanted)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
