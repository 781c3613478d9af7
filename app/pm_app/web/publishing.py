"""Laying a site out for a static host: whole behind any cache, and usable offline."""

import hashlib
import json
import re
from pathlib import Path

from pm_app.web.bundle import GENERATED, Files

_INDEX = "index.html"
_HOSTING = Path(__file__).parent / "hosting"
_MAIN_SCRIPT = '<script type="module" src="page/main.js"></script>'
_OWN_ADDRESS = re.compile(r'\b(href|src)="(?=page/)')


def published(site: Files) -> Files:
    """The site in a folder named after its contents, so that no cache can mix two exports.

    The files that lead there come last, since an export that is under way may be visited.
    """
    hosting = {name: (_HOSTING / name).read_bytes() for name in ("start.js", "offline.js")}
    edition = f"edition-{_digest(site | hosting)}"
    files = {f"{edition}/{path}": data for path, data in site.items() if path != _INDEX}
    listing = f'const EDITION = "{edition}";\nconst FILES = {json.dumps(list(files), indent=2)};\n'
    start = (
        '<link rel="modulepreload" href="page/main.js" />\n'
        f'    <script defer src="start.js" data-edition="{edition}"></script>'
    )
    index = _OWN_ADDRESS.sub(rf'\1="{edition}/', site[_INDEX].decode().replace(_MAIN_SCRIPT, start))
    return files | {
        "start.js": hosting["start.js"],
        "offline.js": f"{GENERATED}{listing}\n".encode() + hosting["offline.js"],
        _INDEX: index.encode(),
        "latest.js": f'{GENERATED}export default "{edition}";\n'.encode(),
    }


def _digest(files: Files) -> str:
    digests = {path: hashlib.sha256(data).hexdigest() for path, data in files.items()}
    return hashlib.sha256(json.dumps(digests, sort_keys=True).encode()).hexdigest()[:12]
