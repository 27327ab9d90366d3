"""An answer as a notebook: its text, and a `%%example` cell for each snippet."""

import base64
import re
import shlex
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from torchwhy.pages.answers import Answer
from torchwhy.pages.model import Block, Page, Snippet
from torchwhy.pages.packages import packages_of
from torchwhy.pages.passages import edit_text
from torchwhy.site.runnable.ipynb import Cell, code_cell, ipynb, markdown_cell
from torchwhy.site.runnable.prose import Prose
from torchwhy.site.templating import render
from torchwhy.verify.runnable import skip_reason, tools_of

# The first is for Colab, and the second for Jupyter.
_FOLDED = {"cellView": "form", "jupyter": {"source_hidden": True}}


def notebook_name(answer: Answer) -> str:
    """Return the file's name, or nothing for an answer with no Python."""
    has_python = any(step.language == "python" for step in answer.page.steps)
    return f"{answer.slug}.ipynb" if has_python else ""


def answer_notebook(answer: Answer, site_url: str) -> bytes:
    page_url = site_url and site_url + answer.url
    opening = render("answer_notebook.txt", answer=answer, page_url=page_url)
    return ipynb([markdown_cell(opening), _setup(answer.page), *_cells(answer.page, page_url)])


@cache
def _magic_source() -> str:
    return Path(__file__).with_name("example_magic.py").read_text(encoding="utf-8")


def _data_name(path: Path, page: Page) -> str:
    return path.resolve().relative_to(page.root.resolve()).as_posix()


def _setup(page: Page) -> Cell:
    paths = [path for step in page.steps for path in step.data]
    data = {_data_name(path, page): base64.b64encode(path.read_bytes()).decode() for path in paths}
    build_cpp = render("build_cpp.sh", name="main.cpp")
    title = "# @title Run this cell first. You need not read it."
    call = f"define_example(\n    data={data!r},\n    build_cpp={build_cpp!r},\n)"
    return code_cell(f"{title}\n{_magic_source()}\n\n{call}", **_FOLDED)


def _cells(page: Page, page_url: str) -> Iterator[Cell]:
    blocks = {id(block.fence.opening): block for block in page.blocks}
    steps = {id(step.written): step for step in page.steps}
    prose, examples, lines = Prose(page_url), _Examples(page), iter(page.lines)
    for line in lines:
        block = blocks.get(id(line))
        if block is None:
            prose.add_line(line.text)
            continue
        for _ in (*block.fence.body, block.fence.closing):
            next(lines)
        step = steps.get(id(block))
        prose.add_block(_caption(step) if step else _shown(block), len(block.fence.prefix))
        if step:
            if text := prose.take():
                yield markdown_cell(text)
            yield from examples.cells(step)
    if text := prose.take():
        yield markdown_cell(text)


def _fenced(text: str, language: str) -> str:
    marker = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{marker}{language}\n{text}\n{marker}"


def _shown(block: Block) -> str:
    """Return a fence that does not run. An output is left out: the reader gets their own."""
    if block.language == "output":
        return ""
    caption = "**The fix.** This notebook does not run it.\n\n" if block.options.fix else ""
    title = f"*{block.options.title}*\n\n" if block.options.title else ""
    return caption + title + _fenced(block.fence.text, block.language)


def _caption(step: Snippet) -> str:
    options = step.options
    if step.edit:
        change = _fenced(edit_text(step.edit), "diff")
        return f"**The fix** is this change. Below it is the program with the change.\n\n{change}"
    if options.raises or options.fails:
        return "**A mistake.** It fails on purpose."
    if options.warns:
        return "**A mistake.** It gives a warning."
    if options.wrong:
        return "**A mistake.** It runs, but its result is wrong."
    return "**The fix.**" if options.fix else ""


class _Examples:
    """Numbers a page's steps in order, and makes their cells."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._numbers: dict[Snippet, int] = {}
        self._count = 0

    def cells(self, step: Snippet) -> Iterator[Cell]:
        """Yield the step's cell. Before an edit's come those of the files that it changes."""
        if step.edit:
            pairs = zip(step.lineage[:-1], step.edit.mistake.lineage[:-1], strict=True)
            for copy, original in pairs:
                if copy.code == original.code:
                    self._numbers[copy] = self._numbers[original]
                else:
                    yield self._cell(copy)
        yield self._cell(step)

    def _cell(self, step: Snippet) -> Cell:
        self._count += 1
        self._numbers[step] = self._count
        words = ["%%example", str(self._count)]
        for name, values in self._options(step).items():
            if any(values):
                words += [f"--{name}", *map(shlex.quote, values)]
        words += ["--fails"] if step.options.fails else []
        # IPython refuses a cell with no second line, which an empty file would be.
        code = step.block.fence.text or "\n"
        return code_cell(f"{' '.join(words)}\n{code}", **self._anchor(step))

    def _anchor(self, step: Snippet) -> dict[str, object]:
        """Return which snippet of the page the cell is, as its `#snippet-3` counts."""
        return {"snippet": self._page.snippets.index(step) + 1} if step.has_result else {}

    def _options(self, step: Snippet) -> dict[str, list[str]]:
        data = [_data_name(path, self._page) for path in step.data]
        if step.is_file:
            return {"file": [step.options.file], "data": data}
        # The command that builds a `cpp` fence is for Linux.
        has_cpp = any(each.language == "cpp" and not each.is_file for each in step.lineage)
        return {
            "language": [] if step.language == "python" else [step.language],
            "after": [str(self._numbers[earlier]) for earlier in step.lineage[:-1]],
            "raises": [*step.options.raises],
            "warns": [*step.options.warns],
            "needs": sorted(step.needs | tools_of(step) | ({"linux"} if has_cpp else set())),
            "packages": packages_of(step),
            "torch": [step.releases],
            "data": data,
            "skip": [skip_reason(step)],
        }
