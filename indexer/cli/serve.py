"""The verb that runs the web service."""

import os
import secrets
import signal
from typing import Annotated

import typer

from indexer.cli.options import DatabaseUrl, open_index
from indexer.cli.output import say


def serve(
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8000,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name by which others reach it. Repeatable.")
    ] = None,
    allow_origin: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="A site whose scripts may call it. Repeatable.")
    ] = None,
    time_limit: Annotated[float, typer.Option(min=0.1, max=3600, help="Seconds that a query may take.")] = 10,
    database: DatabaseUrl = None,
) -> None:
    """Serve Annif's API, reconciliation, and pages for people."""
    import uvicorn

    from indexer.search import indexing
    from indexer.search.hits import NOTES
    from indexer.web.app import create_app
    from indexer.web.guard import Policy
    from indexer.web.protocol import UVICORN_OPTIONS

    token = os.environ.get("INDEXER_TOKEN") or secrets.token_urlsafe(18)
    with open_index(database) as index:
        indexing.catch_up_if_free(index.database)
        policy = Policy([host, *(allow_host or ())], [origin.rstrip("/") for origin in allow_origin or ()])
        app = create_app(index.database.url, token, policy, time_limit)
    NOTES.disabled = True  # they are part of each answer, and no business of the log
    say(f"Serving on http://{host}:{port}/")
    if os.environ.get("INDEXER_TOKEN"):  # a lasting secret stays out of logs
        say(f"To review, open http://{host}:{port}/review and sign in with your INDEXER_TOKEN")
    else:
        say(f"To review, open http://{host}:{port}/review#token={token}")
        say(f"The token for review decisions is {token}; set INDEXER_TOKEN to choose your own")
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # uvicorn stops in good order only on the other two
        signal.signal(signal.SIGHUP, lambda number, frame: signal.raise_signal(signal.SIGTERM))
    uvicorn.run(app, host=host, port=port, **UVICORN_OPTIONS)
