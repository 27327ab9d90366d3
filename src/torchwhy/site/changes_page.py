"""The page "What changed between releases", and the files that lie beside it."""

from collections.abc import Iterator, Sequence
from itertools import groupby, permutations
from typing import Any

from torchwhy.compact_json import compact_json
from torchwhy.history.runs import Run
from torchwhy.pages.answers import Answer
from torchwhy.pages.model import Snippet
from torchwhy.release_numbers import series
from torchwhy.releases import CURRENT, OLDEST
from torchwhy.site.changes import EFFECTS, Changes, Comparison, Entry
from torchwhy.site.release_history import ReleaseHistory, is_simulated, packages_involved
from torchwhy.site.release_views import fault_of
from torchwhy.site.templating import render
from torchwhy.terminal import as_log


class ChangesPage:
    def __init__(self, answers: Sequence[Answer], history: ReleaseHistory) -> None:
        self._history, self._changes = history, Changes(answers, history)
        self._differing = [entry for entry in self._changes.entries if entry.effects]
        releases = history.releases
        self._current = series(CURRENT) if series(CURRENT) in releases else releases[-1]
        self._upgrades = {
            name: self._changes.between(name, self._current)
            for name in reversed(releases)
            if name != self._current
        }

    def markdown(self) -> str:
        usual = series(OLDEST) if series(OLDEST) in self._upgrades else ""
        recorded = self._history.recorded.releases.values()
        return render(
            "changes.md",
            effects=EFFECTS,
            upgrades=self._upgrades.values(),
            total=len(self._changes.entries),
            releases=self._history.spans([r.name for r in recorded if not r.not_installed]),
            current=self._current,
            usual=usual or next(iter(self._upgrades), self._current),
        )

    def files(self) -> Iterator[tuple[str, bytes]]:
        """Yields each file's name and content.

        To show a pair, the browser fetches the index, the pair's file and both releases' outputs.
        It fetches the code when a change is opened. The HTML is for a browser without scripts.
        """
        yield "index.json", compact_json(self._index())
        code = {e.key: [step.code for step in e.snippet.lineage] for e in self._differing}
        yield "code.json", compact_json(code)
        for name in self._history.releases:
            yield f"{name}.json", compact_json(self._outputs(name))
        for start, end in permutations(self._history.releases, 2):
            yield f"{start}-{end}.json", compact_json(self._pair(self._changes.between(start, end)))
        for name, comparison in self._upgrades.items():
            yield f"from-{name}.html", self._plain_page(comparison).encode()

    def _index(self) -> dict[str, Any]:
        answers = [
            {"title": own[0].answer.title, "url": own[0].answer.url, "snippets": len(own)}
            for own in _by_answer(self._changes.entries)
        ]
        differing = {
            entry.key: {
                "heading": entry.heading,
                "packages": packages_involved(entry.snippet),
                "simulated": is_simulated(entry.snippet),
                "role": _role(entry.snippet),
            }
            for entry in self._differing
        }
        return {"answers": answers, "differing": differing}

    def _outputs(self, name: str) -> dict[int, dict[str, Any]]:
        return {
            entry.key: _output(self._history.runs(entry.snippet)[name])
            for entry in self._differing
            if name in entry.places
        }

    def _pair(self, comparison: Comparison) -> dict[str, Any]:
        versions = self._history.other_versions(comparison.start, comparison.end)
        return {
            "setting": self._setting(comparison),
            "versions": {name: f"{name} {old} → {new}" for name, (old, new) in versions.items()},
            "sections": [
                {"effect": effect, "title": EFFECTS[effect], "keys": [e.key for e in entries]}
                for effect, entries in comparison.changed.items()
                if entries
            ],
            "uncompared": [
                {"reason": reason, "keys": [entry.key for entry in entries]}
                for reason, entries in comparison.uncompared.items()
            ],
        }

    def _setting(self, comparison: Comparison) -> str:
        """Returns a sentence or two on the builds, and on what else differs between the sides."""
        names = comparison.start, comparison.end
        sides = [self._history.recorded.releases[name] for name in names]
        if absent := [side for side in sides if side.not_installed]:
            return f"{absent[0].name} could not be installed: {absent[0].not_installed}"
        builds = " and ".join(f"{side.torch}+{side.build}" for side in sides)
        setting = f"The runs are of {builds}, with no GPU."
        versions = self._history.other_versions(*names)
        if others := [
            f"{n} {' → '.join(versions[n])}" for n in ("Python", "numpy") if n in versions
        ]:
            setting += f" Also different: {', '.join(others)}."
            setting += " A change may be their doing, and not PyTorch's."
        return setting

    def _plain_page(self, comparison: Comparison) -> str:
        return render(
            "upgrade.html",
            title=f"From PyTorch {comparison.start} to {comparison.end}",
            setting=self._setting(comparison),
            sections={
                EFFECTS[effect]: _by_answer(entries)
                for effect, entries in comparison.changed.items()
                if entries
            },
            uncompared=comparison.uncompared,
            to_root="../",
        )


def _role(snippet: Snippet) -> str:
    """Returns what to call the code that is shown. For an edit, that is the mended program."""
    if snippet.edit:
        return "a mistake with its fix applied"
    if snippet.is_mistake:
        return "a mistake"
    return "a fix" if snippet.options.fix else ""


def _by_answer(entries: list[Entry]) -> list[list[Entry]]:
    return [list(own) for _, own in groupby(entries, lambda entry: entry.answer.url)]


def _output(run: Run) -> dict[str, Any]:
    fields = {
        "stdout": as_log(run.stdout),
        "warnings": [*map(as_log, run.warnings)],
        "error": as_log(run.error),
        "line": run.line,
        "note": fault_of(run),
    }
    return {name: value for name, value in fields.items() if value}
