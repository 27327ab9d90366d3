"""What to say about a running program's failures and warnings, and each only once."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from torchwhy.live.facts.describing import some
from torchwhy.live.facts.report import Report
from torchwhy.lookup.core import rules
from torchwhy.lookup.core.explanation import Explanation
from torchwhy.lookup.explain import explain_observed
from torchwhy.output.explanation_text import describe
from torchwhy.terminal import counted

# The pages whose warnings mean that a result may be wrong, or that a model is no longer compiled.
# Others are not worth an interruption.
WRONG_RESULT_WARNINGS = {
    "loss-broadcast-warning",
    "softmax-implicit-dim",
    "scheduler-step-order",
    "kl-divergence",
    "grad-is-none",
    "does-not-require-grad",
    "gradient-clipping",
    "meta-tensor-no-data",
    "trace-control-flow",
    "compile-recompile-limit",
}
_MAX_FAILURES = 10
_MAX_PLACES = 4


class FailureReporter:
    """Remembers what the reader has been told. Empty text means: say nothing."""

    def __init__(self) -> None:
        self._failures: set[tuple[str, str]] = set()
        self._warnings: set[tuple[str, str]] = set()
        self._told: set[str] = set()

    def forget_failures(self) -> None:
        self._failures.clear()

    def leave_warnings_of(self, slug: str) -> None:
        """`audit` has told the reader of that page's mistake, so its warning needs no answer."""
        self._told.add(slug)

    def on_warning(self, report: Report) -> str:
        """Return what to say of a warning, if it means that the program's results are wrong."""
        found = explain_observed(report)
        if not (found.confident and found.matches[0].slug in WRONG_RESULT_WARNINGS - self._told):
            return ""
        key = (found.matches[0].slug, report.place)
        is_new = key not in self._warnings
        self._warnings.add(key)
        return describe(found) if is_new else ""

    def on_failures(self, reports: Iterable[Report]) -> str:
        """Return what to say of several processes or tests, given in the order they failed."""
        explained = [(seen, explain_observed(seen)) for seen in reports]
        # A launcher's report, or a peer's lost connection, says nothing if the reason is here.
        reasons = [pair for pair in explained if not _only_follows(pair[1])]
        texts = []
        for seen, found in reasons or explained[:1]:
            key = _likeness(seen, found)
            if (found.confident or seen.involves_torch) and key not in self._failures:
                self._failures.add(key)
                # A message that no page knows may hold anything, such as a KeyError's key.
                error_type = found.error.partition(":")[0]
                alike = [each for each, its in explained if _likeness(each, its) == key]
                facts = (*found.facts, *_ranks(alike))
                texts.append(describe(replace(found, error=error_type, facts=facts)))
        if (rest := len(texts) - _MAX_FAILURES) > 0:
            texts[_MAX_FAILURES:] = [f"torchwhy left out {counted(rest, 'later failure')}."]
        return "\n\n\n".join(texts)

    def on_caught(self, reports: Iterable[Report]) -> str:
        """Return what to say of errors that Hydra, a logger or the program caught and printed."""
        caught = "The program, or a library that runs it, caught this error."
        return self.on_failures(replace(each, facts=(*each.facts, caught)) for each in reports)


def _likeness(seen: Report, found: Explanation) -> tuple[str, str]:
    """Ranks that fail alike may differ in their numbers, and in the line where they were."""
    return re.sub(r"\d+", "", found.error), seen.place if seen.rank is None else ""


def _ranks(alike: list[Report]) -> Iterator[str]:
    """The sentences that say which ranks failed so, and where. The facts are the first one's."""
    first = alike[0]
    for place in list(dict.fromkeys(each.place for each in alike))[:_MAX_PLACES]:
        ranks = {each.rank for each in alike if each.place == place and each.rank is not None}
        named = f"rank{'s' if len(ranks) > 1 else ''} {some([*map(str, sorted(ranks))], 8)}"
        if ranks and place != first.place:
            yield f"On {named}, it happened at another line{f': {place}' if place else ''}."
        elif len(ranks) > 1:
            yield f"This happened on {named}. The values are those of rank {first.rank}."
        elif ranks:
            yield f"This happened on {named}."


def _only_follows(found: Explanation) -> bool:
    """Return whether the error only says that another process has failed."""
    is_peers = "assert" not in found.error and rules.CONSEQUENCE.search(found.error)
    return bool(is_peers or rules.LAUNCHER.search(found.error))
