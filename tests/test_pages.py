"""The pages, from start to finish: by keyboard on a desktop, and by pointing on a phone."""

import io
import math
import os
import re
import shutil

import corpus
import httpx
import pymarc
import pytest
from books import MEDICAL, as_file, marc, mesh, subject
from browser import Person
from playwright.sync_api import expect, sync_playwright
from serving import TOKEN, serving

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
SCREENS = {"desktop": {"width": 1280, "height": 800}, "phone": {"width": 390, "height": 800}}
PATIENCE = 20_000  # milliseconds; other tests share the machine
SCRIPT = "<script>window.hacked = 1</script>"
SUMMARY = "A summary that goes on. " * 30 + "To its very end."


@pytest.fixture(scope="module")
def library(server, full_template, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    notices = "".join(
        f'<CommentsCorrections RefType="{kind}"><RefSource>Notice {pmid}</RefSource><PMID>{pmid}</PMID></CommentsCorrections>'
        for kind, pmid in (("RetractionIn", 5), ("ExpressionOfConcernIn", 77777), ("ErratumIn", 6))
    )
    flawed = corpus.article(
        3000,
        "Asthma &amp;amp; &lt;scp&gt;COPD&lt;/scp&gt; flawed",
        '<AbstractText Label="UNLABELLED">We studied asthma in patients with heart failure.</AbstractText>',
        [corpus.heading("D900011", qualifiers=[(corpus.THERAPY, True)])],
        date="<Year>2021</Year><Month>05</Month><Day>20</Day>",
        inside="<Pagination><MedlinePgn>7-9</MedlinePgn></Pagination>" + corpus.publication_types("Review"),
        beside=f"<CommentsCorrectionsList>{notices}</CommentsCorrectionsList>",
        data='<ArticleIdList><ArticleId IdType="doi">10.1000/a#b</ArticleId><ArticleId IdType="pmc">PMC9</ArticleId></ArticleIdList>',
    ).replace("<PubDate>", "<Volume>3</Volume><Issue>4</Issue><PubDate>")
    undated = corpus.article(3001, "Asthma of no date", headings=[corpus.heading("D900011")], date="")
    books = [
        marc(
            "1",
            f"{SCRIPT} Aspirin in asthma",
            MEDICAL,
            ("520", "  ", f"a{SUMMARY}"),
            subject("aAsthma", "xChemotherapy"),
            subject("aAspirin"),
        ),
        marc("2", "Sonnets", literary="1"),
        *(marc(str(n), "Malaria", MEDICAL) for n in range(3, 13)),
        marc("13", "Epilepsy", mesh("aEpilepsy", "xgenetics")),
    ]
    with server.index(full_template) as index:
        index.load(corpus.write(folder / "more.xml", [flawed, undated]))
        index.update()
        with serving(index.database.url) as url:
            yield index, url, as_file(folder / "shelf.mrc", books)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM and not os.environ.get("CI"):
        pytest.skip("Chromium is not on the path")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture(params=["desktop keyboard", "phone mouse"])
def person(request, browser, library):
    (screen, hand), url = request.param.split(), library[1]
    with browser.new_context(
        base_url=url, viewport=SCREENS[screen], permissions=["clipboard-read", "clipboard-write"]
    ) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE)
        requested, errors = [], []
        page.on("request", lambda request: requested.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        yield Person(page, hand == "keyboard")
        assert (errors, [address for address in requested if not address.startswith(url)]) == ([], [])


def row(scope, name):
    return scope.locator(f".heading:has(.name:has-text('{name}'))")


def test_suggest_edit_and_copy(person, library):
    page = person.page
    page.goto("/")
    person.submit("Suggest headings")
    expect(page.get_by_role("alert")).to_contain_text("The text is empty")
    person.look()
    person.write(page.get_by_label("Title"), f"{SCRIPT} Aspirin and wheeze platelet")
    body = "Wheeze and airway among the inhaler group.\n\n" * 90 + "We studied asthma in patients."
    person.write(page.get_by_label("Abstract"), body)
    person.submit("Suggest headings")

    asthma = row(page, "Asthma")
    person.use(asthma.get_by_text("Evidence"))
    expect(asthma.locator("blockquote .sentence")).to_be_in_viewport()
    assert page.locator(".beside").evaluate("pane => pane.scrollTop") > 1000
    assert "among" not in " ".join(page.locator("mark").all_inner_texts())
    person.use(asthma.get_by_text("Subheadings"))
    person.use(asthma.get_by_label("genetics"))
    person.look()
    person.use(page.get_by_role("checkbox", name="Aspirin", exact=True))
    person.write(page.get_by_label("Add a heading"), "cancer, lu")
    person.press("Lung Neoplasms")
    person.use(page.get_by_label("Major: Lung Neoplasms"))
    expect(page.locator("#marc")).to_contain_text("=650  12$aLung Neoplasms")

    person.press("Copy as MARC")
    expect(page.locator("#copies output")).to_have_text("Copied.")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == page.locator("#marc").text_content()
    [record] = pymarc.MARCMakerReader(io.StringIO(copied))
    [provenance] = record.get_fields("883")
    assert [(field["a"], field.get("x"), field.get("8")) for field in record.get_fields("650")] == [
        ("Asthma", "drug therapy", provenance["8"]), ("Asthma", "genetics", provenance["8"]), ("Lung Neoplasms", None, None),
    ]  # fmt: skip
    person.press("Copy as PubMed query")
    hits = library[0].search(page.locator("#query").text_content()).count()
    person.follow("Run it here")
    assert hits
    expect(page.locator("#hits")).to_contain_text(f"{hits} citations")
    page.go_back()
    expect(page.locator("#marc")).to_have_text(copied)


def test_review(person, library):
    page, (index, _, shelf) = person.page, library
    index.sql("DELETE FROM medline._decision; DELETE FROM medline._record WHERE catalogue = 'shelf'")
    index.catalogue.import_files(shelf)
    page.goto("/review")
    person.choose(page.get_by_label("Catalogue"), "shelf")
    person.submit("Open")
    assert page.locator(".record").evaluate_all("all => all.map(one => one.dataset.record)") == list(
        map(str, range(1, 11))
    )
    first = page.locator(".record").first
    for shown in "To its very end.", "Asthma -- Chemotherapy", SCRIPT:
        expect(first).to_contain_text(shown)
    expect(page.locator(".record").nth(1)).to_contain_text("because it is fiction")
    asthma, aspirin = row(first, "Asthma"), row(first, "Aspirin")
    person.press("Accept", asthma)
    expect(asthma).to_contain_text("Not saved: you are not signed in")
    assert asthma.evaluate("row => row.contains(document.activeElement)")
    person.look()

    page.goto(f"/review?catalogue=shelf#token={TOKEN}")
    expect(page.locator("#sign-in")).to_be_hidden()
    assert TOKEN not in page.url
    person.press("Accept", asthma)
    expect(first.locator(".written")).to_contain_text("$aAsthma$xdrug therapy")
    person.use(asthma.get_by_text("Subheadings"))
    person.use(asthma.get_by_label("genetics"))
    expect(first.locator(".written")).to_contain_text("$aAsthma$xgenetics")
    index.sql("CALL medline.decide('shelf', '1', 'Aspirin', true)")
    person.press("Reject", aspirin)
    expect(aspirin).to_contain_text("Not saved: someone else has just accepted it")
    person.press("Reject", aspirin)
    expect(aspirin).to_contain_text("Rejected")
    person.write(first.get_by_label("Add a heading"), "quinine/tu")
    person.press("Add", first)
    expect(row(first, "Quinine")).to_contain_text("Accepted")
    expect(page.locator(".tabs")).to_contain_text(re.compile(r"Left 11\s+Done 1"))
    person.look()

    third = page.locator("[data-record='3']")
    person.press("Skip", third)
    expect(third.locator(".heading")).to_be_hidden()
    for _ in range(5):  # held down
        page.keyboard.down("a")
    page.keyboard.up("a")
    expect(page.locator("#decided")).to_have_text("2")
    for key in "r", "Control+z", "Control+z":  # faster than they are saved
        page.keyboard.press(key)
    expect(page.locator("#decided")).to_have_text("1")
    person.follow("Next records")
    expect(page.locator(".record small.name")).to_have_text([re.compile("Record 11"), re.compile("Record 12")])
    person.follow("Have MeSH")
    expect(page.locator(".record")).to_contain_text("Epilepsy/genetics")
    person.follow("Got nothing")
    expect(page.locator(".record h2")).to_have_text(["Sonnets"])
    person.follow("Done")
    person.press("Undo", aspirin)
    expect(page.locator("#decided")).to_have_text("0")
    decisions = "SELECT record_id, name, qualifiers, added FROM medline.catalogue_decision JOIN medline.descriptor USING (ui) ORDER BY 2"
    assert index.sql(decisions) == [
        ("1", "Asthma", ["drug therapy", "genetics"], False),
        ("1", "Quinine", ["therapeutic use"], True),
    ]


def test_search(person, library):
    page, index = person.page, library[0]
    page.goto("/")
    strategy = f"#1 astma[mh]\n#2 {' OR '.join(f'word{n}[tiab]' for n in range(20))} OR wheeze[tiab]\n#3 #1 OR #2"
    person.write(page.get_by_label("Quick search"), strategy)
    person.submit("Go")
    expect(page.locator("#fault mark")).to_have_text("astma[mh]")
    person.look()
    person.follow("Asthma")
    counts = [str(line.hits) for line in index.search(strategy.replace("astma", "asthma")).count_lines()]
    expect(page.locator("td.count")).to_have_text(counts)
    expect(page.locator("#lines")).to_contain_text('"Asthma"[mh]')
    person.look()

    person.write(page.get_by_label("From year"), "2015")
    person.choose(page.get_by_label("Sort"), "Oldest first")
    person.use(page.get_by_label("Use suggested headings"))
    person.submit("Search")
    query = "SELECT pmid FROM medline.search_documents(%s::varchar, NULL, true) JOIN medline.document USING (pmid) WHERE year >= 2015"
    expected = [pmid for (pmid,) in index.sql(f"{query} ORDER BY year, pmid", [strategy.replace("astma", "asthma")])]
    expect(page.locator("#hits")).to_contain_text(f"{len(expected)} citations")
    assert list(map(int, person.download("PMIDs").split())) == expected
    person.submit("Next")
    expect(page.locator(".citations small")).to_have_text([re.compile(f"PMID {pmid}$") for pmid in expected[25:50]])
    person.choose(page.get_by_label("Type"), "Review")
    person.submit("Search")
    expect(page.locator(".citations .tag")).to_have_text(["Erratum", "Expression of concern", "Retracted"])


def test_from_a_citation_through_its_phrase_and_heading(person, library):
    page, index = person.page, library[0]
    page.goto("/citation/3000")
    expect(page.locator("h1")).to_have_text("Asthma & COPD flawed")
    for shown in "2021 May 20; 3(4):7-9", "Review", "Asthma / *drug therapy", "Retracted: Notice 5":
        expect(page.locator("main")).to_contain_text(shown)
    expect(page.locator(".prose")).to_have_text(re.compile("^We studied"))
    links = set(page.locator("article a").evaluate_all("all => all.map(one => one.getAttribute('href'))"))
    assert {"/citation/5", "https://pubmed.ncbi.nlm.nih.gov/77777/", "https://doi.org/10.1000/a%23b"} <= links
    assert "https://pmc.ncbi.nlm.nih.gov/articles/PMC9/" in links
    assert "TY  - JOUR" in person.download("RIS")
    person.look()

    phrase = page.locator(".prose a").first.inner_text()
    person.follow(phrase)
    total = len(index.phrases.documents(phrase, variants=True))
    person.look()
    assert page.goto(f"{page.url}?page=999").status == 404
    expect(page.locator("main")).to_contain_text(f"{total} citations")
    person.submit(f"Go to the last page, {math.ceil(total / 25)}")
    expect(page.get_by_role("button", name="Next")).to_be_disabled()

    page.goto("/heading/astma")
    person.look()
    person.follow("Asthma")
    total = index.search("asthma[mh]", suggested=True).count()
    expect(page.locator("main")).to_contain_text(re.compile(rf"{total} citations.*we suggest it for 1 more", re.S))
    assert sum(map(int, page.locator(".trend .count").all_inner_texts())) == total
    expect(page.locator(".trend")).to_contain_text("No year")
    person.look()
    person.follow("List them all")
    expect(page.locator("#hits")).to_contain_text(f"{total} citations")


@pytest.mark.parametrize(
    ("form", "said"),
    [
        ({"data": {"title": "Die Behandlung der Lunge bei Kindern mit einer neuen Methode"}}, "not English"),
        ({"data": {"title": "The sonnets of Petrarch"}}, "does not seem to be biomedical"),
        ({"data": {"abstract": "word " * 400_001}}, "too long"),
        ({"files": {"file": ("a.txt", "Aspirin and wheeze in asthma\n\nPlatelet.")}}, 'data-ui="D900011"'),
        ({"files": {"file": ("a.csv", "title\nAsthma\nMalaria\n")}}, "holds several records"),
        ({"files": {"file": ("a.bin", b"PNG\r\n\0\0\0\rIHDR" * 9)}}, "a binary file"),
    ],
)
def test_it_says_what_is_amiss_with_a_text(library, form, said):
    assert said in httpx.post(library[1], trust_env=False, **form).text


@pytest.mark.parametrize("address", ["/citation/x", "/search?q=a&page=0", "/review?view=x", "/nowhere"])
def test_a_bad_address_gets_plain_words(library, address):
    response = httpx.get(library[1] + address, headers={"Accept": "text/html"}, trust_env=False)
    assert (response.status_code, "There is no page at this address" in response.text) == (404, True)


@pytest.mark.parametrize("sort", ["best", "newest", "oldest"])
def test_an_export_is_in_the_order_of_the_page(library, sort):
    def get(**more):
        return httpx.get(
            f"{library[1]}/search", params={"q": "studied[tiab]", "sort": sort, **more}, trust_env=False
        ).text

    assert get(export="pmid").split()[:25] == re.findall(r"PMID (\d+)", get())


def test_each_pasted_line_is_a_query(library):
    page = httpx.get(f"{library[1]}/search", params={"q": "asthma[mh]\r\nmalaria[mh]"}, trust_env=False).text
    assert "No later line uses #1" in page
