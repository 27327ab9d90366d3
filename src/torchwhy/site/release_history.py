"""Answers the site's questions about the history, and works each out only once."""

from collections.abc import Collection, Iterator
from functools import cache, lru_cache, partial

from torchwhy.history.groups import conclusive_runs, is_as_the_page_says, run_groups, why_no_result
from torchwhy.history.runs import History
from torchwhy.history.summary import spans
from torchwhy.pages.model import Snippet
from torchwhy.pages.needs import GPU_NEEDS
from torchwhy.pages.packages import packages_of
from torchwhy.release_numbers import release_key, series
from torchwhy.verify.result import Result


def is_simulated(snippet: Snippet) -> bool:
    """Returns whether its runs were on simulated CUDA. The history has no real GPU."""
    return bool(snippet.needs & GPU_NEEDS)


@lru_cache(maxsize=64)
def packages_involved(snippet: Snippet) -> list[str]:
    """Returns the packages that it uses, with NumPy even if only `x.numpy()` reaches it."""
    packages = set(packages_of(snippet))
    if any("numpy" in step.code for step in snippet.lineage):
        packages.add("numpy")
    return sorted(packages)


class ReleaseHistory:
    """The history, held to the pages. It is false where the project has none."""

    def __init__(self, history: History | None = None) -> None:
        self.recorded = history or History()
        # Named as in "2.6", oldest first.
        self.releases = sorted(self.recorded.releases, key=release_key)
        # The functions of `history.groups` with these names, each asked once for a snippet.
        self.runs = cache(partial(conclusive_runs, history=self.recorded))
        self.run_groups = cache(partial(run_groups, history=self.recorded))
        self.why_no_result = cache(partial(why_no_result, history=self.recorded))
        self.outputs = cache(self._outputs)
        self.newest_pass = cache(self._newest_pass)

    def __bool__(self) -> bool:
        return bool(self.releases)

    def _outputs(self, snippet: Snippet) -> dict[str, list[str]]:
        """Returns each distinct output, with the releases that gave it."""
        outputs: dict[str, list[str]] = {}
        for name, run in self.runs(snippet).items():
            outputs.setdefault(run.output, []).append(name)
        return outputs

    def other_versions(self, first: str, second: str) -> dict[str, tuple[str, str]]:
        """Returns both versions of "Python" and of each package that two releases differ in."""
        a, b = (
            {"Python": release.python, **release.packages}
            for release in (self.recorded.releases[first], self.recorded.releases[second])
        )
        return {
            name: (a[name], b[name])
            for name in a
            if a[name] and b.get(name, "") not in ("", a[name])
        }

    def passes(self, snippet: Snippet) -> Iterator[Result]:
        """Yields the runs that were what the page says of their release, newest first."""
        runs, target = self.runs(snippet), "sim" if is_simulated(snippet) else "cpu"
        for name in reversed(self.releases):
            if name in runs and is_as_the_page_says(snippet, name, self.recorded):
                release = self.recorded.releases[name]
                yield Result(
                    snippet.path.name,
                    snippet.line,
                    target,
                    release.torch,
                    "passed",
                    build=release.build,
                    output=runs[name].output,
                    packages=release.packages,
                )

    def _newest_pass(self, snippet: Snippet) -> Result | None:
        return next(self.passes(snippet), None)

    def days(self, torch: str) -> str:
        """Returns when that release was run. The history does not date each run."""
        release = self.recorded.releases[series(torch)]
        return " to ".join(dict.fromkeys((release.first_run, release.last_run)))

    def spans(self, chosen: Collection[str]) -> str:
        return spans(chosen, sorted({*self.releases, *chosen}, key=release_key))
