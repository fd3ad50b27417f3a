"""GET requests to addresses that a feed chose, within bounds of place, size and time."""

import ssl
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from http import HTTPStatus
from http.client import HTTPException
from importlib.metadata import version
from io import BytesIO
from typing import BinaryIO, NamedTuple
from urllib.parse import unquote, urljoin
from urllib.request import getproxies, proxy_bypass

import certifi
import urllib3
from urllib3.exceptions import ConnectTimeoutError, HTTPError, LocationValueError
from urllib3.util import Url, make_headers, parse_url

from feed_assets.core.faults import FaultKind
from feed_assets.core.files import MEGABYTE
from feed_assets.engine.run import Run
from feed_assets.sources.faults import SourceFault
from feed_assets.sources.podcasts import network

_REDIRECTS = (301, 302, 303, 307, 308)
_PERMANENT = (301, 308)
_PASSING = (408, 429, 500, 502, 503, 504)
_KINDS = {404: FaultKind.NOT_FOUND, 410: FaultKind.NOT_FOUND, 429: FaultKind.BLOCKED}
_WAITS_S = (0.5, 2)
_LONGEST_WAIT_S = 30
_FAILURES_IN_A_ROW = 6
_CHUNK_BYTES = 256 * 1024


class Limit(NamedTuple):
    megabytes: float
    # The setting that raises it.
    setting: str
    # How long all of it may take, as a multiple of the time-out.
    timeouts: int = 10


@dataclass(frozen=True)
class Request:
    address: str
    limit: Limit
    # Whether it may lead to a private address. That ends at the first public one on the way.
    may_be_local: bool
    # The feed's address. Its user and password go to its own host alone.
    feed: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)


class Reply(NamedTuple):
    is_unchanged: bool
    headers: Mapping[str, str]
    # Where it came from, and how far the permanent redirects led.
    address: str
    lasting_address: str
    is_local: bool


class _PassingFault(SourceFault):
    def __init__(self, kind: FaultKind, detail: str, wait_s: float = 0) -> None:
        super().__init__(kind, detail)
        self.wait_s = wait_s


class Web:
    """One for a run. Messages name hosts alone, as the rest of an address may hold a token."""

    def __init__(self, run: Run) -> None:
        self._settings = run.settings.feeds
        self._user_agent = f"FeedAssets/{version('feed-assets')} (podcast reader)"
        self._pools = urllib3.PoolManager(maxsize=self._settings.concurrency)
        self._failures: dict[str, list[SourceFault]] = defaultdict(list)

    def read(self, request: Request) -> tuple[bytes, Reply]:
        body = BytesIO()
        reply = self.copy(request, body)
        return body.getvalue(), reply

    def copy(self, request: Request, out: BinaryIO) -> Reply:
        """Write the whole body to `out`, or raise SourceFault. A host that keeps failing is left alone."""
        failures = self._failures[_parsed(request.address).netloc or ""]
        if len(failures) >= _FAILURES_IN_A_ROW:
            raise SourceFault(failures[-1].kind, f"not asked for, as {failures[-1]} {len(failures)} times in a row")
        waits_s = list(_WAITS_S)
        while True:
            out.seek(0)
            out.truncate()
            try:
                reply = self._follow(request, out)
            except _PassingFault as fault:
                if not waits_s or fault.wait_s > _LONGEST_WAIT_S:
                    failures.append(fault)
                    raise
                time.sleep(max(waits_s.pop(0), fault.wait_s))
            else:
                failures.clear()
                return reply

    def _follow(self, request: Request, out: BinaryIO) -> Reply:
        deadline = time.monotonic() + self._settings.timeout_s * request.limit.timeouts
        lasting_address = request.address
        for _ in range(self._settings.max_redirects + 1):
            url = _parsed(request.address)
            addresses = self._allowed_addresses(url, request.may_be_local)
            is_local = bool(addresses) and not any(map(network.is_public, addresses))
            with _as_faults(url):
                response = self._open(url, addresses, self._headers(url, request))
            try:
                if response.status not in _REDIRECTS or "location" not in response.headers:
                    _check_status(url, response, is_conditional=bool(request.headers))
                    out.writelines(_chunks(url, response, request.limit, deadline))
                    is_unchanged = response.status == HTTPStatus.NOT_MODIFIED
                    return Reply(is_unchanged, response.headers, request.address, lasting_address, is_local)
            finally:
                response.close()
                response.release_conn()
            target = _redirected(url, response.headers["location"])
            if response.status in _PERMANENT and lasting_address == request.address:
                lasting_address = target
            request = replace(request, address=target, may_be_local=request.may_be_local and is_local)
        limit = f"{self._settings.max_redirects} times, which is the limit (feeds.max_redirects)"
        raise SourceFault(FaultKind.REQUEST_FAILED, f"it redirects more than {limit}")

    def _allowed_addresses(self, url: Url, may_be_local: bool) -> list[network.Address]:
        try:
            addresses = network.resolve(_host(url), _port(url))
        except (OSError, UnicodeError) as error:
            if _proxy_for(url):
                return []  # Behind some proxies, only the proxy can look up public names.
            raise _PassingFault(FaultKind.REQUEST_FAILED, f"the host {url.host} could not be found") from error
        if any(map(network.is_off_limits, addresses)):
            raise SourceFault(FaultKind.OUT_OF_BOUNDS, f"{url.host} is a link-local or multicast address")
        if not (may_be_local or self._settings.allow_private_addresses or all(map(network.is_public, addresses))):
            raise SourceFault(
                FaultKind.OUT_OF_BOUNDS,
                f"{url.host} is a private or loopback address, and the feed isn't served from one. "
                "If you trust the feed, set feeds.allow_private_addresses",
            )
        return addresses

    def _headers(self, url: Url, request: Request) -> dict[str, str]:
        feed = _parsed(request.feed) if request.feed else url
        credentials = url.auth or (feed.auth if _is_same_site(feed, url) else None)
        if credentials:
            credentials = unquote(credentials if ":" in credentials else f"{credentials}:")
        usual = make_headers(
            accept_encoding="gzip", user_agent=self._user_agent, basic_auth=credentials, basic_auth_encoding="utf-8"
        )
        return {"Host": url.netloc or "", "Accept": "*/*", **usual, **request.headers}

    def _open(self, url: Url, addresses: list[network.Address], headers: dict[str, str]) -> urllib3.BaseHTTPResponse:
        """It connects to the addresses that were checked, as a second look-up might give others."""
        options = {"retries": False, "redirect": False, "preload_content": False, "timeout": self._settings.timeout_s}
        tls = {"ssl_context": self._tls} if url.scheme == "https" else {}
        if proxy := _proxy_for(url):
            login = make_headers(proxy_basic_auth=proxy.auth and unquote(proxy.auth))
            manager = urllib3.ProxyManager(proxy.url, proxy_headers=login, **tls)  # type: ignore[arg-type]
            return manager.request("GET", url._replace(auth=None).url, headers=headers, **options)  # type: ignore[arg-type]
        names = tls | {"server_hostname": _host(url)} if tls else {}
        for address in addresses:
            pool = self._pools.connection_from_host(str(address), _port(url), url.scheme, names)
            try:
                return pool.request("GET", url.request_uri, headers=headers, **options)  # type: ignore[arg-type]
            except ConnectTimeoutError:
                continue
        raise _PassingFault(FaultKind.REQUEST_FAILED, f"{url.host} could not be reached")

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        context = ssl.create_default_context()
        context.load_verify_locations(certifi.where())
        return context


def _parsed(address: str) -> Url:
    try:
        url = parse_url(address)
    except LocationValueError:
        raise SourceFault(FaultKind.OUT_OF_BOUNDS, "its address is malformed") from None
    if url.scheme not in ("http", "https") or not url.host:
        raise SourceFault(FaultKind.OUT_OF_BOUNDS, "only http and https addresses are fetched")
    return url._replace(fragment=None)


def _host(url: Url) -> str:
    return (url.host or "").strip("[]")


def _port(url: Url) -> int:
    return url.port or (443 if url.scheme == "https" else 80)


def _is_same_site(trusted: Url, other: Url) -> bool:
    return (trusted.host, trusted.port) == (other.host, other.port) and other.scheme in (trusted.scheme, "https")


def _proxy_for(url: Url) -> Url | None:
    proxy = getproxies().get(url.scheme or "")
    return parse_url(proxy if "://" in proxy else f"http://{proxy}") if proxy and not proxy_bypass(_host(url)) else None


def _redirected(url: Url, location: str) -> str:
    try:
        target = _parsed(urljoin(url.url, location.strip()))
    except ValueError:
        raise SourceFault(FaultKind.OUT_OF_BOUNDS, f"{url.host} redirects to a malformed address") from None
    return (target._replace(auth=url.auth) if not target.auth and _is_same_site(url, target) else target).url


def _check_status(url: Url, response: urllib3.BaseHTTPResponse, is_conditional: bool) -> None:
    status = response.status
    if status == HTTPStatus.OK or (status == HTTPStatus.NOT_MODIFIED and is_conditional):
        return
    kind, detail = _KINDS.get(status, FaultKind.REQUEST_FAILED), f"{url.host} answered HTTP {status}"
    if status in _PASSING:
        wait = response.headers.get("retry-after", "")
        raise _PassingFault(kind, detail, float(wait) if wait.isdecimal() else 0)
    raise SourceFault(kind, detail)


def _chunks(url: Url, response: urllib3.BaseHTTPResponse, limit: Limit, deadline: float) -> Iterator[bytes]:
    """The size is counted after decompression, which urllib3 does a piece at a time."""
    room = limit.megabytes * MEGABYTE
    is_too_big = (response.length_remaining or 0) > room
    with _as_faults(url):
        while not is_too_big and (chunk := response.read1(_CHUNK_BYTES, decode_content=True)):
            if time.monotonic() > deadline:
                raise SourceFault(FaultKind.REQUEST_FAILED, f"{url.host} sends it too slowly (feeds.timeout_s)")
            room -= len(chunk)
            is_too_big = room < 0
            yield chunk
    if is_too_big:
        raise SourceFault(
            FaultKind.OUT_OF_BOUNDS, f"it is over the limit of {limit.megabytes:.0f} MB ({limit.setting})"
        )


@contextmanager
def _as_faults(url: Url) -> Iterator[None]:
    """The library's own messages may quote the address."""
    try:
        yield
    except urllib3.exceptions.SSLError as error:
        cause = getattr(error.args[0], "verify_message", None) or "the handshake failed"
        raise SourceFault(FaultKind.REQUEST_FAILED, f"no secure connection to {url.host}: {cause}") from None
    except urllib3.exceptions.TimeoutError:
        raise _PassingFault(FaultKind.REQUEST_FAILED, f"{url.host} did not answer in time") from None
    except (HTTPError, HTTPException, OSError, ValueError):
        raise _PassingFault(FaultKind.REQUEST_FAILED, f"{url.host} broke off or garbled its reply") from None
