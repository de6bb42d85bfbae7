"""Train the small recurrent network behind the context channels, and fill those channels in the recorded rows."""

import argparse
import json
import random
import re
from collections import defaultdict, deque
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

SUMMARY, WIDTH, MEMORY = 124, 64, 48  # as in flow/context.go
CLASSES = [
    "stand",
    "walk",
    "run",
    "bend",
    "sit_down",
    "sit",
    "get_up",
    "wave",
    "jump",
    "fall",
    "lie",
    "other",
    "lie_down",
]
STRIKING = [CLASSES.index(name) for name in ("fall", "lie", "run", "jump", "wave")]
UNLABELLED, HARMLESS = -1, -2
LENGTH, BATCH = 64, 96  # rows in a training sequence; sequences in a step
# How much more an action matters in use than its share of the rows suggests.
EXPECTED = {"stand": 1.8, "walk": 1.2, "bend": 2, "sit_down": 0.7, "run": 0.35, "jump": 0.7, "wave": 1.3}
SET_WEIGHTS = {"generated": 0.5}  # drawn figures count for less than people


@dataclass
class Track:
    table: NDArray[Any]  # the track's context channels in the recorded file
    inputs: Tensor
    labels: Tensor
    raised: Tensor  # 1 where they lie on furniture, 0 on the floor, else -1
    clip: str
    weight: float


class Context(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.embed = nn.Linear(inputs, WIDTH)
        self.memory = nn.GRU(WIDTH, MEMORY, batch_first=True)
        self.head = nn.Linear(WIDTH + MEMORY, len(CLASSES) + 1)

    def forward(self, x: Tensor, state: Tensor | None = None) -> tuple[Tensor, Tensor]:
        now = functional.dropout(functional.relu(self.embed(x)), 0.15, self.training)
        states, _ = self.memory(now, state)
        return self.head(functional.dropout(torch.cat([now, states], 2), 0.15, self.training)), states


def labels_of(rows: list[dict[str, Any]]) -> Tensor:
    """Unlabelled rows well before a track's fall, or in a track without one, are known to be nothing striking."""
    labels = torch.tensor([CLASSES.index(r["Label"]) if r["Label"] else UNLABELLED for r in rows])
    down = [i for i, r in enumerate(rows) if r["Label"] in ("fall", "lie", "lie_down")]
    before = labels[: max(down[0] - 8, 0) if down else len(rows)]
    if rows[0]["Clip"].startswith(("le2i", "generated")):
        before[before == UNLABELLED] = HARMLESS
    return labels


def channels_of(layout: list[dict[str, Any]]) -> tuple[list[int], range]:
    """Return the channels that the network reads, and those that it writes."""
    groups, start = {}, 0
    for group in layout:
        groups[group["Name"]] = range(start, start + group["Channels"])
        start += group["Channels"]
    return [*groups["motion/1"][:SUMMARY], *groups["limbs/1"], *groups["body/1"]], groups["context/1"]


def read_tracks(work: Path) -> list[Track]:
    tracks = []
    for index in sorted(work.glob("*.jsonl")):
        layout, *rows = map(json.loads, index.read_text().splitlines())
        table = np.memmap(index.with_suffix(".f32"), "<f4", "r+").reshape(len(rows), -1)
        first, (read, written) = 0, channels_of(layout)
        for (clip, _, _), group in groupby(rows, lambda r: (r["Clip"], r["Variant"], r["ID"])):
            own = list(group)
            part = table[first : first + len(own)]
            first += len(own)
            raised = torch.tensor(
                [{"furniture": 1.0, "floor": 0.0}.get(r["Surface"], -float(r["Label"] != "lie")) for r in own]
            )
            inputs = torch.from_numpy(np.array(part[:, read]))
            tracks.append(
                Track(
                    part[:, written.start : written.stop],
                    inputs,
                    labels_of(own),
                    raised,
                    clip,
                    SET_WEIGHTS.get(index.stem, 1),
                )
            )
    return tracks


def class_weights(tracks: list[Track]) -> Tensor:
    counts = sum(
        (t.weight * torch.bincount(t.labels[t.labels >= 0], minlength=len(CLASSES)) for t in tracks), torch.ones(1)
    )
    return (counts.mean() / counts) ** 0.5 * torch.tensor([EXPECTED.get(name, 1) for name in CLASSES])


def loss_of(out: Tensor, labels: Tensor, raised: Tensor, weights: Tensor, balance: Tensor) -> Tensor:
    logits = out[..., : len(CLASSES)]
    named = functional.cross_entropy(
        logits.transpose(1, 2), labels.clamp(min=0), reduction="none", label_smoothing=0.05
    )
    harmless = -torch.log(1.001 - logits.softmax(2)[..., STRIKING].sum(2))
    surface = functional.binary_cross_entropy_with_logits(out[..., -1], raised.clamp(min=0), reduction="none")
    each = (
        named * balance[labels.clamp(min=0)] * (labels >= 0)
        + harmless * (labels == HARMLESS)
        + 0.3 * surface * (raised >= 0)
    )
    return (each * weights[:, None]).mean()


def train(tracks: list[Track], steps: int) -> Context:
    """Sequences often start from the state that another left in the same action, so that long tracks are learnt too."""
    network, balance = Context(tracks[0].inputs.shape[1]), class_weights(tracks)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=steps, pct_start=0.1)
    left: dict[int, deque[Tensor]] = defaultdict(lambda: deque(maxlen=200))
    lengths = [len(t.labels) + 16 for t in tracks]
    for _ in range(steps):
        x, state = torch.zeros(BATCH, LENGTH, network.embed.in_features), torch.zeros(1, BATCH, MEMORY)
        labels, raised, ends = torch.full((BATCH, LENGTH), UNLABELLED), torch.full((BATCH, LENGTH), -1.0), []
        chosen = random.choices(tracks, lengths, k=BATCH)
        for k, t in enumerate(chosen):
            start = min(
                max(random.randint(-16, len(t.labels) - LENGTH // 2 + 16), 0), max(len(t.labels) - LENGTH // 2, 0)
            )
            n = len(t.labels[start : start + LENGTH])
            x[k, :n], labels[k, :n], raised[k, :n] = (v[start : start + n] for v in (t.inputs, t.labels, t.raised))
            ends.append((n - 1, int(labels[k, n - 1])))
            if start and (earlier := left[int(labels[k, 0])]) and random.random() < 0.8:
                state[0, k] = random.choice(earlier)
                raised[k, : int((raised[k] >= 0).cumprod(0).sum())] = -1  # that state may be of another surface
        # Each sequence gets its own offsets, as another room and camera would give.
        x += 0.3 * torch.randn(BATCH, 1, x.shape[2])
        x *= (torch.rand(BATCH, 1, x.shape[2]) > 0.15) * (1 + 0.12 * torch.randn(BATCH, 1, x.shape[2])) / 0.85
        out, states = network(x, state)
        torch.autograd.backward(loss_of(out, labels, raised, torch.tensor([t.weight for t in chosen]), balance))
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        for k, (last, label) in enumerate(ends):
            if label >= 0:
                left[label].append(states[k, last].detach().clone())
    return network.eval()


def export(network: Context, mean: Tensor, deviation: Tensor, path: Path) -> None:
    """Write each matrix row by row, then its biases, as little-endian floats."""
    embed = network.embed.weight / deviation
    gru = network.memory
    with open(path, "wb") as file:
        for weight, bias in (
            (embed, network.embed.bias - embed @ mean),
            (gru.weight_ih_l0, gru.bias_ih_l0),
            (gru.weight_hh_l0, gru.bias_hh_l0),
            (network.head.weight, network.head.bias),
        ):
            file.write(torch.cat([weight.flatten(), bias]).numpy().astype("<f4").tobytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True, help="the folder of recorded rows")
    parser.add_argument("--out", type=Path, required=True, help="flow/context.weights")
    parser.add_argument("--hold-out", default="^$", help="leave out clips whose names match this regular expression")
    parser.add_argument("--steps", type=int, default=2000)
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(1)
    random.seed(1)
    tracks = read_tracks(args.work)
    everything = torch.cat([t.inputs for t in tracks])
    mean, deviation = everything.mean(0), everything.std(0) + 0.01
    for t in tracks:
        t.inputs = (t.inputs - mean) / deviation
    network = train([t for t in tracks if not re.search(args.hold_out, t.clip)], args.steps)
    with torch.no_grad():
        export(network, mean, deviation, args.out)
        for t in tracks:
            out, states = network(t.inputs[None])
            channels = torch.cat([out[0, :, :-1].softmax(1), out[0, :, -1:].sigmoid(), states[0]], 1)
            t.table[:] = channels.numpy()


if __name__ == "__main__":
    main()
