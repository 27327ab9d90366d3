"""What a page shows under a snippet's code: its output, and where it ran."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version

from torchwhy.hashing import digest
from torchwhy.pages.model import Block, Snippet, allows
from torchwhy.release_numbers import series
from torchwhy.releases import CURRENT
from torchwhy.results.stored import StoredResults
from torchwhy.site.downloads import download_name
from torchwhy.site.folding import Part, Parts, folded_as_expected
from torchwhy.site.release_files import PLAIN_FILE
from torchwhy.site.release_history import ReleaseHistory
from torchwhy.site.release_views import has_other_outputs, release_line
from torchwhy.site.templating import render
from torchwhy.site.unrun_lines import unrun_code
from torchwhy.site.where_it_ran import checked_on, observed, packages_line, place, run_lines
from torchwhy.verify.result import Result

# What is folded away from a longer output is in a file of its own, and not in the page.
_MOST_CHARACTERS_IN_PAGE = 4000


@dataclass(frozen=True)
class SnippetOutput:
    snippet: Snippet
    # The results of this build, and of every release.
    stored: StoredResults
    history: ReleaseHistory

    def html(self) -> str:
        """Return the newest observed output. Others are folded, unless the history shows them."""
        if not self.snippet.outputs:
            return self.fence_html(None)
        first, *others = sorted(self.snippet.outputs, key=self._prominence, reverse=True)
        html = self.fence_html(first)
        if folded := [self.fence_html(fence) for fence in others if not self._is_in_history(fence)]:
            html += render("other_outputs.html", outputs=folded)
        return html

    def fence_html(self, fence: Block | None) -> str:
        """Return what a run printed or, if none did, what the page expects, marked as that."""
        releases, expected = (fence.options.torch, fence.fence.text) if fence else ("", "")
        run = self._shown_run(fence)
        recorded = run.output if run else None
        if not fence and not recorded:
            return ""
        parts: Parts
        if run is None or recorded is None:
            where = f" on {checked_on(releases)}" if releases else ""
            label, parts = f"Expected output{where}, not observed", (Part(expected),)
        else:
            is_named = releases or (self.history and series(run.torch) != series(CURRENT))
            label = f"Output on PyTorch {run.torch}" if is_named else "Output"
            if run.target != "cpu":
                label += f" ({place(run)})"
            parts = folded_as_expected(expected, recorded)
        if fence and fence.options.title:
            label += f": {fence.options.title}"
        file, is_observed = _file_name(recorded or ""), recorded is not None
        return render("output.html", label=label, parts=parts, is_observed=is_observed, file=file)

    def footer_html(self, number: int) -> str:
        """Return where the snippet ran, what it uses, how releases differ, and its download."""
        snippet, stored, history = self.snippet, self.stored, self.history
        return render(
            "snippet_footer.html",
            runs=run_lines(snippet, stored, history),
            packages=packages_line(snippet, stored, history),
            releases=release_line(snippet, history, stored),
            others=f"{PLAIN_FILE}#snippet-{number}" if has_other_outputs(snippet, history) else "",
            download=download_name(snippet, number),
            is_edit=snippet.edit is not None,
            to_root=to_root(snippet.path),
            unrun=unrun_code(snippet, stored.passes(snippet)),
        )

    def files(self) -> Iterator[tuple[str, bytes]]:
        """Yield the name and content of each output that is too long to be whole in the page."""
        for fence in self.snippet.outputs or [None]:
            run = self._shown_run(fence)
            if run and run.output and (name := _file_name(run.output)):
                yield name, run.output.encode()

    def _shown_run(self, fence: Block | None) -> Result | None:
        releases = fence.options.torch if fence else ""
        runs = observed(self.snippet, self.stored, self.history)
        return next((run for run in runs if allows(releases, run.torch)), None)

    def _prominence(self, fence: Block) -> tuple[Version, bool]:
        run = self._shown_run(fence)
        return Version(run.torch if run else "0"), allows(fence.options.torch, CURRENT)

    def _is_in_history(self, fence: Block) -> bool:
        passes, groups = self.history.passes(self.snippet), self.history.run_groups(self.snippet)
        names = {series(run.torch) for run in passes if allows(fence.options.torch, run.torch)}
        return any(names.intersection(group.releases) for group in groups if group.kind != "same")


def _file_name(output: str) -> str:
    return f"output-{digest(output)[:8]}.txt" if len(output) > _MOST_CHARACTERS_IN_PAGE else ""


def to_root(path: Path) -> str:
    """Return the way from a page to the site's root. docs/a/b.md is served as a/b/."""
    parts = path.with_suffix("").parts[::-1]
    depth = parts.index("docs") if "docs" in parts else 0
    return "../" * (depth - 1 if parts[0] == "index" else depth)
