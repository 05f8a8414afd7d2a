"""Builds my_plugin.wasm, with the compiler of requirements.txt in a virtual environment."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
COMPILER = (PROGRAMS / "componentize-py", "--wit-path", "wit", "--world", "plugin")


def run(*command: str | Path) -> None:
    # The compiler finds packages by this variable.
    environment = {**os.environ, "VIRTUAL_ENV": str(VENV)}
    if status := subprocess.call(command, cwd=ROOT, env=environment):
        sys.exit(status)


if __name__ == "__main__":
    if not shutil.which("pip", path=PROGRAMS):
        run(sys.executable, "-m", "venv", VENV)
    run(PROGRAMS / "pip", "install", "-q", "--disable-pip-version-check", "-r", "requirements.txt")
    # These are for editors and type checkers.
    shutil.rmtree(ROOT / "bindings", ignore_errors=True)
    run(*COMPILER, "bindings", "bindings")
    run(*COMPILER, "componentize", "plugin", "--python-path", "src", "--output", "my_plugin.wasm")
