"""Fits mkdocs-jupyter's pages to the site, and makes the notebooks that readers download."""

import re
from importlib import metadata
from pathlib import Path
from urllib.parse import urljoin

import jupytext

from torchwhy.hashing import digest
from torchwhy.locations import cache_dir
from torchwhy.site.figures import figure_size
from torchwhy.site.runnable.ipynb import KERNEL
from torchwhy.site.templating import render

# Matplotlib's own, which a notebook's plots are drawn at.
_DOTS_PER_INCH = 100
_PLOT = re.compile(r'<img\b[^>]*?\bsrc="(data:image/png;base64,([^"]+))"[^>]*>')
_SITE_LINK = re.compile(r"\[([^\]]+)\]\((\.\./[^)]+)\)")


def _installed(name: str) -> str:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return ""


def cache_folder(docs: Path, *, executed: bool) -> Path:
    """Return a cache for this setting: mkdocs-jupyter ignores versions, and drops unused files."""
    versions = [_installed(name) for name in ("torch", "numpy", "matplotlib", "mkdocs-jupyter")]
    names = sorted(path.name for path in docs.glob("notebooks/*.py"))
    return cache_dir() / "notebooks" / digest(versions, names, executed)


def page_html(html: str, source: Path, *, executed: bool) -> str:
    """Return the page with where it ran, and without 600 KB of styles and outside scripts."""
    body = html[html.index('<div class="jupyter-wrapper">') :]
    body = re.sub(r"<(script|clipboard-copy)\b.*?</\1>", "", body, flags=re.DOTALL)
    body = re.sub(r'<div class="clipboard-copy-txt".*?</div>', "", body, flags=re.DOTALL)
    body = body.replace('class="highlight-ipynb', 'class="highlight').replace(' tabindex="0"', "")
    body = re.sub(r'(<div class="highlight[^>]*><pre>)(.*?)</pre>', _as_code, body, flags=re.DOTALL)
    # Material's copy button makes a CSS selector of the cell's id, where `=` is an error.
    body = body.replace(' id="cell-id=', ' id="cell-')
    if executed:
        body = _with_described_plots(body, source)
    torch = _installed("torch")
    return render("notebook.html", body=body, name=source.stem, ran=executed, torch=torch)


def _as_code(found: re.Match[str]) -> str:
    """Return a cell as `pre > code`, which Material styles and gives a copy button."""
    return f"{found[1]}<code>{found[2]}</code></pre>"


def _with_described_plots(body: str, source: Path) -> str:
    cells = jupytext.read(source).cells
    texts = [cell.metadata["figure"] for cell in cells if "figure" in cell.metadata]
    if len(texts) != len(_PLOT.findall(body)):
        raise ValueError(f'{source}: start each cell that plots with # %% figure="What it shows"')

    def described(found: re.Match[str]) -> str:
        size = figure_size(found[2], _DOTS_PER_INCH)
        return render("plot.html", address=found[1], description=texts.pop(0), size=size)

    return _PLOT.sub(described, body)


def as_ipynb(source: Path, page_url: str) -> bytes:
    """Return the notebook without outputs. Its links lead to the site if that has an address."""
    notebook = jupytext.read(source)
    notebook.metadata = {"kernelspec": KERNEL}

    def absolute(link: re.Match[str]) -> str:
        return f"[{link[1]}]({urljoin(page_url, link[2])})" if page_url else link[1]

    for number, cell in enumerate(notebook.cells, 1):
        cell.id = f"cell-{number}"  # not random, so that builds are repeatable
        if cell.cell_type == "markdown":
            cell.source = _SITE_LINK.sub(absolute, cell.source)
    return str(jupytext.writes(notebook, fmt="ipynb")).encode()
