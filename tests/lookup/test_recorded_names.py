"""The committed record of names, held to the installed PyTorch."""

import gzip
import json
import re
import subprocess
import sys

import pytest
from name_cases import lacks, no_module
from support import ROOT

from torchwhy import explain
from torchwhy.history.files import history_dir
from torchwhy.history.names import Names
from torchwhy.lookup.index.build import build_group
from torchwhy.lookup.index.names import ONLY_RAISE
from torchwhy.release_numbers import release_key, series

MODULES = ("torch", "torch.Tensor", "torch.nn", "torch.nn.functional", "torch.jit", "torch.optim")
# For each name, whether the installed release has it; and whether calling it is refused.
PROBE = """
import json, pkgutil, sys, torch
paths, retired = json.load(sys.stdin)
def has(path):
    try:
        pkgutil.resolve_name(path)
    except (AttributeError, ImportError):
        return False
    return True
def refuses(path):
    try:
        pkgutil.resolve_name(path)(*[torch.eye(2)] * (1 + path.endswith(("solve", "lstsq"))))
    except RuntimeError as error:
        return "is now removed" in str(error)
print(json.dumps([torch.__version__, [*filter(has, paths)], [*filter(refuses, retired)]]))
"""


@pytest.fixture(scope="module")
def names():
    return Names.read(history_dir(ROOT))


@pytest.mark.parametrize(
    ("paste", "anchor", "said"),
    [
        (lacks("torch.nn.functional.scaled_dot_product_attention"), "too-old", "was added in PyTorch 2.0."),
        (no_module("torch._six"), "private", "was removed in PyTorch 2.0."),
        ("torch.optim.RMSProp", "misspelt", "Did you mean torch.optim.RMSprop?"),
        (lacks("torch.utils.model_zoo"), "not-imported", "import torch.utils.model_zoo"),
        (lacks("torch.rfft"), "removed", "Did you mean torch.fft.rfft?"),
    ],
)  # fmt: skip
def test_well_known_names(paste, anchor, said):
    best = explain(paste).matches[0]
    assert (best.slug, best.anchor, best.exact) == ("torch-name-missing", anchor, True)
    assert best.diagnosis.endswith(said)
    assert best.fix


def claimed(diagnosis, releases):
    """The releases that have the name, by what the sentence says."""
    if found := re.search(r"was (added|removed) in PyTorch (\d+\.\d+)\.", diagnosis):
        later = {r for r in releases if release_key(r) >= release_key(found[2])}
        return later if found[1] == "added" else set(releases) - later
    if "is in no release" in diagnosis:
        return set()
    row = re.search(
        r"is (?:only in|in|in every release of) PyTorch ((?:[\d.]*\d|, | and | to )+)", diagnosis
    )[1]
    spans = re.findall(r"(\d+\.\d+)(?: to (\d+\.\d+))?", row)
    return {r for a, b in spans for r in releases[releases.index(a) : releases.index(b or a) + 1]}


def test_what_is_said_agrees_with_the_record_and_with_the_installed_release(names):
    releases, recorded = names.releases(), {}
    for module in MODULES:
        for name, has in names.modules[module].attributes.items():
            if f"{module}.{name}" not in names.modules and not name.startswith("__"):
                recorded[f"{module}.{name}"] = has
    changed = [path for path, has in recorded.items() if len(has) < len(releases)]
    paths = [*changed[::8], *list(recorded)[::60], *(f"{path}_x9" for path in changed[::60])]
    said = {}
    for path in set(paths) - ONLY_RAISE:
        diagnosis = explain(f"import torch\n{lacks(path)}").matches[0].diagnosis
        said[path] = claimed(diagnosis, releases)
    assert len(said) > 80
    assert said == {path: recorded.get(path, set()) for path in said}

    asked = json.dumps([list(said), sorted(ONLY_RAISE)])
    output = subprocess.check_output([sys.executable, "-c", PROBE], input=asked, text=True)
    version, installed, refused = json.loads(output)
    if (release := series(version)) == releases[-1]:
        assert set(refused) == ONLY_RAISE
    if release in releases:
        assert set(installed) == {path for path, has in said.items() if release in has}


def test_a_lookup_fetches_little():
    sizes = sorted(len(gzip.compress(part)) for part in build_group("names", [], ROOT).values())
    assert 1000 < sizes[0] < sum(sizes[-2:]) < 100_000
