"""The Content-Security-Policy. It is in each page, because a static host sends none."""

import hashlib
import re
from base64 import b64encode

# Workers and Pyodide's modules start from blobs. Figures use style attributes.
POLICY = (
    "default-src {source} data:; script-src {source} blob: 'wasm-unsafe-eval'{inline}; "
    "connect-src {source} blob: data:; style-src {source} 'unsafe-inline'; "
    "object-src 'none'; base-uri 'none'; form-action 'none'"
)


def compute_integrity(data: bytes) -> str:
    return f"sha256-{b64encode(hashlib.sha256(data).digest()).decode()}"


def add_policy(html: str, source: str = "'self'") -> str:
    """The page, allowed to load from `source` alone, and to run only its own inline scripts."""
    scripts = re.findall(r'<script(?: type="module")?>(.*?)</script>', html, re.DOTALL)
    inline = "".join(f" '{compute_integrity(script.encode())}'" for script in scripts)
    policy = POLICY.format(source=source, inline=inline)
    return insert_into_head(html, f'<meta http-equiv="Content-Security-Policy" content="{policy}">')


def insert_into_head(html: str, tag: str) -> str:
    """Insert `tag` before any element that loads a resource."""
    charset = '<meta charset="utf-8">\n'
    return html.replace(charset, f"{charset}{tag}\n", 1)
