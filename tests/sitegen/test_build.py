import mimetypes
import os
import re
import runpy
import shutil
import subprocess
import sys
import threading
import venv
from pathlib import Path
from urllib.request import urlopen

import pytest

from playgrad import InputError
from playgrad.sitegen import server, site, tools
from playgrad.sitegen.publish import publish_files

ROOT = Path(__file__).parents[2]


def read_files(directory):
    files = (path for path in directory.rglob("*") if path.is_file())
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in files}


def write_shell_script(path, command):
    path.write_text(f"#!/bin/sh\n{command}\n")
    path.chmod(0o755)


def test_a_second_build_fetches_nothing_and_a_failed_one_changes_nothing(tmp_path, monkeypatch):
    site.build_site(tmp_path)
    first, programs, run_tool = read_files(tmp_path), [], tools.run_tool

    def record_and_run(*command, **options):
        programs.append(Path(command[1]).name)
        run_tool(*command, **options)

    monkeypatch.setattr(tools, "run_tool", record_and_run)
    site.build_site(tmp_path)
    assert set(programs) == {"esbuild"}
    assert read_files(tmp_path) == first

    monkeypatch.setattr(site, "collect_licences", lambda: run_tool("node", "--no-such-option"))
    with pytest.raises(InputError, match="no-such-option"):
        site.build_site(tmp_path)
    assert read_files(tmp_path) == first


def test_publishing_touches_only_its_own_files(tmp_path):
    (tmp_path / "notes.txt").write_bytes(b"mine")
    publish_files({"assets/old/a.js": b"1", "index.html": b"1"}, tmp_path)
    publish_files({"assets/new/a.js": b"2", "index.html": b"2"}, tmp_path)
    with pytest.raises(InputError, match=r"notes\.txt is not from a Playgrad build"):
        publish_files({"index.html": b"3", "notes.txt": b"3"}, tmp_path)
    visible_files = {name: data for name, data in read_files(tmp_path).items() if name[0] != "."}
    assert visible_files == {"notes.txt": b"mine", "index.html": b"2", "assets/new/a.js": b"2"}


def test_a_port_in_use(tmp_path, monkeypatch):
    with server.create_server(tmp_path, 0) as first:
        with pytest.raises(InputError, match="cannot be used"):
            server.create_server(tmp_path, first.server_port)
        monkeypatch.setattr(server, "DEFAULT_PORT", first.server_port)
        with server.create_server(tmp_path, None) as second:
            assert second.server_address[0] == "127.0.0.1"
            assert second.server_port != first.server_port


def test_the_server_sends_its_own_types_whatever_the_system_says(tmp_path, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    publish_files({"assets/hash/a.js": b"", "service-worker.js": b""}, tmp_path)
    with server.create_server(tmp_path, 0) as listener:
        threading.Thread(target=listener.serve_forever, args=[0.01], daemon=True).start()
        for path, caching in ("assets/hash/a.js", "immutable"), ("service-worker.js", "no-cache"):
            with urlopen(f"http://127.0.0.1:{listener.server_port}/{path}") as response:
                assert response.headers["Content-Type"] == "text/javascript"
                assert caching in response.headers["Cache-Control"]
        listener.shutdown()


def test_a_missing_node_is_named(tmp_path):
    environment = os.environ | {"PATH": str(tmp_path)}
    command = [sys.executable, ROOT / "build.py", "serve"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (result.returncode, "Node 26" in result.stderr) == (2, True)


@pytest.mark.skipif(os.name == "nt", reason="the stub programs are shell scripts")
def test_an_old_node_is_refused_with_its_version(tmp_path):
    for name in "node", "npm":
        write_shell_script(tmp_path / name, "echo v24.1.0")
    command, environment = [sys.executable, ROOT / "build.py"], os.environ | {"PATH": str(tmp_path)}
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 2
    assert result.stderr == "Playgrad needs Node 26 or newer, and this is v24.1.0.\n"


@pytest.mark.skipif(os.name == "nt", reason="the stub interpreter is a shell script")
def test_a_venv_is_reused_only_if_it_runs_the_same_python_version(tmp_path):
    is_venv_usable = runpy.run_path(shutil.copy(ROOT / "build.py", tmp_path))["is_venv_usable"]
    venv.create(tmp_path / ".venv", symlinks=True)
    assert not is_venv_usable()
    (next(tmp_path.glob(".venv/lib/*/site-packages")) / "pip").mkdir()
    assert is_venv_usable()
    (interpreter := tmp_path / ".venv/bin/python").unlink()
    assert not is_venv_usable()
    write_shell_script(interpreter, "echo '(3, 11)'")
    assert not is_venv_usable()


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")
def test_an_install_from_git_has_its_weights_and_serves_the_site(tmp_path):
    venv.create(tmp_path, with_pip=True)
    scripts = tmp_path / ("Scripts" if os.name == "nt" else "bin")
    subprocess.check_call([scripts / "pip", "install", "--quiet", f"git+{ROOT.as_uri()}"])
    output = subprocess.check_output([scripts / "playgrad", "fizzbuzz", "3", "5"], cwd=tmp_path)
    assert output.split() == [b"fizz", b"4", b"buzz"]

    package = next(tmp_path.glob("**/site-packages/playgrad"))
    tracked = ["git", "ls-tree", "-r", "--name-only", "HEAD", "pysrc", "web", "models"]
    names = subprocess.check_output(tracked, cwd=ROOT, text=True).split()
    missing = {name for name in names if not (package / name.removeprefix("pysrc/")).exists()}
    assert missing == {"web/.npmrc", "web/tsconfig.json"}

    command = [scripts / "playgrad", "serve", "--port", "0", "--dir", "site"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"http://\S+", process.stdout.readline())[0]
            assert b"Score sheet" in urlopen(f"{address}bowling.html").read()
        finally:
            process.terminate()
