"""Python for the browser, as packs: a few that start it, and many that it fetches on demand.

A pack is a line of JSON with each file's name and size, then the files, compressed by Zstandard.
"""

import json
import os
import re
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, groupby
from pathlib import Path

import zstandard
from jinja2 import Environment, ModuleLoader

from ..core.discovery import PACKAGE_DIRECTORY, find_lab_directories, get_lab_class
from . import bundles, snapshot, tools
from .bundles import Files

EAGER_PACKS = "python", "memory", "numpy", "playgrad"  # what every page starts from
MODULE_PATH = re.compile(r"playgrad/(?!ui/compiled/).*\.pyc")
PACK_BYTES = 1_000_000  # before compression, for modules that are fetched on demand
MAX_THREADS = 4  # bounds the memory that the compressors use


def create_packs(templates: Environment) -> dict[str, bytes]:
    """Every pack, by name: EAGER_PACKS, one for each page, and those that an import fetches."""
    # Node and Zstandard run outside the GIL, so each job starts as soon as its input exists.
    with ThreadPoolExecutor(min(os.process_cpu_count() or 1, MAX_THREADS)) as pool:
        dependencies = pool.submit(bundles.compile_dependencies)
        pages = _group_by_page(templates)
        futures = {"python": pool.submit(compress_pack, "python", _read_pyodide())}
        archives = (dependencies.result()[name] for name in ("stdlib", "numpy", "libraries"))
        files = {
            name: data for zipped in archives for name, data in bundles.read_zip(zipped).items()
        }
        linked = {name: files[name] for name in snapshot.list_linked_libraries(files)}
        futures["numpy"] = pool.submit(compress_pack, "numpy", linked)

        common = pages.pop("playgrad")
        modules = {name: data for name, data in common.items() if MODULE_PATH.fullmatch(name)}
        memory, loaded = snapshot.take_snapshot(files | modules)
        unloaded = {name: files[name] for name in sorted(files.keys() - loaded - linked.keys())}
        packs = _group_by_package(unloaded) | pages
        common = {name: data for name, data in common.items() if name not in loaded}
        listing = {name: {path: len(data) for path, data in packs[name].items()} for name in packs}
        common["packs.json"] = json.dumps(listing).encode()
        for name, content in {"memory": memory, "playgrad": common, **packs}.items():
            futures[name] = pool.submit(compress_pack, name, content)
        return {name: futures[name].result() for name in (*EAGER_PACKS, *packs)}


def compress_pack(name: str, files: Files) -> bytes:
    def write_pack(directory: Path) -> None:
        index = json.dumps([(path, len(data)) for path, data in files.items()])
        header = index + " " * (-(len(index) + 1) % 16) + "\n"  # the first file is aligned
        parameters = zstandard.ZstdCompressionParameters.from_level(
            19, window_log=25, write_checksum=1
        )
        compressor = zstandard.ZstdCompressor(compression_params=parameters)
        content = b"".join([header.encode(), *files.values()])
        (directory / "pack").write_bytes(compressor.compress(content))

    directory = tools.fill_cache_entry(f"Packing {name}", chain(*files.items()), write_pack)
    return (directory / "pack").read_bytes()


def _read_pyodide() -> Files:
    directory = tools.install_node_modules() / "pyodide"
    names = "pyodide.asm.wasm", "pyodide.asm.mjs", "pyodide.mjs"
    lock = json.loads((directory / "pyodide-lock.json").read_bytes()) | {"packages": {}}
    files = {name: (directory / name).read_bytes() for name in names}
    files |= tools.read_simd_kernels()
    return files | {"pyodide-lock.json": json.dumps(lock).encode()}


def _group_by_package(files: Files) -> dict[str, dict[str, bytes]]:
    """Each bundled library has its own pack. Other packages share packs of about PACK_BYTES."""
    packs: dict[str, dict[str, bytes]] = defaultdict(dict)
    number, size = 1, 0
    for package, group in groupby(files, lambda path: path.removeprefix("numpy/").split("/")[0]):
        content = {path: files[path] for path in group}
        if package in bundles.BUNDLED_PACKAGES:
            packs[package] |= content
            continue
        if size > PACK_BYTES:
            number, size = number + 1, 0
        packs[f"modules-{number}"] |= content
        size += sum(map(len, content.values()))
    return packs


def _group_by_page(templates: Environment) -> dict[str, dict[str, bytes]]:
    """Playgrad's files. One that belongs to a page goes into that page's pack."""
    origins = {ModuleLoader.get_template_key(name): name for name in templates.list_templates()}
    prefixes = {name: _get_prefixes(name, path) for name, path in find_lab_directories().items()}
    packs: dict[str, dict[str, bytes]] = defaultdict(dict)
    for path, data in bundles.read_zip(bundles.compile_playgrad(templates)).items():
        origin = origins.get(Path(path).stem, path)
        owners = (name for name in prefixes if origin.startswith(prefixes[name]))
        packs[next(owners, "playgrad")][path] = data
    return packs


def _get_prefixes(lab_name: str, directory: Path) -> tuple[str, ...]:
    """How the names of a lab's templates, modules and weights start."""
    own = f"{directory.relative_to(PACKAGE_DIRECTORY).as_posix()}/"
    weights = f"models/{lab_name}.npz", f"models/{lab_name}-"
    paths = own, *weights, *get_lab_class(lab_name).packed_directories
    return f"{lab_name}/", *(f"playgrad/{path}" for path in paths)
