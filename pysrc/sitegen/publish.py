"""Writes a built site into a directory, and leaves the other files there unchanged."""

import json
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from ..files.atomic import write_atomically
from .tools import BuildError

RECORD_NAME = ".playgrad-files.json"  # the files that earlier builds wrote, and may be replaced


def publish_files(files: Mapping[str, bytes], directory: Path) -> None:
    """Files appear in the order given, each atomically, so put pages after what they load."""
    directory = directory.resolve()
    own_names = _read_record(directory)
    if foreign_names := [
        name for name in files if name not in own_names and (directory / name).exists()
    ]:
        raise BuildError(
            f"{directory / foreign_names[0]} is not from a Playgrad build. Use another directory."
        )

    directory.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=directory) as temporary:
        # Write temporary files first: a full disk then fails before the site is touched.
        drafts: dict[str, Path] = {}
        for name, data in {RECORD_NAME: _serialize_record(own_names | set(files)), **files}.items():
            drafts[name] = Path(temporary, str(len(drafts)))
            drafts[name].write_bytes(data)
        for name, draft in drafts.items():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            draft.replace(directory / name)

    for name in own_names - set(files):
        (directory / name).unlink(missing_ok=True)
        with suppress(OSError):
            (directory / name).parent.rmdir()  # only if that emptied it
    write_atomically(directory / RECORD_NAME, _serialize_record(files))


def _serialize_record(names: Iterable[str]) -> bytes:
    return json.dumps({"format": 1, "files": sorted(names)}).encode()


def _read_record(directory: Path) -> set[str]:
    if not (directory / RECORD_NAME).exists():
        return set()
    try:
        names = json.loads((directory / RECORD_NAME).read_bytes())["files"]
        return {name for name in names if (directory / name).resolve().is_relative_to(directory)}
    except ValueError, LookupError, TypeError:
        raise BuildError(
            f"{directory / RECORD_NAME} is damaged. Build into an empty directory."
        ) from None
