"""DETR as a teacher: it boxes people and things in training pictures."""

import cv2
import numpy as np
import torch
from pictures import Array, areas, common
from transformers import DetrForObjectDetection

MODEL, REVISION = "facebook/detr-resnet-50", "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b"
PERSON, ANIMALS = 1, range(16, 26)  # COCO's numbers
SIDE = 448
MEAN, DEVIATION = np.array([0.485, 0.456, 0.406]) * 255, np.array([0.229, 0.224, 0.225]) * 255


def normalised(image: Array) -> torch.Tensor:
    """Return a BGR picture as networks trained on ImageNet take it."""
    return torch.from_numpy(((image[..., ::-1] - MEAN) / DEVIATION).astype(np.float32)).permute(2, 0, 1)


class Teacher:
    def __init__(self) -> None:
        network = DetrForObjectDetection.from_pretrained(MODEL, revision=REVISION)
        self.network = network.eval().bfloat16().to(memory_format=torch.channels_last)

    @torch.inference_mode()
    def things(self, image: Array) -> Array:
        """Return rows of left, top, right, bottom, score and class, best first."""
        height, width = image.shape[:2]
        size = [max(round(side * SIDE / max(height, width) / 32), 1) * 32 for side in (width, height)]
        out = self.network(normalised(cv2.resize(np.ascontiguousarray(image), size))[None].bfloat16())
        score, kind = (values.numpy() for values in out.logits[0].float().softmax(1)[:, :-1].max(1))
        centre, extent = np.split(out.pred_boxes[0].float().numpy() * np.array([width, height] * 2), 2, 1)
        rows = np.column_stack([centre - extent / 2, centre + extent / 2, score, kind])[score > 0.25]
        return rows[np.argsort(-rows[:, 4])].astype(np.float32)

    def people(self, image: Array, lying: bool) -> Array:
        """Return the people, without doubles. Those who lie are also looked for in the picture turned on its side."""
        height, width = image.shape[:2]
        found = self.things(image)
        if lying and not ((found[:, 5] == PERSON) & (found[:, 4] > 0.9)).any():
            a, b = self.things(np.rot90(image, 1)), self.things(np.rot90(image, -1))
            a[:, :4] = np.stack([width - a[:, 3], a[:, 0], width - a[:, 1], a[:, 2]], 1)
            b[:, :4] = np.stack([b[:, 1], height - b[:, 2], b[:, 3], height - b[:, 0]], 1)
            found = np.concatenate([found, a, b])
        return distinct(found[found[:, 5] == PERSON])


def distinct(found: Array) -> Array:
    """Drop each box that is mostly the same as a better one."""
    kept = found[:0]
    for row in found[np.argsort(-found[:, 4])]:
        if not (common(kept, row) > 0.7 * np.minimum(areas(kept), areas(row))).any():
            kept = np.concatenate([kept, row[None]])
    return kept
