"""Makes real mistakes under the simulator, and writes the report of each: `... SRC OUTPUT`."""

import copy
import json
import sys
import time
import warnings
from collections import OrderedDict
from dataclasses import dataclass
from types import SimpleNamespace
from unittest import mock

import lightning
import torch
import torch.distributed as dist
from torch import nn
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import fully_shard
from torch.nn import functional as F
from torch.utils.data import DataLoader, Subset
from torchvision.transforms.functional import normalize

sys.path.insert(0, sys.argv[-2])  # the interpreter under test need not have torchwhy
from torchwhy.live.facts.report import error_report
from torchwhy.live.facts.rules import (
    batches,
    broadcasting,
    checkpoints,
    compiling,
    distributed,
    gradients,
    indices,
    placement,
    samples,
    sequences,
    shapes,
)

CALLED = []
SECRET = "alice@example.org"


class Net(nn.Module):
    def __init__(self, features=256):
        super().__init__()
        self.body = nn.Conv2d(3, 8, 3)
        self.head = nn.Sequential(nn.Flatten(), nn.Linear(features, 10))

    def forward(self, x):
        h = self.body(x)
        return self.head(h)


class Shifted(nn.Module):
    def __init__(self):
        super().__init__()
        self.shift = torch.ones(3)

    def forward(self, x):
        return x + self.shift


def trap(self, *arguments):
    CALLED.append(type(self).__name__)
    raise ValueError("called")


class Hostile:
    __repr__ = __len__ = __getattr__ = __bool__ = __eq__ = __iter__ = trap
    __class__ = __dict__ = property(trap)


class Watched(torch.Tensor):
    __repr__ = trap

    @classmethod
    def __torch_function__(cls, function, types, args=(), kwargs=None):
        CALLED.append("Watched")
        return super().__torch_function__(function, types, args, kwargs or {})


class Images:
    def __len__(self):
        return 1

    def __getitem__(self, index):
        return torch.ones(6).view(4)


def hostile():
    odd, tensor = Hostile(), torch.full((2, 3), 12345.0).as_subclass(Watched)
    return (torch.ones(2).view(3), odd, tensor, odd.size, odd[0])


def large_data():
    rows, index = [0] * 50_000_000, OrderedDict.fromkeys(range(500_000))
    return torch.ones(2).view(3), rows[1], rows, rows, rows, index, index["a"]


def comprehension():
    x = torch.ones(9)
    return x, [x.view(4) for x in [torch.ones(6)]]


def raised_from():
    try:
        Net()(torch.rand(4, 3, 9, 9))
    except RuntimeError as error:
        raise ValueError("step 3 failed") from error


def frozen():
    model = Net(392).requires_grad_(False)
    model(torch.rand(4, 3, 9, 9)).sum().backward()


def frozen_adapter(inference_mode):
    model = type("PeftModel", (Net,), {})(392).requires_grad_(False)
    model.peft_config = {"default": SimpleNamespace(inference_mode=inference_mode)}
    model(torch.rand(4, 3, 9, 9)).sum().backward()


def misnamed_head():
    model = Net(392).requires_grad_(False)
    model.fc = nn.Linear(392, 2)
    model(torch.rand(4, 3, 9, 9)).sum().backward()


def plain_list():
    model = nn.Module()
    model.blocks = [nn.Linear(2, 2)]
    torch.optim.Optimizer(model.parameters(), {})


def dead_context():
    scores, labels = torch.rand(2, 3).cuda(), torch.tensor([0, 3]).cuda()
    return F.cross_entropy(scores, labels).item()


def prefixed(prefix):
    return {prefix + key: value for key, value in Net().state_dict().items()}


def resized_head():
    model = Net()
    model.head[1] = nn.Linear(256, 2)
    model.load_state_dict(Net().state_dict())


def split():
    model = Net(392)
    model.body.cuda()
    model(torch.rand(4, 3, 9, 9).cuda())


class Configured(nn.Module):
    """It has a `config`, as a model from transformers does."""

    def __init__(self, **config):
        super().__init__()
        self.config = SimpleNamespace(**config)
        self.wte, self.wpe = nn.Embedding(10, 2), nn.Embedding(4, 2)

    def forward(self, input_ids, labels=None):
        scores = self.wte(input_ids) + self.wpe(torch.arange(len(input_ids)))
        return F.binary_cross_entropy_with_logits(scores, labels)


class Stacking(nn.Module):
    def forward(self, mask=None, **rows):
        return torch.stack([*rows.values()])


def keyed_by_people():
    by_email = {SECRET: torch.ones(2), SECRET * 2: torch.ones(3).cuda(), "name": SECRET}
    return torch.stack(by_email), SECRET, [SECRET, torch.ones(1)]


def people_on_two_devices():
    by_email = {SECRET: torch.ones(2), SECRET * 2: torch.ones(2).cuda()}
    return sum(by_email.values())


def unknown_person():
    by_email = {SECRET * 2: torch.ones(2)}
    return by_email[SECRET]


def on_two_gpus():
    model = nn.Sequential(nn.Linear(2, 2).cuda(0), nn.Linear(2, 2).cuda(1))
    model(torch.rand(3, 2).cuda(0))


def normalized(channels):
    return normalize(torch.rand(channels, 5, 5), [0.5] * 3, [0.5] * 3)


def labelled(*labels, classes=3):
    return F.cross_entropy(torch.rand(len(labels), classes), torch.tensor(labels))


def loaded(read, batch_size=4):
    dataset = type("Scans", (), {"__len__": lambda _: 8, "__getitem__": lambda _, i: read(i)})()
    return list(DataLoader(dataset, batch_size))


class Rows:
    def __getitem__(self, index):
        return torch.ones(6).view(4 if index == 7 else 6)


def in_a_group():
    try:
        Net()(torch.rand(4, 3, 9, 9))
    except RuntimeError as error:
        raise ExceptionGroup("tasks failed", [error]) from None


@dataclass
class Batch:
    rows: torch.Tensor


def group_of_one():
    if not dist.is_initialized():
        dist.init_process_group("gloo", store=dist.HashStore(), rank=0, world_size=1)


class TwoHeads(nn.Module):
    def __init__(self):
        super().__init__()
        self.main, self.spare = nn.Linear(1, 1), nn.Linear(1, 1)

    def forward(self, x):
        return self.main(x)


class OptionalHead(TwoHeads):
    def forward(self, x):
        return self.spare(x) if x.sum() < 0 else self.main(x)


def under_ddp(net, after_wrapping=lambda net: None):
    group_of_one()
    model = nn.parallel.DistributedDataParallel(net)
    after_wrapping(net)
    for _ in range(2):
        model(torch.ones(1)).sum().backward()


def partly_sharded():
    group_of_one()
    model = nn.Sequential(nn.Linear(2, 2), nn.Linear(2, 2))
    fully_shard(model[0], mesh=init_device_mesh("cpu", (1,)))
    model(torch.ones(1, 2)).sum().backward()
    nn.utils.clip_grad_norm_(model.parameters(), 1.0)


class Forces(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.net = nn.Linear(1, 1)

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters())

    def training_step(self, batch):
        loss = self.net(batch).square().sum()
        loss.backward()
        return loss

    def validation_step(self, batch):
        torch.autograd.grad(self.net(batch).sum(), batch)


def under_lightning(method, model=Forces, rows=2, batch_size=1):
    trainer = lightning.Trainer(accelerator="cpu", barebones=True, max_epochs=1)
    # It warns of workers and validation, and asks a GPU things that the simulator refuses.
    refused = dict.fromkeys(["empty_cache", "set_rng_state_all"], lambda *_: None)
    no_gpu = mock.patch.multiple("torch.cuda", is_available=lambda: False, **refused)
    with warnings.catch_warnings(action="ignore"), no_gpu:
        getattr(trainer, method)(model(), DataLoader(torch.ones(rows, 1), batch_size))


class Normed(Forces):
    def training_step(self, batch):
        return nn.BatchNorm1d(1)(self.net(batch)).sum()


def epoch(model, rows=9, batch_size=4):
    loader = DataLoader(torch.ones(rows, 2, requires_grad=True), batch_size)
    for _, batch in enumerate(loader):
        model(batch).sum().backward()


def evaluated(model):
    for batch in DataLoader(torch.ones(9, 2), batch_size=4):
        model(batch)


def predicted_after_training():
    model, loader = nn.BatchNorm1d(2), DataLoader(torch.ones(8, 2), 4)
    for batch in loader:
        model(batch).sum().backward()
    batch = batch[:1]
    model(batch)


class Masked(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("bias", torch.ones(1, 8, 8).tril())

    def forward(self, scores):
        return scores.masked_fill(self.bias == 0, -1e9)


class Positioned(nn.Module):
    def __init__(self):
        super().__init__()
        self.pos_embed = nn.Parameter(torch.zeros(1, 8, 3))

    def forward(self, x):
        return x + self.pos_embed


class Residual(nn.Module):
    def forward(self, x):
        out = nn.Conv2d(4, 8, 3, stride=2, padding=1)(x)
        return out + x


def times(x, other):
    return x * other


def squared_error(scores, y):
    return (scores - y).square()


def padded_attention():
    q, keep = torch.ones(3, 2, 5, 4), torch.ones(3, 5, dtype=torch.bool)
    return F.scaled_dot_product_attention(q, q, q, attn_mask=keep)


def cached():
    cache, k = [torch.ones(2, 4, 7, 8)], torch.ones(2, 4, 1, 8)
    return torch.cat([cache[0], k], dim=1)


def joined(*rows):
    return torch.cat(rows)


def unshifted():
    logits, labels = torch.ones(2, 5, 9), torch.ones(2, 5, dtype=torch.int64)
    return F.cross_entropy(logits[:, :-1].reshape(-1, 9), labels.reshape(-1))


def viewed(x, *sizes):
    return x.view(*sizes)


def sampled(temperature):
    return torch.multinomial((torch.ones(3) / temperature).softmax(0), 1)


def carried_state():
    rnn, h = nn.GRU(2, 2), None
    for _ in range(2):
        out, h = rnn(torch.ones(3, 1, 2), h)
        out.sum().backward()


def logged_sum():
    scale, total = torch.ones(1, requires_grad=True).exp(), 0
    for _ in range(2):
        loss = scale.sum()
        total += loss
        loss.backward()


def branch(x):
    if x.sum() > 0:
        return x
    return -x


def halved(x):
    while x.sum() > 1:
        x = x / 2
    return x


def whole_graph(function):
    return torch.compile(function, backend="eager", fullgraph=True)(torch.ones(2))


class Coder(nn.Sequential):
    def encode(self, x):
        return self[0](x)


def sharded(model):
    group_of_one()
    return fully_shard(model, mesh=init_device_mesh("cpu", (1,)))


@torch.no_grad()
def averaged():
    model = nn.Linear(2, 2)
    ema = copy.deepcopy(model)
    for average, weight in zip(ema.parameters(), sharded(model).parameters(), strict=True):
        average.lerp_(weight, 0.1)


def peer_left(batch):
    raise RuntimeError("[gloo/transport/tcp/pair.cc:561] Connection closed by peer [127.0.0.1]:1")


def torch_default_data_collator(features):
    """It has the name of the function in transformers."""
    return torch.stack(features)


def optimizer(count):
    return torch.optim.SGD([torch.ones(1) for _ in range(count)])


class Classifier(Configured):
    def forward(self, input_ids, labels):
        return F.cross_entropy(self.wte(input_ids), labels)


def own_labels(ids):
    return Classifier()(input_ids=ids, labels=ids)


# Each row: code that fails, part of a fact that the reader must get, and the cause that it settles.
# fmt: off
MISTAKES = {
    "flattened": (lambda: Net()(torch.rand(4, 3, 9, 9)), "Net.head.1 is Linear(256 -> 10), and received [4, 392] float32 on cpu.", shapes.FLATTENED_SIZE),
    "not_flattened": (lambda: nn.Linear(75, 2)(torch.rand(4, 3, 5, 5)), "Flattened, each sample would have 75.", shapes.NOT_FLATTENED),
    "features_first": (lambda: nn.Linear(3, 2)(torch.rand(4, 3, 5)), "Dimension 1 has 3.", shapes.FEATURES_ELSEWHERE),
    "two_linears": (lambda: nn.Sequential(nn.Linear(2, 3), nn.ReLU(), nn.Linear(4, 1))(torch.rand(5, 2)), "Before it, Sequential.0 is Linear(2 -> 3).", shapes.LAYERS_DISAGREE),
    "two_convs": (lambda: nn.Sequential(nn.Conv2d(3, 8, 1), nn.Conv2d(6, 2, 1))(torch.rand(4, 3, 9, 9)), "Before it, Sequential.0 is Conv2d(3 -> 8 channels", shapes.CONVS_DISAGREE),
    "channels_last": (lambda: Net()(torch.rand(4, 9, 9, 3)), "The last dimension has 3.", shapes.CHANNELS_LAST),
    "time_first": (lambda: nn.Conv1d(5, 2, 1)(torch.rand(4, 9, 5)), "The last dimension has 5.", shapes.SEQUENCE_LAYOUT),
    "grey": (lambda: Net()(torch.rand(4, 1, 9, 9)), "It takes 3 channel(s) in dimension 1, and got 1.", shapes.IMAGE_CHANNELS),
    "no_channel": (lambda: nn.Conv2d(1, 2, 1)(torch.rand(4, 9, 9)), "read as one sample", shapes.BATCH_AS_CHANNELS),
    "alpha": (lambda: normalized(4), "The image has 4 channel(s), and the mean has 3.", shapes.ALPHA_CHANNEL),
    "grey_normalized": (lambda: normalized(1), "The image has 1 channel(s)", shapes.GREY_IMAGE),
    "label": (lambda: labelled(0, 5, -100, 7), "must be 0 to 2. This batch's labels run from 0 to 7.", indices.TOO_FEW_OUTPUTS),
    "negative_label": (lambda: labelled(-1, 1), "labels run from -1 to 1.", indices.NO_LABEL),
    "labels_from_one": (lambda: labelled(*[1, 2, 3] * 4), "labels run from 1 to 3.", indices.LABELS_FROM_ONE),
    "few_labels": (lambda: labelled(1, 2, classes=2), "labels run from 1 to 2.", None),
    "one_output": (lambda: labelled(0, 1, classes=1), "The scores have 1 class(es)", indices.ONE_OUTPUT),
    "void": (lambda: F.cross_entropy(torch.rand(1, 21, 1, 2), torch.tensor([[[7, 255]]])), "from 7 to 255.", indices.NO_LABEL),
    "mask": (lambda: F.cross_entropy(torch.rand(1, 2, 1, 2), torch.tensor([[[0, 255]]])), "from 0 to 255.", indices.MASK_255),
    "float_labels": (lambda: labelled(0.0, 1.0), "class numbers must be int64", indices.FLOAT_CLASS_LABELS),
    "column": (lambda: labelled([0], [1]), "The labels are a column", indices.LABEL_COLUMN),
    "argmax": (lambda: F.cross_entropy(torch.tensor([0, 1]), torch.tensor([0, 1])), "first argument is int64", indices.PREDICTIONS_AS_SCORES),
    "multi_label": (lambda: Configured(problem_type="multi_label_classification")(torch.tensor([1, 2, 3]), torch.ones(3)), "The labels are [3]", indices.FLOAT_LABELS),
    "nan": (lambda: F.binary_cross_entropy(torch.tensor([float("nan")]), torch.ones(1)), "input holds NaN", indices.NAN_INPUT),
    "raw_scores": (lambda: F.binary_cross_entropy(F.linear(torch.ones(1, 1), torch.ones(1, 1, requires_grad=True), torch.ones(1)), torch.ones(1, 1)), "input runs from 2 to 2.", indices.RAW_SCORES),
    "target_range": (lambda: F.binary_cross_entropy(torch.ones(2), torch.tensor([0.0, 2.0])), "target runs from 0 to 2.", indices.TARGET_RANGE),
    "token": (lambda: nn.Embedding(10, 4)(torch.tensor([2, 14])), "must be 0 to 9. These ids run from 2 to 14.", None),
    "negative_token": (lambda: nn.Embedding(10, 4)(torch.tensor([-1, 2])), "These ids run from -1 to 2.", indices.NEGATIVE_ID),
    "new_token": (lambda: Configured()(torch.tensor([2, 14])), "The table has 10 rows", indices.VOCABULARY_TOO_SMALL),
    "long_text": (lambda: Configured(n_positions=4)(torch.tensor([1] * 6)), "The input has 6 tokens", indices.SEQUENCE_TOO_LONG),
    "integers": (lambda: nn.Linear(2, 2)(torch.tensor([[1, 2]])), "its input is int64.", placement.INTEGER_INPUT),
    "double": (lambda: Net()(torch.rand(4, 3, 9, 9).double()), "Its weight is float32, and its input is float64.", placement.FLOAT64_INPUT),
    "double_model": (lambda: nn.Linear(2, 2).double()(torch.rand(1, 2)), "Its weight is float64", placement.FLOAT64_WEIGHTS),
    "half": (lambda: nn.Linear(2, 2)(torch.rand(1, 2).half()), "its input is float16.", placement.HALF_INPUT),
    "half_model": (lambda: nn.Linear(2, 2).half()(torch.rand(1, 2)), "Its weight is float16", placement.HALF_MODEL),
    "wrapped": (lambda: Net().load_state_dict(prefixed("module.")), "checkpoint's keys have the prefix 'module.'", checkpoints.SAVED_WRAPPED),
    "adapter": (lambda: Net().load_state_dict(prefixed("base_model.model.") | {"fc.lora_A.weight": torch.ones(1)}), "holds a LoRA adapter", checkpoints.ADAPTER),
    "frozen_adapter": (lambda: frozen_adapter(False), "unless it gets is_trainable=True", gradients.ALL_FROZEN),
    "loaded_adapter": (lambda: frozen_adapter(True), "unless it gets is_trainable=True", gradients.FROZEN_ADAPTER),
    "compiled": (lambda: Net().load_state_dict(prefixed("_orig_mod.")), "prefix '_orig_mod.'", checkpoints.SAVED_COMPILED),
    "model_wrapped": (lambda: nn.ModuleDict({"module": Net()}).load_state_dict(prefixed("")), "model's keys have the prefix 'module.'", checkpoints.MODEL_WRAPPED),
    "renamed": (lambda: Net().load_state_dict(prefixed("model.")), "checkpoint's keys have the prefix 'model.'", checkpoints.RENAMED),
    "whole": (lambda: Net().load_state_dict({"epoch": 3, "net": prefixed("")}), "under the key 'net'", checkpoints.WHOLE_CHECKPOINT),
    "resized_head": (resized_head, "differ in shape: head.1.weight, head.1.bias.", checkpoints.NEW_HEAD),
    "frozen": (frozen, "All of model's 4 parameter tensors are frozen.", gradients.ALL_FROZEN),
    "misnamed_head": (misnamed_head, "never names fc. The last layer that it does name is head.", gradients.ALL_FROZEN),
    "plain_list": (plain_list, "model.blocks is a plain container", gradients.PLAIN_LIST),
    "attribute": (lambda: Net().fc, "Net's layers are body, head.", None),
    "worker": (lambda: next(iter(DataLoader(Images(), num_workers=1))), "`return torch.ones(6).view(4)`. It was raised in a DataLoader worker.", None),
    "failed_sample": (lambda: list(DataLoader(Subset(Rows(), [3, 7]))), "failed on sample 7 of Rows.", None),
    "unread_sample": (lambda: loaded(lambda i: None if i == 4 else (torch.ones(2), SECRET)), "dataset[4] is None, and dataset[5] is a tuple of 2", samples.FAILED_READ),
    "no_return": (lambda: loaded(lambda i: None), "Each sample of this batch (0, 1, 2 and 1 more) is None.", samples.NO_RETURN),
    "longer_sample": (lambda: loaded(lambda i: torch.ones(3 if i == 6 else 2)), "dataset[6] is [3] float32 on cpu, and dataset[4] is [2]", None),
    "in_a_group": (in_a_group, "`return self.head(h)`. h is [4, 8, 7, 7] float32 on cpu.", shapes.FLATTENED_SIZE),
    "generated_code": (lambda: Batch(torch.ones(2)) == Batch(torch.ones(2)), "Your own line is mistakes.py:", None),
    "compiled_layer": (lambda: torch.compile(Net(), backend="eager")(torch.rand(4, 3, 9, 9)), "`return self.head(h)`. Net.head.1 is Linear(256 -> 10), and received [4, 392] float32 on cpu.", None),
    "never_used": (lambda: under_ddp(TwoHeads()), "of TwoHeads got no gradient: spare.weight, spare.bias.", distributed.NEVER_USED),
    "sometimes_used": (lambda: under_ddp(OptionalHead()), "got no gradient: spare.weight, spare.bias.", None),
    "frozen_late": (lambda: under_ddp(TwoHeads(), lambda net: net.spare.requires_grad_(False)), "DDP was given 4 trainable parameter tensors, and now 2 are.", distributed.FROZEN_LATE),
    "partly_sharded": (partly_sharded, "These are not: 1.weight, 1.bias.", None),
    "lightning_validation": (lambda: under_lightning("validate"), "Lightning runs validation_step with gradients off.", gradients.GRADIENTS_OFF),
    "lightning_backward": (lambda: under_lightning("fit"), "Forces.training_step calls backward", gradients.SECOND_BACKWARD),
    "last_of_one": (lambda: epoch(nn.BatchNorm1d(2)), "This batch has 1 sample, and the DataLoader's batch_size is 4.", batches.LAST_BATCH_OF_ONE),
    "lightning_last_of_one": (lambda: under_lightning("fit", Normed, 5, 2), "batch_size is 2.", batches.LAST_BATCH_OF_ONE),
    "all_of_one": (lambda: epoch(nn.BatchNorm1d(2), batch_size=1), "batch_size is 1.", batches.BATCHES_OF_ONE),
    "evaluated_one": (lambda: evaluated(nn.BatchNorm1d(2)), "This batch has 1 sample", None),
    "predicted_one": (predicted_after_training, "received [1, 2]", None),
    "short_view": (lambda: epoch(lambda x: x.view(4, 2)), "This batch has 1 sample(s)", batches.SHORT_BATCH),
    "short_sum": (lambda: epoch(lambda x: x + torch.ones(4, 2), rows=7), "This batch has 3 sample(s)", batches.SHORT_BATCH),
    "short_labels": (lambda: epoch(lambda x: F.binary_cross_entropy(x, torch.ones(4, 2))), "This batch has 1 sample(s)", batches.SHORT_BATCH),
    "short_state": (lambda: epoch(lambda x: nn.GRU(2, 3)(x[None], torch.ones(1, 4, 3))[0]), "This batch has 1 sample(s)", batches.SHORT_BATCH),
    "unsliced_mask": (lambda: Masked()(torch.ones(2, 5, 5)), "self.bias is a causal mask for 8 positions, and this sequence has 5.", broadcasting.UNSLICED),
    "small_mask": (lambda: Masked()(torch.ones(2, 9, 9)), "or make a larger mask.", indices.SEQUENCE_TOO_LONG),
    "unsliced_table": (lambda: Positioned()(torch.ones(2, 5, 3)), "Use self.pos_embed[..., :T, :]", broadcasting.UNSLICED),
    "small_table": (lambda: Positioned()(torch.ones(2, 9, 3)), "or make a larger table.", indices.SEQUENCE_TOO_LONG),
    "smaller_image": (lambda: nn.Sequential(nn.Flatten(1, 2), Positioned())(torch.ones(2, 2, 2, 3)), "self.pos_embed is [1, 8, 3]", None),
    "square_not_causal": (lambda: times(torch.ones(2, 5, 5), torch.ones(8, 8)), "other is [8, 8]", None),
    "no_head_dimension": (lambda: times(torch.ones(2, 5, 4, 8), torch.ones(5, 8)), "but other[:, None, :] does.", broadcasting.MISSING_DIMENSION),
    "token_labels": (lambda: times(torch.ones(2, 5, 9), torch.ones(2, 5).long()), "other is [2, 5] int64", None),
    "float_targets": (lambda: squared_error(torch.ones(8, 3), torch.ones(8)), "y is [8] float32", None),
    "padding_mask": (padded_attention, "but keep[:, None, None, :] does.", broadcasting.PADDING_MASK),
    "residual": (lambda: Residual()(torch.ones(2, 4, 7, 7)), "nn.Conv2d(4, 8, 1, stride=2)", None),
    "cache": (cached, "A cache grows along its positions: use dim=2.", broadcasting.WRONG_CAT_DIM),
    "unpadded": (lambda: joined(torch.ones(1, 5, 2), torch.ones(1, 1, 2)), "differ only in dimension 1.", None),
    "unshifted": (unshifted, "scores for 4 positions, and 5 labels. To predict the next token", sequences.UNEQUAL_LENGTHS),
    "classes_last": (lambda: F.cross_entropy(torch.ones(2, 5, 9), torch.ones(2, 5).long()), "reads dimension 1 (5) as the classes.", sequences.CLASSES_LAST),
    "heads": (lambda: viewed(torch.ones(2, 5, 50), 2, 5, 4, 12), "The number of heads must divide 50.", sequences.HEADS_DISAGREE),
    "patches": (lambda: viewed(torch.ones(2, 5, 17), 2, 5, 4, 4), "x is [2, 5, 17]", None),
    "rnn_layout": (lambda: nn.GRU(2, 3)(torch.ones(4, 5, 2), torch.ones(1, 4, 3)), "it reads 5 as the batch's size.", sequences.NOT_BATCH_FIRST),
    "rnn_layers": (lambda: nn.LSTM(2, 3, 2)(torch.ones(5, 4, 2), (torch.ones(1, 4, 3),) * 2), "first size must be 2.", sequences.STATE_LAYERS),
    "rnn_state": (lambda: nn.GRU(2, 3)(torch.ones(5, 4, 2), torch.ones(4, 1, 3)), "The state has the batch first", sequences.STATE_BATCH_FIRST),
    "attention_layout": (lambda: nn.TransformerEncoderLayer(4, 2)(torch.ones(3, 7, 4), src_key_padding_mask=torch.zeros(3, 7)), "as 7 sequences of 3 tokens.", None),
    "temperature": (lambda: sampled(0.0), "temperature is 0", None),
    "carried": (carried_state, "computes h from the last round's h", gradients.CARRIED),
    "logged_sum": (logged_sum, "loss is []", None),
    "branch": (lambda: whole_graph(branch), "This `if` tests a tensor's value", compiling.BRANCH),
    "while": (lambda: whole_graph(halved), "This `while` tests a tensor's value", compiling.LOOP),
    "sharded_method": (lambda: sharded(Coder(nn.Linear(2, 2))).encode(torch.ones(1, 2)), "its method encode was called directly.", distributed.BYPASSED),
    "ema": (averaged, "ema has parameters of the same shapes as model, and is not sharded.", distributed.UNSHARDED_COPY),
    "left_alone": (lambda: epoch(peer_left), "a DataLoader with no DistributedSampler.", None),
    "grey_sample": (lambda: loaded(lambda i: (torch.ones(1 if i == 2 else 3, 5, 5), 0)), 'convert("RGB")', samples.IMAGE_MODES),
    "trainer_collator": (lambda: torch_default_data_collator([torch.ones(2), torch.ones(3)]), "data_collator=", None),
    "optimizer_groups": (lambda: optimizer(3).load_state_dict(optimizer(2).state_dict()), "had 2 parameter tensors, and this one has 3.", None),
    "num_labels": (lambda: Classifier(id2label={0: SECRET, 1: SECRET})(torch.tensor([1, 2]), torch.tensor([0, 3])), "num_labels is 2.", indices.TOO_FEW_OUTPUTS),
    "labels_are_ids": (lambda: own_labels(torch.tensor([-100, 1])), "input_ids.clone()", indices.NEGATIVE_ID),
    "hostile": (hostile, "tensor is [2, 3] float32 on cpu.", None),
    "large_data": (large_data, "index[", None),
    "comprehension": (comprehension, "x.view(4)", None),
    "raised_from": (raised_from, "`return self.head(h)`. h is [4, 8, 7, 7] float32 on cpu.", shapes.FLATTENED_SIZE),
    "keyed_by_people": (keyed_by_people, "by_email is a dict of 3 ([2] float32 on cpu; [3] float32 on cuda:0; a str).", None),
    "people_on_two_devices": (people_on_two_devices, "On the CPU: value 1 of by_email.", None),
    "people_as_keywords": (lambda: Stacking()(mask=torch.ones(1), **{SECRET: torch.ones(2), SECRET * 2: torch.ones(3)}), "received mask=[1] float32 on cpu and [2] float32 on cpu and [3]", None),
    "unknown_person": (unknown_person, "by_email is a dict of 1", None),
    "batch_on_cpu": (lambda: Net().cuda()(torch.rand(4, 3, 9, 9)), "Its weight is on cuda:0, and its input is on cpu.", placement.BATCH_ON_CPU),
    "model_on_cpu": (lambda: Net()(torch.rand(4, 3, 9, 9).cuda()), "All of Net's parameters are on cpu.", placement.MODEL_ON_CPU),
    "split": (split, "head.1.weight, head.1.bias on cpu", placement.MODEL_ON_CPU),
    "split_over_gpus": (on_two_gpus, "1.weight, 1.bias on cuda:1", placement.SPLIT_MODEL),
    "other_gpu": (lambda: nn.Linear(2, 2).cuda(0)(torch.rand(3, 2).cuda(1)), "its input is on cuda:1.", placement.TWO_GPUS),
    "class_weights": (lambda: nn.CrossEntropyLoss(torch.ones(3))(torch.rand(1, 3).cuda(), torch.tensor([0]).cuda()), "Its weight is on cpu", placement.LOSS_WEIGHTS_ON_CPU),
    "attribute_on_cpu": (lambda: Shifted().cuda()(torch.ones(3).cuda()), "self.shift is a plain attribute", placement.MADE_IN_MODEL),
    # This row stays last, since nothing works on the device after it.
    "dead_context": (dead_context, "labels is [2] int64 on cuda:0.", None),
}
# fmt: on


def main():
    made = {}
    for name, (mistake, fact, cause) in MISTAKES.items():
        try:
            mistake()
        except Exception as error:
            CALLED.clear()
            state, started = torch.get_rng_state(), time.process_time()
            made[name] = {
                "report": vars(error_report(error)),
                "seconds": time.process_time() - started,
                "untouched": not CALLED and state.equal(torch.get_rng_state()),
                "fact": fact,
                "cause": cause,
            }
        else:
            sys.exit(f"{name} did not fail")
    with open(sys.argv[-1], "w") as file:
        json.dump(made, file)


if __name__ == "__main__":
    main()
