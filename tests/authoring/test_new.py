"""The threads here are made up."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from support import answer, git, statuses, torchwhy, verify, write

from torchwhy.authoring.threads.messages import anonymous
from torchwhy.pages.answers import as_answer
from torchwhy.pages.reading import read_page

pytestmark = pytest.mark.usefixtures("project")
TITLE = 'Loading: why "no magic"?'
ERROR = "RuntimeError: no magic number in /home/asker7/my run/net.pt for asker7"
WORDING = "no magic number in {path} for {name}"
PROSE = "My secret prose."
URL = "https://forum.example/t/loading/7"
EXPORT = f"""# Loading: why \\"no magic\\"?

**URL:** <{URL}>\\
**Category:** Uncategorized

<div class="post-metadata">

**Author:** [@asker7](https://forum.example/u/asker7)

</div>

{PROSE} I get `{ERROR}` every time.
"""
COPIED = f"{TITLE}\n\n[asker7 (An Asker)]\n\n{PROSE}\n\n**{ERROR}**\n"


def thread_json(first, last, total):
    def post(number):
        code = f"<pre><code>{ERROR}\n</code></pre>" * (number == total)
        return {"id": number, "username": "asker7", "cooked": f"<p>{PROSE} {number}.</p>{code}"}

    posts = [post(number) for number in range(first, min(last, total) + 1)]
    return {"title": TITLE, "posts_count": total, "post_stream": {"posts": posts}}


def new(*arguments):
    return torchwhy("new", "no-magic", "--topic", "checkpoints", *arguments)


def drafted(project):
    return as_answer(read_page(project / "docs/answers/checkpoints/no-magic.md"))


def threads_wordings(draft):
    example, *others = (wording.text for wording in draft.errors)
    assert example.startswith("outer: ")
    return others


@pytest.fixture
def forum():
    """45 posts, though it claims 50; 20 a page; 429 at first; past the end, the last page."""
    seen = []

    class Discourse(BaseHTTPRequestHandler):
        def do_GET(self):
            address = urlsplit(self.path)
            page = int(parse_qs(address.query).get("page", ["1"])[0])
            seen.append(self.path)
            if "busy" in self.path or seen.count(self.path) == 1:
                self.reply(429, {"Retry-After": "0"})
            elif address.path != "/t/loading/7.json":
                self.reply(404, {})
            elif page > 3:
                self.reply(301, {"Location": f"{address.path}?page=3"})
            else:
                document = thread_json(20 * page - 19, 20 * page, 45) | {"posts_count": 50}
                self.reply(200, {}, json.dumps(document).encode())

        def reply(self, status, headers, body=b""):
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Discourse) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize(
    ("content", "url"),
    [
        (EXPORT, URL),
        (EXPORT.replace("\n", "\r\n").encode("utf-8-sig"), URL),
        (COPIED, ""),
        (COPIED.encode("utf-16"), ""),
        (json.dumps(thread_json(1, 20, 2)), ""),
    ],
    ids=["export", "export-crlf-bom", "copied", "copied-utf16", "json"],
)
def test_a_saved_thread_gives_its_title_source_and_error_and_no_more(project, content, url):
    assert new("--from", write("thread.txt", content)).returncode == 0
    draft = drafted(project)
    assert (draft.title, draft.sources[0].url) == (TITLE, url)
    assert threads_wordings(draft) == [WORDING]
    assert PROSE.encode() not in draft.page.source
    assert PROSE in (project / "notes/no-magic.md").read_text()
    git(project, "init", "--quiet")
    assert "notes" not in git(project, "status", "--short")


@pytest.mark.parametrize(
    ("line", "mark"),
    [
        ("ValueError: no magic number here", 'raises="ValueError"'),
        ("a.py:3: UserWarning: no magic number here", 'warns="UserWarning"'),
        ("  what():  no magic number here", "fails"),
    ],
)
def test_a_bare_traceback_is_no_title_and_check_says_how_to_mark_its_error(project, line, mark):
    new("--from", write("t.txt", f"Traceback (most recent call last):\n{line}\n"))
    assert drafted(project).title.startswith("TODO")
    assert f"with a mistake marked {mark}, or remove it" in torchwhy("check").stdout


@pytest.mark.parametrize(
    ("header", "ending", "is_partial"),
    [
        ("**Posts on this page:** 7\\\n**Page:** 1", "", False),
        ("**Posts on this page:** 20\\\n**Page:** 1", "", True),
        ("**Page:** 2", "", True),
        ("**Page:** 1", f"[Next page]({URL}.md?page=2)", True),
    ],
)
def test_it_warns_of_an_exports_further_pages(header, ending, is_partial):
    export = EXPORT.replace("**Category:** Uncategorized", header) + ending
    assert ("further pages" in new("--from", write("t.md", export)).stderr) == is_partial


def test_a_name_that_the_export_escapes_is_removed(project):
    export = EXPORT.replace("@asker7", "@an\\_asker").replace("asker7", "an_asker")
    new("--from", write("t.md", export))
    assert threads_wordings(drafted(project)) == [WORDING]


@pytest.mark.parametrize("path", ["/t/loading/7/31?u=sharer", "/n/loading/7"])
def test_a_fetched_thread_has_every_post_once(project, forum, path):
    assert new("--from", forum + path).returncode == 0
    draft = drafted(project)
    assert draft.sources[0].url == f"{forum}/t/loading/7"
    assert threads_wordings(draft) == [WORDING]
    assert (project / "notes/no-magic.md").read_text().count(PROSE) == 45


@pytest.mark.parametrize(
    ("path", "cause"), [("/t/gone/1", "404"), ("/t/busy/1", "429"), ("/latest", "not a Discourse")]
)
def test_a_failed_fetch_says_why_and_writes_nothing(project, forum, path, cause):
    done = new("--from", forum + path)
    assert done.returncode == 2
    assert cause in done.stderr
    assert not list(project.rglob("*.md"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("{", "not valid JSON"),
        ("{}", "not a Discourse"),
        ("<html>", "web page"),
        (b"A title\ncaf\xe9", "thread.txt:2: this is not UTF-8"),
    ],
)
def test_a_bad_file_says_why(content, cause):
    done = new("--from", write("thread.txt", content))
    assert done.returncode == 2
    assert cause in done.stderr


def test_a_draft_fails_check():
    new()
    done = torchwhy("check")
    assert done.returncode == 1
    assert "still a draft" in done.stdout


def test_a_page_is_never_overwritten_nor_its_slug_reused():
    page = write("docs/answers/other/no-magic.md", "Mine.")
    assert new().returncode == 2
    assert page.read_text() == "Mine."


@pytest.mark.parametrize("arguments", [["../x"], ["Upper"], ["index"], ["a", "--topic", "../b"]])
def test_bad_names_are_refused(arguments):
    assert torchwhy("new", *arguments).returncode == 2


def test_it_warns_of_a_page_that_covers_the_error():
    errors = [{"text": "no magic number in {file}", "reported": "1.x"}]
    write("docs/answers/checkpoints/corrupt.md", answer(errors=errors))
    assert "corrupt.md already covers" in new("--from", write("t.txt", COPIED)).stderr


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r'loading "C:\Users\An Asker\x.dll" failed', 'loading "{path}" failed'),
        ("at ~/code/x.py, and /data/asker/y.py too", "at {path}, and {path} too"),
        ("mail a@b.example", "mail {name}"),
        ("input/output of torch/script.h", "input/output of torch/script.h"),
    ],
)
def test_paths_and_people_are_removed(text, expected):
    assert anonymous(text, []) == expected


def test_the_example_runs_as_it_is_written(project):
    assert new().returncode == 0
    status, results = verify(drafted(project).page.path, "--target", "cpu")
    assert (status, statuses(results)) == (0, ["passed", "passed"])


def without_draft_marks(project):
    new()
    path = drafted(project).page.path
    text = re.sub(r"(?s)<!--.*?-->", "", path.read_text())
    return write(path, text.replace("TODO: ", ""))


def test_without_its_marks_the_example_is_refused_part_by_part(project):
    without_draft_marks(project)
    done = torchwhy("check")
    parts = re.findall(r"this is still the example's (\w+);", done.stdout)
    assert parts == ["wording", "diagnosis", "heading", "id", "mistake", "edit"]
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "1 page checked, 6 problems")


def test_a_page_that_follows_the_example_passes(project):
    path = without_draft_marks(project)
    text = path.read_text().replace("example-cause", "batch").replace("torch.outer", "torch.trace")
    text = text.replace(
        "outer: Expected 1-D argument {name}, but got {dims}-D", "got tensor with dim {dims}"
    )
    write(path, text.replace("[[2, 3]]", "[[[2, 3], [4, 5]]]").replace(", amounts)", ")"))
    assert verify(path, "--update", "--target", "cpu")[0] == 0
    assert torchwhy("check").stdout == "1 page checked, 0 problems\n"


def test_an_undeclared_error_says_how_to_declare_it():
    page = write("a.md", "```python\nimport json\njson.loads('')\n```\n")
    assert 'mark it raises="JSONDecodeError"' in torchwhy("verify", page, "--target", "cpu").stdout
