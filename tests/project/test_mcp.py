"""`torchwhy mcp`, through the SDK's own client. `make mcp` installs the SDK."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import mcp
import pytest
from anyio.from_thread import start_blocking_portal
from support import COMMAND, DIAGNOSIS, ROOT, torchwhy, write

ERROR = "RuntimeError: mat1 and mat2 shapes cannot be multiplied (64x400 and 256x10)"
OLD = "import torch\nfrom torch._six import inf\n"
MANUAL = (ROOT / "docs/manual/coding-assistants.md").read_text()
SDK = {"PYTHONPATH": os.pathsep.join([str(Path(mcp.__file__).parents[1]), str(ROOT / "src")])}


class Assistant:
    """The SDK's client, for tests that are not asynchronous."""

    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def call(self, tool, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        (content,) = result.content
        return result.is_error, content.text

    def text(self, tool, **arguments):
        is_error, text = self.call(tool, **arguments)
        assert not is_error, text
        return text


@pytest.fixture(scope="module", params=["auto", "legacy"])
def assistant(request):
    """It starts the server as the manual configures it, with the newest protocol and the older."""
    configuration = json.loads(re.search(r"```json\n(.*?)```", MANUAL, re.DOTALL)[1])
    arguments = [*COMMAND[1:], *configuration["mcpServers"]["torchwhy"]["args"]]
    # On GitHub, a command prints annotations, which would break the protocol.
    env = os.environ | SDK | {"GITHUB_ACTIONS": "true"}
    server = mcp.StdioServerParameters(command=COMMAND[0], args=arguments, env=env)
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(mcp.Client(server, mode=request.param)) as client,
    ):
        yield Assistant(portal, client)


def test_the_tools_are_read_only_and_in_the_manual(assistant):
    tools = assistant.portal.call(assistant.client.list_tools).tools
    listed = re.findall(r"^\| `(\w+)` \| (.*?) \|", MANUAL, re.MULTILINE)
    assert {tool.name: [*tool.input_schema["properties"]] for tool in tools} == {
        name: re.findall(r"`(\w+)`", arguments) for name, arguments in listed
    }
    assert all(tool.annotations.read_only_hint and tool.description for tool in tools)


def test_explain_says_what_the_command_does(assistant):
    text = assistant.text("explain", text=ERROR)
    assert DIAGNOSIS in text
    assert text + "\n" == torchwhy("explain", ERROR).stdout


def test_explain_never_takes_its_text_for_a_file(assistant, tmp_path):
    assert DIAGNOSIS not in assistant.text("explain", text=str(write(tmp_path / "a.log", ERROR)))


def test_show_lists_the_sections_and_gives_one(assistant):
    whole = assistant.text("show", slug="https://example.org/answers/shapes/linear-shape-mismatch/")
    anchor = whole.rpartition("The ids of its sections: ")[2].split(", ")[0]
    section = assistant.text("show", slug=f"linear-shape-mismatch#{anchor}")
    assert len(section) < len(whole)
    assert section + "\n" == torchwhy("show", f"linear-shape-mismatch#{anchor}").stdout


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("torch.compile", "torch.compile was added in PyTorch 2.0."),
        (" torch.Tensor.mT\n", "is in every release"),
        ("nn.Relu", "Did you mean torch.nn.ReLU"),
        ("torch._six", "removed in PyTorch 2.0.\nWhat to write: torchwhy show torch-name-missing#private"),
        ("torchvision.io.read_video", "was removed in torchvision 0.26"),
    ],
)  # fmt: skip
def test_releases_says_which_have_a_name(assistant, name, words):
    assert words in assistant.text("releases", name=name)


def test_scan_reports_for_the_release_and_writes_nothing(assistant, tmp_path):
    files = [write(tmp_path / "a.py", OLD), write(tmp_path / "b é.py", "import torch\n(")]
    text = assistant.text("scan", path=str(tmp_path), torch="2.6")
    assert f"{files[0]}:2: The module torch._six was removed" in text
    assert "+from math import inf" in text
    assert f"{files[1]} was not scanned" in text
    assert "1 finding in 2 files, for PyTorch 2.6." in text
    assert assistant.text("scan", path=str(files[0]), torch="1.13").startswith("0 findings")
    assert sorted(tmp_path.iterdir()) == files


def test_a_long_scan_is_cut_and_says_so(assistant, tmp_path):
    text = assistant.text("scan", path=str(write(tmp_path / "a.py", OLD * 150)))
    assert text.count("a.py:") == 100
    assert "150 findings" in text
    assert "Only the first 100" in text


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("explain", {"text": " \n"}, "`text` is empty"),
        ("explain", {}, "Field required"),
        ("show", {"slug": 3}, "valid string"),
        ("show", {"slug": "linear-shape-mismach"}, "did you mean linear-shape-mismatch"),
        ("show", {"slug": "linear-shape-mismatch#none"}, "has no section 'none'; it has "),
        ("show", {"slug": "../../README.md"}, "no answer called"),
        ("releases", {"name": "F.relu"}, "write it in full"),
        ("releases", {"name": "torch.nn.Linear.weight"}, "ask for torch.nn.Linear"),
        ("scan", {"path": ""}, "`path` is empty"),
        ("scan", {"path": "gone.py"}, "gone.py: no such file"),
        ("scan", {"path": "a\0"}, "no such file"),
        ("scan", {"path": "a" * 5000}, "too long"),
        ("scan", {"path": os.devnull}, "neither a file nor a folder"),
        ("scan", {"path": __file__, "torch": "0.4"}, "give a release from 1.13"),
    ],
)
def test_bad_input_is_a_tool_error_that_names_its_cause(assistant, tool, arguments, cause):
    is_error, text = assistant.call(tool, **arguments)
    assert is_error
    assert cause in text


def test_it_ends_quietly_with_its_input():
    done = torchwhy("mcp", env=SDK, timeout=60)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_without_the_extra_it_gives_the_install_line():
    code = "import sys; sys.modules['mcp'] = None; from torchwhy.cli import main; sys.exit(main(['mcp']))"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert f'{sys.executable} -m pip install ".[mcp]"' in done.stderr
