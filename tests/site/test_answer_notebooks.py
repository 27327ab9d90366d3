"""An answer's notebook runs to its end, and shows what the page shows."""

import random
import re
from pathlib import Path

import nbformat
import pytest
from notebook_runs import by_snippet, fault, read, run_all, shown_under
from real_answers import real_answers
from support import answer, diff, fence, is_running, output, page_of, wait_until, write

from torchwhy.pages.answers import as_answer
from torchwhy.pages.needs import NEEDS
from torchwhy.site.answer_page import answer_markdown
from torchwhy.site.runnable import example_magic
from torchwhy.site.runnable.answer_notebook import answer_notebook, notebook_name
from torchwhy.verify.machine import probe
from torchwhy.verify.runnable import why_not

pytestmark = pytest.mark.usefixtures("project")
RAISES = 'python {raises="ZeroDivisionError"}'
# The sample of real answers has a snippet of each of these kinds.
KINDS = {
    "a figure": lambda s: s.options.figure,
    "an edited file": lambda s: s.edit and any(hunk.step.is_file for hunk in s.edit.hunks),
    "a chain": lambda s: s.previous and s.previous.language == "python" and not s.previous.is_file,
    "a warning": lambda s: s.options.warns,
    "a wrong result": lambda s: s.edit and s.edit.mistake.options.wrong,
    "an error": lambda s: s.edit and s.edit.mistake.options.raises,
}
# An output fence, a box, a heading's id, or a link to one of the site's files.
SITE_MARKUP = re.compile(r"```output|\?\?\? |\{#|\]\((?:#|[\w./-]+\.(?:md|py)\b)")


def notebook_of(body, site=""):
    page = page_of(answer(body), "docs/answers/topic/a.md")
    assert not page.problems
    return read(answer_notebook(as_answer(page), site))


def shown_by(body):
    return by_snippet(run_all(notebook_of(body), Path.cwd()))


def text_of(notebook):
    return "\n\n".join(cell.source for cell in notebook.cells[2:] if cell.cell_type == "markdown")


def is_slow(snippet):
    return snippet.options.timeout or "compiler" in snippet.needs or snippet.language == "cpp"


def sample(machine):
    """Short answers, drawn until each kind runs in one. Every snippet costs an `import torch`."""
    answers = random.Random(26).sample(real_answers(), len(real_answers()))
    runs = {a.slug: [s for s in a.page.snippets if not why_not(s, "cpu", machine)] for a in answers}
    quick = [a for a in answers if not any(map(is_slow, runs[a.slug]))]
    quick.sort(key=lambda a: max(len(runs[a.slug]), 4))
    chosen = []
    for is_of_kind in KINDS.values():
        if not any(is_of_kind(s) for a in chosen for s in runs[a.slug]):
            chosen.append(next(a for a in quick if any(map(is_of_kind, runs[a.slug]))))
    return chosen


def test_a_sample_of_the_real_answers_shows_what_their_pages_show(project, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    machine, before, faults = probe(), sorted(project.iterdir()), {}
    for each in sample(machine):
        notebook = run_all(read(answer_notebook(each, "")), project)
        for snippet, shown in zip(each.page.snippets, by_snippet(notebook), strict=True):
            if why_not(snippet, "cpu", machine):
                assert (shown.note[:12], shown.stdout) == ("**Not run:**", "")
            elif found := fault(snippet, shown, machine.release):
                faults[f"{each.slug}:{snippet.line}"] = found
    assert faults == {}
    assert sorted(project.iterdir()) == before


def test_every_answer_with_python_has_a_valid_notebook_of_its_own_code_and_no_output():
    with_python = [each for each in real_answers() if notebook_name(each)]
    assert len(with_python) > 400
    for each in with_python:
        notebook = read(answer_notebook(each, ""))
        nbformat.validate(notebook)
        cells = [cell for cell in notebook.cells if "snippet" in cell.metadata]
        codes = [cell.source.partition("\n")[2] + "\n" for cell in cells]
        assert codes == [snippet.code for snippet in each.page.snippets], each.slug
        assert not any(cell.get("outputs") for cell in notebook.cells)
        assert not SITE_MARKUP.search(text_of(notebook)), each.slug


def test_the_comparison_with_the_page_notices_another_output_or_error():
    body = fence("print(1)") + output("2") + fence("1 / 0", RAISES) + output("ZeroDivisionError: x y")  # fmt: skip
    shown = shown_by(body)
    snippets = page_of(body).snippets
    assert all(fault(*pair, "2.16.0") for pair in zip(snippets, shown, strict=True))


def test_a_mistake_shows_its_error_and_each_fix_starts_from_the_mistake():
    body = fence("n = 6\nprint('set up')") + fence("m = n / 0\nprint(m)", RAISES.replace("}", " continues}"))  # fmt: skip
    body += diff("-m = n / 0\n+n += 2\n+m = n / 2") + diff("-m = n / 0\n+m = n / 3")
    first, mistake, *fixes = shown_by(body + fence("print(m + 1)", "python {continues}"))
    assert (first.stdout, mistake.stdout, mistake.note) == ("set up\n", "", "")
    assert mistake.stderr.startswith('Traceback (most recent call last):\n  File "snippet.py"')
    assert mistake.stderr.endswith("ZeroDivisionError: division by zero\n")
    assert [fix.stdout for fix in fixes] == ["4.0\n", "2.0\n", "3.0\n"]


def test_nothing_leaks_to_the_next_cell_or_touches_the_readers_files(project):
    own = [write(name, "mine") for name in ("model.pt", "train.py")]
    write("local_module.py", "")
    before = sorted(project.iterdir())
    changes = "import builtins, os\nx = builtins.y = os.environ['LEAK'] = 'x'\nopen('model.pt', 'w')\nprint(os.getcwd())"
    looks = "import builtins, os\nprint('x' in dir(), 'y' in dir(builtins), 'LEAK' in os.environ, os.listdir())"
    body = fence(changes) + fence("pass", 'python {file="train.py"}') + fence("python train.py", "bash {continues}")  # fmt: skip
    changed, _, looked, imported = shown_by(body + fence(looks) + fence("import local_module"))
    assert looked.stdout == "False False False []\n"
    assert "ModuleNotFoundError" in imported.stderr
    assert not Path(changed.stdout.strip()).parent.exists()
    assert [path.read_text() for path in own] == ["mine"] * 2
    assert sorted(project.iterdir()) == before


def test_the_readers_settings_do_not_lead_an_example_to_their_packages_or_caches(monkeypatch):
    names = ["PIP_TARGET", "TORCHINDUCTOR_CACHE_DIR", "MY_SETTING"]
    for name in names:
        monkeypatch.setenv(name, "mine")
    (shown,) = shown_by(fence(f"import os\nprint(*map(os.environ.get, {names}))"))
    assert shown.stdout == "None None mine\n"


def test_run_all_goes_on_after_a_surprise_and_names_it():
    crash, after, other, mended, passes, last = shown_by(
        fence("import os\nos.kill(os.getpid(), 9)")
        + fence("print('never')", "python {continues}")
        + fence("{}['key']", RAISES)
        + fence("pass", RAISES)
        + fence("true", "bash {fails}")
        + fence("print('the end')")
    )
    assert "This failed (exit status -9)" in crash.note
    assert (after.note[:12], after.stdout) == ("**Not run:**", "")
    assert "KeyError" in other.stderr
    assert "This is not the ZeroDivisionError" in other.note
    assert all("ran without an error" in each.note for each in (mended, passes))
    assert (last.stdout, last.note) == ("the end\n", "")


def test_a_cell_that_cannot_run_here_says_why(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    reasons = {
        'needs="cuda"': "it needs an NVIDIA GPU",
        "continues": "it needs an NVIDIA GPU",
        'needs="windows"': "it needs Windows",
        'torch=">=1.0,<1.1"': "it is for PyTorch `>=1.0,<1.1`, and you have 2.",
        'packages="absent-package"': "%pip install absent-package",
        'skip="it\'s $slow"': "it's $slow",
    }
    shown = shown_by("".join(fence("print('ran')", f"python {{{each}}}") for each in reasons))
    for each, reason in zip(shown, reasons.values(), strict=True):
        assert (each.note[:12], each.stdout) == ("**Not run:**", "")
        assert reason in each.note


def test_the_notebook_knows_every_need():
    assert example_magic.NEEDS.keys() == NEEDS.keys()


def test_a_chain_goes_through_data_python_a_file_bash_and_cpp():
    write("snippets/in.bin", b"\xff4")
    cpp = '#include <fstream>\n#include <iostream>\nint main() { std::cout << std::ifstream("b").rdbuf(); return 3; }'
    shown = shown_by(
        fence("open('a', 'wb').write(open('in.bin', 'rb').read()[1:])", 'python {data="snippets/in.bin"}')
        + fence("", 'python {file="lib/__init__.py" continues}')
        + fence("import lib\nprint(int(open('a').read()) + 1)", 'python {file="add.py"}')
        + fence("python add.py | tee b", "bash {continues}")
        + fence(cpp, "cpp {continues fails}")
        + fence("print(open('b').read(), end='')", "python {continues}")
    )  # fmt: skip
    assert [(each.stdout, each.note) for each in shown] == [("", ""), *[("5\n", "")] * 3]


def test_a_spawned_process_finds_the_cells_functions_and_a_hidden_warning_is_shown():
    spawns = """
        import multiprocessing
        def work():
            print("in the child")
        if __name__ == "__main__":
            child = multiprocessing.get_context("spawn").Process(target=work)
            child.start()
            child.join()
        """
    warns = "import warnings\nwarnings.warn_explicit('old', DeprecationWarning, 'library.py', 1)"
    spawned, warned = shown_by(fence(spawns) + fence(warns, 'python {warns="DeprecationWarning"}'))
    assert spawned.stdout == "in the child\n"
    assert "DeprecationWarning: old" in warned.stderr


def test_the_readers_edit_reaches_the_cells_that_continue_it():
    notebook = notebook_of(fence("n = 1") + fence("print(n)", "python {continues}"))
    first, second = notebook.cells[2:]
    first.source = first.source.replace("n = 1", "n = 2")
    too_early = nbformat.v4.new_code_cell(second.source)
    notebook.cells.insert(2, too_early)
    run_all(notebook, Path.cwd())
    assert "first run the cell of example 1" in shown_under(too_early).note
    assert shown_under(second).stdout == "2\n"


def test_a_program_that_hangs_is_stopped_with_its_children():
    hangs = "import subprocess\nchild = subprocess.Popen(['sleep', '100'])\nprint(child.pid)\nchild.wait()"
    notebook = notebook_of(fence(hangs))
    notebook.cells.insert(2, nbformat.v4.new_code_cell("TIME_LIMIT = 3"))
    (shown,) = by_snippet(run_all(notebook, Path.cwd()))
    assert shown.note.startswith("**Stopped** after 3 seconds")
    wait_until(lambda: not is_running(shown.stdout), 10)


PROSE = """\
## A cause {#cause .no-fix}

See [`b`'s
page](../other/b.md#x), [above](#cause), [all](../index.md), [outside](https://example.com/a.md) and `f[0](x)`.

??? note "More"

    Inside.

    ```python
    print(1)
    ```

    Still inside.

```text {fix}
upgrade [it](now)
```
"""


@pytest.mark.parametrize(
    ("site", "links"),
    [
        ("", "`b`'s\npage, above, all"),
        ("https://example.org/", "[`b`'s\npage](https://example.org/answers/other/b/#x), [above](https://example.org/answers/topic/a/#cause), [all](https://example.org/answers/)"),
    ],
)  # fmt: skip
def test_the_text_is_plain_markdown_whose_links_lead_to_the_site_or_nowhere(site, links):
    assert text_of(notebook_of(PROSE, site)).split("\n\n") == [
        "## A cause",
        f"See {links}, [outside](https://example.com/a.md) and `f[0](x)`.",
        "**More**",
        "Inside.",
        "Still inside.",
        "**The fix.** This notebook does not run it.",
        "```text\nupgrade [it](now)\n```",
    ]


@pytest.mark.parametrize(("language", "is_offered"), [("python", True), ("bash", False)])
def test_only_an_answer_with_python_links_to_a_notebook(language, is_offered):
    page = as_answer(page_of(answer(fence("true", language)), "docs/answers/topic/a.md"))
    assert ('href="a.ipynb" download' in answer_markdown(page, "", [])) == is_offered
