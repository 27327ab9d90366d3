"""`explain` on the real answers."""

import json
import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lookup_cases import KEY_ERROR, LINEAR, LINEAR_PASTES, OOM, TRACEBACK
from real_answers import real_answers

from torchwhy import explain
from torchwhy.lookup.core.matching.slots import SLOT, filled
from torchwhy.pages.wildcards import WILDCARD


@pytest.fixture(scope="module")
def answers():
    return real_answers()


def is_diagnosed(text):
    found = explain(text)
    best = found.matches[0]
    return (
        best.slug == "linear-shape-mismatch"
        and " 400 " in best.diagnosis
        and " 256" in best.diagnosis
    )


@pytest.mark.parametrize("kind", LINEAR_PASTES)
def test_every_kind_of_paste_gets_the_readers_own_diagnosis(kind):
    assert is_diagnosed(LINEAR_PASTES[kind])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_bytes_in_any_encoding(encoding):
    assert is_diagnosed(f"café\n{TRACEBACK}".encode(encoding) + b"\xff")


def test_the_json_keeps_its_released_fields_and_has_the_new_ones():
    found = explain(TRACEBACK).to_dict()
    assert found == json.loads(json.dumps(found))
    assert (found["outcome"], found["confident"], found["facts"]) == ("answer", True, [])
    best = found["matches"][0]
    assert best.keys() >= {
        "slug",
        "title",
        "url",
        "diagnosis",
        "description",
        "fix",
        "mended_program",
        "path",
        "exact",
    }
    assert len(best["causes"]) > 1
    assert best["causes"][0].keys() == {"title", "anchor"}
    assert (best["anchor"], best["fix"]) == ("", "")


def test_a_chosen_cause_brings_its_own_fix(answers):
    best = explain(TRACEBACK.replace("64x400 and 256x10", "112x28 and 784x10")).matches[0]
    page = next(answer for answer in answers if answer.slug == best.slug)
    (section,) = (section for section in page.sections if section.anchor == best.anchor)
    assert best.anchor == best.causes[0].anchor == "the-input-is-not-flattened"
    assert f"\n{section.fixes[0].fence.text}\n print(scores.shape)" in best.fix
    assert f"{best.mended_program}\n" == section.snippets[1].code


def test_with_no_answer_there_are_no_matches_and_an_earlier_error_is_only_mentioned():
    found = explain(OOM + KEY_ERROR).to_dict()
    assert (found["outcome"], found["matches"], found["error"]) == ("none", [], "KeyError: 'label'")
    assert [(m["kind"], m["match"]["slug"]) for m in found["mentions"]] == [
        ("exception", "cuda-out-of-memory")
    ]


def example_of(wording):
    """A message with that wording, in a program that uses PyTorch."""
    values = dict.fromkeys(wording.slots, "77")
    values |= {slot: "q" for slot in wording.slots if f".{{{slot}}}" in wording.text}
    for slot, (test, *_) in (wording.when[0] if wording.when else {}).items():
        number = {"<": "-99999", ">": "99999", "!": "78"}.get(test[0])
        values[slot] = (
            number
            if number and not test.startswith("<c")
            else SLOT.sub("77", test).replace("*", "x")
        )
    return "\n".join(
        [
            "torch",
            *wording.alongside[:1],
            "RuntimeError: " + filled(wording.text, values),
        ]
    )


def test_every_wording_finds_its_page_and_fills_its_diagnosis(answers):
    missed = []
    for answer in answers:
        for wording in answer.errors:
            found = explain(example_of(wording))
            slugs = [match.slug for match in found.matches]
            if not (found.confident and slugs[0] == answer.slug):
                missed.append(f"{answer.slug}: {wording.text!r} is {found.outcome} {slugs}")
            elif wording.diagnosis and not found.matches[0].diagnosis:
                missed.append(f"{answer.slug}: {wording.text!r} has no diagnosis")
    assert missed == []


def test_a_recorded_error_that_its_page_lists_leads_to_a_page_that_lists_it(answers):
    tried, missed = 0, []
    for answer in answers:
        for snippet in answer.page.snippets:
            for fence in snippet.outputs if snippet.shows_failure else ():
                text = fence.fence.text
                own = [wording for wording in answer.errors if wording.occurs_in(text)]
                if snippet.options.warns and not snippet.options.raises:
                    # What it printed before its warnings may look like a fatal error.
                    text = text[re.search(r"(?m)^\w*Warning: |\Z", text).start() :] or text
                    own = [wording for wording in own if wording.occurs_in(text)]
                if own and WILDCARD not in text:
                    context = [word for wording in own for word in wording.alongside]
                    found = explain("\n".join([" ".join(["torch", *context]), text]))
                    owners = {a.slug for a in answers if any(w.occurs_in(text) for w in a.errors)}
                    tried += 1
                    if not (found.confident and found.matches[0].slug in owners):
                        missed.append(f"{answer.slug}:{snippet.line} is {found.outcome}")
    assert tried > len(answers)
    assert missed == []


def test_every_title_finds_its_page(answers):
    found = {
        answer.slug: [match.slug for match in explain(answer.title).matches] for answer in answers
    }
    assert {slug: slugs for slug, slugs in found.items() if slug not in slugs} == {}


def seconds(text):
    started = time.process_time()
    explain(text)
    return time.process_time() - started


@pytest.mark.parametrize(
    "unit",
    [
        "step 12 loss 0.5\n",
        "a",
        " ",
        "the ",
        "[",
        "\u0301",
        "Error: ",
        LINEAR,
        "line 1, in ",
        "A.",
        "7",
        '"k", ',
        "KeyError: 1\n",
        "step 1 ",
        "it/s",
        "_ ",
        "0: ",
    ],
)
def test_time_grows_no_faster_than_the_paste(unit):
    small, large = (seconds(unit * (size // len(unit))) for size in (100_000, 1_000_000))
    assert large < 20 * small + 1
    assert seconds(unit * (7900 // len(unit))) < 1


def test_a_ten_megabyte_log_gets_its_answer():
    noise = "".join(f"step {n} loss 0.{n}\n" for n in range(220_000))
    assert is_diagnosed(noise + TRACEBACK + noise)


def test_input_past_the_limit_is_refused():
    with pytest.raises(ValueError, match="limit of 50 MB"):
        explain(bytes(50_000_001))


@given(
    st.binary()
    | st.text()
    | st.lists(st.sampled_from(list(TRACEBACK.split())) | st.text()).map(" ".join)
)
def test_lookup_never_crashes_or_stalls(text):
    explain("load the index")
    assert seconds(text) < 1


def test_a_library_that_pytorch_lacks_and_no_page_names_gets_related_pages():
    error = "ImportError: libiomp5.so: cannot open shared object file"
    frame = 'Traceback (most recent call last):\n  File "/site-packages/{}/__init__.py", line 8\n'
    found = explain(frame.format("torch") + error)
    assert found.outcome == "related"
    assert "import-shared-library" in [match.slug for match in found.matches]
    assert explain(frame.format("gi") + error).outcome == "none"
