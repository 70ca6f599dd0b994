"""The real service on a loopback port."""

import socket
import threading
import time
from contextlib import contextmanager

import uvicorn

from indexer.web.app import create_app
from indexer.web.protocol import UVICORN_OPTIONS

TOKEN = "a-test-token"


@contextmanager
def serving(url, **options):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(create_app(url, TOKEN, **options), **UVICORN_OPTIONS))
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        while not server.started and thread.is_alive():
            time.sleep(0.01)
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
