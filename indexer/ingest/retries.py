"""When a request that failed is tried again."""

from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import partial
from http import HTTPStatus

import httpx
import tenacity

from indexer import progress
from indexer.errors import InputError, TransferError

LONGEST_WAIT = 600  # seconds that a server may ask for with Retry-After
_PASSING_STATUSES = HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS


class _Busy(TransferError):
    """The server has said when to ask again."""

    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds


def retrying(attempts: int, first_wait: float) -> tenacity.Retrying:
    return tenacity.Retrying(
        retry=tenacity.retry_if_exception(_is_worth_retrying),
        stop=tenacity.stop_after_attempt(attempts),
        wait=partial(_wait, first_wait),
        before_sleep=_announce_wait,
        reraise=True,
    )


def failure(answer: str, response: httpx.Response) -> InputError | TransferError:
    """The error for a response that is no success. Only a TransferError is tried again."""
    if not (response.is_server_error or response.status_code in _PASSING_STATUSES):
        return InputError(answer)
    if (seconds := _retry_after(response.headers)) is None:
        return TransferError(answer)
    beyond = f", more than the limit of {LONGEST_WAIT} s; try again later" if seconds > LONGEST_WAIT else ""
    return _Busy(f"{answer} and asks for a pause of {seconds:,.0f} s{beyond}", seconds)


def _retry_after(headers: httpx.Headers) -> float | None:
    """In seconds. A date is measured against the server's own clock, if it gives that."""
    asked = headers.get("retry-after", "").strip()
    if asked.isascii() and asked.isdigit():
        return float(asked)
    if until := _http_date(asked):
        return max(0, (until - (_http_date(headers.get("date", "")) or datetime.now(UTC))).total_seconds())
    return None


def _http_date(written: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(written)
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None


def _is_worth_retrying(error: BaseException) -> bool:
    return error.seconds <= LONGEST_WAIT if isinstance(error, _Busy) else isinstance(error, TransferError)


def _wait(first_wait: float, state: tenacity.RetryCallState) -> float:
    error = state.outcome and state.outcome.exception()
    return max(tenacity.wait_exponential(first_wait)(state), error.seconds if isinstance(error, _Busy) else 0)


def _announce_wait(state: tenacity.RetryCallState) -> None:
    if isinstance(error := state.outcome and state.outcome.exception(), _Busy):
        progress.log.info(f"{error}; waiting")
