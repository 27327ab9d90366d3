"""Cells into a notebook's file, the same in every build."""

from collections.abc import Sequence

import nbformat

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}

Cell = dict[str, object]


def markdown_cell(text: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": text}


def code_cell(code: str, **metadata: object) -> Cell:
    """Return a cell that has not run, and so has no output."""
    unrun: Cell = {"execution_count": None, "outputs": []}
    return {"cell_type": "code", "metadata": metadata, "source": code, **unrun}


def ipynb(cells: Sequence[Cell], **metadata: object) -> bytes:
    """Return the file. Raise `nbformat.ValidationError` if the format does not allow a cell."""
    notebook = nbformat.from_dict(
        {
            "nbformat": 4,
            "nbformat_minor": 5,
            "metadata": {"kernelspec": KERNEL, **metadata},
            "cells": [{**cell, "id": f"cell-{number}"} for number, cell in enumerate(cells, 1)],
        }
    )
    nbformat.validate(notebook)
    return f"{nbformat.v4.writes(notebook)}\n".encode()
