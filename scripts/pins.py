"""Rewrites the pins in requirements/ from environments.toml and pyproject.toml.

Usage: pins.py [--upgrade]. Its arguments go to `uv pip compile`.

No file repeats a version that environments.toml gives, so that a change there is one edit.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from torchwhy.environments import CURRENT_NAME, catalogue
from torchwhy.errors import UsageError

ROOT = Path(__file__).resolve().parents[1]
SNIPPETS, TOOLS = ROOT / "requirements/snippets.txt", ROOT / "requirements/tools.txt"
MCP = ROOT / "requirements/mcp.txt"
# Each build of PyTorch pins its own.
CUDA_LIBRARY = re.compile(r"nvidia-|cuda-|triton==")


def resolve(output: Path, *inputs: object) -> None:
    """Writes the pins to `output`. Versions that are there already are kept where they fit."""
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "--universal"]
    command += ["--python-version=3.11", "--no-annotate", "--no-header", f"--output-file={output}"]
    named = {"torch", *catalogue().modules.values()}
    command += [f"--no-emit-package={name}" for name in named]
    if subprocess.call([*command, *sys.argv[1:], *map(str, inputs)], cwd=ROOT):
        raise UsageError(f"{output.name} is unchanged: see above for what could not be resolved")
    lines = output.read_text().splitlines(keepends=True)
    pins = [line for line in lines if "==" in line and not CUDA_LIBRARY.match(line)]
    output.write_text("".join(["# Written by `make pins`.\n", *pins]))


def main() -> None:
    current = catalogue().environments[CURRENT_NAME]
    elsewhere = {name: v for e in catalogue().supported for name, v in e.packages.items()}
    only_elsewhere = [f"{n}=={v}" for n, v in elsewhere.items() if n not in current.packages]
    with tempfile.TemporaryDirectory() as folder:
        wanted = Path(folder, "wanted.in")
        wanted.write_text("\n".join([*current.requirements, *only_elsewhere]))
        resolve(SNIPPETS, wanted)
        extras = [f"--extra={extra}" for extra in ("check", "site", "pytest")]
        constraints = [f"--constraint={file}" for file in (SNIPPETS, wanted)]
        resolve(TOOLS, *extras, *constraints, "--group=tools", "pyproject.toml")
        resolve(MCP, "--extra=mcp", *constraints, f"--constraint={TOOLS}", "pyproject.toml")


if __name__ == "__main__":
    try:
        main()
    except UsageError as error:
        sys.exit(str(error))
