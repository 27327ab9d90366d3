import gzip
import json
import subprocess
import sys

from lookup_cases import LINEAR, TARGET, TRACEBACK, failed_test, traceback
from support import DIAGNOSIS, torchwhy

RAISE = f"raise RuntimeError({LINEAR[14:]!r})"


def test_explain_prints_the_diagnosis_and_lists_the_causes_that_it_cannot_tell_apart():
    done = torchwhy("explain", stdin=TRACEBACK.encode("utf-16"))
    assert done.returncode == 0
    for part in (
        DIAGNOSIS,
        "in_features",
        "\n  - The input is not flattened",
        "torchwhy show linear-shape-mismatch",
    ):
        assert part in done.stdout
    assert "import torch" not in done.stdout


def test_explain_prints_the_fix_of_the_cause_that_the_values_choose():
    done = torchwhy("explain", TRACEBACK.replace("64x400 and 256x10", "112x28 and 784x10"))
    assert "The likeliest cause: The input is not flattened" in done.stdout
    assert "\n    +scores = model(images.flatten(1))" in done.stdout


def test_each_failed_test_is_answered():
    log = failed_test("test_a", f"E       {LINEAR}") + failed_test("test_b", f"E       {TARGET}")
    assert torchwhy("explain", stdin=log.encode()).stdout.count("torchwhy: ") == 2


def test_json_and_the_sites_address():
    env = {"TORCHWHY_SITE_URL": "https://example.org/why"}
    found = json.loads(torchwhy("explain", "--json", LINEAR, env=env).stdout)
    assert found["confident"] is True
    assert (
        found["matches"][0]["url"]
        == "https://example.org/why/answers/shapes/linear-shape-mismatch/"
    )


def test_no_answer_is_said_plainly():
    printed = torchwhy(
        "explain", traceback("KeyError: 3", "/env/site-packages/pandas/a.py", "f()")
    ).stdout
    assert printed.startswith("torchwhy has no answer for this")
    assert "It seems to come from pandas." in printed
    assert "torchwhy show" not in printed


def test_empty_input_says_how_to_pipe_an_error():
    done = torchwhy("explain")
    assert done.returncode == 2
    assert "2>&1" in done.stderr


def test_a_compressed_log_is_refused_as_such():
    done = torchwhy("explain", stdin=gzip.compress(TRACEBACK.encode()))
    assert done.returncode == 2
    assert "compressed" in done.stderr


def test_the_only_known_cause_is_not_called_the_readers():
    error = "RuntimeError: Can't call numpy() on Tensor that requires grad."
    printed = torchwhy("explain", error + " Use tensor.detach().numpy() instead.").stdout
    assert "One possible cause: " in printed
    assert "likeliest" not in printed


def test_a_paste_cannot_drive_the_terminal():
    done = torchwhy("explain", LINEAR.replace("400", "4\x1b]0;t\x07"))
    assert " has 4\\x1b" in done.stdout
    assert "\x07" not in done.stdout


def test_explain_imports_nothing_heavy():
    torchwhy("explain", LINEAR)  # makes the index
    done = torchwhy("explain", LINEAR, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "torchwhy.lookup.core.lookup" in imported
    assert not imported & {"torch", "mkdocs", "markdown", "yaml", "rich", "jsonschema"}
    assert not [name for name in imported if name.endswith((".ranker", ".name_report"))]


def test_the_notebook_extension():
    cells = ["%load_ext torchwhy", "1 / 0", RAISE, "%unload_ext torchwhy", RAISE]
    program = (
        "from IPython import InteractiveShell\n"
        f"print([InteractiveShell.instance().run_cell(cell).success for cell in {cells!r}])"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.count("torchwhy: ") == printed.count(DIAGNOSIS) == 1
    assert printed.index("RuntimeError") < printed.index(DIAGNOSIS)
    assert printed.endswith("[True, False, False, True, False]\n")
