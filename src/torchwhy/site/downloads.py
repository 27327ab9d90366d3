"""A snippet as a complete program: with all that it continues, and the files that it needs."""

import io
import shlex
import zipfile
from collections.abc import Mapping
from pathlib import Path

from torchwhy.pages.model import Snippet
from torchwhy.site.templating import render
from torchwhy.site.where_it_ran import requirements

_SUFFIXES = {"python": ".py", "cpp": ".cpp", "bash": ".sh"}


def _is_one_file(snippet: Snippet) -> bool:
    steps = snippet.lineage
    if any(step.is_file or step.data for step in steps):
        return False
    return len(steps) == 1 or all(step.language == "python" for step in steps)


def download_name(snippet: Snippet, number: int) -> str:
    return f"snippet-{number}{_SUFFIXES[snippet.language] if _is_one_file(snippet) else '.zip'}"


def data_name(path: Path, number: int) -> str:
    return f"snippet-{number}/{path.name}"


def download_content(snippet: Snippet, number: int) -> bytes:
    if _is_one_file(snippet) and snippet.language == "cpp":
        commands = render("build_cpp.sh", name=download_name(snippet, number))
        how = "To build and run it on Linux, with g++ 12 or newer and PyTorch installed by pip:"
        return f"/* {how}\n\n{commands}\n*/\n{snippet.code}".encode()
    if _is_one_file(snippet):
        return _python_program(snippet.lineage).encode()
    # In a folder, so that unpacking it in a project replaces no train.py or CMakeLists.txt.
    folder = f"demo_{snippet.path.stem}_{number}"
    files = {f"{folder}/{name}": content for name, content in _files(snippet).items()}
    return zipped(files, executable=f"{folder}/run.sh")


def zipped(files: Mapping[str, bytes], executable: str = "") -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as bundle:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)  # no date, so that builds are repeatable
            entry.external_attr = (0o100755 if name == executable else 0o100644) << 16
            bundle.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return archive.getvalue()


def _python_program(steps: list[Snippet]) -> str:
    """Return the steps as one program, in which an earlier step's intended error is caught."""
    parts = []
    for step in steps:
        if step.options.raises and step is not steps[-1]:
            source = "".join(f"        {line!r}\n" for line in step.code.splitlines(keepends=True))
            handler = 'except Exception as error:\n    print(f"{type(error).__name__}: {error}")\n'
            spans_lines = '"""' in step.code or "'''" in step.code  # indenting would alter it
            body = "".join(f"    {line}".rstrip() + "\n" for line in step.code.splitlines())
            body = f"    exec(\n{source}    )\n" if spans_lines else body
            parts.append(f"try:\n{body}{handler}")
        else:
            parts.append(step.code)
    return "\n".join(parts)


def _files(snippet: Snippet) -> dict[str, bytes]:
    """Return the files, a README, and a run.sh that takes the steps in the page's order."""
    files: dict[str, bytes] = {}
    commands: list[str] = []

    def take(name: str, content: bytes, number: int) -> None:
        # A later block may replace a file, or a page may have a run.sh of its own.
        is_taken = name in ("run.sh", "README.txt") or files.get(name, content) != content
        stored = f"step{number}/{name}" if is_taken else name
        files[stored] = content
        commands.append(f"take {shlex.quote(stored)} {shlex.quote(name)}")

    session: list[Snippet] = []
    steps = snippet.lineage
    for number, step in enumerate(steps, 1):
        for path in step.data:
            take(path.name, path.read_bytes(), number)
        if step.is_file:
            take(step.options.file, step.code.encode(), number)
            continue
        name, code = f"step{number}{_SUFFIXES[step.language]}", step.code
        if step.language == "python":
            session.append(step)
            following = next((later for later in steps[number:] if not later.is_file), None)
            if following and following.language == "python":
                continue
            code, session = _python_program(session), []
        take(name, code.encode(), number)
        command = {
            "python": f"python {name}",
            "bash": f"bash -e -o pipefail {name}",
            "cpp": render("build_cpp.sh", name=name),
        }[step.language]
        if (step.options.raises or step.options.fails) and step is not snippet:
            command += " || true"  # an earlier step fails on purpose
        commands.append(command)
    readme = render("README.txt", snippet=snippet, files=files, needs=requirements(snippet))
    return files | {
        "README.txt": readme.encode(),
        "run.sh": render("run.sh", commands=commands).encode(),
    }
