"""Where NLM's files are: at NLM, on a mirror, or in a folder."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol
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


class Mirror(Protocol):
    def address(self, folder: str) -> str:
        """Where a folder is, without a password."""

    def listing(self, folder: str) -> Listing:
        """The files of NLM's in a folder. Raises Unlisted if it does not give them."""

    def checksum(self, file: str) -> str:
        """A file's MD5, without downloading the file."""

    def describe(self, file: str) -> tuple[int, str]:
        """The bytes to download, and a stamp that changes when the file does."""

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

    def address(self, folder: str) -> str:
        return str((self.root / folder).absolute())

    def listing(self, folder: str) -> Listing:
        try:
            paths = [path for path in (self.root / folder).iterdir() if listings.FILE_NAME.fullmatch(path.name)]
            return {path.name: self.describe(folder + path.name)[1] if path.exists() else None for path in paths}
        except OSError as error:
            is_missing = isinstance(error, FileNotFoundError | NotADirectoryError)
            raise Unlisted(f"cannot list {self.address(folder)} ({error.strerror})", is_missing) from None

    def checksum(self, file: str) -> str:
        return md5(self.root / file)

    def describe(self, file: str) -> tuple[int, str]:
        found = (self.root / file).stat()
        return 0, f"{found.st_size} {found.st_mtime_ns}"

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

    def address(self, folder: str) -> str:
        return _public(self._url + folder)

    def listing(self, folder: str) -> Listing:
        response = self._retrying(self._request, "GET", folder, allowed=(403, 404))
        if not response.is_success:
            raise Unlisted(_answer(self.address(folder), response), is_missing=response.status_code == 404)
        return listings.read(response.text, self.address(folder))

    def checksum(self, file: str) -> str:
        return self._retrying(self._published_checksum, file)

    def describe(self, file: str) -> tuple[int, str]:
        response = self._retrying(self._request, "HEAD", file, allowed=(405, 501))
        headers = response.headers if response.is_success else httpx.Headers()
        size = headers.get("content-length", "")
        return int(size) if size.isdigit() else 20 << 20, " ".join(
            [file, size, headers.get("last-modified") or headers.get("etag", "")]
        )

    def fetch(self, file: str, checked: bool) -> Path:
        return self._retrying.copy()(self._download, file, checked)

    def release(self, path: Path) -> None:
        path.unlink(missing_ok=True)

    def _published_checksum(self, file: str) -> str:
        return _checksum(self._request("GET", f"{file}.md5").text, file)

    def _download(self, file: str, checked: bool) -> Path:
        version = self._published_checksum(file) if checked else self.describe(file)[1]
        self._downloads.mkdir(parents=True, exist_ok=True)
        whole = self._downloads / Path(file).name
        # Resumes only the same version.
        part = whole.with_name(f"{whole.name}.{hashlib.md5(version.encode()).hexdigest()}.part")
        if checked and whole.exists() and md5(whole) == version:
            return whole
        have = part.stat().st_size if part.exists() else 0
        response = self._request(
            "GET", file, allowed=(416,), stream=True, headers={"Range": f"bytes={have}-"} if have else {}
        )
        try:
            with part.open("ab" if response.status_code == 206 else "wb") as saved:
                saved.writelines(response.iter_raw() if response.is_success else ())
        except httpx.HTTPError as error:
            raise TransferError(
                f"the connection was lost while fetching {_public(self._url + file)} ({error})"
            ) from None
        finally:
            response.close()
        if not response.is_success or (checked and md5(part) != version):
            with part.open("rb") as saved:
                cause = "is an HTML page" if b"<html" in saved.read(2000).lower() else "does not match its MD5 checksum"
            part.unlink()
            raise TransferError(f"{_public(self._url + file)} {cause}")
        return part.replace(whole)

    def _request(
        self,
        method: str,
        file: str,
        allowed: tuple[int, ...] = (),
        stream: bool = False,
        headers: dict[str, str] | None = None,
    ) -> httpx.Response:
        address = _public(self._url + file)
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
