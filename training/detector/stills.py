"""Folders of still pictures: images/ and a boxes.jsonl that describes each."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

UPRIGHT, SITTING, BENT, LYING = range(4)
UNKNOWN = -1  # a person whose posture nobody recorded
UNSURE = -2  # perhaps a person: neither rewarded nor punished
THING = -3  # a vehicle, an animal or furniture: certainly nobody


@dataclass
class Still:
    """A grey picture. Each row of people is left, top, right, bottom and posture; things are among them."""

    name: str
    grey: Array
    people: Array
    outlines: dict[int, Array] = field(default_factory=dict)
    backgrounds: list[Array] = field(default_factory=list)  # the same view at other times; the first is empty

    def subjects(self) -> Array:
        """Return the people who are certain, and large enough to learn from."""
        sizes = (self.people[:, 2:4] - self.people[:, :2]).max(1, initial=0)
        return self.people[(self.people[:, 4] != UNSURE) & (sizes >= 24)]


def read_grey(path: Path) -> Array:
    image = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    if image is None:
        raise SystemExit(f"{path}: not a readable image")
    return image


def read_stills(folder: Path) -> list[Still]:
    stills = []
    views: dict[str, list[Array]] = {}
    for text in (folder / "boxes.jsonl").read_text().splitlines():
        row = json.loads(text)
        grey = read_grey(folder / "images" / row["image"])
        size = np.array(grey.shape[::-1], np.float32)
        listed = row["people"] + [thing | {"posture": THING} for thing in row.get("things", [])]
        still = Still(row["image"], grey, np.zeros((len(listed), 5), np.float32))
        for k, person in enumerate(listed):
            centre, extent = np.reshape(person["box"], (2, 2)) * size
            still.people[k] = *(centre - extent / 2), *(centre + extent / 2), person.get("posture", UNKNOWN)
            if "outline" in person:
                still.outlines[k] = np.reshape(person["outline"], (-1, 2)) * size
        if view := row.get("background"):
            if view not in views:
                views[view] = [read_grey(folder / "images" / view)]
            views[view].append(grey)
            still.backgrounds = views[view]
        stills.append(still)
    return stills


def describe(box: Array, shape: tuple[int, ...], posture: int) -> dict[str, object]:
    """Return one entry of a row's people."""
    left, top, right, bottom = np.clip(box[:4] / np.array([shape[1], shape[0]] * 2), 0, 1).tolist()
    centred = (left + right) / 2, (top + bottom) / 2, right - left, bottom - top
    return {"box": [round(v, 4) for v in centred], "posture": posture}
