"""Writing a file atomically."""

import os
from pathlib import Path


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    """Write all of `data`, or leave the file unchanged. Symbolic links and permissions are kept."""
    if (file := Path(path)).exists() and not file.is_file():
        file.write_bytes(data)  # a pipe or a device is written to, never replaced
        return
    file = Path(os.path.realpath(file))
    temporary_file = Path(f"{file}.{os.getpid()}.part")
    try:
        if file.exists():  # before the write, so that private data is never readable by others
            temporary_file.touch()
            temporary_file.chmod(file.stat().st_mode)
        temporary_file.write_bytes(data)
        temporary_file.replace(file)
    finally:
        temporary_file.unlink(missing_ok=True)
