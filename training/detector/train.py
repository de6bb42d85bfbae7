"""Train the person detector from scratch, or carry on from the checkpoint in the work folder."""

import argparse
import random
import time
from pathlib import Path

import cv2
import numpy as np
import torch
from loss import losses, targets
from network import Network, person_detector
from sampler import Sampler
from stills import read_stills
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

SHAPES = [(80, 80), (80, 80), (80, 80), (80, 64), (80, 48), (96, 96), (64, 80), (128, 128)]  # rows, columns
PIXELS_PER_BATCH = 64 * 80 * 80
WARM_UP, DECAY = 200, 0.5  # steps; the last share of the run, over which the rate falls to nothing
REPORT_EVERY = 500


def step(network: Network, sampler: Sampler) -> torch.Tensor:
    shape = random.choice(SHAPES)
    inputs, people, spots = zip(
        *(sampler.draw(shape) for _ in range(PIXELS_PER_BATCH // shape[0] // shape[1])), strict=True
    )
    with torch.autocast("cpu", torch.bfloat16):
        out = network(torch.from_numpy(np.stack(inputs)))
    parts = losses(out, torch.from_numpy(np.stack([targets(p, shape) for p in people])))
    torch.autograd.backward(parts.sum())
    scores = out[..., 0].detach().amax((1, 2)).sigmoid().tolist()
    sampler.mistakes.extend(spot for spot, score in zip(spots, scores, strict=True) if spot and score > 0.3)
    return parts.detach()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True, help="where the checkpoint and person.weights go")
    parser.add_argument("--steps", type=int, default=80000)
    parser.add_argument("stills", type=Path, nargs="+", help="folders with images/ and boxes.jsonl")
    args = parser.parse_args()
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    torch.manual_seed(1)

    network = person_detector()
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.99), use_buffers=True)
    matrices = [p for name, p in network.named_parameters() if p.ndim == 2 and not name.startswith("head")]
    others = [p for p in network.parameters() if all(p is not m for m in matrices)]
    muon = torch.optim.Muon(matrices, weight_decay=0.05, adjust_lr_fn="match_rms_adamw")
    adam = torch.optim.AdamW(others, weight_decay=0.01, fused=True)
    kept: dict[str, torch.nn.Module | torch.optim.Optimizer] = {
        "network": network,
        "average": average,
        "muon": muon,
        "adam": adam,
    }
    checkpoint, done = args.work / "checkpoint.pt", 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        done = saved["done"]
        for name, part in kept.items():
            part.load_state_dict(saved[name])
    args.work.mkdir(parents=True, exist_ok=True)
    random.seed(done)
    sampler = Sampler([still for folder in args.stills for still in read_stills(folder)])

    total, began = torch.zeros(3), time.monotonic()
    for n in range(done + 1, args.steps + 1):
        total += step(network, sampler)
        for optimiser in muon, adam:
            optimiser.param_groups[0]["lr"] = 3e-3 * min(n / WARM_UP, 1, (args.steps + 1 - n) / (DECAY * args.steps))
            optimiser.step()
            optimiser.zero_grad()
        if n % 4 == 0:
            average.update_parameters(network)
        if n % REPORT_EVERY == 0 or n == args.steps:
            print(
                n,
                "score, box, posture:",
                (total / REPORT_EVERY).numpy().round(3),
                f"{time.monotonic() - began:.0f} s",
                flush=True,
            )
            total.zero_()
            torch.save({"done": n} | {name: part.state_dict() for name, part in kept.items()}, args.work / "partial.pt")
            (args.work / "partial.pt").replace(checkpoint)
            assert isinstance(average.module, Network)
            average.module.export(args.work / "person.weights")


if __name__ == "__main__":
    main()
