"""A missing name, on the small site with its frozen record."""

from browser import requests_from_now
from lookup_cases import TRACEBACK
from name_cases import lacks
from playwright.sync_api import expect

ADDED = "torch.compile was added in PyTorch 2.0."


def test_the_record_is_fetched_only_for_a_name_and_its_diagnosis_stands_at_the_cause(visit):
    page = visit()
    requests = requests_from_now(page)
    page.fill("#tw-paste", TRACEBACK)
    expect(page.locator(".tw-sure")).to_be_visible()
    assert sum("/names/" in url for url in requests) == 0
    page.fill("#tw-paste", lacks("torch.compile"))
    expect(page.locator(".tw-diagnosis")).to_have_text(ADDED)
    assert sum("/names/" in url for url in requests) == 1
    page.click(".tw-sure")
    expect(page.locator("#too-old + .tw-banner .tw-diagnosis")).to_have_text(ADDED)


def test_a_name_alone_has_its_diagnosis_above_related_pages(visit):
    page = visit()
    page.fill("#tw-paste", "torch.lately")
    panel = page.locator("#tw-paste-found[data-outcome=related]")
    expect(panel.locator(".tw-diagnosis")).to_contain_text("torch.lately is in PyTorch 2.6,")


def test_if_the_record_cannot_be_fetched_the_page_is_still_found_and_it_is_tried_again(visit):
    page = visit()
    page.context.route("**/lookup/names/*", lambda route: route.abort())
    page.fill("#tw-paste", lacks("torch.compile"))
    expect(page.locator(".tw-diagnosis")).to_contain_text("has nothing named compile")
    page.context.unroute("**/lookup/names/*")
    page.fill("#tw-paste", lacks("torch.compile") + "\n")
    expect(page.locator(".tw-diagnosis")).to_have_text(ADDED)
