"""The Markdown extension: renders each fence with its recorded output and where it ran."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from markdown import Extension, Markdown
from markdown.preprocessors import Preprocessor
from pymdownx.superfences import SuperFencesException

from torchwhy.pages.fences import read_block, scan
from torchwhy.pages.includes import Includer
from torchwhy.pages.model import Block, Fence, Page, PageError, Snippet
from torchwhy.pages.rendering import DIALECT, same_code, superfences_config
from torchwhy.pages.snippets import assemble
from torchwhy.pages.text import numbered
from torchwhy.results.stored import StoredResults
from torchwhy.site.downloads import data_name
from torchwhy.site.figures import figure_html
from torchwhy.site.fix_evidence import fix_evidence
from torchwhy.site.highlighting import edit_html, shortened
from torchwhy.site.release_history import ReleaseHistory
from torchwhy.site.snippet_output import SnippetOutput
from torchwhy.site.templating import render


class TorchwhyExtension(Extension):
    def __init__(
        self, root: Path, stored: StoredResults, history: ReleaseHistory | None = None
    ) -> None:
        super().__init__()
        self.root, self.stored, self.history = root, stored, history or ReleaseHistory()
        # The page that is converted next, if it has been read already.
        self.page: Page | None = None

    def extendMarkdown(self, md: Markdown) -> None:
        fences = _Fences(md, self)
        configs = {
            **DIALECT,
            "pymdownx.highlight": {},
            "pymdownx.superfences": superfences_config(fences.format),
        }
        md.registerExtensions(list(configs), configs)
        md.preprocessors.register(fences, "torchwhy", 35)  # before tabs are expanded


class _Fences(Preprocessor):
    """Reads the page first, so that the formatter knows what each block it is handed is."""

    def __init__(self, md: Markdown, extension: TorchwhyExtension) -> None:
        super().__init__(md)
        self._root, self._page = extension.root, extension.page
        self._stored, self._history = extension.stored, extension.history
        # How many of the page's blocks have been handed to the formatter.
        self._count = 0
        self._blocks: Sequence[Block] = []
        # The snippet that a block is the code or an output of, by the block's `id`.
        self._owners: dict[int, Snippet] = {}
        self._snippets: list[Snippet] = []

    def run(self, lines: list[str]) -> list[str]:
        try:
            expanded = list(Includer(self._root).expand(numbered("\n".join(lines))))
            self._blocks, steps = self._read(scan(expanded))
        except PageError as error:
            raise SuperFencesException(f"{error} (`torchwhy check` gives the line)") from None
        self._count = 0
        self._owners = {id(block): s for s in steps for block in (s.written, *s.outputs)}
        self._snippets = [step for step in steps if not step.is_file]
        return [line.text for line in expanded]

    def _read(self, fences: Sequence[Fence]) -> tuple[Sequence[Block], Sequence[Snippet]]:
        """Return the page's own blocks and steps, unless the site has added a fence to it.

        The history has been worked out for those very snippets, and would be again for copies.
        """
        page = self._page
        if page and len(page.blocks) == len(fences):
            return page.blocks, page.steps
        blocks = [read_block(fence) for fence in fences]
        return blocks, assemble(page.path if page else self._root, self._root, blocks)

    def format(self, source: str, *_: Any, **__: Any) -> str:
        try:
            block = self._blocks[self._count]
            self._count += 1
            if not same_code(source, block.fence.text):
                raise ValueError("a block renders as code that was not collected")
            return self._html(block)
        except Exception as error:  # superfences would swallow any other kind
            raise SuperFencesException(f"a fence could not be rendered: {error!r}") from error

    def _html(self, block: Block) -> str:
        snippet = self._owners.get(id(block))
        if snippet is None or snippet.is_file:
            return self._code(block, snippet, 0) if block.options.fix else self._highlighted(block)
        number = self._snippets.index(snippet) + 1
        output = SnippetOutput(snippet, self._stored, self._history)
        is_last = not snippet.outputs or block is snippet.outputs[-1]
        html = self._code(block, snippet, number) if block is snippet.written else ""
        if _has_prose_between_outputs(snippet):
            html = html or output.fence_html(block)
        elif is_last:
            html += output.html()
        if is_last:
            html += figure_html(snippet, number, self._stored) + output.footer_html(number)
        return html or "<div></div>"  # Markdown would wrap nothing in a paragraph

    def _code(self, block: Block, snippet: Snippet | None, number: int) -> str:
        """Return the code with what a reader must know to copy it. `number` 0 has no download."""
        steps = snippet.lineage if snippet and number else []
        edit = snippet.edit if snippet else None
        # The copy button joins the blocks above, and a mended program is not among them.
        is_one_program = all(
            step.language == "python" and not (step.is_file or step.options.raises or step.edit)
            for step in steps[:-1]
        )
        evidence = None
        if block.options.fix:
            evidence = fix_evidence(block, self._snippets, self._stored, self._history)
        return render(
            "code.html",
            code=edit_html(edit, number) if edit else self._highlighted(block),
            number=number,
            fix=self._count if block.options.fix else 0,
            evidence=evidence,
            is_edit=edit is not None,
            mistake=block.options if snippet and snippet.is_mistake else None,
            mends=any(each.is_mistake for each in self._snippets),
            continues=len(steps) > 1 and not edit,
            continues_edit=any(step.edit for step in steps[:-1]),
            copies_all=is_one_program and block.language == "python",
            data={path.name: data_name(path, number) for step in steps for path in step.data},
        )

    def _highlighted(self, block: Block) -> str:
        options = {"title": block.options.title or block.options.file}
        options["hl_lines"] = block.options.hl_lines
        superfences: Any = self.md.preprocessors["fenced_code_block"]
        html: str = superfences.highlight(
            src=block.fence.text,
            language=block.language,
            options={name: value for name, value in options.items() if value},
            md=self.md,
            classes=[],
            id_value="",
            attrs={},
        )
        return shortened(html)


def _has_prose_between_outputs(snippet: Snippet) -> bool:
    """Return whether prose introduces an output, so that each must stay where it is written."""
    pairs = pairwise(block.fence for block in snippet.outputs)
    return any(second.line - first.closing.number > 2 for first, second in pairs)
