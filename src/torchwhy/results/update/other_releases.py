"""Another supported release may need an output fence that `--update` is about to rewrite."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from torchwhy.environments import catalogue
from torchwhy.errors import UsageError
from torchwhy.pages.model import Page, Snippet, allows
from torchwhy.release_numbers import series
from torchwhy.releases import CURRENT, SUPPORTED
from torchwhy.results.stored import StoredResults
from torchwhy.verify.machine import Machine, probe
from torchwhy.verify.plan import only_chains_of
from torchwhy.verify.result import Result
from torchwhy.verify.verifier import Verifier, VerifyOptions


def releases_that_need_fences(
    stale: dict[Snippet, Page], release: str, stored: StoredResults, options: VerifyOptions
) -> dict[Snippet, list[str]]:
    """Returns, for each snippet, the other releases on which it passes as it stands.

    Stored results say so, or else a run, where that release is installed. With neither, a fence
    is taken to be the current release's.
    """
    needed: dict[Snippet, list[str]] = {snippet: [] for snippet in stale}
    for other in (each for each in SUPPORTED if series(each) != series(release)):
        sharing = [
            snippet
            for snippet in stale
            if allows(snippet.releases, other)
            and snippet.outputs_for(other) == snippet.outputs_for(release)
        ]
        runs = {s: [r for r in stored.runs(s) if series(r.torch) == series(other)] for s in sharing}
        unknown = {s: stale[s] for s in sharing if not runs[s] and s.outputs_for(other)}
        results = _run_on(other, unknown, options) if unknown else []
        for snippet in sharing:
            known = runs[snippet] or [r for r in results if r.ran and r.hash == snippet.hash]
            presumed = not known and snippet in unknown and other == CURRENT
            if presumed or any(result.status == "passed" for result in known):
                needed[snippet].append(other)
    return needed


def _run_on(release: str, snippets: dict[Snippet, Page], options: VerifyOptions) -> list[Result]:
    pages = list({page.path: page for page in snippets.values()}.values())
    for machine in _installed(release, pages):
        with closing(Verifier(machine, replace(options, targets=()))) as verifier:
            return verifier.verify([only_chains_of(page, snippets) for page in pages])
    return []


def _installed(release: str, pages: Sequence[Page]) -> Iterator[Machine]:
    """Yields that release from where `make` puts it, in the project or beside this environment."""
    roots = dict.fromkeys([*(page.root for page in pages), Path(sys.prefix).parent])
    folders = [each.folder for each in catalogue().supported if each.release == release]
    pythons = [str(root / folder / "bin" / "python") for root in roots for folder in folders]
    for python in [*pythons, sys.executable]:
        with suppress(UsageError):
            if series((machine := probe(python)).release) == series(release):
                yield machine
