import io
import os
import re
import subprocess
from collections import Counter

import pytest
from real_answers import real_answers
from support import COMMAND, torchwhy

from torchwhy.output.answer_text import answer_text
from torchwhy.pages.answers import expanded_markdown
from torchwhy.pages.passages import edit_text, edits_a_file
from torchwhy.terminal import emphasised, wants_colour

ADDRESS = "https://example.org/" + "long/" * 30
CODE = "if x:  \n\tprint('" + "long " * 30 + "[bold]')\n\n## no heading"
PAGE = f"""# Why?

See [this](../data/other.md#part), **not** `a ** b`, *nor* __init__ or 2<sup>24</sup>.

## One {{#one .no-fix}}

```python {{fix needs="cuda"}}
{CODE}
```

```output {{torch=">=2.16"}}
1
```

## Two

| a | b |
| --- | --- |
| long cell | 2 |

| | name |
| --- | --- |
| wide | {"word " * 20} |

=== "C++"

    In a tab.

    ```cpp {{skip="too slow"}}
    int main() {{
      return 0;
    }}
    ```

!!! warning "Take care"
    In a box.

- [The source][source], <https://example.org>

```text {{fix}}
pip install x
```

[source]: {ADDRESS}
"""


@pytest.mark.parametrize(
    "part",
    [
        "Why?\n====\n\nSee this (torchwhy show other#part), not `a ** b`, *nor* __init__ or 2<sup>24</sup>.",
        f"One\n---\n\n[python, the fix, needs cuda]\n{CODE}\n[end]",
        "[expected output, checked on PyTorch >=2.16]\n1\n[end]",
        "[text, the fix, not run]\npip install x\n",
        " - wide\n   name: word word",
        "C++:\n\n    In a tab.\n\n[cpp, not run: too slow]\nint main() {\n  return 0;\n}\n",
        "Take care:\n\n    In a box.",
        f" - The source\n   ({ADDRESS}),\n   https://example.org\n",
    ],
)
def test_markdown_becomes_text(part):
    assert part in answer_text(PAGE)


def test_a_table_that_fits_has_columns():
    assert re.search(r"\n +a {10,}b\n +-+\n +long cell +2\n", answer_text(PAGE))


def test_code_tags_in_a_cell_become_backticks():
    text = answer_text("| a | b |\n| --- | --- |\n| <code>x &#124; y*2*z</code> | `<code>` |")
    assert re.search(r"\n +`x \| y\*2\*z` +`<code>`$", text)


def test_prose_fits_the_width_and_is_not_padded():
    lines = answer_text(PAGE, 2, width=40).split("\n")
    assert [line for line in lines if len(line) > 40 or line.endswith(" ")] == [f"   ({ADDRESS}),"]


def test_one_section():
    assert answer_text(PAGE, 2).startswith("Why?\n====\n\nTwo\n---")
    assert answer_text(PAGE, 1).endswith("\n1\n[end]")


def test_colour_adds_nothing_else_and_leaves_the_code_alone():
    coloured = answer_text(PAGE, colour=True)
    assert coloured.startswith("\x1b[1;36mWhy?")
    assert f"\n{CODE}\n" in coloured
    assert re.sub(r"\x1b\[[\d;]+m", "", coloured) == answer_text(PAGE)


def test_a_page_cannot_drive_the_terminal():
    text = answer_text('# a\x1b[2J\n\nb&#x202e;\n\n```text {title="\x9b"}\nc\x07\n```\n')
    assert re.findall(r"\\\w+", text) == ["\\x1b", "\\u202e", "\\x9b", "\\x07"]
    assert text.replace("\n", "").isprintable()


def test_no_answer_loses_a_word_or_has_its_code_changed():
    # A link's target, a heading's id, a box's kind, a list's numbers and a table's head may go.
    markup = (
        r"\]\([^)\s]*\)|\]\[\w+\]|^\[\w+\]: .*|\{[#.].*\}$|^ *[!?]{3}\+? \w+|^.*(?=\n *\| *:?-{3})"
    )
    assert real_answers()
    for answer in real_answers():
        assert not answer.page.problems
        markdown = expanded_markdown(answer)
        text = answer_text(markdown)
        edits = [s.edit for s in answer.page.snippets if s.edit and edits_a_file(s.edit)]
        with_file_names = {id(edit.diff): edit_text(edit) for edit in edits}
        for block in answer.page.blocks:
            code = with_file_names.get(id(block), block.fence.text)
            assert f"]\n{code}\n[end]" in text, f"{answer.slug}:{block.fence.line}"
        prose = re.sub(markup + r"|^ *(?:`{3,}|~{3,}).*", " ", markdown, flags=re.MULTILINE)
        written, shown = (Counter(re.findall(r"\w+", each)) for each in (prose, text))
        assert not written - shown, answer.slug


def test_show_prints_a_real_section_and_names_a_near_slug():
    done = torchwhy("show", "linear-shape-mismatch#the-input-is-not-flattened")
    assert done.stdout.split("\n\n")[1].startswith("The input is not flattened\n---")
    assert "```" not in done.stdout
    done = torchwhy("show", "linear-shape-mismach")
    assert (done.returncode, "did you mean linear-shape-mismatch" in done.stderr) == (2, True)


def test_a_whole_answer_is_shown_without_the_indexes():
    done = torchwhy("show", "cuda-vs-to", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "torchwhy.lookup.bundle" in done.stderr
    assert "torchwhy.lookup.core.indexes" not in done.stderr


def test_a_pipe_gets_the_same_plain_text_whatever_the_terminal():
    plain = torchwhy("show", "cuda-vs-to").stdout
    assert "\x1b" not in plain
    assert torchwhy("show", "cuda-vs-to", env={"FORCE_COLOR": "1", "COLUMNS": "50"}).stdout == plain


@pytest.mark.posix
def test_a_closed_pipe_ends_it_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "w") as pipe:
        done = subprocess.run([*COMMAND, "show", "cuda-vs-to"], stdout=pipe, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize(
    ("is_terminal", "no_color", "coloured"),
    [(True, "", True), (True, "1", False), (False, "", False)],
)
def test_colour_is_for_a_terminal_that_wants_it(monkeypatch, is_terminal, no_color, coloured):
    monkeypatch.setenv("NO_COLOR", no_color)
    monkeypatch.setenv("TERM", "xterm")
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    assert wants_colour(stream) == coloured
    assert ("\x1b" in emphasised("torchwhy: Why?", stream)) == coloured


def test_version():
    assert torchwhy("--version").stdout.startswith("torchwhy 0.")
