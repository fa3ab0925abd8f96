"""What the server refuses. The rules come before every route, also one that is added later."""

from collections.abc import Collection
from typing import Any

from tornado.httputil import HTTPHeaders, HTTPServerRequest
from tornado.routing import Matcher, PathMatches, Rule
from tornado.web import ErrorHandler, OutputTransform, RequestHandler


def access_rules(names: Collection[str]) -> list[Rule]:
    return [
        Rule(ForeignRequest(names), _Refusal),
        # Bokeh's means of embedding the page in another site.
        Rule(PathMatches(r"/(?:autoload\.js|metadata)"), ErrorHandler, {"status_code": 404}),
        Rule(PathMatches("/alive"), _Alive),
    ]


class ForeignRequest(Matcher):
    """Matches a request addressed to another name, or sent by another site's page.

    Binding to loopback is not enough: any web page can point its own name at 127.0.0.1.
    """

    def __init__(self, names: Collection[str]) -> None:
        self._names = names

    def match(self, request: HTTPServerRequest) -> dict[str, Any] | None:
        headers, host = request.headers, request.host.lower()
        # Behind a proxy that ends TLS, the page's scheme is not ours.
        origins = (f"http://{host}", f"https://{host}")
        own_origin = headers.get("Origin", origins[0]).lower() in origins
        # An image, script or frame on another site sends no Origin. A link from there is welcome.
        embedded = (
            headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
            and headers.get("Sec-Fetch-Dest") != "document"
        )
        return None if own_origin and not embedded and request.host_name in self._names else {}


class _Refusal(RequestHandler):
    def prepare(self) -> None:
        self.set_status(403)
        self.set_header("Content-Type", "text/plain")
        self.finish(
            "SPA Lab does not answer under this name, or to another site's page.\n"
            "Use the address that it printed, or add this name with `spa serve --name`.\n"
        )


class _Alive(RequestHandler):
    """What a disconnected page asks for until it can reload."""

    def get(self) -> None:
        self.set_header("Cache-Control", "no-store")
        self.set_status(204)


class PrivateHeaders(OutputTransform):
    """Keeps the page out of other sites' frames, and its address out of their logs."""

    def transform_first_chunk(
        self, status_code: int, headers: HTTPHeaders, chunk: bytes, finishing: bool
    ) -> tuple[int, HTTPHeaders, bytes]:
        headers["X-Frame-Options"] = "SAMEORIGIN"
        headers["Referrer-Policy"] = "same-origin"
        return status_code, headers, chunk
