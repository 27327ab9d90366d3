"""How the site shows a mistake and its edit, and what it claims of a fix."""

import re
import subprocess
import sys
from html import unescape

import pytest
from markdown import Markdown
from support import answer, diff, fence, output, page_of, result_for

from torchwhy.history.runs import History, Release, Run
from torchwhy.pages.answers import as_answer
from torchwhy.pages.snippets import without_claims
from torchwhy.results.stored import StoredResults
from torchwhy.site.downloads import download_content
from torchwhy.site.markdown_extension import TorchwhyExtension
from torchwhy.site.release_files import fix_warnings
from torchwhy.site.release_history import ReleaseHistory
from torchwhy.site.status_page import status_page

pytestmark = pytest.mark.usefixtures("project")
MISTAKE = fence("total = 7\nmean = total // 2\nprint(mean)", "python {wrong}") + output("3")
CURED = MISTAKE + diff("-mean = total // 2\n+mean = total / 2") + output("3.5")
SIM, FAILED = {"target": "sim"}, {"status": "failed"}
ONLY_RUN = "we ran it, but have not shown that it cures"


def shown(text, *runs, history=None):
    """Each of `runs` lists one snippet's results, as changes to a pass."""
    page = page_of(text)
    results = [result_for(s, **c) for s, own in zip(page.snippets, runs, strict=False) for c in own]
    extension = TorchwhyExtension(page.root, StoredResults(results), history)
    return Markdown(extensions=[extension]).convert(text)


def labels(html, kind):
    return re.findall(rf'tw-{kind}-label"[^>]*>[^<]*<span>\((.*?)\)</span>', html)


def history_of(runs):
    """A history of one release, with a run for each of these snippets."""
    release = Release(torch="2.16.0", build="cpu", python="3.11")
    by_hash = {without_claims(snippet).hash: {"2.16": run} for snippet, run in runs.items()}
    return ReleaseHistory(History({"2.16": release}, by_hash))


@pytest.mark.parametrize(
    ("mistake", "edit", "label"),
    [
        ([{}], [{}], "shown to cure the mistake above"),
        ([SIM], [SIM], "shown to cure the mistake above on simulated CUDA"),
        ([SIM], [SIM, {"target": "cuda"}], "shown to cure the mistake above on simulated CUDA"),
        ([], [{}], ONLY_RUN),
        ([FAILED], [{}], ONLY_RUN),
        ([{"torch": "2.13.0"}], [{}], ONLY_RUN),
        ([{"build": "cu132"}], [{}], ONLY_RUN),
        ([{"packages": {"numpy": "1"}}], [{"packages": {"numpy": "2"}}], ONLY_RUN),
        ([{"target": "cuda", "hardware": "A"}], [{"target": "cuda", "hardware": "B"}], ONLY_RUN),
        ([{}], [{"output": "3"}], ONLY_RUN),
        ([{}], [SIM], "we ran it on simulated CUDA, but have not shown that it cures"),
        ([{}], [{}, FAILED | {"build": "cu132"}], "it failed when we ran it"),
        ([{}], [{"status": "not-run"}], "we have not run it"),
    ],
)
def test_a_cure_is_claimed_only_where_the_mistake_and_the_edit_both_passed(mistake, edit, label):
    assert labels(shown(CURED, mistake, edit), "fix") == [label]


def test_the_history_shows_that_an_edit_ran_and_not_that_it_cures():
    history = history_of(dict(zip(page_of(CURED).snippets, (Run("3"), Run("3.5")), strict=True)))
    assert labels(shown(CURED, history=history), "fix") == [ONLY_RUN]


def test_the_lookup_warns_of_an_edit_that_does_not_work_on_a_release():
    page = page_of(answer(CURED))
    history = history_of({page.snippets[1]: Run(error="TypeError: x", broke=True, repeated=True)})
    assert b"does not work" in fix_warnings([as_answer(page)], history, StoredResults([]))


def test_a_fix_that_is_no_edit_is_at_most_run():
    in_a_file = fence("a = 1", 'python {fix file="a.py"}') + fence("import a", "python {continues}")
    text = MISTAKE + fence("a = 1", "python {fix}") + in_a_file + fence("upgrade", "text {fix}")
    assert labels(shown(text, [{}], [{}], [{}]), "fix") == [ONLY_RUN] * 2 + ["we have not run it"]


def test_status_counts_the_three_kinds():
    text = CURED + fence("a = 1", "python {fix}") * 2 + fence("upgrade", "text {fix}") * 3
    page = page_of(answer(text))
    stored = StoredResults(result_for(snippet, target="sim") for snippet in page.snippets)
    status = status_page([as_answer(page)], stored, ReleaseHistory())
    rows = re.findall(
        r"<strong>([A-Z][a-z ]+)</strong>.*?</td><td>(\d+)</td><td>(\d+)</td>", status
    )
    assert rows == [("Shown to cure", "1", "1"), ("Run", "2", "2"), ("Not run", "3", "0")]


def test_each_kind_of_mistake_is_marked_and_nothing_else():
    kinds = ['python {raises="KeyError"}', "bash {fails}", 'python {warns="UserWarning"}', "python"]
    assert labels(shown("".join(fence("a", info) for info in kinds) + CURED), "mistake") == [
        "it raises an error",
        "it fails",
        "it gives a warning",
        "there is no error, but the result is wrong",
    ]


def test_an_edit_names_its_file_and_copies_only_new_lines_which_stay_text():
    html = shown(
        fence("a = 1\nb = 2\nc = 3", 'python {file="demo_a.py"}')
        + fence("python demo_a.py", "bash {continues fails}")
        + diff('-a = 1\n+a = "<b>&"\n+d = 4\n b = 2\n-c = 3')
    )
    assert ">In demo_a.py</div>" in html
    boxes = re.findall(r'tw-hunk( no-copy)?" data-copy="([^"]*)"', html)
    assert [(mark, unescape(copy)) for mark, copy in boxes] == [
        ("", 'a = "<b>&"\nd = 4'),
        (" no-copy", ""),
    ]
    assert "<b>" not in html


def test_the_download_is_the_mended_program_and_what_continues_it_points_there():
    text = CURED + fence("print(mean * 2)", "python {continues}")
    html = shown(text)
    assert 'href="snippet-2.py" download>Download the mended program' in html
    assert "Continues the mended program above. The download has all of it." in html
    assert "data-continues" not in html
    program = download_content(page_of(text).snippets[2], 3)
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "3.5\n7.0\n"
