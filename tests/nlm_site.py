"""A loopback server laid out like NLM's, which can be made to misbehave."""

import hashlib
import io
import threading
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import corpus


class Site:
    def __init__(self, root):
        self.root, self.url = root, None
        self.requests = []
        self.faults = {}  # by file name: what to do to each of its next requests; a dict is the headers of a 429
        self.folders = {}  # by path, such as /baseline/: the status and the page to answer with
        self.lists_dates = True

    def publish(self, folder, year, number, records):
        (self.root / folder).mkdir(parents=True, exist_ok=True)
        path = corpus.write(self.root / folder / f"pubmed{year}n{number:04}.xml.gz", records)
        Path(f"{path}.md5").write_text(f"MD5({path.name})= {hashlib.md5(path.read_bytes()).hexdigest()}\n")
        return path


class Handler(SimpleHTTPRequestHandler):
    def send_head(self):
        site, path = self.server.site, Path(self.translate_path(self.path))
        if self.path in site.folders:
            return self.answer(*site.folders[self.path])
        if not path.is_file() or self.command == "HEAD":
            return super().send_head()
        site.requests.append((path.name, self.headers["Range"]))
        fault = (site.faults.get(path.name) or [None]).pop(0)
        if isinstance(fault, dict):
            return self.answer(429, "", fault)
        start = int((self.headers["Range"] or "0").strip("bytes=-"))
        body = b"<!DOCTYPE html><html>Try later</html>" if fault == "html" else path.read_bytes()[start:]
        self.send_response(503 if fault == "busy" else 206 if start else 200)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        return io.BytesIO({"drop": body[: len(body) // 2], "garble": body[::-1]}.get(fault, body))

    def list_directory(self, path):
        if not self.server.site.lists_dates:
            return super().list_directory(path)
        rows = [
            f'<a href="{file.name}">{file.name}</a>  {datetime.fromtimestamp(file.stat().st_mtime)}  {file.stat().st_size}\n'
            for file in sorted(Path(path).iterdir())
        ]
        return self.answer(200, f"<html><h1>Index of {self.path}</h1><pre>{''.join(rows)}</pre></html>")

    def answer(self, status, page, headers=None):
        self.send_response_only(status)
        for name, value in {"Content-Length": len(page), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        return io.BytesIO(page.encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(root):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=root)) as server:
        server.site = Site(root)
        server.site.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server.site
        server.shutdown()
