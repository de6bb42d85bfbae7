"""Turn sets of photographs into pictures for the second look. docs/training.md describes the sets."""

import argparse
import csv
import json
import random
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import pictures as p
import torch
from detr import ANIMALS, PERSON, Teacher
from pictures import Picture, read_image

# NYU Depth's 40 classes, counted from 0. Rugs are floor, and a pillow may lie on anything.
NYU_SURFACES = {1: p.GROUND, 19: p.GROUND, 3: p.BED, 4: p.CHAIR, 5: p.SOFA, 18: p.MIRROR, 24: p.SCREEN}
NYU_SURFACES |= {17: p.BED | p.SOFA | p.CHAIR, 20: p.ANYTHING, 30: p.ANYTHING, 39: p.ANYTHING}
NYU_PERSON, NYU_BORDER = 30, 10
STANDING_SETS = ("ccp_", "street")
THING_SETS = ("voc", "coco_", "raccoon")
TALL = 1.5  # the height, over the width, from which a person in a photograph is taken not to lie


def rooms(folder: Path) -> Iterator[Picture]:
    table = np.array([NYU_SURFACES.get(n, p.OTHER) for n in range(256)], np.uint8)
    inside = (slice(NYU_BORDER, -NYU_BORDER),) * 2
    for path in sorted((folder / "nyu_images").glob("*.jpg")):
        classes = read_image(folder / "nyu_labels40" / f"{path.stem}.png", cv2.IMREAD_GRAYSCALE)[inside]
        picture = Picture(f"nyu_{path.stem}", read_image(path)[inside], surfaces=table[classes])
        left, top, width, height = cv2.boundingRect((classes == NYU_PERSON).astype(np.uint8))
        if width:
            picture.people = np.array([[left, top, left + width, top + height, p.UNSURE]], np.float32)
        yield picture


def boxed(folder: Path, states: dict[str, int]) -> Iterator[Picture]:
    """Read a set with a boxes.jsonl. Pictures that are only for pasting are left out."""
    for row in map(json.loads, (folder / "boxes.jsonl").read_text().splitlines()):
        name = row["image"]
        state = states.get(f"{folder.name}/images/{name}")
        if name.startswith("ccpcut") or (name.startswith("fall_") and state is None):
            continue
        image = read_image(folder / "images" / name)
        boxes = np.array([person["box"] for person in row["people"]]).reshape(-1, 4) * (image.shape[1::-1] * 2)
        guess = np.where(boxes[:, 3] > TALL * boxes[:, 2], p.UPRIGHT | p.SEATED, p.ANY)
        known = p.UPRIGHT if name.startswith(STANDING_SETS) else state
        labels = guess if known is None else np.full(len(boxes), known)
        people = np.column_stack([boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, :2] + boxes[:, 2:] / 2, labels])
        yield Picture(Path(name).stem, image, people)


def unboxed(data: Path, states: dict[str, int], teacher: Teacher) -> Iterator[Picture]:
    """Box the photographs that have only a state. It is that of everyone who is nearly as large as the largest."""
    for name, state in states.items():
        if name.startswith("people/"):
            continue
        image = read_image(data / name)
        found = teacher.people(image, state in (p.RESTING, p.FLOOR))
        if (sure := found[:, 4] > 0.8).any():
            large = p.areas(found) > 0.4 * p.areas(found[sure]).max()
            labels = np.where(sure, np.where(large, state, p.ANY), p.UNSURE)
            yield Picture(f"har_{Path(name).stem}", image, np.column_stack([found[:, :4], labels]))


def things(pictures: list[Picture], teacher: Teacher) -> Iterator[Picture]:
    """Box the animals and narrow objects in pictures without people, and shrink them to the size of someone far off."""
    for picture in pictures:
        if len(picture.people) or not picture.name.startswith(THING_SETS):
            continue
        found = teacher.things(picture.image)
        extent = found[:, 2:4] - found[:, :2]
        likely = np.isin(found[:, 5], ANIMALS) | (extent[:, 1] > TALL * extent[:, 0])
        for n, box in enumerate(found[likely & (extent.max(1, initial=0) > 30) & (found[:, 5] != PERSON)][:2]):
            scale = min(random.uniform(35, 130) / (box[2:4] - box[:2]).max(), 1)
            image = cv2.resize(picture.image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            yield Picture(f"things_{picture.name}_{n}", image, np.array([[*box[:4] * scale, p.THING]]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--states", type=Path, required=True, help="a table of image and state")
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    states = {row["image"]: p.STATES[row["state"]] for row in csv.DictReader(args.states.read_text().splitlines())}
    p.write(args.out / "rooms", rooms(args.data / "nyuv2"))
    p.write(args.out / "people", boxed(args.data / "people", states))
    teacher = Teacher()
    p.write(args.out / "har", unboxed(args.data, states, teacher))
    p.write(args.out / "things", things(p.read(args.out / "people"), teacher))


if __name__ == "__main__":
    main()
