"""The answers are the tests of `scan`: it finds their mistakes, and nothing in their sound code."""

import pytest
from real_answers import real_answers

from torchwhy.pages.sections import allows
from torchwhy.release_numbers import series
from torchwhy.releases import CURRENT
from torchwhy.scan.scanner import RULES, scan_cells
from torchwhy.scan.source import Cell


def findings_in(snippet):
    """Those of the snippet and of its files. What it continues is there as earlier cells."""
    steps = [step for step in snippet.lineage if step.language == "python"]
    cells = [Cell(number=number, text=step.code) for number, step in enumerate(steps, 1)]
    findings = scan_cells("snippet", cells, series(CURRENT)).findings
    return [
        finding
        for finding in findings
        if finding.cell == len(cells) or steps[finding.cell - 1].is_file
    ]


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_a_rule_finds_its_sections_mistake_and_not_its_edit(rule):
    slug, anchor = rule.section.split("#")
    (answer,) = (each for each in real_answers() if each.slug == slug)
    (section,) = (each for each in answer.sections if each.anchor == anchor)
    edit = next(snippet for snippet in section.snippets if snippet.edit)
    assert rule.name in [finding.rule for finding in findings_in(edit.edit.mistake)]
    assert findings_in(edit) == []


def test_no_sound_snippet_has_a_finding():
    sound = [
        snippet
        for answer in real_answers()
        for snippet in answer.page.snippets
        if snippet.language == "python" and allows(snippet.options.torch, CURRENT)
        if not (snippet.shows_failure or snippet.options.wrong or snippet.options.skip)
        if "\n    except " not in snippet.code  # it prints the errors of a list of mistakes
    ]
    assert len(sound) > 2000
    found = {(each.path.stem, finding.rule) for each in sound for finding in findings_in(each)}
    # These make the mistake on purpose, to show how it behaves.
    assert found == {
        ("cuda-vs-to", "move-not-assigned"),
        ("scheduler-verbose-removed", "scheduler-verbose"),
        ("why-zero-grad", "zero-grad-before-step"),
    }
