"""YOLOX-nano as a teacher: it boxes the people in training clips."""

from pathlib import Path

import cv2
import numpy as np
from stills import Array

SIDE = 416
STRIDES = (8, 16, 32)
SURE = 0.7  # a frame with a box this good needs no second look


class Teacher:
    """Finds people at any angle, by also looking at the frame turned on its side."""

    def __init__(self, weights: Path) -> None:
        self.net = cv2.dnn.readNet(str(weights))
        cells = [(x, y, s) for s in STRIDES for y in range(SIDE // s) for x in range(SIDE // s)]
        self.cells = np.array(cells, np.float32)

    def people(self, frame: Array) -> Array:
        """Return rows of left, top, right, bottom and score, best first."""
        found = self._upright(frame)
        if not len(found) or found[:, 4].max() < SURE:
            height, width = frame.shape[:2]
            a, b = self._upright(np.rot90(frame, 1)), self._upright(np.rot90(frame, -1))
            a = np.stack([width - a[:, 3], a[:, 0], width - a[:, 1], a[:, 2], a[:, 4]], 1)
            b = np.stack([b[:, 1], height - b[:, 2], b[:, 3], height - b[:, 0], b[:, 4]], 1)
            turned = np.concatenate([a, b])
            turned[:, 4] *= SURE  # a sofa on its side can look very like a person
            found = np.concatenate([found, turned])
        sized = np.concatenate([found[:, :2], found[:, 2:4] - found[:, :2]], 1)
        return found[np.array(cv2.dnn.NMSBoxes(sized.tolist(), found[:, 4].tolist(), 0, 0.35), int)]

    def _upright(self, frame: Array) -> Array:
        scale = SIDE / max(frame.shape[:2])
        small = cv2.resize(np.ascontiguousarray(frame), None, fx=scale, fy=scale)
        square = np.full((SIDE, SIDE, 3), 114, np.uint8)
        square[: small.shape[0], : small.shape[1]] = small
        self.net.setInput(cv2.dnn.blobFromImage(square))
        out = self.net.forward()[0]
        score = out[:, 4] * out[:, 5]
        keep = score > 0.1
        out, cells = out[keep], self.cells[keep]
        centre = (out[:, :2] + cells[:, :2]) * cells[:, 2:] / scale
        size = np.exp(out[:, 2:4]) * cells[:, 2:] / scale
        return np.concatenate([centre - size / 2, centre + size / 2, score[keep, None]], 1)
