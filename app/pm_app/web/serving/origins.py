"""Which web pages may call the server."""

import re
from collections.abc import Collection
from email.message import Message
from http import HTTPStatus
from urllib.parse import urlsplit

from pm_app.web.serving.replies import Reply, RequestError
from pm_env import InputError
from pm_env.io import brief

_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]+)?", re.IGNORECASE)
_HOSTNAME = re.compile(r"[\w.-]+|[0-9a-f:]+", re.ASCII)
_DEFAULT_PORTS = {"http": 80, "https": 443}
_NO_ORIGIN = (
    "a page opened as a file or in a sandbox has the origin null, which any site can claim. "
    "Serve it, as with `python -m http.server`, and give --allow-origin its address"
)


def read_origin(typed: str) -> str:
    """The origin of an address that someone typed or pasted, as a browser would send it."""
    address = typed.strip()

    def refusal(reason: str) -> InputError:
        return InputError(f"--allow-origin {brief(typed)}: {reason}")

    if address.lower() == "null" or address.lower().startswith("file:"):
        raise refusal(_NO_ORIGIN)
    if re.search(r"[*,\s]", address):
        raise refusal("name each origin in full, with an --allow-origin of its own")
    if _LOOPBACK.fullmatch(address.partition("/")[0]):
        address = f"http://{address}"
    try:
        parts = urlsplit(address)
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        raise refusal("its host or port cannot be read: copy the page's address") from None
    if not parts.scheme or not _HOSTNAME.fullmatch(host):
        raise refusal("give the page's address with its scheme, such as https://example.com")
    origin = f"{parts.scheme}://[{host}]" if ":" in host else f"{parts.scheme}://{host}"
    return origin if port in (None, _DEFAULT_PORTS.get(parts.scheme)) else f"{origin}:{port}"


def admit(headers: Message, named_origins: Collection[str]) -> dict[str, str]:
    """Refuse a request from another site's page, or give the headers that let it read the reply.

    Browsers name the origin of every POST, also of a form's, which has no preflight.
    """
    host, origin = (", ".join(headers.get_all(name, [])).strip() for name in ("Host", "Origin"))
    # Another site's page can reach this machine under that site's own name.
    if not _LOOPBACK.fullmatch(host):
        reason = f"the host {brief(host)} is not this server: call it as 127.0.0.1 or localhost"
    elif origin in named_origins:
        return {
            "Access-Control-Allow-Origin": origin,
            "Access-Control-Expose-Headers": "Retry-After",
        }
    elif "Origin" not in headers or origin == f"http://{host.lower()}":
        return {}
    elif origin == "null":
        reason = _NO_ORIGIN
    else:
        reason = (
            f"the origin {brief(origin)} is not allowed: "
            "name it with `pm-env bot --http --allow-origin`"
        )
    raise RequestError(HTTPStatus.FORBIDDEN, reason)


def preflight(methods: str) -> Reply:
    """The answer to OPTIONS. A browser heeds it only with the headers from `admit`."""
    headers = {
        "Allow": methods,
        "Access-Control-Allow-Methods": methods,
        "Access-Control-Allow-Headers": "Content-Type, *",
        "Access-Control-Allow-Private-Network": "true",
        "Access-Control-Max-Age": "600",
    }
    return Reply(HTTPStatus.NO_CONTENT, headers)
