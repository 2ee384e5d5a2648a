"""The `playgrad` command."""

import io
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout

EXIT_FAILURE = 2
EXIT_INTERRUPTED = 130  # 128 + SIGINT
EXIT_BROKEN_PIPE = 141  # 128 + SIGPIPE


def main(argv: Sequence[str] | None = None) -> int:
    try:
        return _run_command(argv)
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED


def _run_command(argv: Sequence[str] | None) -> int:
    arguments = sys.argv[1:] if argv is None else argv
    with _exit_on_interrupt():
        from ..core.errors import InputError
        from ..ui.commands import print_notes
        from .parser import create_parser
        from .streams import GuardedStream

        parser = create_parser(arguments[0] if arguments else "")
    args = parser.parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack a label's characters
        sys.stdout.reconfigure(errors="backslashreplace")
    stdout, stderr = GuardedStream(sys.stdout), GuardedStream(sys.stderr)
    with redirect_stdout(stdout), redirect_stderr(stderr):
        try:
            args.command(args)
        except (InputError, OSError) as error:
            print_notes([str(error)])
            return EXIT_FAILURE
        finally:
            stdout.flush()
        if not stdout.write_errors:
            return 0
        if not isinstance(write_error := stdout.write_errors[0], BrokenPipeError):
            print_notes([f"Standard output could not be written: {write_error}"])
            return EXIT_FAILURE
    # The reader left early, as `head` does. That loses nothing if the output is a file.
    return 0 if getattr(args, "out", None) or getattr(args, "dir", None) else EXIT_BROKEN_PIPE


@contextmanager
def _exit_on_interrupt() -> Iterator[None]:
    """For imports, which may swallow a KeyboardInterrupt or turn it into another error."""
    has_default_handler = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if not (has_default_handler and threading.current_thread() is threading.main_thread()):
        yield
        return
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
