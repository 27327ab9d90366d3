"""The tools of `torchwhy mcp`. The assistant reads each one's docstring and signature."""

import os
from collections.abc import Callable
from pathlib import Path

from torchwhy.commands.show import text_of_answer
from torchwhy.errors import UsageError
from torchwhy.lookup import explain as lookup
from torchwhy.lookup.bundle import indexes
from torchwhy.lookup.core.names.missing_name import typed_name
from torchwhy.lookup.core.names.name_report import report_on
from torchwhy.output.explanation_text import address, describe
from torchwhy.output.findings_text import describe_findings
from torchwhy.scan.release import choose_release
from torchwhy.scan.scanner import scan_paths
from torchwhy.terminal import printable

INSTRUCTIONS = (
    "Answers to PyTorch errors and questions, whose code was run. Call `explain` before you guess "
    "at the cause of a PyTorch error, and `releases` before you use a name that may be new or "
    "gone. Where a result says `torchwhy show SLUG` or gives an answer's address, pass that slug "
    "or address to `show`."
)
# More would fill the assistant's context.
_MAX_LISTED = 100


def explain(text: str) -> str:
    """Find the cause and the fix of a PyTorch error, or the answer to a PyTorch question.

    `text` is the whole traceback or log, a question, or a post with both. It is not a file's name.
    The result says so when no answer is sure to fit.
    """
    if not text.strip():
        raise UsageError("`text` is empty; give an error, a log or a question")
    try:
        explanation = lookup.explain(text)
    except ValueError as error:  # it is too long
        raise UsageError(str(error)) from None
    return describe(explanation)


def show(slug: str) -> str:
    """Show an answer, with each mistake, its fix and what they printed.

    `slug` comes from `explain` or `scan`, such as `linear-shape-mismatch`. Add `#ID` for only one
    section. A whole answer is long, and ends with the ids of its sections.
    """
    return text_of_answer(slug, list_sections=True)


def releases(name: str) -> str:
    """Say which releases have a name of torch or torchvision, and what a wrong name may mean.

    `name` is a full dotted name, such as `torch.compile`, `torch.Tensor.mT` or
    `torchvision.io.read_video`. The arguments of functions are not recorded.
    """
    name, index = name.strip(), indexes().names
    sought = typed_name(name, index)
    if sought is None:
        raise UsageError(
            f"{name[:100]!r} is not a dotted name of torch or torchvision; "
            "write it in full, as in torch.nn.functional.relu"
        )
    report = report_on(sought, index)
    if report is None:
        advice = f"; ask for {sought.path}" if sought.has_more else ""
        raise UsageError(
            f"{name} is not recorded: only the names in modules and in torch.Tensor are{advice}"
        )
    found = lookup.explain(name)
    if report.is_current or not found.confident:
        return report.diagnosis
    return f"{report.diagnosis}\nWhat to write: {address(found.matches[0], with_section=True)}"


def scan(path: str, torch: str = "") -> str:
    """Find what will fail on a release of PyTorch, and some silent mistakes, without running code.

    `path` is the absolute path of a Python file, a notebook or a folder. `torch` is the release
    that the code must run on, such as "2.6". Without it, the release beside torchwhy is used, or
    else the newest. No findings does not prove that the code works.
    """
    if not path.strip():
        raise UsageError("`path` is empty; give a file or a folder")
    place = Path(os.path.expanduser(path)).absolute()
    if place.exists() and not (place.is_file() or place.is_dir()):  # a pipe would never end
        raise UsageError(f"{place} is neither a file nor a folder")
    release, warning = choose_release(torch)
    scanned = scan_paths([place], release)
    is_cut = max(len(scanned.findings), len(scanned.unread)) > _MAX_LISTED
    paragraphs = [
        warning,
        describe_findings(scanned.findings[:_MAX_LISTED]),
        "\n".join(scanned.unread[:_MAX_LISTED]),
        scanned.summary(release),
        f"Only the first {_MAX_LISTED} are listed. Scan a smaller folder." if is_cut else "",
    ]
    return printable("\n\n".join(filter(None, paragraphs)))


TOOLS: tuple[Callable[..., str], ...] = (explain, show, releases, scan)
