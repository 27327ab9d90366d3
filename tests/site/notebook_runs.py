"""Runs a notebook as "Run all" does, and holds what its cells show to the page."""

import re
from dataclasses import dataclass

import nbformat
from nbclient import NotebookClient

from torchwhy.pages.wildcards import line_matches, matches, output_lines

_MACHINES_PATH = re.compile(r"<(?:folder|tmp|site-packages|stdlib|prefix)>")
_PROGRAMS_FOLDER = re.compile(r"/\S*?/demo_\w+/example\d+/")
# The page puts the level before a log's message, in place of what the logger wrote there.
_LEVEL = re.compile(r"^(?:WARNING|ERROR|CRITICAL): ")


@dataclass(frozen=True)
class Shown:
    """What stands under a cell."""

    stdout: str
    stderr: str
    # The notebook's own words, such as "Not run".
    note: str
    figures: int


def read(content):
    return nbformat.reads(content.decode(), 4)


def run_all(notebook, folder):
    """Raises if a cell does, which is where "Run all" would stop."""
    NotebookClient(notebook, timeout=1800, resources={"metadata": {"path": folder}}).execute()
    return notebook


def shown_under(cell):
    streams = [output for output in cell.outputs if output.output_type == "stream"]
    data = [output.data for output in cell.outputs if output.output_type == "display_data"]
    stdout, stderr = (
        _PROGRAMS_FOLDER.sub("", "".join(each.text for each in streams if each.name == name))
        for name in ("stdout", "stderr")
    )
    note = "".join(each.get("text/markdown", "") for each in data)
    return Shown(stdout, stderr, note, sum("image/png" in each for each in data))


def by_snippet(notebook):
    """What each of the page's snippets showed, in the page's order."""
    return [shown_under(cell) for cell in notebook.cells if "snippet" in cell.metadata]


def fault(snippet, shown, release):
    """How a snippet that ran differs from its page, if it does."""
    if shown.note:
        return shown.note
    if snippet.options.figure and shown.figures != 1:
        return f"it showed {shown.figures} figures"
    if snippet.options.raises and "Traceback" not in shown.stderr:
        return "it showed no traceback"
    fences = snippet.outputs_for(release)
    lines = output_lines(_MACHINES_PATH.sub("...", fences[0].fence.text if fences else ""))
    # The page has standard output, and then the messages that are on standard error.
    for end in range(len(lines) + 1):
        if matches("\n".join(lines[:end]), shown.stdout) and _has_lines(shown.stderr, lines[end:]):
            return ""
    return "\n".join(["the page has:", *lines, "the cell has:", shown.stdout, shown.stderr])


def _has_lines(text, patterns):
    return all(
        any(line_matches(f"...{_LEVEL.sub('', pattern)}...", line) for line in output_lines(text))
        for pattern in patterns
    )
