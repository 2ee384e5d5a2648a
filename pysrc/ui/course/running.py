"""Running a learner's code: what it prints, and where it fails."""

import ast
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from types import CodeType
from typing import NamedTuple

from ...core.i18n import tr

MAX_SOURCE_LENGTH = 100_000  # characters
MAX_OUTPUT_LENGTH = 4000  # characters; earlier output is discarded
# Recursion through C, as in __getattr__ or map, uses the browser's own stack. Its overflow is fatal
# to Pyodide, and in a Chromium worker it can come after 276 Python frames.
BROWSER_RECURSION_LIMIT = 200
FILE_PREFIX = "your "  # of the file name under which a learner's code is compiled


def compile_source(source: str, name: str) -> CodeType:
    """Compile a learner's `source`, so that endless recursion in it raises RecursionError."""
    if len(source) > MAX_SOURCE_LENGTH:
        raise CodeError(
            name, 0, tr("The limit for code is {limit:,} characters.", limit=MAX_SOURCE_LENGTH)
        )
    if sys.platform == "emscripten":
        sys.setrecursionlimit(BROWSER_RECURSION_LIMIT)
    tree = ast.parse(source, FILE_PREFIX + name)
    _add_recursion_checks(tree)
    return compile(tree, FILE_PREFIX + name, "exec")


def _add_recursion_checks(tree: ast.AST) -> None:
    """Rewrite each `f(*args, **kwargs)` as `(lambda callee: callee)(f)(*args, **kwargs)`.

    CPython 3.15 omits the recursion limit check from calls that unpack their arguments, so endless
    recursion through them exhausts memory. The call of the lambda performs that check.
    """
    for call in [node for node in ast.walk(tree) if isinstance(node, ast.Call)]:
        if any(isinstance(argument, ast.Starred) for argument in call.args) or any(
            keyword.arg is None for keyword in call.keywords
        ):
            identity = ast.Lambda(ast.arguments(args=[ast.arg("callee")]), ast.Name("callee"))
            ast.fix_missing_locations(ast.copy_location(identity, call.func))
            call.func = ast.copy_location(ast.Call(identity, [call.func]), call.func)


class Output(io.StringIO):
    text = ""

    def write(self, text: str) -> int:
        self.text = (self.text + text)[-MAX_OUTPUT_LENGTH:]
        return len(text)

    @contextmanager
    def capture_streams(self) -> Iterator[None]:
        with redirect_stdout(self), redirect_stderr(self):
            yield


class CodeError(Exception):
    """Its arguments are those of a Failure: a name, a line and a cause."""


class Failure(NamedTuple):
    name: str  # of the learner's code; empty if the traceback has no frame of it
    line: int
    cause: str

    @classmethod
    def from_error(cls, error: BaseException) -> Failure:
        if isinstance(error, CodeError):
            return cls(*error.args)
        file, line, cause, frame = "", 0, str(error), error.__traceback__
        while frame:
            if frame.tb_frame.f_code.co_filename.startswith(FILE_PREFIX):
                file, line = frame.tb_frame.f_code.co_filename, frame.tb_lineno
            frame = frame.tb_next
        if isinstance(error, SyntaxError) and str(error.filename).startswith(FILE_PREFIX):
            file, line, cause = str(error.filename), error.lineno or 1, error.msg
        cause = f"{type(error).__name__}: {cause[:300]}".removesuffix(": ")
        return cls(file.removeprefix(FILE_PREFIX), line, cause)

    @property
    def message(self) -> str:
        if self.line:
            return tr("Line {line}: {cause}", line=self.line, cause=self.cause)
        if self.name:
            return self.cause
        return tr("The lab could not use what your code gave it. {cause}", cause=self.cause)
