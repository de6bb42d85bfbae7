"""Draw varied samples from the pictures, and store the frozen backbone's features for each. It resumes if stopped."""

import argparse
import random
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pictures as p
import torch
from filming import PATCH, exposed, framed
from pictures import Array, Picture
from staging import add_clutter, add_mirror, add_person, add_screen, read_clutter, read_cutouts
from transformers import Dinov2Model

BATCH = 16
SHAPES = [(24, 18), (28, 16), (16, 16), (16, 16), (24, 18)]  # columns and rows, as detect/shot.go asks for them
CONTRAST_FLOOR = 6  # as in detect/shot.go
# Each kind of picture's share of the samples.
SHARES = {"le2i": 16, "upfall": 3, "bedrooms": 12, "generated": 9, "rooms": 21, "fall": 11, "har": 8, "houses": 2}
SHARES |= {"people": 20, "things": 9}
CLUTTERED = 0.25  # the share of rooms with things left on the floor
SCREENS = 0.3  # and with a screen or a mirror that shows people
SHOWN = ("rooms", "rooms", "rooms", "rooms", "le2i", "bedrooms", "fall", "people", "generated")
CLIPS, PHOTOS = ("le2i", "upfall", "bedrooms"), ("people", "har", "fall", "things")


def read_kinds(folder: Path) -> dict[str, list[Picture]]:
    kinds: dict[str, list[Picture]] = {}
    for source in sorted(folder.iterdir()):
        for picture in p.read(source):
            prefix = picture.name.split("_")[0]
            if picture.surfaces is None:  # nobody in these is a likeness, and the clips show no screens or mirrors
                picture.surfaces = picture.labelled_surfaces()
                for area in [np.s_[:]] if source.name in CLIPS else map(p.region, picture.people):
                    picture.surfaces[area] = p.REAL
            kinds.setdefault(prefix if prefix in SHARES else source.name, []).append(picture)
    return kinds


def sample(
    kinds: dict[str, list[Picture]], cutouts: list[Array], clutter: list[Array], shape: tuple[int, int]
) -> tuple[Picture, int]:
    """Return a picture, and by how many quarters it must be turned clockwise to be upright. -1 is unknown."""
    [kind] = random.choices(list(SHARES), list(SHARES.values()))
    picture = replace(random.choice(kinds[kind]))
    if kind == "rooms":
        for _ in range(random.choice((0, 1, 1, 1, 2))):
            add_person(picture, random.choice(cutouts))
    if kind in ("rooms", "le2i", "bedrooms") and random.random() < CLUTTERED:
        for _ in range(random.randint(2, 4)):
            add_clutter(picture, random.choice(clutter))
    if kind not in PHOTOS and random.random() < SCREENS * (1 if kind in ("rooms", "houses") else 0.4):
        shown = replace(random.choice(kinds[random.choice(SHOWN)]))
        add_person(shown, random.choice(cutouts))
        if random.random() < 0.25:
            add_mirror(picture)
        else:
            add_screen(picture, shown)
    quarters = -1 if kind in PHOTOS or shape[0] == shape[1] else 0
    if quarters == 0 and random.random() < 0.1:
        quarters = random.randint(1, 3)
        turned = np.ascontiguousarray(np.rot90(framed(picture, *shape[:: -1 if quarters % 2 else 1]).image, quarters))
        picture = Picture(picture.name, turned, np.array([[0, 0, *turned.shape[1::-1], p.UNSURE]]))
    else:
        picture = framed(picture, *shape)
    return replace(picture, image=exposed(picture.image)), quarters


def standardised(image: Array) -> torch.Tensor:
    """Return RGB with the luma's mean at 0 and its deviation near 1, so that a dim picture is like a bright one."""
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    values = (image[..., ::-1] - grey.mean()) / (grey.std() + CONTRAST_FLOOR)
    return torch.from_numpy(values.astype(np.float32)).permute(2, 0, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backbone", type=Path, required=True, help="the folder that set-up fetched")
    parser.add_argument("--data", type=Path, required=True, help="holds people/ and nyuv2/")
    parser.add_argument("--work", type=Path, required=True, help="holds pictures/, and gets features/")
    parser.add_argument("--batches", type=int, default=1130)
    args = parser.parse_args()
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    kinds = read_kinds(args.work / "pictures")
    cutouts, clutter = read_cutouts(args.data / "people"), read_clutter(args.data / "nyuv2")
    backbone = Dinov2Model.from_pretrained(args.backbone).eval().bfloat16()
    (args.work / "features").mkdir(exist_ok=True)
    for n in range(args.batches):
        if (path := args.work / "features" / f"{n}.pt").exists():
            continue
        random.seed(n)
        columns, rows = shape = SHAPES[n % len(SHAPES)]
        drawn, quarters = zip(*(sample(kinds, cutouts, clutter, shape) for _ in range(BATCH)), strict=True)
        with torch.no_grad():
            tokens = backbone(torch.stack([standardised(d.image) for d in drawn]).bfloat16()).last_hidden_state
        batch = {
            "names": [d.name for d in drawn],
            "features": tokens[:, 1:].reshape(BATCH, rows, columns, -1).clone(),
            "people": [torch.tensor(d.people / ([PATCH] * 4 + [1])).float() for d in drawn],
            "surfaces": torch.tensor(np.stack([d.labelled_surfaces()[7::PATCH, 7::PATCH] for d in drawn])),
            "quarters": torch.tensor(quarters),
        }
        torch.save(batch, path.with_suffix(".part"))
        path.with_suffix(".part").replace(path)


if __name__ == "__main__":
    main()
