"""Defines `%%example`, which runs a cell as a program of its own, in a temporary folder.

This file is copied into every answer's notebook, so it uses only what Jupyter brings.
"""

from __future__ import annotations

import argparse
import base64
import contextlib
import functools
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from importlib import metadata
from pathlib import Path
from typing import IO, Any

from IPython import get_ipython
from IPython.display import Image, Markdown, display
from packaging.specifiers import SpecifierSet
from packaging.version import Version

# A program is stopped after this many seconds.
TIME_LIMIT = 1200
# An example does not get these variables. Most could lead it to your own packages or caches.
WITHHELD = re.compile(r"PIP_|(TORCHINDUCTOR|TRITON)_CACHE_DIR|FORCE_COLOR|CLICOLOR_FORCE")

# It runs Python files in order as one program, and shows only what the last prints.
PYTHON_RUNNER = """
import json, os, sys, types, warnings
steps, log, helpers, raised_status = json.loads(sys.argv[1])
runner, main = sys.modules["__main__"], types.ModuleType("__main__")
sys.modules["__main__"] = main
sys.path[0] = os.getcwd()
sys.path.append(helpers)
shown, hidden = (os.dup(1), os.dup(2)), os.open(log, os.O_WRONLY | os.O_APPEND)
for path, raises, files, is_shown in steps:
    for number, stream in enumerate(shown, 1):
        os.dup2(stream if is_shown else hidden, number)
    for source, name in files:
        os.makedirs(os.path.dirname(name), exist_ok=True)
        os.replace(source, name)
    with warnings.catch_warnings():  # Python forgets which warnings it has already given
        main.__file__, sys.argv = path, [path]
    if is_shown:
        open(log + ".done", "w").close()
    try:
        with open(path, "rb") as file:
            code = compile(file.read(), path, "exec")
        exec(code, vars(main))
    except BaseException as error:
        is_expected = any(kind.__name__ in raises for kind in type(error).__mro__)
        if isinstance(error, SystemExit) and not is_expected:
            raise
        error.__traceback__ = error.__traceback__.tb_next
        sys.excepthook(type(error), error, error.__traceback__)
        if is_shown or not is_expected:
            sys.exit(raised_status if is_expected else 1)
"""
RAISED_AS_EXPECTED = 86

# With this, `plt.show()` saves each figure and prints its place, where the notebook shows it.
FIGURE_BACKEND = """
import os, tempfile
from matplotlib._pylab_helpers import Gcf
from matplotlib.backends.backend_agg import FigureCanvasAgg as FigureCanvas

def show(*args, **kwargs):
    for manager in Gcf.get_all_fig_managers():
        handle, path = tempfile.mkstemp(".png", dir=os.path.dirname(__file__))
        with open(handle, "wb") as file:
            manager.canvas.figure.savefig(file, format="png", bbox_inches="tight")
        print(f"<figure {path}>\\n", end="")
    Gcf.destroy_all()
"""

ASK_TORCH = """
import json, torch
mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
print(json.dumps({"gpus": torch.cuda.device_count(), "cuda": torch.version.cuda, "mps": mps}))
"""


@functools.lru_cache
def machine() -> Any:
    """Asks PyTorch about this machine, in another process, so that this one holds no GPU."""
    done = subprocess.run([sys.executable, "-c", ASK_TORCH], capture_output=True, text=True)
    return json.loads(done.stdout.splitlines()[-1]) if done.returncode == 0 else {}


A_GPU = "an NVIDIA GPU. In Colab, choose one under Runtime, Change runtime type"
NEEDS: dict[str, tuple[str, Any]] = {
    "multi-gpu": ("two or more NVIDIA GPUs", lambda: machine().get("gpus", 0) > 1),
    "real-gpu": (A_GPU, lambda: machine().get("gpus")),
    "cuda": (A_GPU, lambda: machine().get("gpus")),
    "no-cuda": ("no GPU", lambda: True),  # any GPU is hidden from it
    "no-driver": ("a machine with no NVIDIA driver", lambda: not shutil.which("nvidia-smi")),
    "mps": ("a Mac with MPS", lambda: machine().get("mps")),
    "windows": ("Windows", lambda: sys.platform == "win32"),
    "linux": ("Linux", lambda: sys.platform == "linux"),
    "cpu-build": ("a CPU build of PyTorch", lambda: not machine().get("cuda")),
    "cuda-build": ("a CUDA build of PyTorch", lambda: machine().get("cuda")),
    "cuda-toolkit": ("the CUDA toolkit", lambda: shutil.which("nvcc")),
    "compiler": ("the C++ compiler g++", lambda: shutil.which("g++")),
    "cmake": ("CMake", lambda: tool("cmake")),
    "bash": ("bash, on Linux or a Mac", lambda: os.name == "posix" and tool("bash")),
}


def search_path() -> str:
    return os.pathsep.join([os.path.dirname(sys.executable), os.environ.get("PATH", os.defpath)])


def tool(name: str) -> str | None:
    return shutil.which(name, path=search_path())


def say(text: str) -> None:
    display(Markdown(text))


def read_example(line: str, code: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser("%%example")
    parser.add_argument("number")
    parser.add_argument("--language", choices=("python", "bash", "cpp"), default="python")
    parser.add_argument("--fails", action="store_true")
    for name in ("file", "torch", "skip"):
        parser.add_argument(f"--{name}", default="")
    for name in ("after", "raises", "warns", "needs", "packages", "data"):
        parser.add_argument(f"--{name}", nargs="+", default=[])
    return parser.parse_args(shlex.split(line), argparse.Namespace(code=code))


def why_not(example: argparse.Namespace) -> str:
    """Returns why this machine cannot run the example, or nothing if it can."""
    if example.skip:
        return f"{example.skip}."
    for package in ("torch", *example.packages):
        try:
            metadata.version(package)
        except metadata.PackageNotFoundError:
            return f"it needs {package}. To install that, run `%pip install {package}` in a cell."
    release = Version(metadata.version("torch")).base_version
    if not SpecifierSet(example.torch).contains(release):
        return f"it is for PyTorch `{example.torch}`, and you have {release}."
    for word, (what, is_met) in NEEDS.items():
        if word in example.needs and not is_met():
            return f"it needs {what}."
    return ""


class Run:
    """One run of an example, after those that it continues. It writes only under `scratch`."""

    def __init__(self, steps: list[argparse.Namespace], scratch: Path, build_cpp: str) -> None:
        self.steps, self.scratch, self.build_cpp = steps, scratch, build_cpp
        self.folder, self.helpers = scratch / "work", scratch / "helpers"
        # It holds what the earlier steps print.
        self.log = scratch / "log"
        self.folder.mkdir()
        self.log.touch()
        self.write(self.helpers / "example_figures.py", FIGURE_BACKEND.encode())
        for name in ("python", "python3") if os.name == "posix" else ():
            script = f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n'
            self.write(self.helpers / name, script.encode()).chmod(0o755)

    @property
    def reached_the_last(self) -> bool:
        return self.log.with_suffix(".done").exists()

    def write(self, path: Path, content: bytes) -> Path:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    def finish(self) -> int | None:
        """Returns the status of the last program that ran, or None if that ran out of time."""
        session: list[Any] = []
        files: list[tuple[str, str]] = []
        for index, step in enumerate(self.steps):
            own, is_last = self.scratch / f"example{step.number}", step is self.steps[-1]
            for name, content in step.files.items():
                files.append(
                    (str(self.write(own / "files" / name, content)), str(self.folder / name))
                )
            if step.file:
                continue
            if step.language == "python":
                program = self.write(own / "snippet.py", step.code.encode())
                session.append([str(program), step.raises, files, is_last])
                files = []
                following = next((s for s in self.steps[index + 1 :] if not s.file), None)
                if following and following.language == "python":
                    continue
                command, session = self.python_command(session), []
            else:
                while files:
                    source, name = files.pop(0)
                    self.write(Path(name), Path(source).read_bytes())
                command = self.bash_command(step, own)
                if is_last:
                    self.log.with_suffix(".done").touch()
            status = self.execute(command, step)
            if is_last or status is None or (status and not step.fails):
                break
        return status

    def python_command(self, session: list[Any]) -> list[str]:
        plan = json.dumps([session, str(self.log), str(self.helpers), RAISED_AS_EXPECTED])
        # Python hides this kind of warning unless it is asked.
        asks = ["-Wdefault::DeprecationWarning"] * ("DeprecationWarning" in self.steps[-1].warns)
        runner = self.write(self.helpers / "example_runner.py", PYTHON_RUNNER.encode())
        return [sys.executable, *asks, str(runner), plan]

    def bash_command(self, step: argparse.Namespace, own: Path) -> list[str]:
        if step.language == "cpp":
            self.write(self.folder / "main.cpp", step.code.encode())
        script = self.build_cpp if step.language == "cpp" else step.code
        path = self.write(own / "snippet.sh", script.encode())
        return ["bash", "-e", "-o", "pipefail", str(path)]

    def environment(self, step: argparse.Namespace) -> dict[str, str]:
        # The answers' outputs were recorded with one thread, and with no colours.
        inherited = {name: text for name, text in os.environ.items() if not WITHHELD.match(name)}
        env = {"OMP_NUM_THREADS": "1", **inherited, "NO_COLOR": "1"}
        env.update(PYTHONUNBUFFERED="1", PYTHONUTF8="1")
        env.update(TMPDIR=str(self.scratch), TEMP=str(self.scratch))
        env["PATH"] = os.pathsep.join([str(self.helpers), search_path()])
        env["MPLBACKEND"] = "module://example_figures" if step.language == "python" else "Agg"
        if sys.platform == "linux":
            env.setdefault("GLOO_SOCKET_IFNAME", "lo")
        if "no-cuda" in self.steps[-1].needs:
            env["CUDA_VISIBLE_DEVICES"] = "-1" if sys.platform == "win32" else ""
        return env

    def execute(self, command: list[str], step: argparse.Namespace) -> int | None:
        # Files and not pipes, which a child that is left behind would keep open.
        is_last = step is self.steps[-1]
        paths = [self.scratch / name if is_last else self.log for name in ("stdout", "stderr")]
        with contextlib.ExitStack() as stack:
            out, err = (stack.enter_context(path.open("ab")) for path in paths)
            readers = [
                stack.enter_context(path.open(encoding="utf-8", errors="replace", newline=""))
                for path in paths * is_last
            ]
            process = subprocess.Popen(
                command,
                cwd=self.folder,
                env=self.environment(step),
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                start_new_session=True,
            )
            stack.callback(stop, process)
            deadline = time.monotonic() + TIME_LIMIT
            while True:
                time.sleep(0.05)
                status = process.poll()
                for reader, stream in zip(readers, (sys.stdout, sys.stderr)):
                    relay(reader.read(), stream, self.helpers)
                if status is not None or time.monotonic() > deadline:
                    return status


def relay(text: str, stream: IO[str], figures: Path) -> None:
    for index, part in enumerate(re.split(f"<figure ({re.escape(str(figures))}.*)>\r?\n", text)):
        if index % 2:
            display(Image(Path(part).read_bytes()))
        elif part:
            print(part, end="", file=stream, flush=True)


def stop(process: subprocess.Popen[bytes]) -> None:
    """Ends the program and all that it started. It asks first, so that torchrun ends its ranks."""
    if sys.platform == "win32":
        process.kill()
    else:
        for request in (signal.SIGTERM, signal.SIGKILL):
            with contextlib.suppress(OSError, subprocess.TimeoutExpired):
                os.killpg(process.pid, request)
                process.wait(5)
    process.wait()


def surprise(example: argparse.Namespace, status: int | None) -> str:
    """Returns what to tell the reader if the example did not end as it does in the answer."""
    if status is None:
        return f"**Stopped** after {TIME_LIMIT} seconds. To wait longer, set `TIME_LIMIT`."
    should_fail = bool(example.raises or example.fails)
    if status == RAISED_AS_EXPECTED if example.raises else bool(status) == should_fail:
        return ""
    if not should_fail:
        what = f"This failed (exit status {status}), and in the answer it does not."
    elif status:
        what = f"This is not the {' or '.join(example.raises)} that the answer shows."
    else:
        what = "This ran without an error, and in the answer it fails."
    mine = f"You have PyTorch {metadata.version('torch')}."
    return f"**{what}** If you did not edit it, the cause may be your release or machine. {mine}"


def define_example(data: dict[str, str], build_cpp: str) -> None:
    """`data` holds the files that examples read, in Base64."""
    examples: dict[str, argparse.Namespace] = {}

    def run_example(line: str, code: str) -> None:
        example = read_example(line, code)
        example.files = {Path(name).name: base64.b64decode(data[name]) for name in example.data}
        examples[example.number] = example
        if example.file:
            example.files[example.file] = code.encode()
            return say(f"The examples that come after this one get it as `{example.file}`.")
        if missing := [number for number in example.after if number not in examples]:
            return say(f"**Not run:** first run the cell of example {missing[0]}.")
        if reason := why_not(example):
            return say(f"**Not run:** {reason}")
        scratch = Path(tempfile.mkdtemp(prefix="demo_")).resolve()
        try:
            run = Run([*(examples[n] for n in example.after), example], scratch, build_cpp)
            status = run.finish()
            if not run.reached_the_last:
                print(run.log.read_text("utf-8", "replace")[-4000:], file=sys.stderr, flush=True)
                return say("**Not run:** an example that it continues did not reach its end.")
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
        return say(text) if (text := surprise(example, status)) else None

    get_ipython().register_magic_function(run_example, "cell", "example")
