"""Telling a user who else is in the database. Their queries are never shown, since those may hold secrets."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

import psycopg


def describe_sessions(connection: psycopg.Connection[Any], pids: Iterable[int]) -> str:
    """Such as: pid 71 (application psql, role ann, connected since …, in a transaction since …); pid 75 (…)."""
    connection.execute("SELECT pg_stat_clear_snapshot()")  # a transaction would keep its first view of the sessions
    sessions = connection.execute(
        """SELECT pid, application_name, usename, backend_start, xact_start, pg_blocking_pids(pid)
           FROM unnest(%s::int[]) WITH ORDINALITY AS wanted (pid, place) LEFT JOIN pg_stat_activity USING (pid)
           ORDER BY place""",
        [list(dict.fromkeys(pids))],
    )
    return "; ".join(_described(*session) for session in sessions)


def local_time(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M:%S}"


def _described(
    pid: int,
    application: str | None,
    role: str | None,
    connected: datetime | None,
    began: datetime | None,
    blockers: list[int],
) -> str:
    if not pid:  # as pg_blocking_pids gives it
        return "a prepared transaction"
    # The server shows the times of another role's session only to members of pg_read_all_stats.
    facts = {
        "application": application,
        "role": role,
        "connected since": connected and local_time(connected),
        "in a transaction since": began and local_time(began),
        "itself waiting for pid": " and ".join(map(str, dict.fromkeys(blockers))),
    }
    known = ", ".join(f"{name} {value}" for name, value in facts.items() if value)
    return f"pid {pid} ({known})" if known else f"pid {pid}"
