"""Random training crops: a picture, the background that a camera might hold for it, and its people."""

import math
import random
from dataclasses import dataclass

import cv2
import numpy as np
from network import LARGEST, NOMINAL, SMALLEST
from pasting import Cutout, blob, posed, silhouette_of_thing, uniform
from stills import THING, UNSURE, Array, Still

Shape = tuple[int, int]
NOISE = np.random.default_rng(0).standard_normal((512, 512), np.float32)
FULL_FOREGROUND = 40  # grey levels of difference that count as wholly foreground; as in detect/embedded.go
CONTRAST_FLOOR = 12  # added to a crop's deviation before dividing by it; likewise


@dataclass
class Spot:
    """A place in a still, and how much to enlarge it."""

    still: Still
    x: float
    y: float
    scale: float


def log_uniform(low: float, high: float) -> float:
    return math.exp(random.uniform(math.log(low), math.log(high)))


def person_size() -> float:
    """Favour the size that the tracker asks for, but show people too large and too small as well."""
    pick = random.random()
    if pick < 0.45:
        return NOMINAL * log_uniform(0.85, 1.18)
    return log_uniform(SMALLEST, LARGEST) if pick < 0.93 else log_uniform(1.4 * LARGEST, 3 * LARGEST)


def anywhere(still: Still) -> Spot:
    h, w = still.grey.shape
    scale = log_uniform(70 / max(h, w), 1.3)
    return Spot(
        still,
        w / 2 + random.uniform(-1, 1) * max(w / 2 - 30 / scale, 0),
        h / 2 + random.uniform(-1, 1) * max(h / 2 - 30 / scale, 0),
        scale,
    )


def on_person(still: Still, shape: Shape) -> Spot:
    left, top, right, bottom, _ = random.choice(still.subjects())
    scale = min(person_size() / max(right - left, bottom - top, 1), 2.5)
    x = (left + right) / 2 + random.uniform(-0.22, 0.22) * shape[1] / scale
    y = (top + bottom) / 2 + random.uniform(-0.2, 0.2) * shape[0] / scale
    return Spot(still, x, y, scale)


def noise(shape: Shape) -> Array:
    y, x = random.randrange(512 - shape[0]), random.randrange(512 - shape[1])
    return NOISE[y : y + shape[0], x : x + shape[1]]


class Crop:
    """One sample as it is built up."""

    def __init__(self, spot: Spot, shape: Shape, angle: float = 0) -> None:
        self.shape = shape
        cos, sin, stretch = math.cos(math.radians(angle)), math.sin(math.radians(angle)), log_uniform(0.88, 1.14)
        linear = np.diag([random.choice((-1, 1)) * stretch, 1]) @ np.array([[cos, -sin], [sin, cos]]) * spot.scale
        self.matrix = np.column_stack([linear, np.array(shape[::-1]) / 2 - linear @ np.array([spot.x, spot.y])])
        self.halvings = max(0, math.floor(math.log2(1 / spot.scale / 0.75)))
        self.picture = self.warp(spot.still.grey)
        self.background = self.picture.copy()
        # The part of the crop that lies within the camera's frame.
        self.frame = self.moved(np.array([[0, 0, *spot.still.grey.shape[::-1], 0]], np.float32))[0, :4]
        self.people = self.moved(spot.still.people)

    def warp(self, grey: Array) -> Array:
        matrix = self.matrix.copy()
        for _ in range(self.halvings):
            grey = cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            matrix[:, :2] *= 2
        matrix[:, 2] += matrix[:, :2].sum(1) / 2 - 0.5  # boxes count from pixel edges, OpenCV from centres
        return cv2.warpAffine(grey, matrix, self.shape[::-1], borderMode=cv2.BORDER_REFLECT).astype(np.float32)

    def moved(self, boxes: Array) -> Array:
        """Carry boxes into the crop, treating each as an ellipse so that turning does not inflate it."""
        centre = (boxes[:, :2] + boxes[:, 2:4]) / 2 @ self.matrix[:, :2].T + self.matrix[:, 2]
        half = np.sqrt(((boxes[:, 2:4] - boxes[:, :2]) / 2) ** 2 @ self.matrix[:, :2].T ** 2)
        return np.concatenate([centre - half, centre + half, boxes[:, 4:]], 1)

    def somewhere(self, spread: float = 0.3) -> tuple[float, float]:
        return self.shape[1] * (0.5 + random.uniform(-spread, spread)), self.shape[0] * (
            0.5 + random.uniform(-0.2, 0.2)
        )

    def paste_cutout(self, cutout: Cutout, size: float, centre: tuple[float, float]) -> None:
        grey, alpha, posture = posed(cutout, size, centre, self.shape)
        x, y, w, h = cv2.boundingRect((alpha > 0.5).view(np.uint8))
        if min(w, h) < 4:
            return
        if random.random() < 0.4:  # a shadow, thrown from the feet
            lean, depth = random.uniform(-1.5, 1.5), random.uniform(-0.5, 0.9)
            throw = np.array([[1, lean, -lean * (y + h)], [0, depth, (1 - depth) * (y + h)]])
            self.picture *= 1 - random.uniform(0.1, 0.5) * cv2.blur(
                cv2.warpAffine(alpha, throw, self.shape[::-1]), (3, 3)
            )
        self.cover(alpha)
        contrast = (grey - self.picture)[alpha > 0.5]
        if np.abs(contrast).mean() < 28:  # nobody could be expected to see them
            grey += math.copysign(random.uniform(20, 45), contrast.mean())
        self.picture += (grey - self.picture) * alpha
        if random.random() < 0.15:  # they have been here for a while, and the background holds part of them
            shift = random.randint(-3, 3), random.randint(-8, 8)
            self.background += (np.roll(grey, shift, (0, 1)) - self.background) * np.roll(alpha, shift, (0, 1))
        cut = x == 0 or y == 0 or x + w == self.shape[1] or y + h == self.shape[0]
        self.people = np.vstack([self.people, [x, y, x + w, y + h, posture]])
        if cut and max(w, h) < 0.85 * size and posture != THING:
            self.people[-1, 4] = UNSURE

    def cover(self, alpha: Array) -> None:
        """Stop asking for people whom something in front mostly hides."""
        for person in self.people:
            left, top, right, bottom = person[:4].astype(int).clip(0)
            under = alpha[top:bottom, left:right]
            if under.size and under.mean() > 0.42 and person[4] != THING:
                person[4] = UNSURE

    def paste_thing(self, texture: Array, moving: bool) -> None:
        alpha = silhouette_of_thing(self.somewhere(0.4), log_uniform(16, 70), self.shape)
        self.cover(alpha)
        self.picture += (texture - self.picture) * alpha
        if not moving:
            self.background += (texture - self.background) * alpha

    def flatten(self) -> None:
        """Make a bare floor or road of the picture, perhaps with lines painted on it."""
        self.picture = (self.picture - self.picture.mean()) * random.uniform(0.03, 0.3) + random.uniform(50, 190)
        for _ in range(random.choice((0, 0, 1, 1, 2, 3))):
            ends = np.array([self.somewhere(0.6), self.somewhere(0.6)]) + uniform(-25, 25, 4).reshape(2, 2)
            cv2.line(self.picture, *ends.astype(int), (random.choice((20, 240)),), random.randint(1, 10))
        self.picture = cv2.blur(self.picture, (2, 2))
        self.background = self.picture.copy()

    def paste_post(self, texture: Array) -> None:
        """Stand a pole, a sign or a table top in front."""
        alpha = np.zeros(self.shape, np.float32)
        x, y = self.somewhere(0.4)
        w, h = random.choice(((random.uniform(2, 7), 200), (random.uniform(10, 60), random.uniform(6, 22))))
        y += random.uniform(-10, 25)
        cv2.rectangle(alpha, (int(x - w / 2), int(y - h / 2)), (int(x + w / 2), int(y + h / 2)), (1,), -1)
        self.cover(alpha)
        for layer in self.picture, self.background:
            layer += (texture - layer) * alpha

    def add_ghost(self, cutout: Cutout) -> None:
        """Leave someone in the background who is no longer in the picture."""
        grey, alpha, _ = posed(cutout, person_size(), self.somewhere(), self.shape)
        self.background += (grey - self.background) * alpha * random.uniform(0.3, 1)

    def stir(self, texture: Array, box: Array | None) -> None:
        """Make foreground of a box, or of anything, without touching the picture."""
        if box is None:
            alpha = blob(self.somewhere(), log_uniform(15, 100), log_uniform(25, 100), self.shape)
        else:
            alpha = blob(((box[0] + box[2]) / 2, (box[1] + box[3]) / 2), box[2] - box[0], box[3] - box[1], self.shape)
        if random.random() < 0.5:
            texture = np.roll(self.picture, (random.randint(-3, 3), random.randint(-5, 5)), (0, 1))
        self.background += (texture - self.background) * alpha

    def surround(self, texture: Array) -> None:
        """Carry the scene on past the edge of a small picture, so that edges do not hint at people."""
        left, top, right, bottom = self.frame.round().astype(int).clip(0)
        outside = np.ones(self.shape, bool)
        outside[top:bottom, left:right] = False
        self.picture[outside] = self.background[outside] = texture[outside] + (self.picture.mean() - texture.mean())
        self.frame = np.array([-1e3, -1e3, 1e3, 1e3])

    def move_edge(self) -> None:
        """Bring an edge of the camera's frame into the crop."""
        side = random.choice((0, 1, 2, 3, 3, 3))
        extent = self.shape[1 - side % 2]
        if side < 2:
            self.frame[side] = max(self.frame[side], extent * random.uniform(0.1, 0.45))
        else:
            self.frame[side] = min(self.frame[side], extent * random.uniform(0.55, 0.9))

    def finish(self, with_foreground: bool) -> tuple[Array, Array]:
        """Return the network's input and the people, as a camera with its flaws would give them."""
        both = np.dstack([self.picture, self.background]).clip(1, 255)
        if random.random() < 0.4:
            both = cv2.GaussianBlur(both, (0, 0), random.uniform(0.4, 1.0), sigmaY=random.uniform(0.3, 0.8))
        both = cv2.pow(both / 255, log_uniform(0.6, 1.7)) * (255 * log_uniform(0.35, 1.15))
        picture = both[..., 0] + noise(self.shape) * log_uniform(0.3, 4)
        out = np.zeros((*self.shape, 2), np.float32)
        left, top, right, bottom = self.frame.round().astype(int).clip(0)
        inside = np.s_[top : max(bottom, top + 1), left : max(right, left + 1)]
        if picture[inside].size:
            mean, deviation = cv2.meanStdDev(picture[inside])
            out[..., 0][inside] = (picture[inside] - mean.item()) / (deviation.item() + CONTRAST_FLOOR)
            if with_foreground:
                out[..., 1][inside] = self.foreground(picture, both[..., 1])[inside]
        return out, self.visible_people()

    def foreground(self, picture: Array, background: Array) -> Array:
        pick = random.random()
        if pick < 0.06:  # the camera shook
            background = np.roll(background, (random.randint(-2, 2), random.randint(-2, 2)), (0, 1))
        elif pick < 0.16:  # the light changed
            background = background * log_uniform(0.8, 1.25)
        difference = picture - background
        if random.random() < 0.6:  # the background is kept coarser than a small person's crop
            coarseness = 1 / log_uniform(1.2, 4.5)
            difference = cv2.resize(cv2.blur(difference, (2, 2)), None, fx=coarseness, fy=coarseness)
        strength = (np.abs(difference) - log_uniform(3, 12)).clip(0, FULL_FOREGROUND) / FULL_FOREGROUND
        return cv2.resize(strength, self.shape[::-1])

    def visible_people(self) -> Array:
        people = self.people.copy()
        people[:, :4] = people[:, :4].clip(np.tile(self.frame[:2], 2), np.tile(self.frame[2:], 2))
        area, whole = ((p[:, 2] - p[:, 0]) * (p[:, 3] - p[:, 1]) for p in (people, self.people))
        people[(area < 0.35 * whole) & (people[:, 4] != THING), 4] = UNSURE
        return people[area > 0]
