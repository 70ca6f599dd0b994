import corpus
import pytest
from corpus import article, heading

from indexer import IndexerError
from indexer.formats import citations, pubmed_xml, xml
from indexer.formats.records import Heading, Reference
from indexer.formats.source import opened

MATH = '<m:math xmlns:m="http://www.w3.org/1998/Math/MathML">\n <m:msup>\n <m:mn>10</m:mn>\n <m:mn>3</m:mn></m:msup></m:math>'


def parse(path):
    with opened(path) as source:
        return [record for piece in pubmed_xml.pieces(source) for record in pubmed_xml.parse(piece)]


@pytest.fixture
def read(tmp_path):
    def one_citation(*arguments, **options):
        [citation] = parse(corpus.write(tmp_path / "one.xml", [article(1, *arguments, **options)]))
        return citation

    return one_citation


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("a <i>b</i> c", "a b c"),
        ("10<sup>5</sup> cells, Ca<sup>2+</sup>, H<sub>2</sub>O", "10^5 cells, Ca2+, H2O"),
        (f"about {MATH} cells", "about 10^3 cells"),
        ("[Translated title].", "Translated title."),
        ("[Uptake of [18F]FDG (author's transl)].", "Uptake of [18F]FDG."),
        ("[18F]FDG uptake in [the] liver [corrected]", "[18F]FDG uptake in [the] liver [corrected]"),
        ("[Not Available].", None),
    ],
)
def test_titles(read, written, title):
    assert read(written).title == title


def test_labels_copyright_and_truncation_note_are_not_content(read):
    citation = read(
        abstract='<AbstractText Label="AIM" NlmCategory="OBJECTIVE">Why.</AbstractText>'
        '<AbstractText Label="RESULTS">What.(ABSTRACT TRUNCATED AT 250 WORDS)</AbstractText>'
        "<CopyrightInformation>© A publisher</CopyrightInformation>"
    )
    assert (citation.abstract, citation.copyright) == ("Why.\nWhat.", "© A publisher")
    assert [section["label"] for section in citation.section_labels] == ["AIM", "RESULTS"]


def test_falls_back_on_other_abstract_and_vernacular_title(read):
    citation = read(
        "[Not Available].",
        inside="<VernacularTitle>Le cœur.</VernacularTitle>",
        beside='<OtherAbstract Language="fre"><AbstractText>Un texte.</AbstractText></OtherAbstract>'
        "<OtherAbstract><AbstractText>A text.</AbstractText></OtherAbstract>",
    )
    assert (citation.title, citation.abstract) == ("Le cœur.", "A text.")


@pytest.mark.parametrize("language", ["eng", "spa"])
def test_a_publishers_notice_is_no_abstract(read, language):
    citation = read(beside=corpus.other_abstract("Abstract available from the publisher.", language))
    assert (citation.abstract, citation.other_abstracts) == (None, None)


@pytest.mark.parametrize("own", ["", "A text."])
def test_a_foreign_abstract_is_kept_apart(read, own):
    citation = read(abstract=own, beside=corpus.other_abstract("Un texte.", "fre"))
    assert (citation.abstract, citation.other_abstracts) == (own or None, [{"language": "fre", "text": "Un texte."}])


def test_a_corrected_spelling_is_no_author(read):
    names = ("Y", "Whitley"), ("N", "Whitely"), ("Y", "Last")
    authors = "".join(f'<Author ValidYN="{valid}"><LastName>{name}</LastName></Author>' for valid, name in names)
    assert [a.last_name for a in read(inside=f"<AuthorList>{authors}</AuthorList>").authors] == ["Whitley", "Last"]


@pytest.mark.parametrize(("date", "year"), [("Summer 2017", 2017), ("1998 Dec-1999 Jan", 1998)])
def test_medline_dates(read, date, year):
    citation = read(date=f"<MedlineDate>{date}</MedlineDate>")
    assert (citation.year, citation.publication_date) == (year, date)


def test_own_identifiers_are_not_those_of_references(read):
    cited = (
        '<ReferenceList><Reference><Citation>Other</Citation><ArticleIdList><ArticleId IdType="pubmed">7</ArticleId>'
        '<ArticleId IdType="doi">10.1000/OTHER</ArticleId></ArticleIdList></Reference></ReferenceList>'
    )
    citation = read(data=cited)
    assert (citation.pmid, citation.doi, citation.references) == (1, None, [Reference(7, "10.1000/other", "Other")])
    assert (
        read(data='<ArticleIdList><ArticleId IdType="doi">10.1000/OWN</ArticleId></ArticleIdList>').doi == "10.1000/own"
    )
    located = '<ELocationID EIdType="doi" ValidYN="{}">10.1000/{}</ELocationID>'
    assert read(inside=located.format("N", "bad") + located.format("Y", "Good")).doi == "10.1000/good"


def test_retractions_and_indexing_method(read):
    link = '<CommentsCorrectionsList><CommentsCorrections RefType="{}"><PMID>9</PMID></CommentsCorrections></CommentsCorrectionsList>'
    kind = '<PublicationTypeList><PublicationType UI="D016441">Renamed</PublicationType></PublicationTypeList>'
    assert read(beside=link.format("RetractionIn")).retracted
    assert read(inside=kind).retracted
    assert not read(beside=link.format("RetractionOf")).retracted
    assert read(attributes='IndexingMethod="Telepathic"').indexing_method == "Telepathic"


def test_books_and_old_citation_sets(tmp_path):
    book = (
        "<PubmedBookArticle><BookDocument><PMID>5</PMID><Book><BookTitle>A handbook</BookTitle>"
        "<PubDate><Year>2009</Year></PubDate></Book></BookDocument></PubmedBookArticle>"
    )
    [citation] = parse(corpus.write(tmp_path / "book.xml", [book]))
    assert (citation.pmid, citation.title, citation.year) == (5, "A handbook", 2009)
    old = (
        f"<MedlineCitation><PMID>6</PMID><MeshHeadingList>{heading(None, 'Asthma')}</MeshHeadingList></MedlineCitation>"
    )
    [citation] = parse(corpus.write(tmp_path / "old.xml", [old], "MedlineCitationSet"))
    assert citation.headings == [Heading(None, "Asthma", False, [])]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "iso-8859-1"])
def test_small_pieces_and_other_encodings_give_the_same_records(tmp_path, monkeypatch, encoding):
    clean = corpus.write(tmp_path / "clean.xml", [article(99, "Sjögren"), *corpus.articles(20), corpus.deletion(3)])
    expected = parse(clean)
    other = tmp_path / "other.xml"
    other.write_bytes(clean.read_text().replace("utf-8", encoding.removesuffix("-sig")).encode(encoding))
    monkeypatch.setattr(xml, "_TREE_BYTES", 900)
    assert parse(other) == expected
    monkeypatch.setattr(xml, "PIECE_BYTES", 701)
    assert parse(other) == expected


def test_damage_is_reported_at_its_line_in_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(xml, "PIECE_BYTES", 3000)
    monkeypatch.setattr(xml, "_TREE_BYTES", 500)
    for damaged in range(30):
        path = corpus.write(tmp_path / "a.xml", [article(n, "a < b" if n == damaged else "Whole") for n in range(30)])
        [line] = (number for number, text in enumerate(path.read_text().splitlines(), 1) if "a < b" in text)
        with pytest.raises(IndexerError, match=f"at line {line}:"):
            parse(path)


def test_a_dtd_is_not_read_and_entities_are_refused(tmp_path):
    (tmp_path / "a.dtd").write_text('<!ENTITY secret "leaked"> <!not well-formed')
    path = tmp_path / "a.xml"
    body = f"<PubmedArticleSet>{article(1, 'x &secret;')}</PubmedArticleSet>"
    path.write_text(f'<!DOCTYPE PubmedArticleSet SYSTEM "{tmp_path}/a.dtd">{body}')
    assert parse(path)[0].title == "x &secret;"
    path.write_text(f'<!DOCTYPE PubmedArticleSet [<!ENTITY secret "leaked">]>{body}')
    with pytest.raises(IndexerError, match="declares entities"):
        parse(path)


@pytest.mark.parametrize("doctype", ["", '<!DOCTYPE PubmedArticleSet SYSTEM "pubmed.dtd">'])
def test_spaces_between_markup_are_kept_throughout_a_large_file(tmp_path, doctype):
    title = "<i>E.</i> <b><i>coli</i> <u>K</u></b>"
    path = corpus.write(
        tmp_path / "a.xml", (corpus.article(n, title).replace("<Journal>", "\n <Journal>") for n in range(9000))
    )
    path.write_text(path.read_text().replace("?>", "?>" + doctype))
    assert {citation.title for citation in citations.read(path)} == {"E. coli K"}
