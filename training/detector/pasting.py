"""Things pasted into training crops: people cut from other pictures, and shapes that are nobody."""

import math
import random
from dataclasses import dataclass

import cv2
import numpy as np
from stills import LYING, THING, UNKNOWN, UNSURE, UPRIGHT, Array, Still

CUTOUT_SIZE = 96  # cut-outs are kept near the size they are used at, so that they do not alias


def uniform(low: float, high: float, count: int) -> Array:
    return np.array([random.uniform(low, high) for _ in range(count)])


@dataclass
class Cutout:
    """A person's grey and alpha, as two channels."""

    pixels: Array
    posture: int


def mask_of(still: Still, k: int) -> Array | None:
    """Return a person's mask, from their outline or else from their difference from the empty room."""
    mask = np.zeros_like(still.grey)
    if k in still.outlines:
        return cv2.fillPoly(mask, [still.outlines[k].round().astype(np.int32)], (255,))
    if not still.backgrounds or still.people[k, 4] == UNSURE:
        return None
    left, top, right, bottom = still.people[k, :4].round().astype(int).clip(0)
    inside = np.s_[top:bottom, left:right]
    mask[inside] = 255 * (cv2.absdiff(still.grey, still.backgrounds[0])[inside] > 16)
    mask = cv2.morphologyEx(cv2.medianBlur(mask, 3), cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    _, _, stats, _ = cv2.connectedComponentsWithStats(mask)
    if len(stats) < 2:
        return None
    _, _, width, height, area = stats[1 + stats[1:, 4].argmax()]
    box_area = (right - left) * (bottom - top)
    return mask if width * height > 0.8 * box_area and 0.33 < area / box_area < 0.72 else None


def cut_out(stills: list[Still]) -> list[Cutout]:
    cutouts = []
    for still in stills:
        for k, person in enumerate(still.people):
            if (mask := mask_of(still, k)) is None:
                continue
            x, y, w, h = cv2.boundingRect(mask)
            if max(w, h) < 48 or min(w, h) < 10:
                continue
            scale = CUTOUT_SIZE / max(w, h)
            pixels = np.dstack([still.grey, cv2.erode(mask, np.ones((2, 2), np.uint8))])[y : y + h, x : x + w]
            pixels = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            posture = UPRIGHT if person[4] == UNKNOWN and h > 2.1 * w else int(person[4])
            cutouts.append(Cutout(pixels, posture))
    return cutouts


def posed(cutout: Cutout, size: float, centre: tuple[float, float], shape: tuple[int, int]) -> tuple[Array, Array, int]:
    """Return the grey, alpha and posture of a cut-out, turned and foreshortened at random."""
    posture, angle, squash = cutout.posture, random.gauss(0, 6), random.uniform(0.85, 1.15)
    length = 1.0
    if posture == UPRIGHT and (turn := random.random()) < 0.3:
        if turn < 0.2:  # on the floor at any heading, seen at a slant
            angle, squash, posture = random.choice((-1, 1)) * random.uniform(50, 180), random.uniform(0.5, 1), LYING
        else:  # toppling, or seen from above
            angle, length, posture = random.uniform(-55, 55), random.uniform(0.55, 1), UNKNOWN
    elif posture == LYING or (posture == THING and random.random() < 0.3):
        angle *= 3
    h, w = cutout.pixels.shape[:2]
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    linear = np.diag([random.choice((-1, 1)), squash]) @ np.array([[cos, -sin], [sin, cos]]) @ np.diag([1, length])
    linear *= size / np.hypot(linear[:, 0] * w, linear[:, 1] * h).max()
    matrix = np.column_stack([linear, np.array(centre) - linear @ np.array([w / 2, h / 2])])
    out = cv2.warpAffine(cutout.pixels, matrix, shape[::-1]).astype(np.float32)
    grey = out[..., 0] * random.uniform(0.4, 1.2) + random.uniform(-15, 50)
    if random.random() < 0.15:  # in infrared, dark cloth is often bright
        grey = random.uniform(190, 260) - grey * random.uniform(0.4, 0.9)
    return grey, out[..., 1] / 255, posture


def blob(centre: tuple[float, float], width: float, height: float, shape: tuple[int, int]) -> Array:
    """Return the alpha of a ragged shape that fills most of a box."""
    corners = random.randint(5, 14)
    angles = (np.arange(corners) + uniform(0, 1, corners)) * 2 * math.pi / corners
    reach = uniform(random.choice((0.25, 0.45)), 0.6, corners)
    points = np.stack([centre[0] + np.cos(angles) * reach * width, centre[1] + np.sin(angles) * reach * height], 1)
    return cv2.fillPoly(np.zeros(shape, np.float32), [points.astype(np.int32)], (1,))


def silhouette_of_thing(centre: tuple[float, float], size: float, shape: tuple[int, int]) -> Array:
    """Return the alpha of something that moves and is nobody: a lump, a vehicle, or a body on four legs."""
    long, short, kind = size, size * random.uniform(0.3, 1), random.random()
    if kind < 0.45:
        return blob(centre, *random.choice(((long, short), (short, long))), shape)
    alpha = np.zeros(shape, np.float32)
    if kind < 0.75:
        corners = cv2.boxPoints((centre, (long, short), random.choice((0, 90, random.uniform(0, 180)))))
        return cv2.blur(cv2.fillPoly(alpha, [corners.astype(np.int32)], (1,)), (2, 2))
    x, y = centre
    half, depth = size * random.uniform(0.15, 0.4), size * random.uniform(0.1, 0.17)
    cv2.ellipse(alpha, ((x, y), (2 * half, 2 * depth), random.gauss(0, 6)), (1,), -1)
    for along in -0.8, -0.6, 0.6, 0.8:
        hip = x + along * half
        foot = int(hip + random.gauss(0, 0.05 * size)), int(y + size * random.uniform(0.35, 0.45))
        cv2.line(alpha, (int(hip), int(y)), foot, (1,), max(1, int(size * 0.04)))
    side = random.choice((-1, 1))
    head = int(x + side * (half + 0.1 * size)), int(y + random.uniform(-0.35, 0.3) * size)
    cv2.line(alpha, (int(x + side * half * 0.8), int(y)), head, (1,), max(2, int(size * 0.11)))
    return cv2.blur(alpha, (2, 2))
