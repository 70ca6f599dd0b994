"""Reading the page on which a web server lists a folder."""

import re

from indexer.errors import InputError

Listing = dict[str, str | None]  # each file's stamp, which changes when the file does; None if there is none

FILE_NAME = re.compile(
    r"\b(?:(?:pubmed|medline)\d\dn\d{4,5}|(?:desc|qual|supp)20\d\d)(?:\.xml)?(?:\.gz)?(?:\.md5)?(?![\w.])"
)
_TABLE_ROW = re.compile(r"</?tr\b[^>]*>", re.I)
_LINE_END = re.compile(r"\n|<br\b[^>]*>|</Contents>|\}", re.I)
_TAG = re.compile(r"<[^<>]*>")
_TIME = re.compile(r"\d:\d\d")
# How the usual servers show a folder, even an empty one.
_SIGN_OF_LISTING = re.compile(
    r"""index of /|directory listing for|parent directory|href=["']\.\./?["']|<title>/|<ListBucketResult|\A\s*\[""",
    re.I,
)


class Unlisted(InputError):
    """A folder did not give its files: it is missing, or else it may hold some that cannot be seen."""

    def __init__(self, message: str, is_missing: bool) -> None:
        super().__init__(message)
        self.is_missing = is_missing


def read(page: str, address: str) -> Listing:
    """A file's stamp is the text of its row, if that has a time in it."""
    listing: Listing = dict.fromkeys(FILE_NAME.findall(page))
    if not listing and not _SIGN_OF_LISTING.search(page):
        raise Unlisted(
            f"{address} answers with a page that is no list of files, probably an error page", is_missing=False
        )
    for row in (_TABLE_ROW if _TABLE_ROW.search(page) else _LINE_END).split(page):
        names, text = set(FILE_NAME.findall(row)), " ".join(_TAG.sub(" ", row).split())
        if len(names) == 1 and _TIME.search(text):
            listing[names.pop()] = text
    return listing
