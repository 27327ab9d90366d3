"""An answer's Markdown as text for a terminal. rich renders the prose; code stays as it is."""

import copy
import io
import re
import textwrap
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from rich.console import Console
from rich.markdown import Markdown
from rich.style import Style

from torchwhy.pages.fences import read_block, scan
from torchwhy.pages.model import Block, Line
from torchwhy.pages.options import RUN_LANGUAGES
from torchwhy.terminal import EDIT_KEY, WIDTH, coloured_edit, printable, wrapped

# Code is in fences, so an indented line belongs to a tab or an admonition. HTML is only text.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable("code")
# What the site's Markdown adds: a heading's `{#id}`, and the first line of a tab or an admonition.
_HEADING_OPTIONS = re.compile(r"^(#+ .*) \{[#.][^{}]*\}$")
_BOX = re.compile(r'^( *)(?:!!!|\?\?\?\+?|===) [\w ]*"(.*)"$')
_ANSWER_LINK = re.compile(r"(?:\.\./(?!manual/)\w+/)?([\w-]+)\.md(#[\w-]+)?")
# In a table's cell, code that has a `|` can only be written with these tags.
_CODE_TAG = re.compile(r"</?code>")
_MARGIN = re.compile(r"^ +(?:(?:-|\d+) +)?")
_UNDERLINES = {"h1": "=", "h2": "-"}
# rich would cut a long address or name in two, so it gets room for whole paragraphs.
_CONSOLE = Console(file=io.StringIO(), width=5000, height=25, legacy_windows=False)
# Each new one builds a parser, which takes longer than rendering a paragraph. So we copy this.
_EMPTY_DOCUMENT = Markdown("", justify="default")
# Not every terminal or pipe has the bullets and rules that rich draws.
_ASCII = str.maketrans("•─━▌", "--->")


def answer_text(
    markdown: str, section: int | None = None, *, width: int = WIDTH, colour: bool = False
) -> str:
    """Return the page as text; with `section`, counted from 1, its title and that `##` section."""
    heading, note = (Style.parse(name if colour else "none") for name in ("bold cyan", "dim"))
    lines, blocks = _prose_and_code(printable(markdown))
    texts, number = [], 0
    for node in SyntaxTreeNode(_PARSER.parse("\n".join(lines))).children:
        if node.tag == "h2":
            number += 1
        if section not in (None, number) and node.tag != "h1":
            continue
        start = node.map[0] if node.map else 0
        if block := blocks.get(start):
            opening, closing = note.render(f"[{_notes(block)}]"), note.render("[end]")
            code = block.fence.text
            if colour and block.language == "diff":
                code = coloured_edit(code)
            texts.append(f"{opening}\n{code}\n{closing}")
        else:
            indent = lines[start].removesuffix(lines[start].lstrip())
            text = textwrap.indent(_prose(node, width - len(indent)), indent)
            texts.append(heading.render(text) if node.tag in _UNDERLINES else text)
    return "\n\n".join(texts)


def _prose_and_code(markdown: str) -> tuple[list[str], dict[int, Block]]:
    """Return the lines as CommonMark with a rule in place of each fence, and the blocks by line."""
    written = [Line(text, index) for index, text in enumerate(markdown.split("\n"))]
    lines = [_BOX.sub(r"\1### \2:", _HEADING_OPTIONS.sub(r"\1", line.text)) for line in written]
    blocks = {fence.line: read_block(fence) for fence in scan(written)}
    for start, block in blocks.items():
        lines[start : block.fence.closing.number + 1] = ["***", *[""] * len(block.fence.body), ""]
    return lines, blocks


def _notes(block: Block) -> str:
    options, is_edit = block.options, block.language == "diff"
    can_run = is_edit or options.file or block.language in RUN_LANGUAGES
    notes = [
        ("expected output" if block.language == "output" else block.language, True),
        ("the mistake", options.raises or options.warns or options.fails or options.wrong),
        ("its result is wrong", options.wrong),
        ("the fix", options.fix),
        (f"an edit of the mistake above {EDIT_KEY}", is_edit),
        (f"the file {options.file}", options.file),
        ("continues the code above", options.continues),
        (f"checked on PyTorch {options.torch}", options.torch),
        (f"needs {' '.join(sorted(options.needs))}", options.needs),
        (f"raises {' '.join(options.raises)}", options.raises),
        (f"not run: {options.skip}", options.skip),
        ("not run", options.fix and not can_run),
        (options.title, options.title),
    ]
    return ", ".join(note for note, applies in notes if applies)


def _prose(node: SyntaxTreeNode, width: int) -> str:
    # rich would centre a title, or draw a box around it.
    tokens = _paragraph(node[0].to_tokens()) if node.type == "heading" else node.to_tokens()
    lines = _rendered(tokens)
    if node.type == "table" and max(map(len, lines)) > width:
        lines = _rendered(_as_list(node))
    text = "\n".join(wrapped(line, "", _hanging_indent(line), width) for line in lines)
    if node.tag in _UNDERLINES:
        text += "\n" + _UNDERLINES[node.tag] * min(len(text), width)
    return text


def _hanging_indent(line: str) -> str:
    return " " * len(found[0]) if (found := _MARGIN.match(line)) else ""


def _as_list(table: SyntaxTreeNode) -> list[Token]:
    """Return a table that is too wide as a list: an item for each row, a line for each cell."""
    table_rows = [row for group in table.children for row in group.children]
    names, *rows = ([cell[0].to_tokens()[0] for cell in row.children] for row in table_rows)
    tokens = []
    for row in rows:
        cells = [(name, cell) for name, cell in zip(names, row, strict=True) if cell.content]
        for number, (name, cell) in enumerate(cells):
            label = [name, _text(": ")] if name.content else []
            tokens += [_text("\n   " if number else "\n - "), *label, cell]
    return _paragraph(tokens)


def _paragraph(tokens: list[Token]) -> list[Token]:
    return [Token("paragraph_open", "p", 1), *tokens, Token("paragraph_close", "p", -1)]


def _rendered(tokens: list[Token]) -> list[str]:
    """Return the lines that rich makes of the tokens, each paragraph on one."""
    document = copy.copy(_EMPTY_DOCUMENT)
    document.parsed = list(_spelled_out(tokens))
    rendered = _CONSOLE.render_lines(document, pad=False)
    lines = ("".join(segment.text for segment in line) for line in rendered)
    return [printable(line.rstrip().translate(_ASCII)) for line in lines if line.strip()]


def _spelled_out(tokens: list[Token]) -> Iterator[Token]:
    """Yield the tokens with backticks, italics and links as text, so that a pipe gets them too."""
    for position, token in enumerate(tokens):
        if token.children:
            yield from _spelled_out(token.children)
        elif token.type == "link_open":
            target = str(token.attrs["href"])
        elif token.type == "link_close":
            if tokens[position - 1].content != target:
                yield _text(_link_note(target))
        elif token.tag in ("em", "strong") and token.markup != "**":  # also a bare __init__
            yield _text(token.markup)
        elif token.type == "text":
            yield _text(_CODE_TAG.sub("`", token.content))
        else:
            yield token.copy(content=f"`{token.content}`") if token.tag == "code" else token


def _link_note(target: str) -> str:
    """Return how a reader in a terminal follows a link, or nothing if only the site can."""
    if answer := _ANSWER_LINK.fullmatch(target):
        return f" (torchwhy show {answer[1]}{answer[2] or ''})"
    return f" ({target})" if "://" in target else ""


def _text(content: str) -> Token:
    return Token("text", "", 0, content=content)
