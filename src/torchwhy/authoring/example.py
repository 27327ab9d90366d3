"""The working example that a new page starts from, and what `check` asks the author to replace."""

import re
from collections.abc import Iterator

from torchwhy.pages.model import Page, Problem
from torchwhy.pages.text import decode, numbered

DRAFT_MARK = "TODO:"

_WORDING = "outer: Expected 1-D argument {name}, but got {dims}-D"
_DIAGNOSIS = "The tensor has {dims} dimensions, and torch.outer takes only one."
_HEADING = "A vector given to torch.outer has an extra dimension"
_ANCHOR = "{#example-cause}"
_MISTAKE = "totals = torch.outer(prices, amounts)"
_FIX = "totals = torch.outer(prices[0], amounts)"
_PARTS = {
    _WORDING: "wording; write your message, with a {slot} for each value that varies",
    _DIAGNOSIS: "diagnosis; say what your message proves, or remove the line",
    _HEADING: "heading; state your cause in one line",
    _ANCHOR: "id; give the heading a short one of your own",
    _MISTAKE: "mistake; write a small program like the reader's",
    _FIX: "edit; give the lines that cure your mistake",
}

ERRORS_ENTRY = f"""\
  - text: "{_WORDING}"
    diagnosis: "{_DIAGNOSIS}\""""

BODY = f"""\
{DRAFT_MARK} give the answer, in two sentences.

## {_HEADING} {_ANCHOR}

{DRAFT_MARK} say in a sentence how a reader comes to make this mistake.

<!-- {DRAFT_MARK} mark your mistake as these lines say, and then delete them.
  raises="RuntimeError" if it raises that, warns="UserWarning" if it warns,
  or wrong if it runs and prints a wrong result. For CUDA, add needs="cuda".
  End it by printing the value that will show that the fix is right.
  Leave the `output` fences: `torchwhy verify --update` writes them.
  For another cause, copy this whole section. -->

```python {{raises="RuntimeError"}}
import torch

prices = torch.tensor([[2, 3]])
amounts = torch.tensor([1, 10])
{_MISTAKE}
print(totals.tolist())
```

```output
RuntimeError: outer: Expected 1-D argument self, but got 2-D
```

```diff {{fix}}
-{_MISTAKE}
+{_FIX}  # the shape (2,), and not (1, 2)
```

```output
[[2, 20], [3, 30]]
```

## Why

{DRAFT_MARK} give the reason, and show it with a snippet or link a source that says so.
"""


def check_example_is_replaced(page: Page) -> Iterator[Problem]:
    """Yields each draft mark, and each part of the example that is still on the page."""
    left = dict(_PARTS)
    for line in numbered(decode(page.source)):
        if mark := re.search(rf"\b{DRAFT_MARK}(.*)", line.text):
            task = mark[1].strip(' ."') or "write this"
            yield Problem(page.path, line.number, f"still a draft ({DRAFT_MARK} {task})")
        for part in [part for part in left if part in line.text]:
            yield Problem(page.path, line.number, f"this is still the example's {left.pop(part)}")
