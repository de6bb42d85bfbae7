"""Show a picture as a camera might: from another distance, partly hidden, dark, grey and noisy."""

import random

import cv2
import numpy as np
import pictures as p
from pictures import Array, Picture

PATCH = 14  # pixels along each side of one of the backbone's cells
LEAST_SHOWN = 0.25  # the share of a person's box under which they may or may not be found
LEAST_CELLS = 1.3  # and likewise its longer side


def framed(picture: Picture, columns: int, rows: int) -> Picture:
    """Crop, turn a little and mirror. Square crops are close looks, at one person or at nobody."""
    size, extent = np.array([columns, rows]) * PATCH, np.array(picture.image.shape[1::-1], float)
    scale = (size / extent).max() * random.choice((1, 1, random.uniform(0.8, 1.4)))
    centre = extent / 2 + (extent - size / scale).clip(0) * [random.uniform(-0.5, 0.5) for _ in range(2)]
    if len(picture.people):
        box = random.choice(picture.people)
        length = (box[2:4] - box[:2]).max() + 1
        if columns == rows:
            scale = np.clip(size[0] / length / random.uniform(1.6, 3.4), 0.8 * scale, 2.5 * scale)
            centre = (box[:2] + box[2:4]) / 2 + [random.gauss(0, 0.25 * length) for _ in range(2)]
            centre = centre.clip(np.minimum(size / scale, extent) / 2, extent - np.minimum(size / scale, extent) / 2)
        elif length * scale > 0.8 * size[1]:  # a close-up, which a camera in a room would see from farther away
            scale = min(scale, (size / extent).min()) * random.uniform(0.55, 1)
    elif columns == rows:
        scale *= random.uniform(1, 2.2)
        centre = extent / 2 + (extent - size / scale).clip(0) * [random.uniform(-0.5, 0.5) for _ in range(2)]
    stretch = [[random.choice((-1, 1)) * random.uniform(0.88, 1.12)], [1]]
    turn = cv2.getRotationMatrix2D((0, 0), random.choice((0, random.gauss(0, 7))), float(scale))[:, :2] * stretch
    matrix = np.column_stack([turn, size / 2 - turn @ centre])
    source = cv2.GaussianBlur(picture.image, (0, 0), 0.35 / scale) if scale < 0.7 else picture.image
    image = cv2.warpAffine(source, matrix, size.tolist(), borderMode=cv2.BORDER_REPLICATE)
    labels = picture.labelled_surfaces()
    surfaces = cv2.warpAffine(labels, matrix, size.tolist(), flags=cv2.INTER_NEAREST, borderValue=p.REAL)
    boxes = picture.people
    middle = (boxes[:, :2] + boxes[:, 2:4]) / 2 @ turn.T + matrix[:, 2]
    half = np.sqrt(((boxes[:, 2:4] - boxes[:, :2]) / 2) ** 2 @ (turn**2).T)
    people = np.column_stack([middle - half, middle + half, boxes[:, 4]])
    bottom = size[1]
    if random.random() < 0.12:  # furniture in front of the camera, or a mask
        bottom = round(size[1] * random.uniform(0.7, 0.9))
        image[bottom:], surfaces[bottom:] = [random.randint(30, 140) for _ in range(3)], p.REAL
    return Picture(picture.name, image, within(people, np.array([size[0], bottom])), surfaces)


def within(people: Array, size: Array) -> Array:
    people = people[people[:, 4] != p.THING]
    whole = p.areas(people)
    people[:, :4] = people[:, :4].clip(0, np.tile(size, 2))
    small = (people[:, 2:4] - people[:, :2]).max(1, initial=0) < LEAST_CELLS * PATCH
    people[(p.areas(people) < LEAST_SHOWN * whole) | small, 4] = p.UNSURE
    return people[p.areas(people) > 0]


def exposed(image: Array) -> Array:
    """Vary the light, over the whole picture and across it, so that darkness says nothing about a state."""
    height, width = image.shape[:2]
    if random.random() < 0.3:
        shrink = random.uniform(0.45, 1)
        image = cv2.resize(image, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    values = (image / np.float32(255)) ** random.uniform(0.65, 1.6)
    pools = np.array([random.uniform(0.45, 1.2) for _ in range(9)], np.float32).reshape(3, 3)
    if random.random() < 0.5:
        values *= cv2.resize(pools, image.shape[1::-1])[..., None]
    values *= np.array([random.uniform(0.88, 1.12) for _ in range(3)], np.float32) * 255
    night = random.random() < 0.25
    if night or random.random() < 0.08:
        mix = np.array([random.random() for _ in range(3)], np.float32) + 0.1  # infrared is not luma
        values = np.repeat((values @ (mix / mix.sum()))[..., None], 3, 2)
    noise = random.uniform(1, 7) if night else random.uniform(0, 3)
    grain = np.random.default_rng(random.getrandbits(32)).standard_normal((*values.shape[:2], 1), np.float32)
    values = values * (random.uniform(0.22, 0.6) if night else random.uniform(0.6, 1.1)) + 8 + noise * grain
    data = cv2.imencode(
        ".jpg", values.clip(0, 255).astype(np.uint8), (cv2.IMWRITE_JPEG_QUALITY, random.randint(45, 95))
    )
    return cv2.resize(cv2.imdecode(data[1], cv2.IMREAD_COLOR), (width, height))
