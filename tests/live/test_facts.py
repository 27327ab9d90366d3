"""Facts about real failures, and the causes that they choose."""

import re
from pathlib import Path

import pytest
from support import ROOT

import torchwhy
from torchwhy.hashing import digest
from torchwhy.live.doctor.problem import SECTIONS
from torchwhy.live.facts.fact import CAUSES
from torchwhy.live.facts.report import Report
from torchwhy.lookup.explain import explain_observed, match_for
from torchwhy.output.explanation_text import describe
from torchwhy.output.failure_reporter import WRONG_RESULT_WARNINGS, FailureReporter

LIVE = ROOT / "src/torchwhy/live"


@pytest.fixture(scope="module")
def seen(report_of):
    sources = digest(*(path.read_text() for path in sorted(LIVE.rglob("*.py"))))
    return report_of(Path(__file__).with_name("mistakes.py"), sources, str(ROOT / "src"))


def explained(seen, name):
    return explain_observed(Report(**seen[name]["report"]))


def test_each_mistake_gets_its_fact_and_its_cause(seen, subtests):
    for name, expected in seen.items():
        with subtests.test(name):
            found = explained(seen, name)
            assert expected["fact"] in " ".join(found.facts)
            assert found.place.startswith("mistakes.py:")
            if expected["cause"]:
                assert f"{found.matches[0].slug}#{found.matches[0].anchor}" in expected["cause"]


def test_a_fact_that_could_be_chance_settles_no_cause(seen):
    assert seen["few_labels"]["report"]["sections"] == []
    assert seen["sometimes_used"]["report"]["sections"] == []


@pytest.mark.parametrize(
    "name",
    [
        *("evaluated_one", "predicted_one", "smaller_image", "square_not_causal", "token_labels"),
        *("unpadded", "patches", "attention_layout", "logged_sum", "left_alone", "float_targets"),
    ],
)
def test_a_mistake_that_only_looks_like_a_known_one_settles_no_cause(seen, name):
    assert seen[name]["report"]["sections"] == []


def test_a_cause_that_the_facts_rule_out_is_not_listed(seen):
    report = Report(**seen["flattened"]["report"])
    by_message, by_facts = torchwhy.explain(report.text), explain_observed(report)
    assert "the-input-is-not-flattened" in [each.anchor for each in by_message.matches[0].causes]
    assert "the-input-is-not-flattened" not in [each.anchor for each in by_facts.matches[0].causes]


def test_each_cause_has_a_mistake(seen):
    assert {tuple(each["cause"]) for each in seen.values() if each["cause"]} == set(CAUSES)


def test_no_string_and_no_key_of_the_readers_is_printed(seen):
    for each in seen.values():
        report = Report(**each["report"])
        assert "alice" not in " ".join(report.facts) + FailureReporter().on_failures([report])
    assert "alice" in seen["unknown_person"]["report"]["text"]


def test_looking_is_quick_and_calls_nothing_of_the_programs(seen):
    assert [name for name, each in seen.items() if not each["untouched"]] == []
    assert max(each["seconds"] for each in seen.values()) < 1


def test_no_data_is_shown_and_no_other_variable_of_the_same_name(seen):
    assert "12345" not in " ".join(explained(seen, "hostile").facts[1:])
    assert "x is [9]" not in " ".join(explained(seen, "comprehension").facts)


def test_the_facts_follow_the_title(seen):
    title, facts, *_ = describe(explained(seen, "flattened")).split("\n\n")
    assert title.startswith("torchwhy: ")
    assert re.match(
        r"In your program \(mistakes.py:\d+, `return self.head\(h\)`\):\n  h is ", facts
    )
    assert "flattens to 392" in " ".join(facts.split())


def test_facts_are_shown_for_an_error_with_no_page():
    report = Report("RuntimeError: zork", "a.py:1", ["x is [2] int64 on cpu."])
    printed = describe(explain_observed(report))
    assert printed.startswith("torchwhy has no answer")
    assert "(a.py:1):\n  x is [2] int64 on cpu." in printed


def test_an_imported_pytorch_is_in_view():
    text = 'Traceback (most recent call last):\n  File "a.py", line 1, in f\n    a, b = c\nValueError: too many values to unpack (expected 2)'
    assert not explain_observed(Report(text)).confident
    assert explain_observed(Report(text, imports_torch=True)).confident


def test_an_exception_that_cannot_be_printed_or_was_never_raised():
    class Broken(Exception):
        def __str__(self):
            raise ValueError

    assert torchwhy.explain(Broken()).facts == ()
    with pytest.raises(Broken) as raised:
        raise Broken
    assert "`raise Broken`" in torchwhy.explain(raised.value).facts[0]


def test_every_section_that_a_table_names_exists_and_has_a_fix():
    names = [*SECTIONS.values(), *(name for names in CAUSES for name in names)]
    assert [name for name in names if not match_for(name).fix] == []
    slugs = {path.stem for path in ROOT.glob("docs/answers/*/*.md")}
    assert slugs >= WRONG_RESULT_WARNINGS
