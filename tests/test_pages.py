"""The pages, in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from serving import TOKEN

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
SCRIPT = "<script>window.hacked = 1</script>"
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the path")


@pytest.fixture
def page(service):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_context(
            base_url=service, viewport={"width": 390, "height": 800}, permissions=["clipboard-read", "clipboard-write"]
        ).new_page()
        page.set_default_timeout(10_000)
        requested, errors = [], []
        page.on("request", lambda request: requested.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert page.evaluate("window.hacked") is None
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        assert (errors, [url for url in requested if not url.startswith(service)]) == ([], [])


def test_paste_choose_and_copy(page):
    page.goto("/")
    page.get_by_label("Title").fill(f"{SCRIPT} Aspirin and wheeze platelet in asthma")
    page.get_by_role("button", name="Suggest headings").click()
    expect(page.locator("h1")).to_contain_text(SCRIPT)
    page.locator("summary", has_text="Asthma").click()
    expect(page.locator("h1 mark", has_text="asthma")).to_be_visible()
    expect(page.locator(".heading[open]")).to_contain_text("drug therapy")
    expect(page.locator(".heading[open] .citations li")).to_have_count(5)
    for kind, expected in ("MARC", "$aAsthma$xdrug therapy"), ("PubMed query", '"Asthma"[mh]'):
        page.get_by_role("button", name=f"Copy as {kind}").click()
        assert expected in page.evaluate("navigator.clipboard.readText()")


def test_from_a_citation_through_its_phrase_and_heading(page):
    page.goto("/")
    page.get_by_label("Search").fill("2000")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="window.hacked").click()
    expect(page.locator("h1")).to_contain_text(SCRIPT)
    page.goto("/citation/5")
    phrase = page.locator(".linked a").first
    text = phrase.inner_text().lower()
    phrase.click()
    expect(page.locator("h1")).to_contain_text(text)
    page.locator(".citations a").first.click()
    page.locator(".chips .major").click()
    expect(page.locator("aside")).to_contain_text("Diseases")
    expect(page.locator(".trend rect").first).to_be_visible()
    expect(page.locator(".chips a").first).to_be_visible()


def test_review_from_the_keyboard(page, full):
    page.goto("/review")
    page.get_by_role("button", name="Accept").first.click()
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    page.keyboard.type(TOKEN)
    for key in "Enter", "a", "r":
        page.keyboard.press(key)
    expect(page.locator("[data-decision]")).to_have_count(2)
    assert full.sql("SELECT record_id, accepted FROM medline.catalogue_decision ORDER BY 2") == [
        ("1", False),
        ("1", True),
    ]
