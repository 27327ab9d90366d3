import subprocess
import sys
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest
from support import ROOT, answer, write

# In place of the installer, a step that waits for the test.
SERVE = f"""
import sys
sys.path.insert(0, {str(ROOT)!r})
from scripts import serve
serve.main("127.0.0.1", 0, [sys.executable, "-c", "input()"], [*serve.VERIFY, "--target", "cpu"])
"""


def test_the_site_is_up_before_anything_has_run_and_then_shows_what_did(project):
    pages = "index.md, Answers: x, errors.md, changes.md, status.md, manual/verification.md"
    inherited = f"INHERIT: {ROOT / 'mkdocs.yml'}\nplugins: [torchwhy]\nwatch: []"
    write("mkdocs.yml", f"{inherited}\nnav: [{pages}]")
    write("docs/index.md", "# Home")
    write("docs/manual/verification.md", "# Verification")
    write("docs/answers/t/a.md", answer())
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", SERVE], **pipes) as server:
        try:
            url = next(line for line in server.stdout if line.startswith("Serving on")).split()[-1]
            assert b"Ran on" not in urlopen(url + "answers/t/a/").read()
            with pytest.raises(HTTPError) as missing:
                urlopen(url + "nowhere/")
            assert b"tw-paste" in missing.value.read()
            print(file=server.stdin, flush=True)
            assert next(line for line in server.stdout if "Still" in line).startswith("Verified")
            assert b"Ran on CPU" in urlopen(url + "answers/t/a/").read()
        finally:
            server.kill()
