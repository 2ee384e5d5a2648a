"""The Python that a page can import, in archives compiled to bytecode by pyodide-build."""

import json
import re
import tempfile
import zipfile
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from io import BytesIO
from itertools import chain
from pathlib import Path

from jinja2 import Environment

from ..core.discovery import get_lab_class, list_labs
from . import tools

Files = Mapping[str, bytes]

# For building and testing NumPy itself.
UNUSED_NUMPY = (
    *("_core/_multiarray_tests", "_core/_simd", "_core/_umath_tests", "_core/_operand_flag_tests"),
    *("_core/_rational_tests", "_core/_struct_ufunc_tests", "_pyinstaller", "conftest", "f2py"),
    *("random/_examples", "typing/mypy_plugin"),
)
# Third-party bytecode omits docstrings, assertions and column numbers.
OPTIMISED_ENV = {"PYTHONOPTIMIZE": "2", "PYTHONNODEBUGRANGES": "1"}
# Pure Python, copied from this environment.
COPIED_PACKAGES = ("jinja2", "markupsafe", "webencodings", "xlsxwriter")
# Packages with an extension module, and the pin of each one's WebAssembly wheel.
WHEEL_PINS = {"python_calamine": "python-calamine==0.12.0"}
BUNDLED_PACKAGES = (*COPIED_PACKAGES, *WHEEL_PINS)
# The workbench's exported script contains source from these modules.
SCRIPT_SOURCE = re.compile(r"playgrad/(core/.*|files/table\w+/.*|learn/arrays)\.py")
NATIVE_ONLY = re.compile(r"playgrad/(sitegen/|cli/|__main__|.*\bcommands[./])")
COMPILE_SCRIPT = """
import gc, glob
gc.disable()  # the process is short-lived
from pyodide_build.cli.py_compile import main
for path in sorted(glob.glob("/job/*.zip")):
    main([path, "--silent"], standalone_mode=False)
"""


def create_pyodide_command(
    job: Path,
    wheels: Sequence[Path],
    mounts: Mapping[str, Path],
    code: str,
    env: Mapping[str, str] = {},
) -> list[str | Path]:
    """The command that runs `code` inside Pyodide. Its arguments go into the file `job`."""
    pyodide = tools.install_node_modules() / "pyodide" / "pyodide.mjs"
    job_data = {"pyodide": pyodide, "wheels": wheels, "mounts": mounts, "env": env, "code": code}
    if tools.download_numpy_wheel() in wheels:
        kernels = [b64encode(module).decode() for module in tools.read_simd_kernels().values()]
        job_data["simd"] = {
            "script": (tools.WEB_DIRECTORY / "js/simd/install.js").as_uri(),
            "kernels": kernels,
        }
    job.write_text(json.dumps(job_data, default=str), encoding="utf-8")
    return ["node", Path(__file__).with_name("in_pyodide.mjs"), job]


def compile_dependencies() -> dict[str, bytes]:
    """The archives "stdlib", "numpy" and "libraries", by name. One Pyodide process compiles all."""
    numpy_wheel, library_files = tools.download_numpy_wheel(), _read_libraries()

    def read_archives() -> dict[str, Files]:
        stdlib = tools.install_node_modules() / "pyodide" / "python_stdlib.zip"
        numpy_files = read_zip(numpy_wheel.read_bytes())
        return {
            "stdlib": read_zip(stdlib.read_bytes()),
            "numpy": {name: data for name, data in numpy_files.items() if _is_numpy_runtime(name)},
            "libraries": library_files,
        }

    key: list[bytes | str] = [numpy_wheel.name, *UNUSED_NUMPY, *library_files]
    key += library_files.values()
    return _compile_archives(
        "the standard library, NumPy and other libraries", key, read_archives, OPTIMISED_ENV
    )


def _is_numpy_runtime(name: str) -> bool:
    package, _, path = name.partition("/")
    is_unused = path.startswith(UNUSED_NUMPY) or "tests/" in path
    return package == "numpy" and path.endswith((".py", ".so")) and not is_unused


def download_library_wheels() -> list[Path]:
    return tools.download_wheels("the libraries for the browser", list(WHEEL_PINS.values()))


def _read_libraries() -> Files:
    files = {
        name: data
        for package in COPIED_PACKAGES
        for name, data in _read_package(package, "*.py").items()
    }
    for wheel in download_library_wheels():
        members = read_zip(wheel.read_bytes())
        files |= {name: data for name, data in members.items() if name.endswith((".py", ".so"))}
    return files


def read_browser_sources() -> dict[str, bytes]:
    """The part of the package that runs in a browser."""
    files = _read_package("playgrad", "*.py") | _read_package("playgrad.models", "*.py")
    return {name: data for name, data in files.items() if not NATIVE_ONLY.match(name)}


def compile_playgrad(templates: Environment) -> bytes:
    """The package with its weights, and the labs' templates as Python."""
    files = read_browser_sources() | _read_package("playgrad.models", "*.npz")
    shown_paths = _find_shown_paths()
    files |= {
        name.replace(".py", ".source"): data
        for name, data in files.items()
        if name in shown_paths or SCRIPT_SOURCE.fullmatch(name)
    }
    with tempfile.TemporaryDirectory() as temporary:
        templates.compile_templates(
            temporary,
            filter_func=lambda name: "/" in name,
            zip=None,
            ignore_errors=False,
        )
        for path in sorted(Path(temporary).iterdir()):
            files[f"playgrad/ui/compiled/{path.name}"] = path.read_bytes()
    key: list[bytes | str] = list(chain(*files.items()))
    return _compile_archives("Playgrad", key, lambda: {"playgrad": files})["playgrad"]


def _find_shown_paths() -> set[str]:
    """The modules whose source a page shows: editable code, and the exercises' solutions."""
    modules = set()
    for lab in map(get_lab_class, list_labs()):
        modules |= {code.module for code in getattr(lab, "editable_code", ())}
        for exercise in getattr(lab, "exercises", ()):
            modules.add(exercise.solution.__module__)
            modules |= {exercise.replaces.module} if exercise.replaces else set()
    return {f"{module.replace('.', '/')}.py" for module in modules}


def _read_package(name: str, pattern: str) -> dict[str, bytes]:
    directory = tools.get_package_directory(name)
    paths = {
        path.relative_to(directory).as_posix(): path for path in sorted(directory.rglob(pattern))
    }
    if name == "playgrad":  # installed, it has these two inside it
        paths = {
            key: path for key, path in paths.items() if not key.startswith(("web/", "models/"))
        }
    return {f"{name.replace('.', '/')}/{key}": path.read_bytes() for key, path in paths.items()}


def read_zip(data: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def _compile_archives(
    description: str,
    key: Sequence[bytes | str],
    read_archives: Callable[[], Mapping[str, Files]],
    env: Mapping[str, str] = {},
) -> dict[str, bytes]:
    """A zip for each entry of `read_archives()`, in which each .py has become a .pyc.

    Bytecode must be written by the Python that will run it, so the compiler runs inside Pyodide.
    """
    compiler = tools.download_wheels("pyodide-build", tools.COMPILER_PINS)

    def compile_into(directory: Path) -> None:
        for archive_name, files in read_archives().items():
            with zipfile.ZipFile(directory / f"{archive_name}.zip", "w") as archive:
                for name, data in files.items():
                    archive.writestr(name, data)
        mounts = {"/job": directory}
        tools.run_tool(
            *create_pyodide_command(directory / "job.json", compiler, mounts, COMPILE_SCRIPT, env)
        )

    key = [*key, COMPILE_SCRIPT, *env, *tools.COMPILER_PINS, tools.get_pyodide_version()]
    directory = tools.fill_cache_entry(f"Compiling {description}", key, compile_into)
    return {path.stem: path.read_bytes() for path in sorted(directory.glob("*.zip"))}
