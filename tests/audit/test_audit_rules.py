"""The answers are the tests of `audit`: it finds their mistakes, and nothing after their edits."""

import sys
from dataclasses import replace

import pytest
from real_answers import real_answers

from benchmarks.audit import job_for
from torchwhy.live.audit.check import Rule
from torchwhy.live.audit.checks import CHECKS

RULES = {
    rule: None
    for check in CHECKS
    for rule in vars(sys.modules[check.__module__]).values()
    if isinstance(rule, Rule)
}.keys()
# The audit starts with a program's first model. Some examples begin at that model's output.
A_MODEL = "import torch; torch.nn.Linear(1, 1)(torch.ones(1))\n"


def example(name, snippet):
    job = job_for(snippet)
    return replace(job, name=name, files={"snippet.py": A_MODEL + job.files["snippet.py"]})


@pytest.fixture(scope="module")
def outcomes(audited):
    sections = {f"{a.slug}#{each.anchor}": each for a in real_answers() for each in a.sections}
    jobs = []
    for rule in RULES:
        edit = next(each for each in sections[rule.section].snippets if each.edit)
        jobs += [example(rule.name, edit.edit.mistake), example(f"{rule.name}, mended", edit)]
    return audited(jobs)


def test_each_rule_has_its_own_name():
    assert len({rule.name for rule in RULES}) == len(RULES) > 30


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_a_rule_finds_its_sections_mistake_and_not_its_edit(rule, outcomes):
    mistake, mended = outcomes[rule.name], outcomes[f"{rule.name}, mended"]
    assert (mistake.error, mistake.summary["failures"]) == ("", {})
    assert rule.name in mistake.rules
    assert (mended.error, mended.summary["failures"], mended.findings) == ("", {}, [])
