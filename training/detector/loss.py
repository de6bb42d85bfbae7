"""What each output cell should say, and how wrong it is."""

import numpy as np
import torch
from network import LARGEST, NOMINAL, SMALLEST, STRIDE
from stills import THING, UNKNOWN, UNSURE, Array
from torch import Tensor
from torch.nn import functional

NOBODY, IGNORED, SOMEONE = 0, -1, 1


def targets(people: Array, shape: tuple[int, int]) -> Array:
    """Return, for each cell, its role, a box relative to the cell's centre, and a posture."""
    rows, columns = shape[0] // STRIDE, shape[1] // STRIDE
    out = np.zeros((rows, columns, 6), np.float32)
    nearest = np.full((rows, columns), np.inf)
    xs, ys = (np.arange(columns) + 0.5) * STRIDE, (np.arange(rows)[:, None] + 0.5) * STRIDE
    for left, top, right, bottom, posture in people.tolist():
        w, h = right - left, bottom - top
        shown = max(min(right, shape[1]) - max(left, 0), 0) * max(min(bottom, shape[0]) - max(top, 0), 0)
        if posture == THING or not shown or max(w, h) > 1.45 * LARGEST:  # a limb of someone too large is nobody
            continue
        dx, dy = (left + right) / 2 - xs, (top + bottom) / 2 - ys
        distance = np.maximum(np.abs(dx) / max(0.18 * w, 5), np.abs(dy) / max(0.15 * h, 5))
        wanted = posture != UNSURE and 0.9 * SMALLEST <= max(w, h) <= 1.1 * LARGEST and shown > 0.75 * w * h
        out[(distance < (1.6 if wanted else 2.5)) & (out[..., 0] == NOBODY), 0] = IGNORED
        if wanted:
            for row, column in zip(*np.nonzero((distance <= 1) & (distance < nearest)), strict=True):
                out[row, column] = SOMEONE, dx[column], dy[row, 0], w, h, posture
                nearest[row, column] = distance[row, column]
    return out


def losses(out: Tensor, wanted: Tensor) -> Tensor:
    """Return the losses of score, box and posture, for each cell that holds someone."""
    role = wanted[..., 0]
    someone = role == SOMEONE
    got, box, posture = out[someone], wanted[someone][:, 1:5], wanted[someone][:, 5].long()
    centre, size = got[:, 1:3] * STRIDE, got[:, 3:5].clamp(-3, 3).exp() * NOMINAL
    low = torch.maximum(centre - size / 2, box[:, :2] - box[:, 2:] / 2)
    high = torch.minimum(centre + size / 2, box[:, :2] + box[:, 2:] / 2)
    common = (high - low).clamp(min=0).prod(1)
    iou = common / (size.prod(1) + box[:, 2:].prod(1) - common)
    offset = ((centre - box[:, :2]) / box[:, 2:]).abs().sum(1) + (size / box[:, 2:]).log().abs().sum(1) / 2

    # A focal loss whose goal is a little lower for a poor box, so that the best cell wins.
    goal = torch.zeros_like(role)
    goal[someone] = (0.6 + 0.5 * iou.detach()).clamp(max=1)
    focus = (out[..., 0].detach().sigmoid() - goal).abs().sqrt() * (role != IGNORED)
    score = functional.binary_cross_entropy_with_logits(out[..., 0], goal, focus, reduction="sum")
    held = functional.cross_entropy(got[:, 5:9], posture, ignore_index=UNKNOWN, reduction="sum", label_smoothing=0.04)
    return torch.stack([score, 2 * (1 - iou).sum() + offset.sum(), 0.5 * held]) / max(len(got), 1)
