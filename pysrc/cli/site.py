"""playgrad serve, playgrad build"""

import argparse
from pathlib import Path

from ..ui.commands import Subparsers, add_command


def register_commands(commands: Subparsers) -> None:
    parser = add_command(commands, "serve", run_serve, has_json_flag=False)
    parser.add_argument("--port", type=int, help="default: 8000, or a free port if that is taken")
    parser.add_argument("--dir", type=Path, help="where to build it (default: the cache directory)")
    add_command(commands, "build", run_build, has_json_flag=False).add_argument(
        "dir", type=Path, metavar="DIR"
    )


def run_serve(args: argparse.Namespace) -> None:
    """Build the site and serve it on localhost."""
    from ..sitegen import server, site, tools

    directory = args.dir or tools.get_cache_directory() / "site"
    with server.create_server(directory, args.port) as listener:
        site.build_site(directory)
        print(
            f"Playgrad is at http://127.0.0.1:{listener.server_port}/  (Ctrl-C stops it)",
            flush=True,
        )
        listener.serve_forever()


def run_build(args: argparse.Namespace) -> None:
    """Write the site into a directory."""
    from ..sitegen import site

    site.build_site(args.dir)
    print(f"The site is in {args.dir}")
