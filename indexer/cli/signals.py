"""Stopping a command on a signal: soon, quietly, and with its queries cancelled."""

import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from indexer import progress
from indexer.parallel.cancellation import PROCESS, SIGNALS

_GRACE_SECONDS = 1.5  # to roll back and tidy up
_KILLED_BY = 128  # shells report the signal's number plus this


@contextmanager
def stopping_on_signals() -> Iterator[None]:
    received: list[int] = []

    def stop(number: int, frame: object) -> None:
        if not received:  # a second one would only break off the tidying up
            received.append(number)
            _call_off()
            raise SystemExit(_KILLED_BY + number)

    for number in SIGNALS:
        if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            signal.signal(number, stop)
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    signal.set_wakeup_fd(writing)
    threading.Thread(target=_enforce, args=[reading], daemon=True).start()
    try:
        yield
    finally:
        if received:  # whatever error the interruption has turned into
            sys.exit(_KILLED_BY + received[0])


def _call_off() -> None:
    logging.disable()  # libraries would report what the interruption broke
    sys.unraisablehook = lambda unraisable: None
    PROCESS.cancel()


def _enforce(wakeups: int) -> None:
    """Python handles a signal only once a long call into C has returned, and waits for all threads before it exits."""
    while (number := os.read(wakeups, 1)[0]) not in SIGNALS:
        pass
    _call_off()
    time.sleep(_GRACE_SECONDS)
    try:
        progress.restore_terminal()
    finally:
        os._exit(_KILLED_BY + number)
