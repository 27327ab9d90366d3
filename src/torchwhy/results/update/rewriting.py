"""These functions write what snippets printed into their output fences, and touch nothing else."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from packaging.version import Version

from torchwhy.errors import UsageError
from torchwhy.locations import shown_path
from torchwhy.pages.includes import DIRECTIVE
from torchwhy.pages.model import Block, Fence, Page, Snippet
from torchwhy.pages.output_alignment import with_wildcards_of
from torchwhy.pages.reading import parse_page
from torchwhy.pages.text import NEWLINE, decode
from torchwhy.pages.wildcards import matches
from torchwhy.release_numbers import series
from torchwhy.storage import write_atomically
from torchwhy.verify.result import Result

_LINE_WITH_ENDING = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)")
_UNRECORDED = re.compile(r"""("[^"]*"|'[^']*')|\s+unrecorded\b|\bunrecorded\s*""", re.IGNORECASE)
# A warning from C++ ends with a place in the source, which differs with each build.
_BUILD_PATH = re.compile(r"\(Triggered internally at [^)\n]*\)")
# The other releases that need a snippet's output fence as it stands.
Needed = Mapping[Snippet, Sequence[str]]
_TORCH_OPTION = re.compile(r"""("[^"]*"|'[^']*')|\btorch=(?:"[^"]*"|'[^']*'|\S+)""", re.IGNORECASE)


@dataclass(frozen=True, order=True)
class _Splice:
    # These lines, counted from 0 and without `stop`, are replaced. None is if the two are equal.
    start: int
    stop: int
    lines: list[str]


def update_page(page: Page, results: Sequence[Result], needed: Needed | None = None) -> bool:
    """Writes this page's results into its file, and returns whether that changed it."""
    content = updated_source(page, results, needed)
    if content == page.source or parse_page(content, page.path, page.root).problems:
        return False
    if page.path.read_bytes() != page.source:
        raise UsageError(f"{shown_path(page.path)} was edited during the run; run it again")
    write_atomically(page.path, content)
    return True


def stale_runs(snippet: Snippet, results: Sequence[Result]) -> list[Result]:
    """Returns the snippet's runs, if all that is wrong with each is the output fence."""
    runs = [r for r in results if r.ran and (r.line, r.hash) == (snippet.line, snippet.hash)]
    stale = snippet.options.unrecorded or all(run.status == "failed" for run in runs)
    return runs if stale and all(run.output is not None for run in runs) else []


def outputs_agree(snippet: Snippet, runs: Sequence[Result]) -> bool:
    """Returns whether one fence, with the wildcards that it has, would do for every target."""
    current = snippet.outputs_for(runs[0].torch)
    text = with_wildcards_of(current[0].fence.text if current else "", runs[0].output or "")
    return all(matches(text, run.output or "") for run in runs[1:])


def updated_source(page: Page, results: Sequence[Result], needed: Needed | None = None) -> bytes:
    edits: list[_Splice] = []
    for snippet in page.snippets:
        if (runs := stale_runs(snippet, results)) and outputs_agree(snippet, runs):
            others = (needed or {}).get(snippet, ())
            edits += _edits(snippet, runs[0].output or "", runs[0].torch, others)
    if not edits:
        return page.source
    text = decode(page.source)
    newline = found[0] if (found := NEWLINE.search(text)) else "\n"
    closed = text.endswith(("\n", "\r"))
    lines = _LINE_WITH_ENDING.findall(text if closed else text + newline)
    for edit in sorted(edits, reverse=True):
        lines[edit.start : edit.stop] = [line + newline for line in edit.lines]
    text = "".join(lines)
    encoding = json.detect_encoding(page.source)
    return (text if closed else text.removesuffix(newline)).encode(encoding, "replace")


def _edits(snippet: Snippet, output: str, release: str, others: Sequence[str]) -> list[_Splice]:
    code = snippet.block.fence
    if current := snippet.outputs_for(release):
        fence = current[0].fence
        if any(line.included for line in (fence.opening, *fence.body)):
            return []
        if others:
            return _split(current[0], output, release, others)
        if output or current[0].options.torch:
            lines = _fence_lines(fence, fence.info, with_wildcards_of(fence.text, output))
            return [_Splice(fence.line - 1, fence.closing.number, lines)]
        # The fence is deleted, with the blank line that alone parts it from the code.
        start = code.closing.number if fence.line == code.closing.number + 2 else fence.line - 1
        return [_Splice(start, fence.closing.number, [])]
    last = snippet.outputs[-1].fence if snippet.outputs else code
    if last.closing.included:
        return []
    edits: list[_Splice] = []
    if snippet.options.unrecorded:
        opening = _UNRECORDED.sub(lambda found: found[1] or "", code.opening.text)
        edits.append(_Splice(code.line - 1, code.line, [opening.removesuffix(" {}")]))
    if output:
        info = "output"
        if snippet.outputs:
            info += f' {{torch="=={series(release)}.*"}}'
        elif others:  # they print nothing
            info += f' {{torch="{_dividing_specifiers(release, others)[0]}"}}'
        lines = [last.prefix.rstrip(), *_fence_lines(last, info, output)]
        edits.append(_Splice(last.closing.number, last.closing.number, lines))
    return edits


def _dividing_specifiers(release: str, others: Sequence[str]) -> tuple[str, str]:
    """Returns specifiers for this release and for the others, which together cover all."""
    own, oldest = series(release), series(min(others, key=Version))
    if all(Version(other) < Version(release) for other in others):
        return f">={own}", f"<{own}"
    if Version(release) < Version(oldest):
        return f"<{oldest}", f">={oldest}"
    return f"=={own}.*", f"!={own}.*"


def _split(block: Block, output: str, release: str, others: Sequence[str]) -> list[_Splice]:
    """The fence stays for the other releases, and this one's follows it."""
    fence = block.fence
    options = fence.info.partition("{")[2].removesuffix("}")
    display = _TORCH_OPTION.sub(lambda found: found[1] or "", options).strip()

    def info(specifier: str) -> str:
        releases = ",".join(filter(None, [block.options.torch, specifier]))
        return "output {" + f'torch="{releases}" {display}'.strip() + "}"

    own, theirs = _dividing_specifiers(release, others)
    opening = fence.opening.text.partition(fence.marker)[0] + fence.marker + info(theirs)
    added = _fence_lines(fence, info(own), with_wildcards_of(fence.text, output))
    return [
        _Splice(fence.line - 1, fence.line, [opening]),
        _Splice(fence.closing.number, fence.closing.number, [fence.prefix.rstrip(), *added]),
    ]


def _fence_lines(like: Fence, info: str, text: str) -> list[str]:
    body = [_escaped(line) for line in _BUILD_PATH.sub("...", text).split("\n")] if text else []
    marker = like.marker
    while any(line.strip().startswith(marker) for line in body):
        marker += marker[0]
    return [(like.prefix + line).rstrip() for line in (marker + info, *body, marker)]


def _escaped(line: str) -> str:
    """A printed line that looks like an include must stay text."""
    found = DIRECTIVE.fullmatch(line)
    return f"{found['prefix']};{line[found.end('prefix') :]}" if found else line
