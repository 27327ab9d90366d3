"""What a reader is told of one snippet on each release: a line, and each release's output."""

from dataclasses import dataclass, replace

from torchwhy.history.comparing import difference
from torchwhy.history.groups import RunGroup
from torchwhy.history.runs import Run
from torchwhy.history.summary import summary
from torchwhy.pages.model import Snippet
from torchwhy.release_numbers import release_key, series
from torchwhy.results.stored import StoredResults
from torchwhy.site.folding import Parts, folded_as_expected, folded_in_the_middle
from torchwhy.site.release_history import ReleaseHistory, is_simulated, packages_involved
from torchwhy.site.where_it_ran import SIMULATED, checked_on, observed, place

_DIFFERENCES = {
    "result": "another result",
    "error": "another error",
    "warning": "other warnings",
    "message": "another message",
}


@dataclass(frozen=True)
class View:
    """A snippet on some releases. In `label` and `warning`, `{}` stands for them."""

    # "same", "other", "broken" or "not-run".
    kind: str
    label: str
    output: Parts = ()
    note: str = ""
    # For a reader who would copy it as a fix.
    warning: str = ""
    # The releases.
    on: tuple[str, ...] = ()


def known_groups(
    snippet: Snippet, history: ReleaseHistory, stored: StoredResults
) -> list[RunGroup]:
    """Returns the history's groups, with `verify`'s passes on releases that they leave out."""
    found = list(history.run_groups(snippet))
    target = "sim" if is_simulated(snippet) else "cpu"
    for result in stored.passes(snippet) if found else []:
        name = series(result.torch)
        if result.target != target or any(name in each.releases for each in found):
            continue
        own = RunGroup("same", (name,), Run(result.output or ""))
        if found[0].kind != "same":
            found.insert(0, own)
        elif snippet.outputs_for(result.torch) == snippet.outputs_for(found[0].releases[-1]):
            releases = sorted((*found[0].releases, name), key=release_key)
            found[0] = replace(found[0], releases=tuple(releases))
        else:
            found.append(replace(own, kind="other"))
    return found


def release_line(snippet: Snippet, history: ReleaseHistory, stored: StoredResults) -> str:
    """Returns how far back the snippet holds. A `torch=` alone says only where it is checked."""
    if history and snippet.options.uncompared:
        return f"Not compared between releases: {snippet.options.uncompared}"
    if found := known_groups(snippet, history, stored):
        ran = {name for group in found for name in group.releases}
        line = summary(found, sorted({*history.releases, *ran}, key=release_key))
        return f"On {SIMULATED}: {line[0].lower()}{line[1:]}" if is_simulated(snippet) else line
    if not stored.runs(snippet):
        return ""
    if snippet.releases:
        return f"Checked only on {checked_on(snippet.releases)}"
    return "Not run on other releases" if history else ""


def has_other_outputs(snippet: Snippet, history: ReleaseHistory) -> bool:
    return any(group.kind != "same" for group in history.run_groups(snippet))


def views_by_release(
    snippet: Snippet, history: ReleaseHistory, stored: StoredResults
) -> list[View]:
    """Returns views that hold every release once, each with the very output that it gave."""
    alike: dict[View, list[str]] = {}
    for name in history.releases:
        alike.setdefault(_view(snippet, name, history, stored), []).append(name)
    return [replace(view, on=tuple(names)) for view, names in alike.items()]


def views_by_group(snippet: Snippet, history: ReleaseHistory, stored: StoredResults) -> list[View]:
    """Returns a view for each run group, and then one for each reason for having no result.

    Their labels name their releases.
    """
    views, found = [], known_groups(snippet, history, stored)
    # The page shows its own already, so that comes last.
    for group in sorted(found, key=lambda each: each.kind == "same"):
        *older, newest = group.releases
        view, runs = _view(snippet, newest, history, stored), history.runs(snippet)
        note = view.note
        if any(runs[name].output != group.run.output for name in older if name in runs):
            note = f"This is what {newest} printed; the others differ in details. {note}"
        views.append(replace(view, on=group.releases, note=note.strip()))
    lacking: dict[View, list[str]] = {}
    for name in history.releases:
        if not any(name in group.releases for group in found):
            lacking.setdefault(_no_result(snippet, name, history), []).append(name)
    views += [replace(view, on=tuple(names)) for view, names in lacking.items()]
    return [replace(v, label=v.label.replace("{}", history.spans(v.on), 1)) for v in views]


def _view(snippet: Snippet, name: str, history: ReleaseHistory, stored: StoredResults) -> View:
    for group in history.run_groups(snippet):
        if name in group.releases:
            return _recorded(snippet, name, group, history)
    results = [result for result in stored.runs(snippet) if series(result.torch) == name]
    if any(result.status == "failed" for result in results):
        warning = "This fix failed its check on PyTorch {}."
        return View("broken", "Failed its check on PyTorch {}", warning=warning)
    if results:
        where = f" ({place(results[0])})" if results[0].target != "cpu" else ""
        output = _as_on_the_page(snippet, results[0].torch, results[0].output or "")
        return View("same", f"Output on PyTorch {{}}{where}", output)
    shown = next(observed(snippet, stored, history), None)
    origin = f"The output here is from {series(shown.torch)}." if shown and shown.output else ""
    return replace(_no_result(snippet, name, history), note=origin)


def _no_result(snippet: Snippet, name: str, history: ReleaseHistory) -> View:
    start = "Not compared" if snippet.options.uncompared else "No result"
    return View("not-run", f"{start} on PyTorch {{}}: {history.why_no_result(snippet, name)}.")


def _recorded(snippet: Snippet, name: str, group: RunGroup, history: ReleaseHistory) -> View:
    run, own = history.runs(snippet)[name], history.run_groups(snippet)[0]
    where = f"PyTorch {{}} ({SIMULATED})" if is_simulated(snippet) else "PyTorch {}"
    shown = history.newest_pass(snippet)
    if shown and group.kind == "same":
        output = _as_on_the_page(snippet, shown.torch, run.output)
        return View("same", f"Output on {where}", output)
    output = folded_in_the_middle(run.output)
    setting = _setting(snippet, name, shown.torch, history) if shown else ""
    note = f"{fault_of(run)} {setting}".strip()
    if group.kind == "broken":
        works = [n for b in history.run_groups(snippet) if b.kind != "broken" for n in b.releases]
        warning = f"This fix does not work on {where}."
        warning += f" It ran on {history.spans(works)}." if works else ""
        return View("broken", f"Does not work on {where}", output, note, warning)
    kind = difference(snippet, own.run, run) if own.kind == "same" else None
    label = f"Output on {where}: {_DIFFERENCES.get(kind or '', 'not as the page expects')}"
    warning = f"On {where} this fix runs, but its output differs." if kind == "result" else ""
    return View("other", label, output, note, warning)


def _as_on_the_page(snippet: Snippet, torch: str, output: str) -> Parts:
    expected = next((block.fence.text for block in snippet.outputs_for(torch)), "")
    return folded_as_expected(expected, output)


def fault_of(run: Run) -> str:
    """Returns what went wrong that the output does not show, as a sentence, or ""."""
    fault = run.notable_fault.removeprefix("it ")
    return f"{fault[0].upper()}{fault[1:]}." if fault else ""


def _setting(snippet: Snippet, name: str, shown: str, history: ReleaseHistory) -> str:
    """Returns what else was not as on the page's release, since it may be the cause."""
    versions = history.other_versions(name, series(shown))
    involved = ["Python", *packages_involved(snippet)]
    others = [f"{each} {versions[each][0]}" for each in involved if each in versions]
    return f"{name} ran with {', '.join(others)}, unlike {series(shown)}." if others else ""
