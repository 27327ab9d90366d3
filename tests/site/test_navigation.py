"""Finding one's way: sections, the menu, topics, the list of messages and a wrong address."""

import pytest
from browsing import ANSWER, violations
from playwright.sync_api import expect

LINEAR_MESSAGE = "mat1 and mat2 shapes cannot be multiplied"


@pytest.mark.parametrize("width", [360, 900])
@pytest.mark.parametrize("path", [ANSWER, "manual/lookup/", "notebooks/loss-broadcasting/"])
def test_a_narrow_screen_can_jump_to_a_section_from_anywhere(visit, path, width):
    page = visit(path, width)
    page.evaluate("scrollTo(0, 2500)")
    bar = page.get_by_text("On this page", exact=True)
    expect(bar).to_be_in_viewport()
    bar.click()
    second = page.locator(".tw-sections a").nth(1)
    heading = page.locator(f"[id='{second.get_attribute('href')[1:]}']")
    second.click()
    expect(second).to_be_hidden()
    expect(heading).to_be_in_viewport()
    above = bar.bounding_box()
    assert heading.bounding_box()["y"] >= above["y"] + above["height"]


def test_the_menu_opens_at_the_current_page(visit):
    page = visit("manual/architecture/", width=360)
    page.set_viewport_size({"width": 360, "height": 480})
    page.get_by_role("button", name="Menu").click()
    current = page.locator(".md-nav--primary [aria-current]")
    expect(current).to_be_in_viewport(ratio=0.9)
    expect(current).to_be_focused()


def test_a_topic_and_the_home_page_list_the_most_asked_first(visit, base):
    page = visit("answers/devices/")
    slugs = "links => links.map(link => link.pathname.split('/').at(-2))"
    listed = page.locator("article li a").evaluate_all(slugs)
    assert listed[:2] == ["device-mismatch", "cuda-vs-to"]
    assert sorted(listed[2:]) == ["clone-keeps-device", "cuda-vs-cuda-0"]
    expect(page.locator("#most-asked + ul > li")).to_have_count(2)
    page.goto(base)
    listed = page.locator("#most-asked + ul a").evaluate_all(slugs)
    assert listed == ["device-mismatch", "freeze-layers", "cuda-vs-to"]


def test_a_message_with_one_cause_leads_to_it_and_back_keeps_the_filter(visit, base):
    page = visit("errors/")
    expect(page.locator(".tw-messages li:visible")).to_have_count(0)
    page.fill("#tw-filter", "retain_grad on Tensor that has")
    page.locator(".tw-messages a:visible").click()
    expect(page.locator("h2:target")).to_be_in_viewport()
    page.go_back()
    expect(page.locator("#tw-filter")).to_have_value("retain_grad on Tensor that has")
    expect(page.locator(".tw-messages a:visible")).to_have_count(1)


def test_a_message_with_several_causes_is_listed_once_and_leads_to_the_choice(visit):
    page = visit("errors/", width=360)
    page.fill("#tw-filter", LINEAR_MESSAGE)
    page.locator(".tw-messages a:visible").click()
    choice = page.locator(".tw-own > li:target")
    expect(choice).to_be_in_viewport()
    expect(page.locator(".tw-own code", has_text=LINEAR_MESSAGE)).to_have_count(1)
    causes = choice.locator("a").evaluate_all("links => links.map(link => link.hash)")
    assert causes[0] == "#the-flattened-size-is-not-what-the-layer-was-built-for"
    assert causes[-1] == "#packed-weights"
    assert violations(page) == []
    choice.get_by_text("The input is not flattened").click()
    expect(page.locator("#the-input-is-not-flattened")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("RuntimeError: size mismatch, got input (3), mat", "got input (size), mat"),
        ("All input tensors must be on the same device. Received cpu and cuda:0", "Received first"),
        ("but got mat2 is on cpu, different", "but got argument is on device"),
        ("Tensor for argument weight is on cp", "Tensor for argument argument"),
        (f"[rank0]: {LINEAR_MESSAGE} (8x3 and 4x2) in my model", LINEAR_MESSAGE),
    ],
)
def test_the_filter_finds_a_message_whatever_the_readers_values(visit, typed, message):
    page = visit("errors/")
    page.fill("#tw-filter", typed)
    shown = page.locator(".tw-messages li:visible")
    expect(shown.filter(has_text=message)).to_have_count(1)
    assert shown.count() <= 3
    page.fill("#tw-filter", "the kettle is on fire")
    expect(shown).to_have_count(0)


@pytest.mark.parametrize(
    "address",
    [
        "old/place/freeze-layers.html",
        "answers/training/freeze-layers/).",
        "answers/training/freeze-layers),",
        "answers/training/freeze-layers/%5D%22",
        "answers/training/Freeze_Layers/index.html).",
    ],
)
def test_a_missing_page_offers_the_answer_that_its_address_names(visit, built, base, address):
    page = visit()
    page.route(lambda url: "reeze" in url, lambda route: route.fulfill(path=built / "404.html"))
    page.goto(base + address)
    meant = f"{base}answers/training/freeze-layers/"
    expect(page.locator(".tw-meant a")).to_have_attribute("href", meant)
    expect(page.locator(".tw-match").first).to_have_attribute("href", meant)
