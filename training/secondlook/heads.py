"""Train the second look's heads on the stored features, from random values."""

import argparse
import random
import re
from pathlib import Path
from typing import Any

import torch
from network import Layer, Network
from torch import Tensor
from torch.nn import functional

# The outputs for each cell, as detect/survey.go reads them.
SCORE, BOX, STATE, SURFACE, TURN = 0, slice(1, 5), slice(5, 9), slice(9, 16), slice(16, 20)
NOMINAL = 5  # cells along each side of a box whose outputs are 0
SPREAD = 0.2  # of the target about a person's centre, as a share of their box
NEAR = 0.25  # the target from which a cell learns the box and the state
WARM_UP = 100

Batch = dict[str, Any]


def heads() -> Network:
    fine = [Layer(384, 96, side=1), Layer(96, 96)]
    return Network(fine, [Layer(96, 128, 2), Layer(128, 128), Layer(128, 96, side=1)], 96, 32)


def centres(rows: int, columns: int) -> Tensor:
    return torch.stack(torch.meshgrid(torch.arange(columns), torch.arange(rows), indexing="xy"), -1) + 0.5


def targets(people: Tensor, rows: int, columns: int) -> Tensor:
    """Return for each cell its score, whether that counts, its share of a person, and their box and states."""
    cells, out = centres(rows, columns), torch.zeros(rows, columns, 8)
    out[..., 1] = 1
    for person in people:
        middle, size = (person[:2] + person[2:4]) / 2, person[2:4] - person[:2]
        if person[4] == 0:
            out[..., 1] *= ((cells - middle).abs() > size / 2 + 0.5).any(-1)
            continue
        heat = (-(((cells - middle) / (SPREAD * size).clamp(min=0.55)) ** 2).sum(-1) / 2).exp()
        heat /= heat.max()
        share = heat * (heat > NEAR)
        own = heat > out[..., 0]
        out[own, 0], out[own, 2], out[own, 3:] = heat[own], (share / share.sum())[own], person
    out[..., 1] = torch.maximum(out[..., 1], (out[..., 0] > NEAR).float())
    return out


def boxes_of(out: Tensor) -> Tensor:
    middle = centres(*out.shape[1:3]) + out[..., 1:3]
    half = NOMINAL / 2 * out[..., 3:5].clamp(max=3).exp()
    return torch.cat([middle - half, middle + half], -1)


def one_of(logits: Tensor, allowed: Tensor) -> Tensor:
    """Return the cross-entropy of a label that is a set of classes, as bits."""
    members = (allowed.long()[..., None] >> torch.arange(logits.shape[-1])) & 1
    return logits.logsumexp(-1) - logits.masked_fill(members == 0, -30).logsumexp(-1)


def losses(out: Tensor, batch: Batch) -> Tensor:
    want = batch["targets"]
    heat, counts, share = want[..., 0], want[..., 1], want[..., 2]
    error = functional.binary_cross_entropy_with_logits(out[..., SCORE], heat, reduction="none")
    # A large person covers many cells, and must not outweigh a small one.
    weight = counts * (out[..., SCORE].sigmoid() - heat).abs() * (1 + 12 * share)
    near = share > 0
    box, true, share = boxes_of(out)[near], want[near][:, 3:7], share[near]
    box_error = ((box - true).abs() / (true[:, 2:] - true[:, :2] + 1).repeat(1, 2)).sum(1)
    state_error = one_of(out[near][:, STATE], want[near][:, 7])
    turn = functional.cross_entropy(out[..., TURN].mean((1, 2)), batch["quarters"], ignore_index=-1, reduction="sum")
    surface = one_of(out[..., SURFACE], batch["surfaces"]).mean((1, 2)).sum()
    parts = [0.15 * (weight * error).sum(), (share * box_error).sum(), (share * state_error).sum(), 3 * surface, turn]
    return torch.stack(parts) / len(out)


def read_batch(path: Path, held_out: str) -> tuple[Batch, Batch]:
    """Return the samples to train on, and those to validate on."""
    batch = torch.load(path)
    batch["targets"] = torch.stack([targets(people, *batch["features"].shape[1:3]) for people in batch.pop("people")])
    held = torch.tensor([bool(re.search(held_out, name)) for name in batch.pop("names")])
    return {k: v[~held] for k, v in batch.items()}, {k: v[held] for k, v in batch.items()}


def forward(network: Network, features: Tensor) -> Tensor:
    with torch.autocast("cpu", torch.bfloat16):
        return network(features)


@torch.no_grad()
def validate(network: Network, batches: list[Batch]) -> None:
    """Print, for each true state, how often the answer is each state or nobody. Then how surfaces and turns fare."""
    states, surfaces, turns = torch.zeros(4, 5), torch.zeros(7, 7), torch.zeros(4, 4)
    for batch in batches:
        out = forward(network.eval(), batch["features"])
        for cells, want, labels, quarters in zip(
            out, batch["targets"], batch["surfaces"], batch["quarters"], strict=True
        ):
            for bit in range(4):
                if (near := (want[..., 7] == 1 << bit) & (want[..., 2] > 0)).any():
                    found = cells[near][:, SCORE].max() > -0.85
                    states[bit, cells[near][:, STATE].mean(0).argmax() if found else 4] += 1
            for bit in range(7):
                surfaces[bit] += cells[labels == 1 << bit][:, SURFACE].argmax(1).bincount(minlength=7)
            if quarters >= 0:
                turns[quarters, cells[..., TURN].mean((0, 1)).argmax()] += 1
    print(states.int(), (100 * surfaces / surfaces.sum(1, keepdim=True).clamp(min=1)).int(), turns.int(), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True, help="holds features/, and gets heads.weights")
    parser.add_argument("--hold-out", default="^$", help="a pattern for the names of pictures to validate on")
    parser.add_argument("--epochs", type=int, default=6)
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(1)
    random.seed(1)
    parts = [read_batch(path, args.hold_out) for path in sorted((args.work / "features").glob("*.pt"))]
    train, held = ([part[k] for part in parts if len(part[k]["features"])] for k in range(2))

    network, steps = heads(), args.epochs * len(train)
    matrices = [p for name, p in network.named_parameters() if p.ndim == 2 and not name.startswith("head")]
    others = [p for p in network.parameters() if all(p is not m for m in matrices)]
    muon = torch.optim.Muon(matrices, weight_decay=0.3, adjust_lr_fn="match_rms_adamw")
    adam = torch.optim.AdamW(others, weight_decay=0.01, fused=True)
    for epoch in range(args.epochs):
        total = torch.zeros(5)
        for n, batch in enumerate(random.sample(train, len(train)), epoch * len(train) + 1):
            # Dropping a fifth of the channels keeps the heads from learning the few rooms by heart.
            kept = (torch.rand(len(batch["features"]), 1, 1, 384) > 0.2).bfloat16() / 0.8
            loss = losses(forward(network, batch["features"] * kept), batch)
            torch.autograd.backward(loss.sum())
            total += loss.detach()
            for optimiser in muon, adam:
                optimiser.param_groups[0]["lr"] = 3e-3 * min(n / WARM_UP, 1, (steps + 1 - n) / (0.6 * steps))
                optimiser.step()
                optimiser.zero_grad()
        print(epoch, "score, box, state, surface, turn:", (total / len(train)).numpy().round(3), flush=True)
    network.export(args.work / "heads.weights")
    torch.save(network.state_dict(), args.work / "heads.pt")
    validate(network, held)


if __name__ == "__main__":
    main()
