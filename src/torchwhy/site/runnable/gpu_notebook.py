"""The notebook that runs `gpu-evidence` on a hosted GPU, and the archive that it runs it from."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import jupytext

from torchwhy.environments import FILE_NAME
from torchwhy.pages.answers import Answer
from torchwhy.results.stored import StoredResults
from torchwhy.site.downloads import zipped
from torchwhy.site.runnable.ipynb import code_cell, ipynb, markdown_cell
from torchwhy.site.templating import render
from torchwhy.verify.runnable import uses_gpu

# Both lie beside the status page.
NOTEBOOK, ARCHIVE = "torchwhy-gpu.ipynb", "torchwhy-gpu.zip"
_FOLDER = "status/"
_PACKAGE = Path(__file__).resolve().parents[2]


def answers_for_a_gpu(answers: Sequence[Answer]) -> list[Answer]:
    return [answer for answer in answers if any(map(uses_gpu, answer.page.snippets))]


def has_met_a_gpu(answers: Sequence[Answer], stored: StoredResults) -> bool:
    snippets = (snippet for answer in answers for snippet in answer.page.snippets)
    return any(run.target == "cuda" for snippet in snippets for run in stored.runs(snippet))


def gpu_files(
    answers: Sequence[Answer], stored: StoredResults, site_url: str, repository_url: str
) -> Iterator[tuple[str, bytes]]:
    """Yield the notebook and the archive, unless no answer uses a GPU."""
    if not (chosen := answers_for_a_gpu(answers)):
        return
    text = render(
        "gpu_notebook.txt",
        archive=ARCHIVE,
        site_url=site_url and site_url + _FOLDER,
        repository_url=repository_url,
        has_met_a_gpu=has_met_a_gpu(answers, stored),
    )
    cells = [
        (code_cell if cell.cell_type == "code" else markdown_cell)(cell.source)
        for cell in jupytext.reads(text, fmt="py:percent").cells
    ]
    # With this, Colab asks for a GPU by itself.
    yield _FOLDER + NOTEBOOK, ipynb(cells, accelerator="GPU")
    yield _FOLDER + ARCHIVE, zipped(dict(sorted([*_program(), *_pages(chosen)])))


def _program() -> Iterator[tuple[str, bytes]]:
    """Yield the package as a checkout has it. The wheel would need libraries to be installed."""
    for path in _PACKAGE.rglob("*"):
        name = path.relative_to(_PACKAGE)
        if path.is_file() and name.parts[0] != "site" and "__pycache__" not in name.parts:
            yield f"src/torchwhy/{name.as_posix()}", path.read_bytes()
    for path in (_PACKAGE.parents[1] / name for name in (FILE_NAME, "LICENSE")):
        if path.exists():
            yield path.name, path.read_bytes()
    yield "mkdocs.yml", b""  # it marks the folder that includes start from


def _pages(answers: Sequence[Answer]) -> Iterator[tuple[str, bytes]]:
    """Yield the pages with their includes and data, unchanged, so that each hash is the site's."""
    for page in (answer.page for answer in answers):
        data = (path for step in page.steps for path in step.data)
        for path in (page.path, *page.includes, *data):
            yield path.resolve().relative_to(page.root.resolve()).as_posix(), path.read_bytes()
