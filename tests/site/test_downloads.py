"""What a reader takes away runs."""

import io
import os
import re
import subprocess
import sys
import zipfile

import pytest
from real_answers import real_answers
from support import fence, page_of, write

from torchwhy.site.downloads import download_content

pytestmark = pytest.mark.usefixtures("project")


def bash(*arguments):
    env = {"PATH": f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"}
    return subprocess.check_output(["bash", *arguments], env=env, text=True)


def unzipped(snippet):
    bundle = zipfile.ZipFile(io.BytesIO(download_content(snippet, 1)))
    bundle.extractall("un zipped")
    return bundle


def test_a_download_is_the_complete_program():
    raises = fence("n = 1\n1 / 0", 'python {raises="ZeroDivisionError"}')
    files = fence("print('file')", 'python {file="a b.py" continues}')
    page = page_of(
        raises + fence("print(n)", "python {continues}") + files + fence("python a*.py", "bash {continues}")
    )  # fmt: skip
    printed = "ZeroDivisionError: division by zero\n1\n"
    program = write("program.py", download_content(page.snippets[1], 2))
    assert subprocess.check_output([sys.executable, program], text=True) == printed
    unzipped(page.snippets[2])
    assert bash("un zipped/demo_page_1/run.sh") == printed + "file\n"


def test_a_zip_has_instructions_and_runs_twice_though_it_uses_up_its_files():
    write("snippets/in.txt", "data\n")
    page = page_of(
        fence("echo own", 'bash {file="run.sh" data="snippets/in.txt"}')
        + fence("mkdir out; mv in.txt out; cat out/in.txt; bash run.sh", "bash {continues}")
    )
    assert b"bash run.sh" in unzipped(page.snippets[0]).read("demo_page_1/README.txt")
    assert [bash("un zipped/demo_page_1/run.sh") for _ in range(2)] == ["data\nown\n"] * 2


def test_a_zip_replaces_no_file_of_the_project_that_it_is_unpacked_and_run_in():
    own = [write(f"un zipped/{name}", "mine") for name in ("train.py", "run.sh", "README.txt")]
    page = page_of(
        fence("print(1)", 'python {file="train.py"}') + fence("python train.py", "bash {continues}")
    )
    unzipped(page.snippets[0])
    assert bash("-c", "cd 'un zipped' && bash demo_page_1/run.sh") == "1\n"
    assert [path.read_text() for path in own] == ["mine"] * 3


def test_a_cpp_download_builds_with_the_command_that_it_carries():
    code = '#include <c10/core/Device.h>\n#include <cstdio>\nint main() { puts(c10::Device("cpu").str().c_str()); }'
    content = download_content(page_of(fence(code, "cpp")).snippets[0], 3)
    write("snippet-3.cpp", content)
    own = write("main", "mine")
    assert bash("-c", re.search(r"(?s):\n\n(.*?)\*/", content.decode())[1]) == "cpu\n"
    assert own.read_text() == "mine"


def test_no_answer_continues_a_snippet_that_raises():
    """Copied in order into one program, the second would never be reached."""
    assert [
        f"{answer.slug}:{snippet.line}"
        for answer in real_answers()
        for snippet in answer.page.snippets
        if snippet.language == "python" and any(s.options.raises for s in snippet.lineage[:-1])
    ] == []
