"""The header's dialog, what a paste does to a box, and how a diagnosis reaches its answer."""

import re

import pytest
from browser import requests_from_now
from browsing import ANSWER, HEADER, TWICE, UNFLATTENED, enter, paste, violations
from lookup_cases import LINEAR, TRACEBACK
from playwright.sync_api import expect
from support import DIAGNOSIS

CODE = "for p in model.parameters():\n    p.requires_grad = False"
BOTH_BOXES = pytest.mark.parametrize("box", ["#tw-paste", HEADER])


def open_from_header(page, text):
    paste(page, HEADER, text)
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_a_traceback_pasted_in_the_header_is_answered_and_enter_opens_it(visit, base):
    page = visit("status/")
    requests = requests_from_now(page)
    paste(page, HEADER, TRACEBACK)
    expect(page.locator("dialog .tw-sure")).to_contain_text(DIAGNOSIS)
    expect(page.get_by_role("dialog").get_by_role("status")).to_contain_text(DIAGNOSIS)
    page.keyboard.press("Enter")
    expect(page).to_have_url(base + ANSWER)
    assert not any("400" in url.removeprefix(base) or "?" in url for url in requests)


def test_the_dialog_works_by_keyboard_alone(visit):
    page = visit(ANSWER)
    opener = page.get_by_role("button", name="Search or paste")
    opener.focus()
    page.keyboard.press("/")
    page.keyboard.type("freeze layers/weights")
    expect(page.locator(HEADER)).to_have_value("freeze layers/weights")
    page.keyboard.press("Escape")
    expect(opener).to_be_focused()
    page.keyboard.press("/")
    page.keyboard.insert_text(LINEAR)  # in place of the last search, which is selected
    expect(page.locator(".tw-sure")).to_contain_text(DIAGNOSIS)
    for key, stop in [
        ("ArrowDown", ".tw-sure"),
        ("ArrowUp", HEADER),
        ("ArrowDown", ".tw-sure"),
        ("ArrowDown", "dialog .tw-causes li:first-child a"),
    ]:
        page.keyboard.press(key)
        expect(page.locator(stop)).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("h2 + .tw-banner")).to_be_in_viewport()


def test_a_slash_in_another_box_is_text_and_the_backdrop_closes_the_dialog(visit):
    page = visit()
    page.press("#tw-paste", "/")
    expect(page.locator("#tw-paste")).to_have_value("/")
    expect(page.get_by_role("dialog")).to_be_hidden()
    enter(page, HEADER)
    page.mouse.click(5, 700)
    expect(page.get_by_role("dialog")).to_be_hidden()


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("width", [1280, 360])
def test_the_dialog_is_accessible_and_fits_the_screen(visit, width, scheme):
    page = visit("status/", width, scheme)
    paste(page, HEADER, UNFLATTENED)
    expect(page.locator(".tw-sure")).to_be_in_viewport(ratio=1)
    assert violations(page) == []
    page.get_by_role("button", name="Close").click()
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_the_manual_is_searched_only_where_there_is_no_answer(visit, built):
    page = visit()
    requests = requests_from_now(page)
    enter(page, HEADER)
    page.keyboard.insert_text("how do I freeze layers")
    expect(page.locator(".tw-sure")).to_have_attribute("href", re.compile("freeze-layers"))
    assert not any(url.endswith("pages.json") for url in requests)
    page.fill(HEADER, "ruleset")
    expect(page.locator(".tw-section").first).to_have_attribute("href", re.compile("manual/ci/#."))
    page.fill(HEADER, "doctor")
    expect(page.locator("dialog a").first).to_have_attribute("href", re.compile("manual/doctor/"))
    assert not (built / "search").exists()


def test_enter_opens_nothing_after_clear_or_without_an_answer(visit, base):
    page = visit("status/")
    paste(page, HEADER, TRACEBACK)
    expect(page.locator(".tw-sure")).to_be_visible()
    page.get_by_role("button", name="Clear").click()
    expect(page.locator("dialog a")).to_have_count(0)
    page.press(HEADER, "Enter")
    page.fill(HEADER, "gradient clipping in each layer")
    page.press(HEADER, "Enter")
    expect(page.locator(".tw-match").first).to_be_focused()
    assert page.url == base + "status/"


@BOTH_BOXES
def test_a_second_error_replaces_the_first_and_what_was_typed_stays(visit, box):
    page = visit()
    paste(page, box, LINEAR)
    paste(page, box, UNFLATTENED + "\nProcess finished with exit code 1\n")
    page.keyboard.type(" why")
    expect(page.locator(".tw-sure")).to_have_attribute("href", re.compile("not-flattened"))
    assert LINEAR not in page.input_value(box)
    paste(page, box, TWICE)
    expect(page.locator(box)).to_have_value(f"{TWICE}\n why")
    expect(page.locator(".tw-sure")).to_have_attribute("href", re.compile("backward-twice"))


@BOTH_BOXES
def test_a_typed_sentence_stays_when_code_and_an_error_are_pasted_after_it(visit, box):
    page = visit()
    enter(page, box)
    page.keyboard.type("How do I freeze layers?")
    expect(page.locator(".tw-sure")).to_be_visible()
    paste(page, box, CODE)
    expect(page.locator(box)).to_have_value(f"How do I freeze layers?\n{CODE}")
    paste(page, box, TRACEBACK + "step 1 loss 0.5\n" * 5000)
    # The question is on another subject than the error, so neither page is sure.
    expect(page.get_by_text(f"The input{DIAGNOSIS}features")).to_be_visible()
    expect(page.locator(".tw-sure")).to_have_count(0)
    assert page.input_value(box).startswith(f"How do I freeze layers?\n{CODE}\n")


def test_on_a_phone_a_second_error_leads_to_another_section_of_the_same_page(visit):
    page = visit(width=360)
    open_from_header(page, UNFLATTENED)
    expect(page.locator("#the-input-is-not-flattened")).to_be_in_viewport()
    open_from_header(page, "RuntimeError: size mismatch, got input (3), mat (3x4), vec (5)")
    expect(page.locator("#matrix-product")).to_be_in_viewport()
    expect(page.locator("#matrix-product + .tw-banner")).to_be_in_viewport()


@pytest.mark.parametrize("first", [UNFLATTENED, TRACEBACK])
def test_the_same_error_with_other_numbers_replaces_the_banner(visit, first):
    page = visit()
    open_from_header(page, first)
    expect(page.locator(".tw-banner")).to_be_visible()
    open_from_header(page, first.replace("112x28", "56x28").replace("64x400", "56x400"))
    expect(page.locator(".tw-banner")).to_contain_text("(56x")
    expect(page.locator(".tw-banner")).to_be_in_viewport()


@BOTH_BOXES
@pytest.mark.parametrize("how", [{"modifiers": ["ControlOrMeta"]}, {"button": "middle"}])
def test_a_result_opened_in_a_new_tab_has_its_diagnosis(visit, base, box, how):
    page = visit()
    paste(page, box, TRACEBACK)
    with page.context.expect_page() as opened:
        page.click(".tw-sure", **how)
    expect(opened.value.locator(".tw-banner")).to_contain_text(DIAGNOSIS)
    assert opened.value.url == base + ANSWER
    expect(page.locator(".tw-sure")).to_be_visible()


def test_a_kept_result_has_its_diagnosis_after_another_search(visit):
    page = visit()
    paste(page, "#tw-paste", TRACEBACK)
    expect(page.locator(".tw-sure")).to_be_visible()
    open_from_header(page, LINEAR.replace("400", "999"))
    expect(page.locator(".tw-banner")).to_contain_text("999")
    page.go_back()
    page.click("#tw-paste-found .tw-sure")
    expect(page.locator(".tw-banner")).to_contain_text(DIAGNOSIS)
    enter(page, HEADER)
    expect(page.locator("dialog .tw-sure")).to_contain_text("999")


@pytest.mark.parametrize("width", [1280, 360])
def test_each_example_of_the_home_page_is_answered_in_one_click(visit, width):
    page = visit(width=width)
    slugs = ["linear-shape-mismatch", "device-mismatch", "loss-broadcast-warning", "freeze-layers"]
    for example, slug in zip(page.locator("[data-example]").all(), slugs, strict=True):
        example.click()
        expect(page.locator(".tw-sure")).to_have_attribute("href", re.compile(slug))
        expect(page.locator(".tw-sure strong")).to_be_in_viewport()
    paste(page, "#tw-paste", TWICE)
    expect(page.locator("#tw-paste")).to_have_value(TWICE)
