import re

import nbformat
import pytest
from browser import requests_from_now
from browsing import ANSWER, HEADER, UNFLATTENED, enter, paste, violations
from lookup_cases import LINEAR, TRACEBACK, traceback
from playwright.sync_api import expect
from small_site import REPOSITORY
from support import DIAGNOSIS


def test_the_paste_box_takes_a_huge_log(visit, base):
    page = visit()
    paste(page, "#tw-paste", TRACEBACK, line="step 1 loss 0.5\n", times=600_000)
    expect(page.locator("#tw-paste-found")).to_contain_text(DIAGNOSIS)
    page.click("#tw-paste-found .tw-sure")
    expect(page).to_have_url(base + ANSWER)


@pytest.mark.parametrize("box", ["#tw-paste", HEADER])
def test_the_lookup_starts_loading_when_a_box_gets_focus(visit, box):
    page = visit()
    page.wait_for_load_state("networkidle")
    assert not any("lookup/worker" in worker.url for worker in page.workers)
    with page.context.expect_event("request", lambda request: request.url.endswith(".wasm")):
        enter(page, box)


@pytest.mark.parametrize(
    "file", ["worker.js", "micropython.js", "micropython.wasm", "errors.json", "questions.json"]
)
def test_a_lookup_that_cannot_load_says_so_and_is_tried_again(visit, file):
    page = visit()
    page.context.route(f"**/lookup/{file}", lambda route: route.abort())
    page.fill("#tw-paste", "how do I freeze layers")
    expect(page.locator("#tw-paste-found")).to_contain_text("The lookup could not be loaded")
    page.context.unroute(f"**/lookup/{file}")
    page.keyboard.type("?")
    expect(page.locator(".tw-sure")).to_have_attribute("href", re.compile("freeze-layers"))


def test_typing_goes_on_while_a_slow_paste_is_read(visit):
    page = visit()
    paste(page, "#tw-paste", "", line="KeyError: 1\n", times=1_000_000)
    expect(page.locator("#tw-paste-found")).to_have_text("Looking it up…")
    page.fill("#tw-paste", TRACEBACK)
    expect(page.locator("#tw-paste-found")).to_contain_text(DIAGNOSIS)


def test_a_paste_stays_text(visit):
    page = visit()
    paste(page, "#tw-paste", LINEAR.replace("400", "<img src=q onerror=alert(1)>"))
    expect(page.locator(".tw-diagnosis")).to_contain_text("<img src=q onerror=alert(1)>")
    assert page.locator("#tw-paste-found img").count() == 0


def test_no_match_leads_to_the_template_without_the_paste(visit):
    page = visit()
    paste(page, "#tw-paste", "KeyError: 'my secret'")
    template = "https://github.com/example/example/issues/new?template=missing-answer.yml"
    expect(page.locator(".tw-missing")).to_have_attribute("href", template)
    assert page.locator(".tw-sure").count() == 0


def test_a_snippet_can_be_copied_and_downloaded_and_its_page_edited(visit):
    page = visit(ANSWER)
    page.locator(".tw-code [data-md-type=copy]").first.click()
    copied = page.evaluate("navigator.clipboard.readText()")
    with page.expect_download() as download:
        page.locator(".tw-evidence a[download]").first.click()
    assert copied.startswith("import torch")
    assert download.value.path().read_text().strip() == copied.strip()
    edit = f"https://github.com/example/example/edit/main/docs/{ANSWER[:-1]}.md"
    expect(page.get_by_text("edit this page")).to_have_attribute("href", edit)
    report = page.get_by_text("Report it").get_attribute("href")
    assert report.startswith(f"{REPOSITORY}/issues/new?template=wrong-answer.yml&page=http")


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (360, "dark")])
@pytest.mark.parametrize(
    "path",
    ["", "answers/devices/", ANSWER, "answers/devices/clone-keeps-device/", "status/", "errors/", "404.html", "notebooks/loss-broadcasting/"],
)  # fmt: skip
def test_pages_are_accessible_and_fit_the_screen(visit, path, width, scheme):
    page = visit(path, width, scheme)
    if not path:
        paste(page, "#tw-paste", TRACEBACK)
        expect(page.locator(".tw-sure")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert violations(page) == []


def test_the_three_outcomes_look_different_and_a_cause_leads_to_its_section(visit, base):
    page = visit()
    panel = page.locator("#tw-paste-found")
    page.fill("#tw-paste", traceback("KeyError: 3", "/env/site-packages/pandas/a.py", "f()"))
    expect(panel.locator(".tw-none")).to_contain_text("It seems to come from pandas.")
    assert panel.locator(".tw-match").count() == 0
    page.fill("#tw-paste", "gradient clipping in each layer")
    expect(panel).to_contain_text("These pages are related")
    assert panel.locator(".tw-sure").count() == 0
    page.fill("#tw-paste", UNFLATTENED)
    expect(panel.locator(".tw-found-fix ins")).to_contain_text("flatten")
    expect(panel.locator(".tw-sure")).to_have_attribute(
        "href", f"{base}{ANSWER}#the-input-is-not-flattened"
    )
    page.fill("#tw-paste", TRACEBACK)
    panel.locator(".tw-causes a", has_text="The input is not flattened").click()
    expect(page.locator("#the-input-is-not-flattened")).to_be_in_viewport()


def test_the_index_of_questions_is_fetched_only_for_a_question(visit):
    page = visit()
    requests = requests_from_now(page)
    page.fill("#tw-paste", TRACEBACK)
    expect(page.locator(".tw-sure")).to_be_visible()
    assert not any(url.endswith("questions.json") for url in requests)
    page.fill("#tw-paste", "why call zero_grad in each iteration")
    expect(page.locator(".tw-sure")).to_have_attribute("href", re.compile("why-zero-grad"))
    assert any(url.endswith("questions.json") for url in requests)


def test_a_paste_outlives_back_and_reload_and_its_diagnosis_stands_at_its_cause(visit, base):
    page = visit()
    paste(page, "#tw-paste", UNFLATTENED)
    diagnosis = page.locator(".tw-diagnosis").inner_text()
    page.click(".tw-sure")
    banner = page.locator("#the-input-is-not-flattened + .tw-banner")
    expect(banner).to_be_in_viewport()
    page.reload()
    expect(banner).to_be_in_viewport()
    expect(banner.locator(".tw-diagnosis")).to_have_text(diagnosis)
    expect(banner).to_contain_text("likeliest cause")
    assert violations(page) == []
    page.goto(base + "answers/autograd/backward-twice/")
    assert page.locator(".tw-banner").count() == 0
    page.go_back()
    page.go_back()
    page.reload()
    expect(page.locator("#tw-paste")).to_have_value(UNFLATTENED)
    expect(page.locator(".tw-diagnosis")).to_have_text(diagnosis)
    page.click("#tw-paste-clear")
    assert page.evaluate("sessionStorage.length") == 0


def test_the_banner_names_no_cause_that_the_lookup_did_not_choose(visit):
    page = visit()
    paste(page, "#tw-paste", TRACEBACK)
    page.click(".tw-sure")
    page.locator("h1 + .tw-banner a", has_text="not flattened").click()
    banner = page.locator("#the-input-is-not-flattened + .tw-banner")
    expect(banner).to_contain_text("one of its possible causes")
    assert not re.search("likeliest|usual", banner.inner_text())


def test_a_phone_shows_that_it_is_loading_and_then_the_answer(visit):
    page, held = visit(width=360), []
    page.set_viewport_size({"width": 360, "height": 560})
    page.context.route("**/lookup/errors.json", lambda route: held.append(route))
    paste(page, "#tw-paste", TRACEBACK)
    expect(page.locator("#tw-paste-found")).to_have_text("Looking it up…")
    while not held:
        page.wait_for_timeout(50)
    held[0].continue_()
    expect(page.locator(".tw-sure strong")).to_be_in_viewport(ratio=1)


def test_the_copy_of_a_snippet_that_continues_another_is_the_whole_program(visit):
    page = visit("answers/training/freeze-layers/")
    snippet = page.locator("[data-continues]").last
    snippet.locator("[data-md-type=copy]").click()
    program = page.request.get(f"{page.url}{snippet.get_attribute('id')}.py").text()
    assert page.evaluate("navigator.clipboard.readText()").strip() == program.strip()


def test_a_snippets_data_is_offered_beside_it(visit, small_project):
    page = visit("answers/checkpoints/load-cuda-checkpoint-on-cpu/")
    with page.expect_download() as download:
        page.locator(".tw-data a").first.click()
    original = next(small_project.glob(f"snippets/*/{download.value.suggested_filename}"))
    assert download.value.path().read_bytes() == original.read_bytes()


def test_a_walkthrough_can_be_copied_downloaded_and_read_on_a_phone(visit, base):
    page = visit("notebooks/loss-broadcasting/", width=360)
    page.locator("[data-md-type=copy]").first.click()
    assert page.evaluate("navigator.clipboard.readText()").startswith("import warnings\n")
    plots = page.locator(".tw-figure img").all()
    assert len({plot.get_attribute("alt") for plot in plots}) == 2
    assert all(300 < plot.bounding_box()["width"] <= 360 for plot in plots)
    with page.expect_download() as download:
        page.get_by_text("the notebook", exact=True).click()
    notebook = nbformat.read(download.value.path(), as_version=4)
    nbformat.validate(notebook)
    assert f"({base}answers/losses/loss-broadcast-warning/)" in notebook.cells[0].source


def test_an_answer_has_a_short_menu_related_answers_and_a_link_to_the_simulator(visit, base):
    page = visit("answers/devices/cuda-vs-to/")
    expect(page.locator(".tw-nav-group")).to_have_text(["How do I", "Errors"])
    assert max(map(len, page.locator(".tw-nav-list a").all_inner_texts())) <= 36
    assert "cuda-vs-cuda-0" in page.locator(".tw-related").inner_html()
    assert "backward-twice" not in page.locator(".tw-related").inner_html()
    page.locator(".tw-passed a", has_text="simulated CUDA").first.click()
    expect(page).to_have_url(base + "manual/simulator/")


def test_the_keyboard_skips_to_the_title_and_meets_the_drawer_only_when_it_is_open(visit):
    page = visit(ANSWER, width=800)
    in_drawer = "Boolean(document.activeElement.closest('.md-sidebar--primary'))"
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#tw-content")).to_be_focused()
    expect(page.locator("h1")).to_be_in_viewport()
    for _ in range(4):
        page.keyboard.press("Shift+Tab")
        assert not page.evaluate(in_drawer)
    # A new page, since Material closes the drawer 125 ms after a jump such as the one above.
    page = visit(ANSWER, width=800)
    page.get_by_role("button", name="Menu").press("Enter")
    assert page.evaluate(in_drawer)
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Menu")).to_be_focused()


def test_without_any_address_the_lookup_works_and_the_manual_says_how_to_ask(visit, plain_base):
    page = visit(site=plain_base)
    paste(page, "#tw-paste", TRACEBACK)
    page.click(".tw-sure")
    expect(page.locator(".tw-banner")).to_contain_text(DIAGNOSIS)
    page.get_by_text("Report it").click()
    expect(page.locator("#wrong-answer")).to_be_in_viewport()
    paste(page, HEADER, traceback("KeyError: 3", "/env/site-packages/pandas/a.py", "f()"))
    page.get_by_text("Copy the error's line").click()
    assert page.evaluate("navigator.clipboard.readText()") == "KeyError: 3"
    page.click(".tw-missing")
    expect(page).to_have_url(plain_base + "manual/lookup/#no-answer")
    page.goto(plain_base + "notebooks/loss-broadcasting/")
    expect(page.locator(".tw-evidence li")).to_have_text("Not run: this is a preview")


def test_an_edit_has_signs_and_each_copy_button_takes_its_new_lines(visit):
    page = visit(ANSWER)
    edit = page.locator(".tw-fix", has_text="keeps the batch size")
    sign = "line => getComputedStyle(line, '::before').content"
    assert [edit.locator(tag).first.evaluate(sign) for tag in ("del", "ins")] == ['"\u2212"', '"+"']
    expect(edit.locator("[data-md-type=copy]")).to_have_count(2)
    edit.locator("[data-md-type=copy]").last.click()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == "scores = model(images.flatten(1))  # keeps the batch size"


def test_on_a_phone_the_rest_of_an_edits_long_line_hangs_right_of_its_start(visit):
    page = visit("answers/autograd/backward-twice/", width=360)
    # For each indented line that wraps: the left edge of its code on each of its rows.
    edges = page.evaluate(r"""() => [...document.querySelectorAll(".tw-hunk code > *")]
      .filter(line => /^ +\S/.test(line.textContent)).map(line => {
        const range = new Range(), rows = new Map();
        range.selectNodeContents(line);
        range.setStart(line.firstChild, line.textContent.search(/\S/));
        for (const {top, left, width} of range.getClientRects()) {
          const row = Math.round((top - line.getBoundingClientRect().top) / 19);
          if (width && !rows.has(row)) rows.set(row, left);
        }
        return [...rows.values()];
      }).filter(rows => rows.length > 1)""")
    assert edges
    assert all(min(rest) > first for first, *rest in edges)
