"""Where NLM's files are: at NLM, on a mirror, or in a folder."""

import hashlib
import re
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple, Protocol
from urllib.parse import urlsplit

import httpx

from indexer.errors import InputError, TransferError
from indexer.ingest import listings, retries
from indexer.ingest.ledger import md5
from indexer.ingest.listings import Listing, Unlisted

NLM = "https://ftp.ncbi.nlm.nih.gov/pubmed/"
NLM_MESH = "https://nlmpubs.nlm.nih.gov/projects/mesh/MESH_FILES/xmlmesh/"
ATTEMPTS = 6
FIRST_WAIT = 0.5  # seconds; it doubles
_USUAL_BYTES = 20 << 20  # of a file whose size the server does not state
_HTML_WITHIN_BYTES = 2000


class Description(NamedTuple):
    size: int  # the bytes to download
    stamp: str  # changes when the file does


class Mirror(Protocol):
    def address(self, path: str) -> str:
        """Where a folder or a file is, without a password."""

    def listing(self, folder: str) -> Listing:
        """The files of NLM's in a folder. Raises Unlisted if it does not give them."""

    def checksum(self, file: str) -> str:
        """A file's MD5, without downloading the file."""

    def describe(self, file: str) -> Description:
        """What can be known of a file without downloading it."""

    def fetch(self, file: str, checked: bool) -> Path:
        """A whole local copy. With `checked`, it matches its .md5 file."""

    def release(self, path: Path) -> None:
        """The copy is no longer needed."""


def open_mirror(address: str, downloads: Path, client: httpx.Client) -> Mirror:
    if re.match(r"https?://", address, re.I):
        return Site(address.rstrip("/") + "/", downloads, client)
    if not (folder := Path(address.removeprefix("file://"))).is_dir():
        raise InputError(f"{_public(address)} is neither an http(s) URL nor a folder")
    return Folder(folder)


@dataclass
class Folder:
    root: Path

    def address(self, path: str) -> str:
        return str((self.root / path).absolute())

    def listing(self, folder: str) -> Listing:
        try:
            paths = [path for path in (self.root / folder).iterdir() if listings.FILE_NAME.fullmatch(path.name)]
            return {path.name: self.describe(folder + path.name).stamp if path.exists() else None for path in paths}
        except OSError as error:
            is_missing = isinstance(error, FileNotFoundError | NotADirectoryError)
            raise Unlisted(f"cannot list {self.address(folder)} ({error.strerror})", is_missing) from None

    def checksum(self, file: str) -> str:
        return md5(self.root / file)

    def describe(self, file: str) -> Description:
        found = (self.root / file).stat()
        return Description(size=0, stamp=f"{found.st_size} {found.st_mtime_ns}")

    def fetch(self, file: str, checked: bool) -> Path:
        path, checksum = self.root / file, self.root / f"{file}.md5"
        if checksum.exists() and md5(path) != _checksum(checksum.read_text(errors="replace"), file):
            raise TransferError(f"{path} does not match its MD5 checksum")
        return path

    def release(self, path: Path) -> None:
        """The files are the user's."""


class Site:
    def __init__(self, url: str, downloads: Path, client: httpx.Client) -> None:
        self._url, self._downloads, self._client = url, downloads, client
        self._retrying = retries.retrying(ATTEMPTS, FIRST_WAIT)

    def address(self, path: str) -> str:
        return _public(self._url + path)

    def listing(self, folder: str) -> Listing:
        response = self._retrying(self._request, "GET", folder, allowed=(HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND))
        if not response.is_success:
            is_missing = response.status_code == HTTPStatus.NOT_FOUND
            raise Unlisted(_answer(self.address(folder), response), is_missing)
        return listings.read(response.text, self.address(folder))

    def checksum(self, file: str) -> str:
        return self._retrying(self._published_checksum, file)

    def describe(self, file: str) -> Description:
        without_head = HTTPStatus.METHOD_NOT_ALLOWED, HTTPStatus.NOT_IMPLEMENTED
        response = self._retrying(self._request, "HEAD", file, allowed=without_head)
        headers = response.headers if response.is_success else httpx.Headers()
        size = headers.get("content-length", "")
        version = headers.get("last-modified") or headers.get("etag", "")
        return Description(int(size) if size.isdigit() else _USUAL_BYTES, f"{file} {size} {version}")

    def fetch(self, file: str, checked: bool) -> Path:
        return self._retrying.copy()(self._download, file, checked)

    def release(self, path: Path) -> None:
        path.unlink(missing_ok=True)

    def _published_checksum(self, file: str) -> str:
        return _checksum(self._request("GET", f"{file}.md5").text, file)

    def _download(self, file: str, checked: bool) -> Path:
        version = self._published_checksum(file) if checked else self.describe(file).stamp
        self._downloads.mkdir(parents=True, exist_ok=True)
        whole = self._downloads / Path(file).name
        # Resumes only the same version.
        part = whole.with_name(f"{whole.name}.{hashlib.md5(version.encode()).hexdigest()}.part")
        if checked and whole.exists() and md5(whole) == version:
            return whole
        if not self._fetch_rest(file, part) or (checked and md5(part) != version):
            with part.open("rb") as saved:
                is_html = b"<html" in saved.read(_HTML_WITHIN_BYTES).lower()
            part.unlink()
            cause = "is an HTML page" if is_html else "does not match its MD5 checksum"
            raise TransferError(f"{self.address(file)} {cause}")
        return part.replace(whole)

    def _fetch_rest(self, file: str, part: Path) -> bool:
        """False if the server's file ends where the part does, or before."""
        have = part.stat().st_size if part.exists() else 0
        headers = {"Range": f"bytes={have}-"} if have else {}
        response = self._request("GET", file, allowed=(HTTPStatus.RANGE_NOT_SATISFIABLE,), stream=True, headers=headers)
        try:
            with part.open("ab" if response.status_code == HTTPStatus.PARTIAL_CONTENT else "wb") as saved:
                saved.writelines(response.iter_raw() if response.is_success else ())
        except httpx.HTTPError as error:
            raise TransferError(f"the connection was lost while fetching {self.address(file)} ({error})") from None
        finally:
            response.close()
        return response.is_success

    def _request(
        self,
        method: str,
        file: str,
        allowed: tuple[int, ...] = (),
        stream: bool = False,
        headers: dict[str, str] | None = None,
    ) -> httpx.Response:
        address = self.address(file)
        try:
            response = self._client.send(
                self._client.build_request(method, self._url + file, headers=headers), stream=stream
            )
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise TransferError(f"cannot fetch {address} ({error or type(error).__name__})") from None
        if not response.is_success and response.status_code not in allowed:
            response.close()
            raise retries.failure(_answer(address, response), response)
        return response


def _answer(address: str, response: httpx.Response) -> str:
    return f"{address} answers {response.status_code} {response.reason_phrase}"


def _checksum(content: str, file: str) -> str:
    if "<html" in content.lower() or not (found := re.search(r"\b[0-9a-fA-F]{32}\b", content)):
        raise TransferError(f"{file}.md5 holds no checksum; it may be an HTML error page")
    return found[0].lower()


def _public(url: str) -> str:
    """Without a password."""
    return url.replace(urlsplit(url).netloc.rpartition("@")[0] + "@", "", 1)
