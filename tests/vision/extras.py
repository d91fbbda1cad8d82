"""A virtual environment for each heavy extra, kept in the cache. It sees this one's packages."""

import fcntl
import os
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

from iriis.core.settings import load_settings

ROOT = Path(__file__).parents[2]
# A pair that is known to work together.
PINS = {"ultralytics": ["torch==2.14.1", "torchvision==0.29.1"]}
WITHOUT_DEPENDENCIES = {"paddle": "paddleocr~=3.7.0"}


def folder_of(extra):
    return load_settings().cache / "extras" / extra


def python_with(extra):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = project["optional-dependencies"][extra] + PINS.get(extra, [])
    folder = folder_of(extra)
    python, stamp = folder / "bin" / "python", folder / "installed"
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not python.exists():
            subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
        ours = [str(ROOT / "src"), str(ROOT), *(p for p in sys.path if p.endswith("-packages"))]
        (packages / "iriis.pth").write_text("\n".join(ours))
        if not stamp.exists() or stamp.read_text() != str(wanted):
            install = [python, "-m", "pip", "install", "--quiet"]
            subprocess.run([*install, *wanted], check=True)
            if bare := WITHOUT_DEPENDENCIES.get(extra):
                subprocess.run([*install, "--no-deps", bare], check=True)
            stamp.write_text(str(wanted))
    return python


def run_with(extra, module, *arguments):
    """The last line that `module` prints there."""
    done = subprocess.run(
        [python_with(extra), "-m", module, *map(str, arguments)],
        env=os.environ | {"YOLO_OFFLINE": "true", "YOLO_CONFIG_DIR": str(folder_of(extra))},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout.splitlines()[-1]
