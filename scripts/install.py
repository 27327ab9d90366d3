"""Installs what the Makefile needs, once, and says what to install where it cannot.

Usage: install.py ENVIRONMENT [cuda|cpu], or install.py PART with a part that is listed at the end.
Environments are in environments.toml. It runs before anything is installed, and must get as far as
its version check on an old Python.
"""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("Python 3.11 or newer is needed; name one with `make PYTHON=python3.11`.")

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "src"))
from torchwhy.environments import CURRENT_NAME, FILE_NAME, Environment, catalogue
from torchwhy.errors import UsageError

ROOT = Path(__file__).resolve().parents[1]
TOOLS, SNIPPETS = "requirements/tools.txt", "requirements/snippets.txt"
UV = ROOT / ".venv" / "bin" / "uv"
STARTED_OFTEN = ("yaml", "markdown", "pymdownx", "packaging", "filelock", "mkdocs", "pygments")
NIGHTLY_INDEX = "https://download.pytorch.org/whl/nightly/cpu"
BROWSERS = ("chromium", "chromium-browser", "google-chrome")


def succeeds(*command: object, quiet: bool = False) -> bool:
    output = subprocess.DEVNULL if quiet else None
    words = [str(word) for word in command]
    try:
        return subprocess.call(words, cwd=ROOT, stdout=output, stderr=output) == 0
    except OSError:
        return False


def must(advice: str, *command: object) -> None:
    if not succeeds(*command):
        sys.exit(f"Setup failed. {advice}")


def make_venv(folder: Path, version: str = "") -> None:
    if succeeds(folder / "bin" / "python", "-m", "pip", "--version", quiet=True):
        return
    if version:
        must(f"It needs Python {version}.", UV, "venv", "--clear", "--seed", "-p", version, folder)
    else:
        advice = "Python's venv module is needed; on Debian or Ubuntu, install python3-venv."
        must(advice, sys.executable, "-m", "venv", "--clear", folder)


def install_uv(python: Path, advice: str) -> None:
    pin = next(line for line in (ROOT / TOOLS).read_text().splitlines() if line.startswith("uv=="))
    must(advice, python, "-m", "pip", "install", "--quiet", "--no-compile", pin)


def install_tools() -> None:
    """Installs the part of the current environment that builds the site, which takes seconds."""
    folder = UV.parents[1]
    python, written = folder / "bin" / "python", folder / "tools-stamp"
    inputs = [folder, *((ROOT / file).read_bytes() for file in (SNIPPETS, TOOLS, "pyproject.toml"))]
    stamp = hashlib.sha256(ascii(inputs).encode()).hexdigest()
    if not (python.exists() and written.exists() and written.read_text() == stamp):
        print(f"Setting up the site's tools in {folder.name}", flush=True)
        make_venv(folder)
        advice = "It needs the package index."
        install_uv(python, advice)
        wanted = ("-c", SNIPPETS, "-c", TOOLS, "-e", ".[site]")
        must(advice, UV, "pip", "install", "--quiet", "--python", python, *wanted)
        written.write_text(stamp)


def install_environment(name: str, build: str = "") -> None:
    environment = catalogue().environments.get(name)
    if environment is None:
        known = ", ".join(catalogue().environments)
        raise UsageError(f"{FILE_NAME} has no environment `{name}`; it has {known}")
    if build not in ("", *environment.builds):
        raise UsageError(f"{FILE_NAME} gives `{name}` no `{build}` build")
    folder, has_tools = ROOT / environment.folder, name == CURRENT_NAME
    python, written = folder / "bin" / "python", folder / "stamp"
    files = [SNIPPETS, TOOLS, "pyproject.toml"] if has_tools else [SNIPPETS]
    inputs = [folder, *environment.requirements, *((ROOT / file).read_bytes() for file in files)]
    stamp = hashlib.sha256(ascii(inputs).encode()).hexdigest()
    if not (python.exists() and written.exists() and written.read_text() == stamp):
        print(f"Setting up {folder.name}", flush=True)
        make_venv(folder, environment.python)
        install_packages(environment, python, build or environment.builds[0])
        compile_bytecode(environment, python)
        written.write_text(stamp)
    if has_tools and not any(map(shutil.which, (os.environ.get("CXX", "g++"), "c++"))):
        print("No C++ compiler: C++ and simulated CUDA will not run. Install g++ 12 or newer.")


def install_packages(environment: Environment, python: Path, build: str) -> None:
    advice = (
        "It needs the package index, and about 7 GB of free disk. "
        f"If you have edited {FILE_NAME}, check its versions, and run `make pins`."
    )
    pip = (python, "-m", "pip", "install", "--quiet", "--no-compile")
    install = (UV, "pip", "install", "--quiet", "--python", python)
    wanted = [*environment.requirements, *(["-c", SNIPPETS] if environment.supported else [])]
    if environment.name == CURRENT_NAME:
        install_uv(python, advice)
        wanted += ["-r", TOOLS, "-e", "."]
    elif not UV.exists():
        raise UsageError("Run `make setup` first.")
    # For a CPU build, take a wheel that pip has on disk, else PyTorch's own.
    if build == "cpu" and not succeeds(*pip, "--no-index", "--no-deps", wanted[0], quiet=True):
        if succeeds(*install, "--torch-backend=cpu", *wanted):
            return
        print("PyTorch's own index gave no CPU build; taking the default one.", flush=True)
    must(advice, *install, *wanted)


def install_next(*, nightly: bool) -> None:
    """Installs the newest PyTorch in .venv-next, with the newest of every package in `current`."""
    environment = replace(catalogue().environments[CURRENT_NAME], name="next")
    python = ROOT / environment.folder / "bin" / "python"
    make_venv(python.parents[1])
    # With no lower bound, a torchvision that lags behind torch resolves to an ancient one.
    wanted = {"torch": environment.release, **environment.packages}
    install = (UV, "pip", "install", "--quiet", "--python", python)
    advice = "It needs `make tools` first, and the package index."
    if nightly:
        # PyPI's torchvision and torchaudio do not import beside a nightly build.
        own = {name: wanted.pop(name) for name in [*wanted] if name not in catalogue().shared}
        bounds = [f"{name}>={version.rpartition('.')[0]}.dev0" for name, version in own.items()]
        index = os.environ.get("TORCH_NIGHTLY_INDEX") or NIGHTLY_INDEX
        must(advice, *install, "--pre", "--default-index", index, *bounds)
    must(advice, *install, *(f"{name}>={version}" for name, version in wanted.items()))
    compile_bytecode(environment, python)


def compile_bytecode(environment: Environment, python: Path) -> None:
    """Imports each package, so that a first import cannot time a snippet out, or fail unnoticed."""
    modules = [name for name, of in catalogue().modules.items() if of in environment.packages]
    imports = "".join(f"import {module}\n" for module in ("torch", *modules))
    program = f"import sys\nsys.dont_write_bytecode = False\n{imports}"
    advice = f"A package does not import. If its module has another name, say so in {FILE_NAME}."
    must(advice, python, "-W", "ignore", "-c", program)
    if environment.name == CURRENT_NAME:
        # Every command starts half a second sooner, also where Python may not write bytecode.
        installed = python.parents[1].glob("lib/*/site-packages/*")
        folders = [path for path in installed if path.name in STARTED_OFTEN]
        succeeds(python, "-m", "compileall", "-qq", "-j0", "src", *folders)


def system_browser() -> "str | None":
    return os.environ.get("TORCHWHY_BROWSER") or next(
        filter(None, map(shutil.which, BROWSERS)), None
    )


def install_browser() -> None:
    if system_browser():
        return
    if shutil.which("apt-get") and os.geteuid() == 0:
        succeeds("apt-get", "update", "-qq")
        succeeds("env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "install", "-yqq", "chromium")
    if not system_browser():
        advice = "Install Chromium or Chrome, or name one in TORCHWHY_BROWSER."
        must(advice, sys.executable, "-m", "playwright", "install", "chromium")


def install_actionlint() -> None:
    folder = ROOT / ".cache" / "actionlint"
    if shutil.which("actionlint") or (folder / "bin" / "actionlint").exists():
        return
    conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), "micromamba")
    source = ("--override-channels", "-c", "conda-forge", "actionlint=1.7.12")
    must("Install actionlint, or micromamba.", conda, "create", "-qy", "-p", folder, *source)


def install_mcp() -> None:
    """Installs the MCP SDK for its tests. In .venv it would be in the key of every cached pass."""
    folder, pins = ROOT / ".cache" / "mcp", ROOT / "requirements" / "mcp.txt"
    written, stamp = folder / "stamp", sys.version + pins.read_text()
    if not (written.exists() and written.read_text() == stamp):
        shutil.rmtree(folder, ignore_errors=True)
        install = (UV, "pip", "install", "--quiet", "--python", UV.with_name("python"))
        wanted = ("--compile-bytecode", "--target", folder, "-c", pins, "mcp")
        must("It needs `make setup` first, and the package index.", *install, *wanted)
        written.write_text(stamp)


def install_micropython() -> None:
    """Fetches the Python that the site's lookup runs on. package-lock.json pins it by its hash."""
    written, lock = ROOT / "node_modules" / "stamp", (ROOT / "package-lock.json").read_bytes()
    if written.exists() and written.read_bytes() == lock:
        return
    if not (npm := shutil.which("npm")):
        raise UsageError(
            "The site needs npm, to fetch MicroPython for its lookup. Install Node.js, which "
            "has npm; on Debian or Ubuntu, `sudo apt install npm`."
        )
    print("Fetching MicroPython", flush=True)
    quietly = ("--no-audit", "--no-fund", "--loglevel=error")
    must("It needs npm's registry.", npm, "ci", "--ignore-scripts", *quietly)
    written.write_bytes(lock)


if __name__ == "__main__":
    try:
        parts: dict[str, Callable[[], None]] = {
            "tools": install_tools,
            "browser": install_browser,
            "micropython": install_micropython,
            "mcp": install_mcp,
            "actionlint": install_actionlint,
            "newest": lambda: install_next(nightly=False),
            "nightly": lambda: install_next(nightly=True),
        }
        if tool := parts.get(sys.argv[1]):
            tool()
        else:
            install_environment(*sys.argv[1:3])
    except UsageError as error:
        sys.exit(f"Setup failed. {error}")
