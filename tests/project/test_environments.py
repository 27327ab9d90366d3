"""environments.toml, and all that is derived from it."""

import json
import shutil
import subprocess
import sys
from itertools import combinations

import pytest
from support import ROOT, fence, page_of, result_for, write

from torchwhy.environments import canonical, catalogue, read_catalogue
from torchwhy.errors import UsageError
from torchwhy.releases import history_environments
from torchwhy.results.files import save

SMALL = """\
[packages]
Pillow = "13.0.0"
[modules]
PIL = "pillow"
[environments.current]
torch = "2.16.0"
role = "supported"
builds = ["cuda", "cpu"]
packages = { torchvision = "0.29.2" }
[environments.previous]
torch = "2.9.1"
role = "supported"
builds = ["cpu"]
[environments."1.13"]
torch = "1.13.1"
role = "history"
builds = ["cuda"]
python = "3.10"
sets = ["old"]
packages = { numpy = "1.24.4" }
[sets.old]
numpy = "1.26.4"
scipy = "1.11.4"
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_environment_gets_its_own_packages(tmp_path, encoding):
    read = read_catalogue(write(tmp_path / "e.toml", SMALL.replace("\n", "\r\n").encode(encoding)))
    assert {e.folder: e.requirements for e in read.environments.values()} == {
        ".venv": ["torch==2.16.0", "pillow==13.0.0", "torchvision==0.29.2"],
        ".venv-previous": ["torch==2.9.1", "pillow==13.0.0"],
        ".venv-1.13": ["torch==1.13.1", "numpy==1.24.4", "scipy==1.11.4"],
    }
    assert read.modules == {"PIL": "pillow", "torchvision": "torchvision"}
    assert (read.promised("2.9.1"), read.promised("1.13.1")) == ({"pillow"}, set())


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"2.16.0"', "2.16", "environments.current.torch must be a whole release"),
        ('"2.16.0"', '"2.16.0', "line 6"),
        ('"13.0.0"', '">=13"', "packages.Pillow must be one version"),
        ("Pillow =", '"--index-url" =', "not the name of a package"),
        ("Pillow =", "torch =", "not the name of a package besides torch"),
        ("[modules]", 'pillow = "1"\n[modules]', "has pillow twice"),
        ('"pillow"', '"pilow"', "modules.PIL names 'pilow'"),
        ('"history"', '"old"', "environments.1.13.role"),
        ('["old"]', '["older"]', "environments.1.13.sets must list tables under [sets]: old"),
        ('"3.10"', "3.10", "environments.1.13.python"),
        ('["cpu"]', '"cpu"', "environments.previous.builds"),
        ("builds", "build", "unknown key `build`"),
        ("[packages]", "[package]", "unknown key `package`"),
        ("environments.current", "environments.new", "there must be an [environments.current]"),
        ("environments.previous", 'environments."../x"', "a name is letters and digits"),
        ('{ numpy = "1.24.4" }', '["numpy"]', "environments.1.13.packages must be a table"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, cause):
    with pytest.raises(UsageError, match=r"e\.toml") as raised:
        read_catalogue(write(tmp_path / "e.toml", SMALL.replace(old, new, 1)))
    assert cause in str(raised.value)


def test_the_history_has_one_environment_for_each_minor_release(tmp_path):
    twin = '[environments.twin]\ntorch = "2.9.0"\nrole = "history"\nbuilds = ["cuda"]\n'
    read = read_catalogue(write(tmp_path / "e.toml", SMALL + twin))
    assert [each.name for each in history_environments(read).values()] == [
        "current",
        "twin",
        "1.13",
    ]


def test_one_edit_moves_the_releases_and_the_matrix(project):
    for folder in ("src", "scripts"):
        shutil.copytree(ROOT / folder, project / folder)
    write("environments.toml", SMALL)

    def printed(*arguments):
        return subprocess.check_output([sys.executable, "-S", *arguments], text=True).strip()

    jobs = [tuple(job.values()) for job in json.loads(printed("scripts/matrix.py", "jobs"))]
    assert jobs == [("current", "cuda", ".venv"), ("current", "cpu", ".venv"), ("previous", "cpu", ".venv-previous")]  # fmt: skip
    assert printed("scripts/matrix.py", "others") == "previous"
    code = (
        "import sys; sys.path[0] = 'src'; from torchwhy.releases import *; print(SUPPORTED, OLDEST)"
    )
    assert printed("-c", code) == "('2.16.0', '2.9.1') 2.9.1"
    refused = subprocess.run([sys.executable, "scripts/install.py", "oldest"], capture_output=True)
    assert b"no environment `oldest`; it has current, previous, 1.13" in refused.stderr


def test_no_version_is_pinned_in_two_ways():
    def pins(name):
        lines = (ROOT / "requirements" / name).read_text().splitlines()
        return [line.split()[0].split("==") for line in lines if "==" in line]

    snippets, tools = dict(pins("snippets.txt")), dict(pins("tools.txt"))
    for one, other in combinations([snippets, tools, dict(pins("mcp.txt"))], 2):
        assert all(one[name] == other[name] for name in one.keys() & other.keys())
    assert not {*map(canonical, snippets | tools)} & {"torch", *catalogue().modules.values()}


@pytest.mark.parametrize("lost", [None, 0, 1, -1])
def test_a_lost_shard_stops_the_deployment_and_a_failed_snippet_does_not(project, lost):
    needs = ("linux", "cuda", "real-gpu")
    page = page_of("".join(fence("pass", f'python {{needs="{n}"}}') for n in needs), "docs/a.md")
    outcomes = [("cpu", "failed"), ("sim", "passed"), ("cpu", "not-run")]
    results = [
        result_for(snippet, target=target, status=status, torch=e.release, build=build)
        for e in catalogue().supported
        for build in (b.replace("cuda", "cu132") for b in e.builds)
        for snippet, (target, status) in zip(page.snippets, outcomes, strict=True)
    ]
    if lost is not None:
        del results[lost]
    save(results, project / "results")
    command = [sys.executable, ROOT / "scripts/require_results.py", "results"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == (lost is not None)
    assert ("no result for 1 snippet, such as docs/a.md:" in done.stderr) == (lost is not None)
