"""The rule for PMIDs, PMCIDs and DOIs as people write them.

sql/text/6_identifiers.sql is filled in with these patterns, so each must mean the same to Python and to PostgreSQL.
They apply to text in lower case.
"""

import re

PATTERNS = {
    # A spreadsheet may have made it 123.0 or 1,234,567.
    "bare_pmid": r"^\s*(0*[1-9][0-9]{0,8}|[1-9][0-9]{0,2}(?:[,. ][0-9]{3}){1,2})(?:\.0)?\s*$",
    "labelled_pmid": r"(?:pmid|pubmed(?: ?id|\.ncbi\.nlm\.nih\.gov|\.gov)?|medline|/med)[\s:/)=#]*(?:\?term=)?"
    r"([0-9]{1,9})(?![0-9])",
    "pmcid": r"(?:^\s*(?=[0-9]+\s*$)|pmc(?:id)?[\s:]*)([0-9]{1,9})(?![0-9])",
    "doi": r'10\.[0-9]{4,9}/[^\s"?\u00a0]+',
    # Punctuation of the sentence around it, and a parenthesis that the DOI did not open.
    "after_doi": r"^([^(]*)\)[.,;]*$|[.,;/]+$",
}
URL_ESCAPES = {"%2f": "/", "%28": "(", "%29": ")", "%3c": "<", "%3e": ">", "%3a": ":", "%3b": ";"}
LONGEST_DOI = 500
MESH_URI = "http://id.nlm.nih.gov/mesh/"  # before a UI, as in MeSH RDF, and so in Annif's vocabularies

_BARE_PMID, _LABELLED_PMID, _PMCID, _DOI, _AFTER_DOI = (re.compile(pattern, re.A) for pattern in PATTERNS.values())


def pmid(written: str | None) -> int | None:
    lowered = (written or "").lower()
    found = _BARE_PMID.search(lowered) or _LABELLED_PMID.search(lowered)
    return int(re.sub("[,. ]", "", found[1])) if found else None


def pmcid(written: str | None) -> str | None:
    found = _PMCID.search((written or "").lower())
    return f"PMC{found[1]}" if found else None


def doi(written: str | None) -> str | None:
    lowered = (written or "").lower()
    if "%" in lowered:
        for escape, character in URL_ESCAPES.items():
            lowered = lowered.replace(escape, character)
    if not (found := _DOI.search(lowered)):
        return None
    whole = found[0][:LONGEST_DOI]
    return whole if whole[-1].isalnum() else _AFTER_DOI.sub(r"\1", whole, count=1)


def fill_in(script: str) -> str:
    """Replaces {{ pattern NAME }}, {{ unescaped EXPRESSION }} and {{ longest_doi }} in SQL."""

    def unescaped(found: re.Match[str]) -> str:
        expression = found[1]
        for escape, character in URL_ESCAPES.items():
            expression = f"replace({expression}, '{escape}', '{character}')"
        return expression

    script = re.sub(r"\{\{ pattern (\w+) \}\}", lambda found: f"'{PATTERNS[found[1]]}'", script)
    return re.sub(r"\{\{ unescaped (.+?) \}\}", unescaped, script).replace("{{ longest_doi }}", str(LONGEST_DOI))
