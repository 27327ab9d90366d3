"""What a build says of other releases is what the history recorded, and no more."""

import json
import re
from html import unescape

import pytest
from frozen_history import NEW_WORDS, OLD_WORDS, write_project
from markdown import Markdown
from mkdocs.config import load_config
from mkdocs.exceptions import PluginError
from support import answer, fence, output, page_of, result_for

from torchwhy.history.runs import Run
from torchwhy.pages.answers import as_answer
from torchwhy.pages.snippets import without_claims
from torchwhy.results.stored import StoredResults
from torchwhy.site.answer_messages import messages
from torchwhy.site.changes import Changes
from torchwhy.site.markdown_extension import TorchwhyExtension
from torchwhy.site.release_files import fix_warnings
from torchwhy.site.release_history import ReleaseHistory
from torchwhy.site.release_views import release_line, views_by_release
from torchwhy.site.status_page import status_page

NOTHING = StoredResults([])


@pytest.fixture
def frozen(project):
    widgets, gadgets, history = write_project(project)
    return widgets, gadgets, ReleaseHistory(history)


def html_of(page, history, stored=NOTHING):
    text = "\n".join(line.text for line in page.lines)
    extension = TorchwhyExtension(page.root, stored, history)
    return unescape(Markdown(extensions=[extension]).convert(text))


def view_on(name, snippet, history, stored=NOTHING):
    return next(view for view in views_by_release(snippet, history, stored) if name in view.on)


def test_the_history_and_not_the_torch_option_says_how_far_back_a_snippet_holds(frozen):
    widgets, _, history = frozen
    assert [release_line(snippet, history, NOTHING) for snippet in widgets.snippets] == [
        "Same on 2.15 and 2.16; other output on 2.12 to 2.14; no result on 2.11",
        "Needs 2.14 or newer; no result on 2.11",
        "Same on 2.12 to 2.16; no result on 2.11",
        "On simulated CUDA: same on 2.15 and 2.16; other output on 2.14; no result on 2.11 to 2.13",
        "",
    ]


@pytest.mark.parametrize("has_history", [True, False])
def test_a_torch_option_without_history_says_only_where_it_is_checked(frozen, has_history):
    widgets, _, history = frozen
    stored = StoredResults([result_for(widgets.snippets[4])])
    html = html_of(widgets, history if has_history else ReleaseHistory(), stored)
    assert "<li>Checked only on PyTorch 2.16</li>" in html
    assert not re.search("[<>]=?2", html.replace('">2', ""))


def test_in_a_fresh_clone_the_historys_output_is_observed_and_it_is_the_only_one(frozen):
    widgets, _, history = frozen
    html = html_of(widgets, history)
    assert NEW_WORDS in html
    assert OLD_WORDS not in html
    assert "took 16 s" in html
    assert html.count("Ran on CPU · PyTorch 2.16.0+cu1 · 2026-03-04") == 3
    assert "Output (simulated CUDA)" in html
    assert re.findall("not observed.*?<div>(.*?)<", html) == ["hello"]


def test_a_run_that_is_not_what_the_page_expects_is_not_shown_as_a_pass(frozen):
    page = page_of(fence("print(clock())") + output("edited since"))
    html = html_of(page, frozen[2])
    assert "Expected output, not observed" in html
    assert "Ran on" not in html


def test_the_history_hides_no_failure_of_this_build(frozen):
    widgets, _, history = frozen
    failed = StoredResults([result_for(widgets.snippets[2], status="failed")])
    assert "Failed on CPU" in html_of(widgets, history, failed)


def test_outputs_with_prose_between_them_stay_where_they_are(project):
    text = fence("pass") + output("new", '{torch=">=2.16"}') + "Before:\n\n"
    html = html_of(page_of(text + output("old", '{torch="<2.16"}')), ReleaseHistory())
    assert re.findall("new|Before|old|<details", html) == ["new", "Before", "old"]


@pytest.mark.parametrize(("added", "times"), [("", 1), (fence("added", "text"), 2)])
def test_a_page_that_was_read_is_read_again_only_if_the_site_added_a_fence(frozen, added, times):
    widgets, _, history = frozen
    for snippet in widgets.snippets:
        history.run_groups(snippet)
    extension = TorchwhyExtension(widgets.root, NOTHING, history)
    extension.page = widgets
    text = added + "\n".join(line.text for line in widgets.lines)
    assert "took 16 s" in Markdown(extensions=[extension]).convert(text)
    assert history.run_groups.cache_info().misses == times * len(widgets.snippets)


def test_a_release_that_only_this_build_ran_is_not_called_not_run(frozen):
    widgets, _, history = frozen
    on_gpu, bash = widgets.snippets[3:]
    stored = StoredResults([result_for(on_gpu, target="sim", torch="2.13.0"), result_for(bash)])
    assert release_line(on_gpu, history, stored).endswith("no result on 2.11 and 2.12")
    assert view_on("2.13", on_gpu, history, stored).label == "Output on PyTorch {} (simulated CUDA)"
    assert view_on("2.16", bash, history, stored).kind == "same"
    assert view_on("2.15", bash, history, stored).kind == "not-run"


def statuses(page, history):
    groups = messages(as_answer(page), NOTHING, history)
    by_text = {message.text: message.status for group in groups for message in group.messages}
    return [by_text[wording.text] for wording in as_answer(page).errors]


def test_a_reported_wording_is_reproduced_where_a_release_printed_it(frozen):
    widgets, _, history = frozen
    assert statuses(widgets, history) == [
        "Reproduced on CPU, PyTorch 2.15 and 2.16",
        "Reproduced on CPU, PyTorch 2.12 to 2.14",
        "Reproduced on CPU, PyTorch 2.12 and 2.13",  # where the fix broke
        "Reported on Windows",
    ]


def test_a_wording_from_the_simulator_is_not_said_to_be_from_a_cpu(frozen):
    widgets, _, history = frozen
    runs = history.recorded.runs[without_claims(widgets.snippets[3]).hash]
    runs["2.14"] = Run(error="RuntimeError: the widget is on fire today", broke=True)
    assert statuses(widgets, history)[-1] == "Reproduced on simulated CUDA, PyTorch 2.14"


def test_a_fix_that_is_a_file_has_the_warning_of_the_snippet_that_runs_it(frozen):
    _, gadgets, history = frozen
    warnings = json.loads(fix_warnings([as_answer(gadgets)], history, NOTHING))
    assert [view["on"] for view in warnings["answers/t/gadgets/#file"]] == [["2.12"]]


def test_a_change_has_a_direction(frozen):
    *pages, history = frozen
    changes = Changes([*map(as_answer, pages)], history)

    def effects(start, end):
        found = changes.between(start, end).changed.items()
        return {name: [f"{e.answer.slug[0]}{e.number}" for e in entries] for name, entries in found}

    alike = {"result": ["g1"], "warning": ["g3"], "error": [], "wording": ["w1"]}
    assert effects("2.12", "2.16") == {"stops": ["g2"], "starts": ["w2", "g4"], **alike}
    assert effects("2.16", "2.12") == {"stops": ["w2", "g4"], "starts": ["g2"], **alike}


def test_an_uncompared_snippet_says_why_and_shows_no_other_release(frozen):
    marked = fence("import numpy\nprint(total())", 'python {uncompared="it measures time"}')
    page = page_of(answer(marked + output("start\nsum is 2")))
    (snippet,) = page.snippets
    history = frozen[2]
    assert "<li>Not compared between releases: it measures time</li>" in html_of(page, history)
    assert "Ran on CPU · PyTorch 2.16" in html_of(page, history)
    view = view_on("2.12", snippet, history)
    assert (view.label, view.output) == ("Not compared on PyTorch {}: it measures time.", ())
    uncompared = Changes([as_answer(page)], history).between("2.12", "2.16").uncompared
    assert list(uncompared) == ["Left out: it measures time"]


def test_the_status_page_counts_each_release(frozen):
    *pages, history = frozen
    status = status_page([*map(as_answer, pages)], NOTHING, history)
    rows = [re.findall("<td.*?>(.*?)</td>", row) for row in re.findall("<tr><td.*", status)]
    rows = [row for row in rows if row[0][0].isdigit()]  # the table of fixes comes before them
    assert rows[0] == ["2.16.0", "cu1", "3.11", "8", "0", "0", "1", "2026-03-04"]
    assert rows[-2] == ["2.12.0", "cu1", "3.10", "1", "4", "2", "2", "2026-03-04"]
    assert rows[-1] == ["2.11.0", "Could not be installed: no wheel"]
    assert "8 ran in at least one place below, and 1 did not" in status


@pytest.mark.usefixtures("frozen")
def test_a_damaged_history_is_named(project):
    runs = project / "evidence/history/runs.jsonl"
    runs.write_bytes(runs.read_bytes()[:-30])
    config = load_config(str(project / "mkdocs.yml"))
    with pytest.raises(PluginError, match=r"runs.jsonl:\d+ is damaged.*make history"):
        config.plugins.on_config(config)
