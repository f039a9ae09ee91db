"""An HTTP endpoint. Each case is posted once: a retry could repeat a side effect."""

import asyncio
import os
from collections.abc import Mapping
from contextlib import aclosing
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import NamedTuple
from urllib.parse import urlencode

import httpx2

from workbench.document.targets import VARIABLE, HttpTarget
from workbench.document.values import Json, to_text
from workbench.models.proxies import proxy_options
from workbench.runs.targets.base import (
    LONGEST_COMPLAINT,
    MAX_OUTPUT_BYTES,
    TOO_LARGE,
    TargetError,
    decoded,
    output_of_text,
)
from workbench.runs.targets.http_body import request_body
from workbench.runs.targets.http_reply import answer_in


class Received(NamedTuple):
    """A response with its whole body."""

    response: httpx2.Response
    body: bytes


class Sent(NamedTuple):
    """What differs from one request to the next."""

    address: str
    body: Json


def request_for(target: HttpTarget, given: dict[str, Json], session: str = "", recorded: Json = None) -> Sent:
    """The target's templates, filled in. A GET has no body. Raises TargetError."""
    body = None if target.method == "GET" else request_body(target.body, given, session, recorded)
    if target.query is None:
        return Sent(target.http, body)
    query = request_body(target.query, given, session, recorded)
    if not isinstance(query, dict):
        raise TargetError("Its query must be an object, such as {q: '{{question}}'}.")
    address = target.http.partition("#")[0]
    added = urlencode({name: to_text(value, -1) for name, value in query.items()})
    return Sent(address + ("&" if "?" in address else "?") + added, body)


def filled_headers(target: HttpTarget) -> dict[str, str]:
    """Its headers with the values of their variables, which `Outside` has found to be set."""
    return {
        name: VARIABLE.sub(lambda match: os.environ[match[1]].strip(), text) for name, text in target.headers.items()
    }


class HttpCaller:
    def __init__(self, target: HttpTarget, headers: Mapping[str, str]) -> None:
        self._target, self._headers = target, headers
        self._client: httpx2.AsyncClient | None = None
        self._cookies: dict[str, httpx2.Cookies] = {}

    async def call(self, given: dict[str, Json], session: str = "", recorded: Json = None) -> Json:
        """`recorded` is the case's own `messages`, which only a body can ask for."""
        return self.read(await self.send(request_for(self._target, given, session, recorded), session))

    async def send(self, sent: Sent, session: str = "") -> Received:
        """Send one request. Cookies last as long as a session."""
        body = bytearray()
        cookies = self._cookies.setdefault(session, httpx2.Cookies()) if session else httpx2.Cookies()
        try:
            self._client = self._client or self._connect()
            request = self._client.build_request(self._target.method, sent.address, json=sent.body)
            cookies.set_cookie_header(request)
            async with (
                asyncio.timeout(self._target.timeout),
                aclosing(await self._client.send(request, stream=True)) as response,
            ):
                cookies.extract_cookies(response)
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > MAX_OUTPUT_BYTES:
                        raise TargetError(TOO_LARGE)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise TargetError(f"It could not be reached: {str(error) or type(error).__name__}.") from None
        return Received(response, bytes(body))

    def read(self, received: Received) -> Json:
        """The answer in a response. Raises TargetError."""
        response, body = received
        if not response.is_success:
            complaint = body[:LONGEST_COMPLAINT].decode(errors="replace")
            raise TargetError(f"It answered with HTTP {response.status_code}. {complaint}".strip())
        text = decoded(body, response.charset_encoding or "utf-8-sig")
        if self._target.after and not self._target.paths:
            return text
        return answer_in(output_of_text(text), self._target.paths)

    def end_session(self, session: str) -> None:
        self._cookies.pop(session, None)

    async def aclose(self) -> None:
        if self._client:
            await self._client.aclose()

    def _connect(self) -> httpx2.AsyncClient:
        # A cookie that was kept would carry one case's session into the next.
        no_cookies = CookieJar(DefaultCookiePolicy(allowed_domains=[]))
        limits = httpx2.Limits(max_connections=None)
        try:
            route = proxy_options(self._target.http)
            return httpx2.AsyncClient(headers=self._headers, cookies=no_cookies, timeout=None, limits=limits, **route)
        except ValueError as error:
            raise TargetError(f"It could not be reached: {error}.") from None
