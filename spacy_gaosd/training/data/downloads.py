"""Downloading files, with retries.

pooch is not used, as it ignores Retry-After and asks again for a file that has gone.
"""

from http import HTTPStatus
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3.exceptions import ConnectTimeoutError, ProxyError
from urllib3.util import Retry

_TIMEOUT_SECONDS = 30
# It waits 0, 2, 4 and 8 seconds, or as long as the server's Retry-After asks.
RETRY = Retry(
    total=4,
    backoff_factor=1,
    status_forcelist=[408, 429, 500, 502, 503, 504],
    retry_after_max=300,
    raise_on_status=False,
)


class DownloadError(Exception):
    """A failed download. The message gives the cause in a few words."""


class Downloader:
    """An HTTP client that gives up on a busy or unreachable host, so later files need not wait."""

    def __init__(self) -> None:
        self._session = requests.Session()
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(max_retries=RETRY))
        self._given_up: dict[str, str] = {}

    def get(self, url: str) -> bytes:
        host = urlsplit(url).netloc
        if host in self._given_up:
            raise DownloadError(self._given_up[host])
        try:
            response = self._session.get(url, timeout=_TIMEOUT_SECONDS)
        except requests.RequestException as error:
            cause = type(error).__name__
            reason = getattr(error.args[0], "reason", None) if error.args else None
            # urllib3 counts a refused connection and an unknown name as ConnectTimeoutError too.
            is_hopeless = isinstance(reason, ConnectTimeoutError | ProxyError)
        else:
            if response.ok:
                return response.content
            cause = f"HTTP {response.status_code}"
            is_hopeless = response.status_code == HTTPStatus.TOO_MANY_REQUESTS
        if is_hopeless:
            self._given_up[host] = cause
        raise DownloadError(cause)
