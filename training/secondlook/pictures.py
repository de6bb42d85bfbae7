"""Labelled pictures for the second look: folders of images/ and a pictures.jsonl that describes each."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# A person's label is a set of the states that they may be in, as bits in the order of detect.State.
UPRIGHT, SEATED, RESTING, FLOOR = 1, 2, 4, 8
ANY = UPRIGHT | SEATED | RESTING | FLOOR
UNSURE = 0  # perhaps a person: neither rewarded nor punished
THING = -1  # an animal or an object, which a close look may be about: certainly nobody
STATES = {"upright": UPRIGHT, "seated": SEATED, "resting": RESTING, "floor": FLOOR, "any": ANY, "unsure": UNSURE}

# A pixel's label is likewise a set of surfaces, in the order of detect.Surface.
OTHER, GROUND, BED, SOFA, CHAIR, SCREEN, MIRROR = (1 << n for n in range(7))
ANYTHING = 127
REAL = ANYTHING - SCREEN - MIRROR


@dataclass
class Picture:
    """A BGR picture. Each row of people is left, top, right, bottom and a set of states."""

    name: str
    image: Array
    people: Array = field(default_factory=lambda: np.zeros((0, 5), np.float32))
    surfaces: Array | None = None

    def labelled_surfaces(self) -> Array:
        return np.full(self.image.shape[:2], ANYTHING, np.uint8) if self.surfaces is None else self.surfaces


def read_image(path: Path, flags: int = cv2.IMREAD_COLOR) -> Array:
    image = cv2.imread(str(path), flags)
    if image is None:
        raise SystemExit(f"{path}: not a readable image")
    return image


def region(box: Array) -> tuple[slice, slice]:
    left, top, right, bottom = box[:4].round().astype(int).clip(0)
    return slice(top, bottom), slice(left, right)


def areas(boxes: Array) -> Array:
    sizes: Array = (boxes[..., 2:4] - boxes[..., :2]).clip(0).prod(-1)
    return sizes


def common(boxes: Array, box: Array) -> Array:
    """Return the area that each of the boxes shares with another."""
    return areas(np.concatenate([np.maximum(boxes[:, :2], box[:2]), np.minimum(boxes[:, 2:4], box[2:4])], 1))


def write(folder: Path, pictures: Iterable[Picture]) -> None:
    (folder / "images").mkdir(parents=True, exist_ok=True)
    with open(folder / "pictures.jsonl", "w") as out:
        for picture in pictures:
            cv2.imwrite(str(folder / "images" / f"{picture.name}.jpg"), picture.image)
            if picture.surfaces is not None:
                cv2.imwrite(str(folder / "images" / f"{picture.name}.png"), picture.surfaces)
            print(json.dumps({"name": picture.name, "people": picture.people.round().tolist()}), file=out, flush=True)


def read(folder: Path) -> list[Picture]:
    pictures = []
    for row in map(json.loads, (folder / "pictures.jsonl").read_text().splitlines()):
        mask = folder / "images" / f"{row['name']}.png"
        people = np.array(row["people"], np.float32).reshape(-1, 5)
        surfaces = read_image(mask, cv2.IMREAD_GRAYSCALE) if mask.exists() else None
        pictures.append(Picture(row["name"], read_image(mask.with_suffix(".jpg")), people, surfaces))
    return pictures
