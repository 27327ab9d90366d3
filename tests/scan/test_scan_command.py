"""`torchwhy scan`, as a reader calls it."""

import errno
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from support import ROOT, torchwhy, write

from torchwhy.scan.scanner import scan_paths

OLD = "import torch\n\n# caf\u00e9\nfrom torch._six import inf\nfrom torch._six import nan\n"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def notebook(*cells):
    rows = [{"cell_type": kind, "source": text.splitlines(keepends=True)} for kind, text in cells]
    return json.dumps({"nbformat": 4, "cells": rows})


def test_each_line_is_named_and_the_fix_is_shown_once():
    write("code/a.py", OLD)
    done = torchwhy("scan", "code", "--report", "found.json")
    assert done.returncode == 1
    assert "code/a.py:4: The module torch._six was removed" in done.stdout
    assert done.stdout.count("+from math import inf") == 1
    assert "2 findings in 1 file, for PyTorch 2.16." in done.stdout
    first, _ = json.loads(Path("found.json").read_text())["findings"]
    assert first | {"message": ""} == {
        "path": "code/a.py", "line": 4, "rule": "missing-name", "message": "",
        "slug": "torch-name-missing", "anchor": "private", "cell": None,
    }  # fmt: skip


def test_the_release_can_be_chosen():
    write("a.py", OLD)
    assert torchwhy("scan", "--torch", "1.13.1", "a.py").returncode == 0
    done = torchwhy("scan", "--torch", "0.4", "a.py")
    assert (done.returncode, "from 1.13 to 2.16" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    "content",
    [OLD.encode("utf-8-sig"), OLD.replace("\n", "\r\n").encode(), ("# coding: cp1252\n" + OLD.replace("\n\n", "\n")).encode("cp1252")],
    ids=["mark", "crlf", "cp1252"],
)  # fmt: skip
def test_a_file_as_windows_saves_it(content):
    Path("a.py").write_bytes(content)
    assert "a.py:4: The module torch._six" in torchwhy("scan", "a.py").stdout


def test_a_file_that_cannot_be_read_is_named_and_the_rest_is_scanned():
    write("a.py", "import torch\nx.cuda(async=True)\n")
    write("b.IPYNB", '{"worksheets": []}')
    write("c.py", "import torch\n" + "(" * 5000)
    Path("d.py").write_bytes(OLD.replace("\u00e9", "e").encode("utf-16-le"))
    write("e.py", OLD)
    done = torchwhy("scan", ".")
    named = [line.split()[1] for line in done.stderr.splitlines()]
    assert named == ["a.py", "b.IPYNB", "c.py", "d.py"]
    assert "a.py was not scanned: line 2: invalid syntax" in done.stderr
    assert "e.py:4" in done.stdout
    assert done.stdout.endswith("All or part of 4 files could not be read.\n")


def test_a_notebooks_cells_share_their_imports():
    cells = [
        ("code", "!pip install torch\nimport torch as t\nx = t.ones(2)\nx.unsqueeze(0)"),
        ("markdown", "t.Relu"),
        ("code", "%%bash\nt.Relu"),
        ("code", "not Python at all"),
        ("code", "%%time\nif x:\n    %time f(x)\nt.nn.Relu()"),
    ]
    write("a.ipynb", notebook(*cells))
    done = torchwhy("scan", "a.ipynb")
    assert "a.ipynb:cell 5:4: torch.nn.Relu is in no release" in done.stdout
    assert "1 finding in" in done.stdout
    assert "cell 4 of a.ipynb was not scanned" in done.stderr


def test_environments_and_hidden_folders_are_left_out():
    for folder in ("env", ".git", "lib/site-packages"):
        write(f"{folder}/a.py", OLD)
    write("env/pyvenv.cfg", "")
    assert torchwhy("scan", ".").returncode == 0
    assert torchwhy("scan", "env/a.py").returncode == 1


def test_a_file_that_is_given_twice_is_scanned_once():
    path = write("code/a.py", OLD)
    scanned = scan_paths([Path("."), path, path.absolute()], "2.16")
    assert (scanned.files, len(scanned.findings)) == (1, 2)


@pytest.mark.posix
def test_a_folder_that_may_not_be_entered_is_named_and_the_rest_is_scanned(monkeypatch):
    write("closed/a.py", OLD)
    write("open/a.py", OLD)

    def refusing(function, start):  # no mode would keep out root
        def call(path, *arguments, **options):
            if str(path).removeprefix("./").startswith(start):
                raise PermissionError(errno.EACCES, "Permission denied", str(path))
            return function(path, *arguments, **options)

        return call

    monkeypatch.setattr(os, "stat", refusing(os.stat, "closed/"))
    monkeypatch.setattr(os, "scandir", refusing(os.scandir, "closed"))
    scanned = scan_paths([Path(".")], "2.16")
    assert [Path(finding.path) for finding in scanned.findings] == [Path("open/a.py")] * 2
    assert [sentence.partition(":")[0] for sentence in scanned.unread] == ["closed was not scanned"]


def test_bad_paths_are_refused_and_nothing_is_lost():
    write("a.py", OLD)
    write("b.py", OLD)
    assert "c.py: no such file" in torchwhy("scan", "a.py", "c.py").stderr
    assert torchwhy("scan", "--report", "a.py", "b.py").returncode == 2
    assert Path("a.py").read_text() == OLD


def test_on_github_a_finding_annotates_its_line():
    write("a,b.py", OLD)
    done = torchwhy("scan", "a,b.py", env={"GITHUB_ACTIONS": "true"})
    assert "::error file=a%2Cb.py,line=4::The module torch._six" in done.stdout


def test_it_imports_neither_pytorch_nor_the_readers_code():
    write("a.py", OLD + "open('ran', 'w')\n")
    code = "import sys; from torchwhy.cli import main; main(['scan', 'a.py']); print('torch' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.endswith("False\n")
    assert not Path("ran").exists()


def test_the_pre_commit_hook_calls_it():
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    write("a.py", OLD)
    assert torchwhy(*hook["entry"].split()[1:], "a.py").returncode == 1


def test_explain_points_to_scan_for_a_source_file():
    write("a.py", OLD)
    assert "`torchwhy scan` reads it" in torchwhy("explain", "a.py").stderr
