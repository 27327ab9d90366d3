"""A dozen of the real answers as a project of their own, which builds in seconds."""

import os
import re
import shutil
import subprocess
import sys

from name_table import NAMES
from support import ROOT, result_for, write

from torchwhy.history.files import history_dir
from torchwhy.pages.reading import read_page
from torchwhy.results.files import save
from torchwhy.site.demand import demand_file

REPOSITORY = "https://github.com/example/example"
SLUGS = (
    *("linear-shape-mismatch", "cuda-vs-cuda-0", "cuda-vs-to", "clone-keeps-device"),
    *("device-mismatch", "freeze-layers", "why-zero-grad", "load-cuda-checkpoint-on-cpu"),
    *("loss-broadcast-warning", "backward-twice", "does-not-require-grad", "grad-is-none"),
    "torch-name-missing",
)


def copy_project(root):
    answers = [next(ROOT.glob(f"docs/answers/*/{slug}.md")) for slug in SLUGS]
    pages = [ROOT / "docs/index.md", *ROOT.glob("docs/manual/*.md"), *answers]
    for folder in ("snippets", "docs/notebooks"):
        shutil.copytree(ROOT / folder, root / folder)
    for slug in SLUGS:
        write(root / f"search/{slug}.txt", (ROOT / f"search/{slug}.txt").read_bytes())
    shutil.copy(ROOT / "mkdocs.yml", root)
    write(demand_file(root), "device-mismatch\t9\nfreeze-layers\t7\ncuda-vs-to\t2\n")
    kept = {page.stem for page in pages} | {"status", "errors", "changes"}

    def unlinked(link):
        return link[0] if link[2] in kept else link[1]

    for page in pages:
        link = r"\[([^\]]+)\]\((?:[\w./-]*/)?([\w-]+)\.md(?:#[^)]*)?\)"
        write(root / page.relative_to(ROOT), re.sub(link, unlinked, page.read_text()))
    on_cuda = read_page(next(root.glob("docs/answers/*/cuda-vs-to.md"))).snippets
    save([result_for(snippet, target="sim") for snippet in on_cuda], root / "results")
    NAMES.write(history_dir(root))
    return root


def build(root, folder, env):
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "-d", folder]
    done = subprocess.run(command, cwd=root, env=os.environ | env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    return folder
