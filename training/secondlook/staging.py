"""Stage what photographs seldom show: people on a room's floor and beds, and pictures on its screens."""

import json
import random
from pathlib import Path

import cv2
import numpy as np
import pictures as p
from pictures import Array, Picture

TRIES = 12
NYU_CLUTTER = (17, 20, 26, 28, 36)
SUPPORTED = 0.6  # the share of a lying body that must be over its surface


def read_cutouts(folder: Path) -> list[Array]:
    """Return standing people as BGRA pictures."""
    cutouts = []
    for row in map(json.loads, (folder / "boxes.jsonl").read_text().splitlines()):
        if row["image"].startswith("ccpcut"):
            image = p.read_image(folder / "images" / row["image"])
            outline = (np.reshape(row["people"][0]["outline"], (-1, 2)) * image.shape[1::-1]).astype(np.int32)
            alpha = cv2.erode(cv2.fillPoly(np.zeros(image.shape[:2], np.uint8), [outline], 255), np.ones((3, 3)))
            left, top, width, height = cv2.boundingRect(outline)
            cutouts.append(np.dstack([image, alpha])[top : top + height, left : left + width])
    return cutouts


def read_clutter(folder: Path) -> list[Array]:
    """Return NYU Depth's pillows, clothes, towels, boxes and bags as BGRA pictures."""
    clutter = []
    for path in sorted((folder / "nyu_labels40").glob("*.png")):
        classes = p.read_image(path, cv2.IMREAD_GRAYSCALE)
        _, pieces, stats, _ = cv2.connectedComponentsWithStats(np.isin(classes, NYU_CLUTTER).astype(np.uint8))
        for n, (left, top, width, height, area) in enumerate(stats[1:], 1):
            if area > max(3000, 0.45 * width * height):
                image = p.read_image(folder / "nyu_images" / f"{path.stem}.jpg")
                whole = np.dstack([image, (pieces == n).astype(np.uint8) * 255])
                clutter.append(whole[top : top + height, left : left + width].copy())
    return clutter


def placed(cutout: Array, centre: Array, length: float, angle: float, squash: float, size: tuple[int, ...]) -> Array:
    """Return a cut-out turned, foreshortened and moved within a picture of a size."""
    turn = cv2.getRotationMatrix2D((0, 0), angle, length / cutout.shape[0])[:, :2] * [[1], [squash]]
    shift = centre - turn @ (np.array(cutout.shape[1::-1]) / 2)
    return cv2.warpAffine(cutout, np.column_stack([turn, shift]), size)


def paste(room: Picture, layer: Array, state: int, surface: int) -> None:
    alpha = cv2.GaussianBlur(layer[..., 3], (3, 3), 0)[..., None] / np.float32(255)
    shadow = 1 - random.uniform(0.2, 0.6) * np.roll(cv2.blur(alpha, (15, 15)), 5, 0)[..., None]
    light = (room.image.mean((0, 1)) / 130 * random.uniform(0.5, 1.1)).astype(np.float32)
    room.image = (room.image * shadow * (1 - alpha) + layer[..., :3] * light * alpha).clip(0, 255).astype(np.uint8)
    body = layer[..., 3] > 128
    room.surfaces = np.where(body, surface, room.labelled_surfaces()).astype(np.uint8)
    left, top, width, height = cv2.boundingRect(body.astype(np.uint8))
    room.people = np.vstack([room.people, [left, top, left + width, top + height, state]])


def add_person(room: Picture, cutout: Array) -> None:
    """Lay or stand someone on one of the room's surfaces, or show them in its mirror."""
    surfaces, size = room.labelled_surfaces(), room.image.shape[1::-1]
    odds = {p.GROUND: 1, p.BED: 1.5, p.SOFA: 1.5, p.MIRROR: 2}
    odds = {kind: odd for kind, odd in odds.items() if (surfaces == kind).mean() > 0.04}
    for _ in range(TRIES if odds else 0):
        [kind] = random.choices(list(odds), list(odds.values()))
        where = surfaces == kind
        spot = random.choice(np.argwhere(where[::4, ::4]))[::-1] * 4.0
        length = min(np.sqrt(where.sum()) * random.uniform(0.7, 1.5), 0.6 * size[0])
        if kind == p.GROUND and random.random() < 0.25:
            layer = placed(cutout, spot - [0, 0.45 * length], length, random.uniform(-8, 8), 1, size)
            paste(room, layer, p.UPRIGHT, p.REAL)
            return
        angle = 0 if kind == p.MIRROR else random.choice((90, 270)) + random.gauss(0, 35)
        layer = placed(cutout, spot, length, angle, 1 if kind == p.MIRROR else random.uniform(0.55, 0.95), size)
        body = layer[..., 3] > 128
        if body.sum() > 0.06 * length**2 and where[body].mean() > SUPPORTED:
            if kind == p.MIRROR:
                layer[..., 3] *= where
                paste(room, layer, p.UPRIGHT, p.MIRROR)
            else:
                paste(room, layer, p.FLOOR if kind == p.GROUND else p.RESTING, p.REAL)
            return


def add_clutter(room: Picture, thing: Array) -> None:
    """Leave something on the floor, where it hides nobody. Without a map, the floor is the bottom of the picture."""
    size, floor = room.image.shape[1::-1], room.labelled_surfaces() == p.GROUND
    if not floor.any() and (room.labelled_surfaces() == p.REAL).mean() > 0.5:
        floor[2 * size[1] // 3 :] = True
    if floor[::4, ::4].any():
        spot = random.choice(np.argwhere(floor[::4, ::4]))[::-1] * 4.0
        length = size[0] * random.uniform(0.12, 0.4) * thing.shape[0] / max(thing.shape[:2])
        layer = placed(thing, spot, length, random.uniform(0, 360), random.uniform(0.4, 0.9), size)
        left, top, width, height = cv2.boundingRect(layer[..., 3])
        if width and not p.common(room.people, np.array([left, top, left + width, top + height])).any():
            paste(room, layer, p.THING, p.OTHER | p.GROUND)


def add_screen(room: Picture, shown: Picture, surface: int = p.SCREEN) -> None:
    """Show a picture on the room's own screen or mirror, or on a new one that hides nobody."""
    surfaces, (height, width) = room.labelled_surfaces().copy(), room.image.shape[:2]
    left, top, w, h = cv2.boundingRect((surfaces == surface).astype(np.uint8))
    if not (width / 6 < w < width / 2 and w < 2.2 * h):
        w = round(width * random.uniform(0.2, 0.5))
        h = min(round(w * random.uniform(0.55, 0.8 if surface == p.SCREEN else 1.2)), height)
        left, top = random.randint(0, width - w), round(random.random() ** 2 * (height - h))
    if p.common(room.people, np.array([left, top, left + w, top + h])).any():
        return
    room.image = room.image.copy()
    room.image[top : top + h, left : left + w] = cv2.resize(shown.image, (w, h), interpolation=cv2.INTER_AREA)
    if random.random() < 0.5:
        cv2.rectangle(room.image, (left, top), (left + w, top + h), (random.randint(0, 50),) * 3, 1 + w // 40)
    surfaces[top : top + h, left : left + w] = surface
    people = shown.people[shown.people[:, 4] != p.THING]
    people[:, :4] = people[:, :4] * ([w / shown.image.shape[1], h / shown.image.shape[0]] * 2) + [left, top] * 2
    room.surfaces, room.people = surfaces, np.vstack([room.people, people])


def add_mirror(room: Picture) -> None:
    """Hang a mirror that shows the room itself. The heads may take it for a screen."""
    people = room.people.copy()
    people[:, [2, 0]] = room.image.shape[1] - people[:, [0, 2]]
    add_screen(room, Picture(room.name, room.image[:, ::-1], people), p.MIRROR | p.SCREEN)
