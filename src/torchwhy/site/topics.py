"""The topics: their names, their order, and their answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from torchwhy.pages.answers import Answer
from torchwhy.site.demand import by_demand

# A folder that is not named here is a topic too; it comes last, under its own name.
_KNOWN = {
    "tensors": ("Tensors", "Creating, indexing, combining and converting"),
    "autograd": ("Autograd", "Gradients that are missing, wrong or refused"),
    "shapes": ("Shapes", "Sizes and dimensions that do not fit"),
    "dtypes": ("Dtypes", "Float, double, half and integer mix-ups"),
    "losses": ("Losses", "What each loss expects of inputs and targets"),
    "modules": ("Modules", "Layers, containers, and train and eval mode"),
    "attention": ("Attention", "Transformers, masks and language models"),
    "training": ("Training", "Optimizers, schedulers, freezing and seeds"),
    "data": ("Data loading", "Datasets, batches and worker processes"),
    "vision": ("Vision", "Images, transforms and torchvision's models"),
    "recipes": ("Recipes", "Small whole programs that really learn"),
    "performance": ("Performance", "Timing, profiling, threads and RAM"),
    "devices": ("Devices", "Moving tensors and models between CPU and GPU"),
    "cuda": ("CUDA", "Memory, asserts and library failures"),
    "install": ("Installation", "Builds, drivers and versions that disagree"),
    "checkpoints": ("Checkpoints", "Saving and loading weights"),
    "export": ("Export and compile", "torch.export, torch.compile and TorchScript"),
    "extending": ("Extending", "Your own operators, kernels and optimizers"),
    "libtorch": ("libtorch (C++)", "Building and running against the C++ API"),
    "distributed": ("Distributed", "torchrun, DDP and collectives"),
}
KIND_NAMES = {"question": "How do I", "error": "Errors"}
_MOST_ASKED = 5


@dataclass(frozen=True)
class Topic:
    # Under docs/answers.
    folder: str
    name: str
    # The line on its card.
    summary: str
    # The most asked first.
    answers: list[Answer]
    # The first few of those, which open its page. None if nobody is known to have asked.
    most_asked: list[Answer]

    @property
    def other_groups(self) -> list[tuple[str, list[Answer]]]:
        return by_kind(self.answers[len(self.most_asked) :])


def by_kind(answers: Sequence[Answer]) -> list[tuple[str, list[Answer]]]:
    """Return the questions and then the errors, each under a name."""
    groups = ((name, [a for a in answers if a.kind == kind]) for kind, name in KIND_NAMES.items())
    return [(name, members) for name, members in groups if members]


def group_by_topic(answers: Sequence[Answer], demand: Mapping[str, int]) -> list[Topic]:
    folders = [*_KNOWN, *(answer.topic for answer in answers)]
    grouped: dict[str, list[Answer]] = {folder: [] for folder in folders}
    for answer in by_demand(answers, demand):
        grouped[answer.topic].append(answer)
    return [
        Topic(
            folder,
            *_KNOWN.get(folder, (folder.replace("-", " ").capitalize(), "")),
            answers=members,
            most_asked=[a for a in members[:_MOST_ASKED] if demand.get(a.slug)],
        )
        for folder, members in grouped.items()
        if members
    ]
