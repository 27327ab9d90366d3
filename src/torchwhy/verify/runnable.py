"""These functions say which snippet can run on which target, and why another cannot."""

import re

from torchwhy.environments import catalogue
from torchwhy.pages.model import Snippet, allows
from torchwhy.pages.needs import GPU_NEEDS, NEEDS
from torchwhy.pages.packages import packages_of
from torchwhy.targets import TARGETS
from torchwhy.verify.machine import Machine

TOOL_NEEDS = tuple(word for word, need in NEEDS.items() if need.tool)
NEED_REASONS = {word: need.reason for word, need in NEEDS.items()}
_COMPILER_COMMAND = re.compile(r"(?:^|[;&|(])\s*(g\+\+|c\+\+|gcc|cmake)\s", re.MULTILINE)


def uses_gpu(snippet: Snippet) -> bool:
    return bool(snippet.needs & GPU_NEEDS)


def home_targets(snippet: Snippet) -> tuple[str, ...]:
    """Returns the targets that a snippet is meant for."""
    needs = [NEEDS[word] for word in snippet.needs & NEEDS.keys()]
    candidates = TARGETS if uses_gpu(snippet) else ("cpu", "cuda")
    return tuple(target for target in candidates if all(target in n.targets for n in needs))


def tools_of(snippet: Snippet) -> set[str]:
    """Returns the needs that follow from the languages of the snippet and of what it continues."""
    tools = set()
    for step in snippet.lineage:
        if step.language == "cpp" and not step.is_file:
            tools.add("compiler")
        elif step.language == "bash" and not step.is_file:
            commands = _COMPILER_COMMAND.findall(step.code)
            tools |= {"bash", *(["compiler"] if commands else []), *({"cmake"} & {*commands})}
    return tools


def skip_reason(snippet: Snippet) -> str:
    for step in reversed(snippet.lineage):
        if step.options.skip:
            subject = "skipped" if step is snippet else "it continues a snippet that is skipped"
            return f"{subject}: {step.options.skip}"
    return ""


def why_not(snippet: Snippet, target: str, machine: Machine) -> str:
    """Returns why this machine cannot run the snippet on the target, or nothing if it can."""
    if reason := skip_reason(snippet):
        return reason
    if not allows(snippet.releases, machine.release):
        return f"applies to PyTorch {snippet.releases}"
    words = snippet.needs | tools_of(snippet)
    if unknown := sorted(words - NEEDS.keys()):
        return f"has the unknown need `{unknown[0]}`"
    offers = machine.offers | GPU_NEEDS if target == "sim" else machine.offers
    for word, need in NEEDS.items():
        if word in words and not (target in need.targets and word in offers):
            return need.reason
    missing = [package for package in packages_of(snippet) if package not in machine.packages]
    return _lacks(missing[0]) if missing else ""


def _lacks(package: str) -> str:
    return f"needs the package {package}, which is not installed"


def shortfall_reasons(machine: Machine) -> set[str]:
    """Returns the reasons for "not run" that name something this machine is meant to have."""
    packages = catalogue().promised(machine.release)
    return {NEED_REASONS[word] for word in TOOL_NEEDS} | set(map(_lacks, packages))


def package_versions(snippet: Snippet, machine: Machine) -> dict[str, str]:
    needed = packages_of(snippet)
    return {name: machine.packages[name] for name in needed if name in machine.packages}


def hardware(target: str, snippet: Snippet, machine: Machine) -> str:
    if target == "cuda":
        return machine.gpus[0] if uses_gpu(snippet) else f"a machine with {machine.gpus[0]}"
    if target == "sim":
        return f"simulated CUDA on {machine.processor}"
    return "Apple MPS" if "mps" in snippet.needs else machine.processor
