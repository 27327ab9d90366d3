"""Choosing a release, its outputs and warnings, and the comparison of two."""

import pytest
from browsing import violations
from frozen_history import HOSTILE, NEW_WORDS, OLD_WORDS, write_project
from playwright.sync_api import expect
from small_site import build

WIDGETS, GADGETS = "answers/t/widgets/", "answers/t/gadgets/"
OUTPUTS = "article .tw-lines:visible"
BLOCK_STORAGE = """for (const method of ["getItem", "setItem", "removeItem"]) {
  const original = Storage.prototype[method];
  Storage.prototype[method] = function (key, ...rest) {
    if (key.startsWith("torchwhy")) throw new DOMException("blocked", "SecurityError");
    return original.call(this, key, ...rest);
  };
}"""


@pytest.fixture(scope="module")
def base(www, tmp_path_factory):
    """In place of the dozen real answers, which `visit` would otherwise build."""
    root = tmp_path_factory.mktemp("history")
    write_project(root)
    build(root, www[0] / "with/history", {})
    return f"{www[1]}with/history/"


def choose(page, release):
    page.get_by_label("Your PyTorch release").select_option(release)


def assert_fits_and_is_accessible(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    assert violations(page) == []


def test_other_outputs_are_fetched_on_a_click(visit):
    page = visit(WIDGETS)
    fetched = page.evaluate("performance.getEntries().map(entry => entry.name)")
    assert not any(name.endswith(("releases.json", "releases.html")) for name in fetched)
    page.get_by_text("other output on 2.12 to 2.14").click()
    expect(page.locator(".tw-all .tw-output")).to_contain_text(
        [
            f"PyTorch 2.12 to 2.14: another message{OLD_WORDS}",
            "2.15 and 2.16",
            "No result on PyTorch 2.11",
        ]
    )
    page.keyboard.press("Space")
    expect(page.locator(".tw-all")).to_have_count(0)


def test_a_chosen_release_shows_its_outputs_on_every_page_until_it_is_forgotten(visit, base):
    page = visit(WIDGETS, width=360, scheme="dark")
    choose(page, "2.12")
    theirs = [OLD_WORDS, "no attribute 'mend'", "took 12 s", "cuda:0", "hello"]
    expect(page.locator(OUTPUTS)).to_have_count(5)
    expect(page.locator(OUTPUTS)).to_contain_text(theirs)
    expect(page.locator(".tw-view-not-run")).to_contain_text(
        [
            "No result on PyTorch 2.12: it needs CUDA, which cannot be simulated there.The output here is from 2.16",
            "No result on PyTorch 2.12: it is C++ or bash",
        ]
    )
    assert_fits_and_is_accessible(page)
    page.goto(base + GADGETS)
    expect(page.locator(".tw-yours").first).to_contain_text(HOSTILE)
    expect(page.locator(".tw-yours").first).to_contain_text("Python 3.10, numpy 1.26.4")
    page.get_by_text("Forget 2.12").click()
    expect(page.locator(OUTPUTS).first).to_have_text("start\nsum is 2")
    assert page.evaluate("Object.keys(localStorage).filter(key => /release/.test(key))") == []


def test_a_fix_is_warned_of_only_where_it_does_not_work_even_with_storage_blocked(visit):
    page = visit()
    page.add_init_script(BLOCK_STORAGE)
    page.goto(page.url + WIDGETS)
    choose(page, "2.13")
    warning = page.locator(".tw-fix .tw-warning")
    expect(warning).to_have_text("This fix does not work on PyTorch 2.13. It ran on 2.14 to 2.16.")
    choose(page, "2.14")
    expect(page.get_by_text("Output on PyTorch 2.14 (simulated CUDA)")).to_be_visible()
    expect(warning).to_have_count(0)


def test_the_lookups_card_warns_of_the_fix_that_it_shows(visit):
    page = visit()
    choose(page, "2.13")
    page.fill("#tw-paste", OLD_WORDS)
    warning = page.locator(".tw-answer .tw-warning")
    expect(warning).to_contain_text("This fix does not work on PyTorch 2.13.")
    choose(page, "2.14")
    expect(warning).to_have_count(0)


def test_outputs_that_cannot_be_loaded_are_not_passed_off_as_the_readers(visit):
    page = visit(WIDGETS)
    page.route("**/releases.json", lambda route: route.abort())
    choose(page, "2.12")
    expect(page.locator(".tw-notice")).to_contain_text("could not be loaded")
    page.unroute("**/releases.json")
    choose(page, "2.13")
    expect(page.locator(OUTPUTS).first).to_have_text(OLD_WORDS)


def test_changes_come_by_importance_with_code_and_both_outputs(visit):
    page = visit("changes/?from=2.12&to=2.16")
    sections = ["Stops working", "Gives another result", "Warns differently", "Starts working"]
    expect(page.locator("#tw-changes h2")).to_have_text(
        [*sections, "Only reworded", "Not compared"]
    )
    expect(page.locator(".tw-compared")).to_contain_text("6 changes in the 7 snippets")
    expect(page.locator("#tw-changes > div > .tw-hint")).to_contain_text("Python 3.10 → 3.11")
    result = page.locator("#result ~ details")
    expect(result.locator("summary")).to_contain_text("Why gadgets?")
    expect(result.locator(".tw-source")).to_contain_text("print(total())")
    expect(result.locator(".tw-changed")).to_have_text(["sum is 1", HOSTILE, "sum is 2"])
    expect(result.locator("mark").last).to_have_text("2")
    expect(result).to_contain_text("numpy 1.26.4 → 2.4.6")
    expect(page.locator("#stops ~ details")).not_to_contain_text("numpy")
    expect(page.locator("#not-compared ~ details")).to_contain_text(
        ["No result on 2.12: it needs CUDA", "No result on either: it is C++ or bash"]
    )
    assert NEW_WORDS not in page.inner_text("article")
    page.click("#wording + details > summary")
    page.locator("#wording + details").get_by_text("Open all").click()
    expect(page.locator("#wording + details .tw-pair .tw-lines")).to_have_text(
        [OLD_WORDS, NEW_WORDS]
    )
    assert_fits_and_is_accessible(page)


def test_back_from_a_snippet_returns_to_the_same_place_in_the_comparison(visit):
    page = visit("changes/?from=2.12&to=2.16", width=360)
    page.click("#stops ~ details > summary")
    page.click("#wording + details > summary")
    page.locator("#wording + details").get_by_text("Open all").click()
    snippet = page.locator("#wording + details .tw-change-title a")
    snippet.scroll_into_view_if_needed()
    place = (
        "[Math.round(scrollY), [...document.querySelectorAll('.tw-fold')].map(fold => fold.open)]"
    )
    before = page.evaluate(place)
    snippet.click()
    page.wait_for_url(f"**/{WIDGETS}#*")
    page.go_back()
    expect(snippet).to_be_in_viewport()
    assert before[0] > 500
    assert page.evaluate(place) == before


def test_the_pair_is_in_the_address_and_starts_from_the_readers_release(visit, base):
    page = visit("changes/", width=360, scheme="dark")
    expect(page).to_have_url(f"{base}changes/?from=2.13&to=2.16")
    choose(page, "2.14")
    page.goto(f"{base}changes/")
    expect(page).to_have_url(f"{base}changes/?from=2.14&to=2.16")
    page.select_option("[name=to]", "2.15")
    expect(page).to_have_url(f"{base}changes/?from=2.14&to=2.15")
    expect(page.locator(".tw-pair .tw-label").first).to_have_text("PyTorch 2.14 (simulated CUDA)")
    assert_fits_and_is_accessible(page)
    page.goto(f"{base}changes/?from=2.11&to=../x")
    expect(page.locator("#tw-changes")).to_contain_text("a release that was not run: ../x")
    expect(page.locator("#tw-changes")).to_contain_text("2.11 could not be installed: no wheel")


def test_without_scripts_the_outputs_and_the_changes_are_still_there(browser, base):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(base + WIDGETS)
        page.get_by_text("Needs 2.14 or newer").click()
        expect(page.locator(":target ~ .tw-all .tw-label").first).to_have_text(
            "Does not work on PyTorch 2.12 and 2.13"
        )
        page.goto(base + "changes/")
        expect(page.locator("article")).to_contain_text("were run on PyTorch 2.12 to 2.16")
        page.get_by_role("link", name="2.12", exact=True).click()
        page.locator("h2:text('Gives another result') + h3 + ul a").click()
        expect(page.locator(":target ~ .tw-all .tw-lines").first).to_contain_text(HOSTILE)
