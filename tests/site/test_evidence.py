"""The site says that something ran only when a result says so."""

import re
import subprocess
import sys
from dataclasses import replace
from html import unescape

import pytest
from browser import serving
from markdown import Markdown
from support import ROOT, answer, fence, output, page_of, result_for, verify, write

from torchwhy.history.runs import History, Release, Run
from torchwhy.pages.answers import as_answer
from torchwhy.pages.snippets import without_claims
from torchwhy.results.files import save
from torchwhy.results.stored import StoredResults
from torchwhy.site.answer_messages import messages
from torchwhy.site.answer_page import answer_markdown, with_fix_pointers
from torchwhy.site.markdown_extension import TorchwhyExtension
from torchwhy.site.notebooks import page_html
from torchwhy.site.release_history import ReleaseHistory
from torchwhy.site.status_page import status_page
from torchwhy.site.unrun_lines import unrun_code

pytestmark = pytest.mark.usefixtures("project")
TEXT = fence("print('got', 12)") + output("got ...")
RAISES = 'python {raises="ZeroDivisionError"}'
LATER = "2026-02-03T00:00:00+00:00"


def shown(*changes, text=TEXT):
    page = page_of(TEXT)
    results = [result_for(page.snippets[0], **{"output": "got 12", **c}) for c in changes]
    return Markdown(extensions=[TorchwhyExtension(page.root, StoredResults(results))]).convert(text)


def said(*changes, **options):
    found = re.findall(r'<li class="tw-[\w-]+">(.*?)</li>', shown(*changes, **options))
    return [re.sub("</?a[^>]*>", "", each) for each in found]


def markdown_of(page, stored):
    return answer_markdown(page, "", messages(page, stored, ReleaseHistory()))


def test_a_run_is_shown_with_its_recorded_output():
    assert said({}) == ["Ran on CPU · PyTorch 2.16.0+cpu · 2026-01-02"]
    assert "got 12" in shown({})


def test_without_a_run_the_output_is_only_expected():
    assert said({"status": "not-run", "reason": "needs CMake"}) == ["Not run: needs CMake"]
    assert "Expected output, not observed" in shown()


def test_a_line_that_no_pass_reached_is_named():
    missed = {"unrun_lines": [1]}
    assert said(missed)[1:] == ["Never reached: <code>print(&#39;got&#39;, 12)</code>"]
    assert "Never reached" not in shown(missed, {"target": "sim"})


def test_a_mistake_need_not_reach_the_line_that_prints_its_result():
    code = "x = 1 / 0\nx += 1\nprint(x)"
    (snippet,) = page_of(fence(code, 'python {raises="ZeroDivisionError"}')).snippets
    assert unrun_code(snippet, [result_for(snippet, unrun_lines=[3])]) == []
    assert unrun_code(snippet, [result_for(snippet, unrun_lines=[2, 3])]) == ["x += 1"]


def test_an_edited_snippet_loses_its_result():
    assert said({}, text=TEXT.replace("12", "13"))[0].startswith("Not run")


def test_simulated_is_never_shown_as_real():
    assert said({"target": "sim", "hardware": "Some GPU"})[0].startswith("Ran on simulated CUDA")
    assert said({"target": "cuda", "hardware": "Some GPU"})[0].startswith("Ran on Some GPU")


def test_the_newest_run_wins_but_no_pass_elsewhere_hides_a_failure():
    failed = {"status": "failed"}
    assert [s[:6] for s in said({"date": LATER}, failed)] == ["Ran on"]
    assert [s[:6] for s in said({}, {**failed, "date": LATER})] == ["Failed"]
    assert [s[:6] for s in said({"date": LATER, "build": "cu132"}, failed)] == ["Failed", "Ran on"]
    assert [s[:6] for s in said(failed, {"status": "not-run", "date": LATER})] == ["Failed"]
    assert "not observed" in shown(failed)


def test_another_releases_output_is_not_shown_as_observed():
    text = fence("pass") + output("new", '{torch=">=2.16"}') + output("old", '{torch="<2.16"}')
    page = page_of(text)
    extension = TorchwhyExtension(page.root, StoredResults([result_for(page.snippets[0])]))
    html = Markdown(extensions=[extension]).convert(text)
    labels = re.findall(r'(?:"tw-label"|<summary)>([^<]+)</(?:div|summary)>', html)
    assert labels == [
        "Output on PyTorch 2.16.0",
        "Output on other releases",
        "Expected output on PyTorch 2.13, not observed",
    ]


def test_results_and_front_matter_stay_text():
    assert "<b>" not in shown({"target": "cuda", "hardware": "<b>", "output": "got <b>"})
    hostile = answer(title="<b>", errors=[{"text": "<b>", "reported": "<b>"}], sources=["<b>"])
    assert "<b>" not in markdown_of(as_answer(page_of(hostile)), StoredResults([]))


def test_backticks_and_slots_become_tags():
    page = as_answer(page_of(answer(title="Why `a<b`?", errors=["got {size}"])))
    assert "Why <code>a&lt;b</code>?" in markdown_of(page, StoredResults([]))
    assert "got <var>size</var>" in markdown_of(page, StoredResults([]))


def test_a_wording_is_reproduced_only_by_a_run():
    page = as_answer(page_of(answer(fence("print(range(12))"), errors=[{"text": "range(0, {n})"}])))
    ran = StoredResults([result_for(page.page.snippets[0], output="range(0, 12)")])
    assert "Reproduced on CPU" in markdown_of(page, ran)
    assert "Not reproduced" in markdown_of(page, StoredResults([]))


def test_the_releases_that_reproduced_a_wording_are_named_newest_first():
    page = as_answer(page_of(answer(fence("print(range(12))"), errors=[{"text": "range(0, {n})"}])))
    (snippet,) = page.page.snippets
    runs = [result_for(snippet, output="range(0, 12)", torch=each) for each in ("2.9.0", "2.16.0")]
    assert "PyTorch 2.16.0, 2.9.0" in markdown_of(page, StoredResults(runs))


def test_the_status_page_counts_by_version_and_target():
    page = page_of(answer(TEXT + fence("pass") + fence("1", 'python {needs="mps"}')))
    first, second, _ = page.snippets
    stored = StoredResults([result_for(first), result_for(second, status="failed", reason="boom")])
    status = status_page([as_answer(page)], stored, ReleaseHistory())
    assert re.findall("<td>(.*?)</td>", status) == [
        "2.16.0",
        "cpu",
        "CPU",
        "1",
        "1",
        "1",
        "2026-01-02",
    ]
    for text in ("None has run on a real GPU", "boom", "needs a Mac with MPS (1)"):
        assert text in status


def test_the_status_page_says_what_does_not_work_on_a_release_and_why():
    page = page_of(answer(fence("old()", 'python {torch="<2.16"}') + fence("new()")))
    old, new = (without_claims(snippet).hash for snippet in page.snippets)
    lacks = Run(error="AttributeError: module 'torch' has no attribute '<b>'", broke=True)
    gone = Run(error="AttributeError: module 'torch' has no attribute 'old'\nmore", broke=True)
    history = History(
        {name: Release(f"{name}.0") for name in ("2.5", "2.16")},
        {old: {"2.5": Run(), "2.16": gone}, new: {"2.5": replace(lacks, repeated=True), "2.16": Run()}},
    )  # fmt: skip
    status = unescape(status_page([as_answer(page)], StoredResults([]), ReleaseHistory(history)))
    lists = re.findall(
        r"(?s)<summary>(PyTorch.*?)</summary>.*?#(snippet-\d).*?</a>: (.*?)</li>", status
    )
    assert lists == [
        (
            "PyTorch 2.16: all are marked for other releases (1)",
            "snippet-1",
            "It is marked for PyTorch <2.16. AttributeError: module 'torch' has no attribute 'old'",
        ),
        (
            "PyTorch 2.5: 0 marked for other releases, 1 not (1)",
            "snippet-2",
            lacks.error,
        ),
    ]
    for column in ("Same", "Other output", "Does not work", "No result"):
        assert f"<th>{column}</th>" in status
        assert f"- **{column}**: " in status


def test_a_long_output_is_whole_in_a_file_that_the_page_links(project):
    printed = "first\n" + "a long line\n" * 400
    page = page_of(answer(fence("pass") + output("first\n...")), "docs/answers/t/a.md")
    save([result_for(page.snippets[0], output=printed)], project / "results")
    assert build().returncode == 0
    html = (project / "site/answers/t/a/index.html").read_text()
    assert "a long line" not in html
    name = re.search(r'href="([^"]+)">400 more lines', html)[1]
    assert (project / "site/answers/t/a" / name).read_text() == printed


def test_a_fix_is_marked_and_a_section_without_its_own_points_to_it():
    fix = fence("x = 1  # mended", 'python {fix="second"}')
    text = f"## First\n\n{fence('1 / 0', RAISES)}{fix}## Second\n\n## Third\n\n{fence('upgrade', 'text {fix}')}"
    page = page_of(answer(text))
    html = Markdown(extensions=["toc", TorchwhyExtension(page.root, StoredResults([]))]).convert(
        text
    )
    html = with_fix_pointers(html, as_answer(page))
    assert re.findall(r'id="(fix-\d)"[^>]*>The fix ', html) == ["fix-2", "fix-3"]
    pointers = re.findall(r'(\w+)</h2><p class="tw-fix-pointer"[^>]*><a href="([^"]+)"', html)
    assert pointers == [("Second", "#fix-2")]


def test_a_plot_in_a_walkthrough_must_be_described():
    html = '<div class="jupyter-wrapper"><img src="data:image/png;base64,AAAA"></div>'
    with pytest.raises(ValueError, match="figure="):
        page_html(html, write("n.py", "# %%\nplot()\n"), executed=True)


def build(nav=""):
    pages = f"index.md, Answers: x, errors.md, changes.md, status.md, manual/verification.md{nav}"
    write("mkdocs.yml", f"INHERIT: {ROOT / 'mkdocs.yml'}\nwatch: []\nnav: [{pages}]")
    write("docs/index.md", "# Home\n\n<!-- topics -->")
    write("docs/manual/verification.md", "# Verification")
    command = [sys.executable, "-m", "mkdocs", "build", "--strict"]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_build_runs_nothing_merges_evidence_and_invents_no_address(project):
    text = answer(fence(f"open({str(project / 'ran')!r}, 'w')"), title='"A" <b>')
    page = page_of(text.replace("\n", "\r\n").encode("utf-8-sig"), "docs/answers/new-topic/a.md")
    save([result_for(page.snippets[0], target="cuda", hardware="Some GPU")], project / "evidence")
    save([result_for(page.snippets[0])], project / "results")
    write("results/damaged.json", "{")
    done = build()
    assert done.returncode == 0, done.stderr
    assert "damaged.json" in done.stderr
    html = (project / "site/answers/new-topic/a/index.html").read_text()
    assert re.findall("Ran on ([^·]+) ·", html) == ["Some GPU", "CPU"]
    assert "<b>" not in html
    assert "releases/" not in html  # there is no history
    assert not re.search(r'(href|src)="https?:', html)
    assert "New topic" in (project / "site/index.html").read_text()
    assert not (project / "ran").exists()


DRAWS = fence(
    """
    import matplotlib.pyplot as plt
    figure, axes = plt.subplots(figsize=(10, 3))
    axes.plot([3, 2, 1.5], label="loss")
    axes.set(xlabel="epoch", ylabel="loss", title="Training")
    plt.show()
    """,
    "python {figure='A \"falling\" <line>'}",
)


def test_a_figure_is_shown_only_with_a_passing_run():
    page = page_of(DRAWS)
    for fields in ({"status": "failed"}, {"hash": "of an earlier version"}):
        stored = StoredResults([result_for(page.snippets[0], figure="iVBOR", **fields)])
        html = Markdown(extensions=[TorchwhyExtension(page.root, stored)]).convert(DRAWS)
        assert "<img" not in html
        assert "Expected figure, not observed" in html


def test_a_figure_reaches_a_phone_through_the_cache_and_a_shards_folder(project, browser):
    write("docs/answers/t/a.md", answer(DRAWS))
    for folder in ("elsewhere", "results/shard-1"):
        (result,) = verify("docs/answers", "--target", "cpu", "--results", folder)[1]
    assert result["cached"]
    done = build()
    assert done.returncode == 0, done.stderr
    phone = {"viewport": {"width": 360, "height": 800}, "color_scheme": "dark"}
    with serving(project / "site") as url, browser.new_context(**phone) as context:
        tab = context.new_page()
        tab.goto(url + "answers/t/a/")
        image = tab.get_by_alt_text('A "falling" <line>')
        assert image.evaluate("image => image.decode().then(() => image.naturalWidth)") > 1000
        assert image.bounding_box()["width"] > 450  # it scrolls, rather than shrink history reading
        assert tab.evaluate("document.documentElement.scrollWidth") == 360


def test_a_malformed_page_fails_the_build():
    write("docs/answers/t/a.md", answer(fence("pass", "pyhton")))
    done = build()
    assert done.returncode != 0
    assert "docs/answers/t/a.md:6: unknown language" in done.stderr


def test_a_notebook_that_fails_fails_the_build():
    write("docs/notebooks/n.py", "# %%\nassert 1 == 2, 'the plot lies'\n")
    done = build(", notebooks/n.py")
    assert done.returncode != 0
    assert "the plot lies" in done.stderr


@pytest.mark.parametrize(
    ("options", "printed", "said"),
    [
        (' {raises="RuntimeError"}', "RuntimeError: no kernel for mps", "Reproduced on CPU"),
        (' {raises="RuntimeError"}', "RuntimeError: no kernel for cpu", "Reported on a Mac"),
        ("", "no kernel for mps", "Reported on a Mac"),
    ],
)
def test_a_reported_wording_is_reproduced_only_if_raised_with_its_own_values(
    options, printed, said
):
    wording = {"text": "no kernel for {device}", "when": {"device": "mps"}, "reported": "a Mac"}
    page = page_of(answer(fence("f()", f"python{options}") + output(printed), errors=[wording]))
    assert said in markdown_of(as_answer(page), StoredResults([result_for(page.snippets[0])]))
