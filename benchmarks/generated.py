"""Made-up pages for the benchmarks."""

import random
import re
from pathlib import Path

import yaml

from torchwhy.pages.answers import read_answers

ROOT = Path(__file__).resolve().parents[1]
_TOPICS = 14


def small_snippet(number: int) -> tuple[str, str]:
    """Code and its output: by turns a tensor operation, a backward pass and an optimizer's step."""
    start = f"import torch\n\nx = torch.full((2, 3), {number}.0, requires_grad=True)\n"
    step = "x.sum().backward()\ntorch.optim.SGD([x], lr=1.0).step()\nprint(int(x[0, 0].item()))"
    code, printed = [
        ("print(int(x.sum().item()))", 6 * number),
        ("(x * x).sum().backward()\nprint(int(x.grad[0, 0]))", 2 * number),
        (step, number - 1),
    ][number % 3]
    return start + code, str(printed)


def fenced(number: int) -> str:
    code, printed = small_snippet(number)
    return f"```python\n{code}\n```\n\n```output\n{printed}\n```\n\n"


def libtorch_program(number: int) -> str:
    return (
        "#include <torch/torch.h>\n#include <iostream>\n\nint main() {\n"
        f"  torch::nn::Linear layer(3, {number});\n"
        '  std::cout << layer(torch::ones({2, 3})).size(1) << "\\n";\n}\n'
    )


def write_project(folder: Path, pages: int) -> str:
    """A site of answers with four snippets each, in the real ones' words. Returns an error."""
    text = " ".join(line.text for answer in read_answers(ROOT) for line in answer.page.prose)
    vocabulary, chance = re.findall(r"\b[a-z]{2,}\b", text), random.Random(0)

    def words(count: int) -> str:
        return " ".join(chance.choices(vocabulary, k=count))

    for number in range(pages):
        texts = [f"{words(6)} {{n}} {words(4)}" for _ in range(5)]
        errors = [{"text": text, "reported": "1.x", "causes": "cause-0"} for text in texts]
        meta = {"title": words(9), "description": words(25), "errors": errors}
        meta["asked_as"] = [words(8) for _ in range(5)]
        body = "".join(
            f"## {words(4)} {{#cause-{n} .no-fix}}\n\n{words(80)}\n\n{fenced(4 * number + n)}"
            for n in range(4)
        )
        path = folder / f"docs/answers/topic-{number % _TOPICS}/page-{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"---\n{yaml.safe_dump(meta)}---\n\n{body}")
    (folder / "docs/index.md").write_text("# Home\n")
    (folder / "docs/manual").mkdir()
    (folder / "docs/manual/verification.md").write_text("# Verification\n")
    (folder / "snippets").mkdir()
    (folder / "search").mkdir()
    (folder / "mkdocs.yml").write_text(
        f"INHERIT: {ROOT / 'mkdocs.yml'}\nplugins: [torchwhy]\n"
        "nav: [index.md, Answers: answers/index.md, errors.md, changes.md, status.md, "
        "manual/verification.md]\n"
    )
    return errors[0]["text"].replace("{n}", "7")
