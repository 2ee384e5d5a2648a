"""Combines pages and assets into one release, which a browser can keep offline and install."""

import json
from collections.abc import Mapping
from itertools import chain

from . import tools
from .assets import Assets
from .policy import add_policy, compute_integrity, insert_into_head


def create_release(pages: Mapping[str, str], assets: Assets) -> dict[str, bytes]:
    """Every file of the site, in the order in which to publish and to cache them."""
    script = (tools.WEB_DIRECTORY / "js" / "service-worker.js").read_bytes()
    files = assets.files | {"manifest.json": _create_manifest(assets)}
    files |= {name: text.encode() for name, text in pages.items() if not name.endswith(".html")}
    hashes = {name: compute_integrity(data) for name, data in files.items()}
    html = {name: add_policy(page) for name, page in pages.items() if name not in files}
    html["index.html"] = html.pop("index.html")  # see LAST_FILE in service-worker.js

    release_id = tools.compute_digest([script, *chain(*hashes.items(), *html.items())])
    meta = f'<meta name="release" content="{release_id}">'
    files |= {path: insert_into_head(page, meta).encode() for path, page in html.items()}
    release_json = json.dumps({"id": release_id, "files": hashes | dict.fromkeys(html, "")})
    files["service-worker.js"] = f"globalThis.RELEASE = {release_json};\n".encode() + script
    return files


def _create_manifest(assets: Assets) -> bytes:
    icons = [
        {"src": assets.urls[f"icon-{size}.png"], "sizes": f"{size}x{size}", "type": "image/png"}
        for size in (192, 512)
    ]
    manifest = {
        "name": "Playgrad",
        "start_url": "index.html",
        "scope": ".",
        "display": "standalone",
        "background_color": "#f7f6f2",
        "theme_color": "#2458d3",
        "icons": icons,
    }
    return json.dumps(manifest, indent=1).encode()
