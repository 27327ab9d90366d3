"""`check` on a page that repeats another's message or cause."""

from pathlib import Path

import pytest
from support import answer, diff, fence, output, write

from torchwhy.authoring.check import check_pages
from torchwhy.pages.reading import read_pages

pytestmark = pytest.mark.usefixtures("project")
OLD, NEW = "docs/answers/shapes/old.md", "docs/answers/shapes/new.md"
WORDING = "kernel expected {want} sprocket channels in its input, but received {got}"
MESSAGE = "RuntimeError: kernel expected 3 sprocket channels in its input, but received 4"


def page(*, heading, name, call, message=MESSAGE, mark='raises="RuntimeError"', text="", **meta):
    code = f"import torch\n\n{name} = torch.ones(4)\nresult = torch.relu({name})\nprint(result)"
    edit = f"-result = torch.relu({name})\n+result = torch.relu({name}.{call}())  # why"
    mistake = fence(code, f"python {{{mark}}}") + output(message)
    return answer(
        f"## {heading} {{#cause}}\n\n{text}\n\n{mistake}{diff(edit)}{output('1')}", **meta
    )


def problems(old=(), new=(), checked=NEW):
    write(
        OLD,
        page(
            **{"heading": "The image has an alpha channel", "name": "x", "call": "abs", **dict(old)}
        ),
    )
    write(
        NEW,
        page(**{"heading": "The mask was stacked twice", "name": "y", "call": "neg", **dict(new)}),
    )
    return [str(problem) for problem in check_pages(read_pages([Path(checked)]))]


@pytest.mark.parametrize(
    "text",
    [
        WORDING,
        "Kernel expected {a} sprocket channels in its input, but received {b}.",
        "kernel expected 3 sprocket channels in its input, but received 4",
        "sprocket channels in its input",
        "RuntimeError: " + WORDING,
    ],
    ids=["same", "other slots", "no slots", "a part, which loses", "longer, which wins"],
)
@pytest.mark.parametrize(("checked", "other"), [(NEW, OLD), (OLD, NEW)])
def test_a_repeated_message_is_found_from_either_page(text, checked, other):
    (problem,) = problems({"errors": [WORDING]}, {"errors": [text]}, checked)
    assert problem.startswith(f"{checked}:4: {other}:4 has this message too")


@pytest.mark.parametrize(
    ("old", "new"),
    [({}, {"alongside": "torch/optim/"}), ({"unless": {"got": 5}}, {"when": {"got": 5}}), ({}, {"when": {"got": 5}})],
)  # fmt: skip
def test_pages_may_share_a_message_that_the_lookup_can_tell_apart(old, new):
    fives = {"errors": [{"text": WORDING, **new}], "message": MESSAGE.replace("4", "5")}
    assert problems({"errors": [{"text": WORDING, **old}]}, fives) == []


@pytest.mark.parametrize("keys", [{"alongside": "torch/optim/"}, {"when": {"got": 5}}])
def test_the_same_condition_tells_nothing_apart(keys):
    errors = [{"text": WORDING, "reported": "1.x", "causes": "cause", **keys}]
    same = {"errors": errors, "message": "KeyError: 1"}
    (problem,) = problems(same, same)
    assert "has this message too" in problem


WRONG = {"mark": "wrong", "message": "0"}
ALIKE = {"heading": "Your image has an alpha channel too"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({}, ALIKE),
        ({}, {"call": "abs", "message": MESSAGE.replace("4", "12")}),
        ({}, {"name": "x"}),
        (WRONG, {**WRONG, **ALIKE, "call": "abs"}),
    ],
    ids=["heading", "edit", "program", "wrong result"],
)
def test_a_repeated_cause_is_found_until_it_is_linked(old, new):
    (problem,) = problems(old, new)
    assert f"{OLD}#cause shows this cause too" in problem
    assert problems(old, {**new, "text": "[As here](old.md#cause)."}) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [({}, {}), ({}, {**ALIKE, "call": "abs", "message": "KeyError: 1"}), (WRONG, {**WRONG, "call": "abs"})],
    ids=["another cause", "another error", "only the edit of a wrong result"],
)  # fmt: skip
def test_other_causes_are_no_repeat(old, new):
    assert problems(old, new) == []
