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
    "fast path, through forward()": """
model = nn.TransformerEncoder(nn.TransformerEncoderLayer(8, 2, 16, batch_first=True), 2)
words, padding = torch.randn(3, 5, 8), torch.arange(5) >= torch.tensor([[5], [3], [2]])
fit(model, lambda: model(words).square().mean(), steps=3)
class Net(nn.Sequential):
    def forward(self, words):
        return self[0].forward(words, src_key_padding_mask=padding)
layer = model.eval().layers[0]
with torch.no_grad():
    print(model.forward(words, src_key_padding_mask=padding).tolist(), Net(model)(words).tolist())
    print(layer.forward(words).tolist(), layer.self_attn.forward(words, words, words)[0].tolist())
    print(torch.export.export(layer, (words,)).graph)
    for target in (layer, layer.forward, lambda words: layer.forward(words)):
        print(torch.compile(target, backend="eager", fullgraph=True)(words).tolist())
print(torch._dynamo.utils.counters["stats"]["unique_graphs"])
""",
    "fast path, replaced by the program": """
import functools
kind = nn.MultiheadAttention
kind.forward = functools.partialmethod(kind.forward, need_weights=False)
model = kind(8, 2)
fit(model, lambda: model(x, x, x)[0].square().mean(), steps=3)
print(model.eval().forward(x, x, x))
""",
    "fast path, while the program records": """
from torch.utils._python_dispatch import TorchDispatchMode
class Listing(TorchDispatchMode):
    def __torch_dispatch__(self, function, types, arguments=(), keywords=None):
        print(function)
        return function(*arguments, **keywords or {})
model, words = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True), torch.randn(3, 5, 8)
fit(model, lambda: model(words).square().mean(), steps=3)
with torch.no_grad(), Listing():
    model.eval()(words)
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
    "weighted l1_loss": """
w = torch.rand(16, 4)
fit(model, lambda: F.l1_loss(model(x), x[:, :4], weight=w))
print(F.l1_loss(model(x), x[:, :4], weight=(w > 0.5).float()).item())
""",
    "float32 copy of a frozen weight": """
import resource
peak = lambda: resource.getrusage(0).ru_maxrss // 1024
head = nn.Linear(2048, 32768, bias=False, device="meta", dtype=torch.bfloat16).to_empty(device="cpu")
head.requires_grad_(False).weight.zero_()
body, before = nn.Linear(8, 2048, dtype=torch.bfloat16), peak()
head(body(x[:1].bfloat16()))
assert peak() - before < 200
""",
    "swap": """
torch.__future__.set_swap_module_params_on_conversion(True)
class Net(nn.Linear):
    def __init__(self):
        super().__init__(8, 4); self.register_buffer("center", torch.zeros(4))
model = Net()
def loss():
    z = model(x); model.center.lerp_(z.detach().mean(0), 0.1)
    return F.cross_entropy(z, y)
fit(model, loss, steps=3)
model.load_state_dict(copy.deepcopy(model.state_dict())); model.double()
""",
    "warning filter by module": r"""
import warnings
warnings.simplefilter("error")
warnings.filterwarnings("ignore", module=r"torch\.")
model = nn.Conv1d(1, 1, 2, padding="same")
fit(model, lambda: model(x[:, None]).square().mean())
""",
    "dummy rand input": """
fit(model, lambda: F.cross_entropy(model(x), y))
model.eval()
with torch.no_grad():
    model(torch.rand(16, 8))  # a warm-up, for timing or export
""",
    "diffusion sampler": """
model = nn.Sequential(nn.Linear(8, 16), nn.SiLU(), nn.Linear(16, 8))
fit(model, lambda: F.mse_loss(model(x + (torch.randn(16, 1) * 1.2 - 1.2).exp() * torch.randn(16, 8)), x))
with torch.no_grad():
    z = 80 * torch.randn(16, 8)
    for _ in range(10):
        z = z + 0.3 * (model.eval()(z) - z)
""",
    "lr finder": """
optimizer = torch.optim.SGD(model.parameters(), lr=1e-5)
def step(rate):
    optimizer.param_groups[0]["lr"] = rate
    optimizer.zero_grad(); F.cross_entropy(model(x), y).backward(); optimizer.step()
saved = copy.deepcopy(model.state_dict())
for rate in torch.logspace(-5, 0.3, 30).tolist():
    step(rate)
model.load_state_dict(saved)
for _ in range(60):
    step(1e-3)
""",
    "one over t": """
optimizer = torch.optim.SGD(model.parameters(), lr=1.0)
scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda t: 1 / (1 + t))
for _ in range(220):
    optimizer.zero_grad(); F.cross_entropy(model(x), y).backward(); optimizer.step(); scheduler.step()
""",
    "linear probe": """
fit(model, lambda: F.mse_loss(model(x), x[:, :4]), steps=60)
model.eval().requires_grad_(False)
model[3].requires_grad_(True)
fit(model, lambda: F.cross_entropy(model(x), y), parameters=model[3].parameters())
""",
    "reptile": """
model = nn.Linear(8, 4)
meta = torch.optim.Adam(model.parameters())
for _ in range(5):
    clone = copy.deepcopy(model)
    fit(clone, lambda: F.cross_entropy(clone(x), y), steps=3)
    for p, q in zip(model.parameters(), clone.parameters()):
        p.grad = p.data - q.data
    meta.step()
""",
    "master weights": """
model = nn.Linear(8, 4).bfloat16()
masters = [p.detach().float().requires_grad_() for p in model.parameters()]
optimizer = torch.optim.Adam(masters, 0.01)
for _ in range(6):
    model.zero_grad()
    F.cross_entropy(model(x.bfloat16()), y).backward()
    for m, p in zip(masters, model.parameters()):
        m.grad = p.grad.float()
    optimizer.step()
    for m, p in zip(masters, model.parameters()):
        p.data.copy_(m)
""",
    "discriminator starts later": """
maker, critic = mlp(8), mlp(1)
first, second = torch.optim.Adam(maker.parameters()), torch.optim.Adam(critic.parameters())
for i in range(20):
    factor = float(i >= 10)  # as VQGAN's disc_start
    fake = maker(x)
    first.zero_grad(); (F.mse_loss(fake, x) - factor * critic(fake).mean()).backward(); first.step()
    second.zero_grad()
    (factor * (F.softplus(critic(fake.detach())) + F.softplus(-critic(x))).mean()).backward()
    second.step()
""",
    "vq-vae with ema codebook": """
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.encoder, self.codes, self.decoder = nn.Linear(8, 4), nn.Embedding(6, 4), nn.Linear(4, 8)
    def forward(self, x):
        z = self.encoder(x)
        nearest = torch.cdist(z, self.codes.weight).argmin(1)
        q = self.codes(nearest)
        self.codes.weight.data[nearest] = 0.99 * q.data + 0.01 * z.data
        return F.mse_loss(self.decoder(z + (q - z).detach()), x) + F.mse_loss(z, q.detach())
model = Net()
fit(model, lambda: model(x))
""",
    "second loss starts later": """
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.body, self.head, self.extra = mlp(8), nn.Linear(8, 4), nn.Linear(8, 8)
    def forward(self, x):
        h = self.body(x)
        return self.head(h), self.extra(h)
model, steps = Net(), iter(range(40))
def loss():
    scores, rebuilt = model(x)
    return F.cross_entropy(scores, y) + (F.mse_loss(rebuilt, x) if next(steps) >= 20 else 0)
fit(model, loss, steps=40)
""",
    "norm logged after step": """
optimizer = torch.optim.Adam(model.parameters())
for _ in range(5):
    optimizer.zero_grad(); F.cross_entropy(model(x), y).backward(); optimizer.step()
    norm = nn.utils.clip_grad_norm_(model.parameters(), float("inf"))
""",
    "auc loss": """
model = mlp(1)
def loss():
    good, bad = model(x[:8]).squeeze(1), model(x[8:]).squeeze(1)
    return F.softplus(bad.unsqueeze(1) - good).mean()
fit(model, loss)
""",
    "listnet": """
model, relevance = mlp(1), torch.randn(16, 1)  # the rows are one query's documents
fit(model, lambda: F.kl_div(model(x).log_softmax(0), relevance.softmax(0), reduction="sum"))
""",
    "centered weights": """
class BitLinear(nn.Linear):
    def forward(self, x):
        return F.linear(x, self.weight - self.weight.mean(), self.bias)
model = nn.Sequential(BitLinear(8, 16), nn.Linear(16, 4))
for a, b in DataLoader(TensorDataset(x, y), batch_size=16):
    fit(model, lambda: F.cross_entropy(model(a), b), steps=3)
    with torch.no_grad():
        model.eval()(a)
""",
    "mc dropout by a flag": """
class Net(nn.Linear):
    sampling = True
    def forward(self, x):
        return super().forward(F.dropout(x, 0.2, training=self.training or self.sampling))
model = Net(8, 4)
fit(model, lambda: F.cross_entropy(model(x), y))
with torch.no_grad():
    torch.stack([model.eval()(x) for _ in range(5)]).std(0)
""",
    "mc dropout over a loader": """
model = nn.Sequential(nn.Dropout(0.2), nn.Linear(8, 4))
fit(model, lambda: F.cross_entropy(model(x), y))
with torch.no_grad():
    runs = [torch.cat([model(a) for a in DataLoader(x, batch_size=8)]) for _ in range(5)]
    print(torch.stack(runs).mean(0).argmax(1) == y)
""",
    "saliency with an unused optimizer": """
optimizer = torch.optim.Adam(model.parameters())  # made to resume from, under --eval
model.eval()
for row in x[:4]:
    row = row[None].clone().requires_grad_()
    model(row).max().backward()
    print(row.grad)
""",
    "fedavg in place": """
state = model.state_dict()
for _ in range(2):
    client = copy.deepcopy(model)
    fit(client, lambda: F.cross_entropy(client(x), y), steps=3)
    for key, value in client.state_dict().items():
        state[key].copy_(value)
    model.load_state_dict(state)
""",
    "hard examples by numpy": """
def loss():
    with torch.no_grad():
        losses = F.cross_entropy(model(x), y, reduction="none")
    hard = losses.numpy().argsort()[-8:].copy()
    return F.cross_entropy(model(x[hard]), y[hard])
fit(model, loss)
""",
    "dropout off on purpose": """
model = nn.Sequential(nn.Linear(8, 8), nn.Dropout(0.1), nn.Linear(8, 4))
model.eval()  # PPO and DPO need the same log-probabilities twice
fit(model, lambda: F.cross_entropy(model(x), y))
""",
    "keys renamed on loading": """
class Net(nn.Linear):
    def _load_from_state_dict(self, state, prefix, *rest):
        state[prefix + "weight"], state[prefix + "bias"] = state.pop("gamma"), state.pop("beta")
        super()._load_from_state_dict(state, prefix, *rest)
model = Net(8, 4)
model.load_state_dict({"gamma": torch.ones(4, 8), "beta": torch.ones(4)})
model(x)
""",
}
