"""Small training programs for the tests of `audit`. Each follows `START`."""

START = """
import copy, torch, torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader, TensorDataset
x, y = torch.randn(16, 8), torch.randint(0, 4, (16,))
def mlp(outputs=4):
    return nn.Sequential(nn.Linear(8, 16), nn.BatchNorm1d(16), nn.Dropout(0.1), nn.Linear(16, outputs))
def fit(model, loss_of, steps=12, parameters=None):
    optimizer = torch.optim.Adam(parameters or model.parameters())
    for _ in range(steps):
        optimizer.zero_grad()
        loss_of().backward()
        optimizer.step()
model = mlp()
"""

LIGHTNING = """
import lightning
class Module(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.net = mlp()
    def training_step(self, batch, _):
        return F.cross_entropy(self.net(batch[0])MISTAKE, batch[1])
    def validation_step(self, batch, _):
        print((self.net(batch[0]).argmax(1) == batch[1]).sum())
    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters())
quiet = dict(logger=False, enable_checkpointing=False, enable_progress_bar=False, enable_model_summary=False)
data = DataLoader(TensorDataset(x, y), batch_size=4, shuffle=True)
lightning.Trainer(max_epochs=3, accelerator="cpu", gradient_clip_val=1, **quiet).fit(Module(), data, data)
"""
TRAINER = """
from transformers import Trainer, TrainingArguments
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.net = mlp()
    def forward(self, inputs, labels):
        return {"loss": F.cross_entropy(self.net(inputs)MISTAKE, labels)}
rows = [{"inputs": a, "labels": b} for a, b in zip(x, y)]
arguments = TrainingArguments(
    "out", num_train_epochs=3, per_device_train_batch_size=2, gradient_accumulation_steps=2, use_cpu=True,
    eval_strategy="epoch", save_strategy="no", report_to=[], disable_tqdm=True,
)
trainer = Trainer(Net(), arguments, train_dataset=rows, eval_dataset=rows)
trainer.callback_handler.callbacks.pop()  # it prints the time
trainer.train()
"""
MIXED_PRECISION = """
optimizer, scaler = torch.optim.SGD(model.parameters(), lr=0.1), torch.amp.GradScaler("cpu", 2.0**22)
for _ in range(20):
    optimizer.zero_grad()
    with torch.autocast("cpu", dtype=torch.float16):
        loss = F.cross_entropy(model(x)MISTAKE, y)
    scaler.scale(loss).backward()
    scaler.unscale_(optimizer)
    nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    scaler.step(optimizer)
    scaler.update()
"""
COMPILED = """
import warnings; warnings.simplefilter("error", UserWarning)
class Net(nn.Module):
    def forward(self, x):
        return self.net(x)MISTAKE
net = Net()
net.net = model
compiled = torch.compile(net, backend="aot_eager", fullgraph=True)
fit(net, lambda: F.cross_entropy(compiled(x), y), steps=60)
print(torch._dynamo.utils.counters["stats"]["unique_graphs"])
"""
# `MISTAKE` is where a softmax can be put before the loss.
FRAMEWORKS = {
    "lightning": LIGHTNING,
    "trainer": TRAINER,
    "mixed precision": MIXED_PRECISION,
    "compiled": COMPILED,
}

# Each is like some mistake, and is none.
SOUND = {
    **{name: code.replace("MISTAKE", "") for name, code in FRAMEWORKS.items()},
    "accumulation": """
optimizer = torch.optim.Adam(model.parameters())
for i in range(24):
    (F.cross_entropy(model(x), y) / 4).backward()
    if i % 4 == 3:
        optimizer.step()
        optimizer.zero_grad(set_to_none=False)
""",
    "gradients cleared by hand": """
optimizer = torch.optim.Adam(model.parameters())
for i in range(12):
    F.cross_entropy(model(x), y).backward()
    optimizer.step()
    for each in model.parameters():
        each.grad.data.zero_()
""",
    "teacher in training mode": """
teacher = copy.deepcopy(model)
def loss():
    with torch.no_grad():
        labels = teacher(x).argmax(1) + model(x).argmax(1) * 0
    return F.cross_entropy(model(x), labels)
fit(model, loss)
""",
    "gan": """
maker, critic = mlp(8), mlp(1)
first, second = torch.optim.Adam(maker.parameters()), torch.optim.Adam(critic.parameters())
for i in range(15):
    with torch.no_grad():
        fake = maker(torch.randn(16, 8))
    second.zero_grad(); (F.softplus(critic(fake)) + F.softplus(-critic(x))).mean().backward(); second.step()
    if i % 5 == 4:
        first.zero_grad(); F.softplus(-critic(maker(torch.randn(16, 8)))).mean().backward(); first.step()
""",
    "head on loaded weights": """
model.load_state_dict(mlp().state_dict())
model[3] = nn.Linear(16, 4)
fit(model, lambda: F.cross_entropy(model(x), y), parameters=model[3].parameters())
""",
    "input is optimized": """
x.requires_grad_()
fit(model, lambda: F.cross_entropy(model(x), y), parameters=[x])
""",
    "pairs": """
model = mlp(1)
def loss():
    s = model(x).squeeze(1)
    ranking = (F.softplus(s[:, None] - s) * (y[:, None] < y)).mean()
    return ranking + (s[:, None] - x[:, 0]).abs().mean()
fit(model, loss)
""",
    "sequence first": """
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm, self.score, self.head = nn.LSTM(8, 8), nn.Linear(8, 1), nn.Linear(8, 4)
    def forward(self, x):
        h = self.lstm(x)[0]
        return self.head((self.score(h).softmax(dim=0) * h).sum(0))
model = Net()
fit(model, lambda: F.cross_entropy(model(torch.randn(5, 16, 8)), y))
""",
    "monte carlo dropout": """
fit(model, lambda: F.cross_entropy(model(x), y))
with torch.no_grad():
    print(torch.stack([model(x) for _ in range(5)]).mean(0).argmax(1) == y)
""",
    "lbfgs": """
optimizer = torch.optim.LBFGS(model.parameters(), max_iter=3)
def closure():
    optimizer.zero_grad()
    loss = F.cross_entropy(model(x), y)
    loss.backward()
    return loss
for _ in range(5):
    optimizer.step(closure)
""",
    "cosine to zero": """
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
scheduler = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, T_max=200)
for _ in range(200):
    optimizer.zero_grad(); F.cross_entropy(model(x), y).backward(); optimizer.step(); scheduler.step()
""",
    "noise in training only": """
x = torch.rand(16, 8)
fit(model, lambda: F.cross_entropy(model(x + 0.3 * torch.randn(16, 8)), y))
with torch.no_grad():
    model.eval()(x)
""",
    "second prefix is right": """
state = mlp().state_dict()
model.load_state_dict({"module." + key: value for key, value in state.items()}, strict=False)
model.load_state_dict(state)
model(x)
""",
    "state filled in place": """
state = model.state_dict()
for key, value in mlp().state_dict().items():
    state[key].data.copy_(value)
model.load_state_dict(state)
model(x)
""",
    "checkpointing, vmap and a gradient penalty": """
from torch.utils.checkpoint import checkpoint
model = nn.Sequential(nn.Linear(8, 8), nn.Tanh(), nn.Linear(8, 4))
def loss():
    given = x.clone().requires_grad_()
    (slope,) = torch.autograd.grad(model(given).sum(), given, create_graph=True)
    again = [checkpoint(model, given, use_reentrant=each) for each in (False, True)]
    return F.cross_entropy(sum(again) + torch.vmap(model)(x), y) + slope.norm(dim=1).mean()
fit(model, loss)
""",
    # In eval mode it takes another path, which pads with zeros, unless a function mode is on.
    "transformer's fast path": """
model = nn.TransformerEncoder(nn.TransformerEncoderLayer(8, 2, 16, batch_first=True), 2)
words, padding = torch.randn(3, 5, 8), torch.arange(5) >= torch.tensor([[5], [3], [2]])
fit(model, lambda: model(words).square().mean(), steps=3)
with torch.no_grad():
    print(model.eval()(words, src_key_padding_mask=padding).tolist())
""",
    "the program's own modes": """
with torch.device("cpu"):
    model(x)
torch.set_default_device("cpu")
fit(model, lambda: F.cross_entropy(model(x), y), steps=2)
torch.set_default_device(None)
class Counting(torch.overrides.TorchFunctionMode):
    def __torch_function__(self, function, types, arguments=(), keywords=None):
        calls.append(function)
        return function(*arguments, **keywords or {})
calls = []
with Counting():
    fit(model, lambda: F.cross_entropy(model(x), y), steps=51)
print(len(calls), torch._C._len_torch_function_stack())
""",
    "compiled step": """
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
@torch.compile(backend="eager")
def loss(scores):
    return F.cross_entropy(scores, y)
step = torch.compile(lambda: optimizer.step(), backend="eager")
for _ in range(6):
    optimizer.zero_grad(); loss(model(x)).backward(); step()
print(torch._dynamo.utils.counters["stats"]["unique_graphs"])
""",
    "exported, traced and copied": """
import pickle
fit(model, lambda: F.cross_entropy(model(x), y), steps=3)
model.eval()
for strict in (False, True):
    print(torch.export.export(model, (x,), strict=strict).graph)
print(torch._dynamo.export(model)(x)[0].code, torch.fx.symbolic_trace(model).code)
print(torch.equal(pickle.loads(pickle.dumps(model))(x), model(x)))
""",
    "its own parameters()": """
class Net(nn.Sequential):
    def parameters(self):
        return list(super().parameters())
model = Net(model)
fit(model, lambda: F.cross_entropy(model(x), y))
""",
    "workers": """
data = DataLoader(TensorDataset(x, y), batch_size=4, shuffle=True, num_workers=1)
for _ in range(2):
    for a, b in data:
        fit(model, lambda: F.cross_entropy(model(a), b), steps=1)
""",
}
