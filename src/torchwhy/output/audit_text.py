"""What `audit` says at the end: what it watched, and what it could and could not check."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from torchwhy.terminal import counted, wrapped


@dataclass(frozen=True, kw_only=True)
class Summary:
    """What one process has watched so far."""

    process: int = 0
    steps: int = 0
    passes: int = 0
    evaluation_passes: int = 0
    # The subjects of the checks that had something to judge, and of those that had not.
    checked: Sequence[str] = ()
    unchecked: Sequence[str] = ()
    # The subjects of the checks that stopped, each with the type of its exception.
    failures: dict[str, str] = field(default_factory=dict)
    has_compiled_code: bool = False
    # The program's version of PyTorch, if that is too old to be watched.
    old_torch: str = ""


def describe_audit(summaries: Sequence[Summary], findings: int) -> str:
    """Ranks do the same work, so the process that did the most speaks for all."""
    most = max(summaries, key=lambda each: (each.steps, each.passes), default=Summary())
    if most.old_torch:
        return f"torchwhy: audit needs PyTorch 2.3 or newer, and the program has {most.old_torch}."
    found = counted(findings, "mistake") if findings else "no mistake"
    if not (most.passes or most.checked):
        lines = ["torchwhy: audit saw no model run, so it checked nothing."]
    else:
        watched = f"{counted(most.steps, 'optimizer step')} and "
        watched += counted(most.evaluation_passes, "call") + " of the model in evaluation"
        lines = [f"torchwhy: audit watched {watched}, and found {found}."]
    if most.checked and not findings:
        lines.append(f"It checked: {'; '.join(most.checked)}.")
        if most.unchecked:
            lines.append(f"The program gave it no chance to check: {'; '.join(most.unchecked)}.")
    if most.has_compiled_code:
        lines.append("It cannot see inside compiled code. For that, set TORCH_COMPILE_DISABLE=1.")
    failures = {subject: name for each in summaries for subject, name in each.failures.items()}
    for subject, name in failures.items():
        lines.append(f"A {name} in torchwhy stopped it from checking {subject}.")
    return "\n".join(map(wrapped, lines))
