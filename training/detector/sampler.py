"""Chooses what each training crop shows."""

import random
import re
from collections import defaultdict, deque
from typing import Generic, TypeVar

import numpy as np
from crops import Crop, Shape, Spot, anywhere, log_uniform, on_person, person_size
from pasting import Cutout, cut_out, uniform
from stills import LYING, THING, UNKNOWN, UPRIGHT, Array, Still

T = TypeVar("T")


class Mix(Generic[T]):
    """Draws from sets of unequal size by the square root of their sizes, so that none drowns the rest."""

    def __init__(self, sets: dict[str, list[T]]) -> None:
        self.sets = [items for items in sets.values() if items]
        self.weights = [len(items) ** 0.5 for items in self.sets]

    def draw(self) -> T:
        return random.choice(random.choices(self.sets, self.weights)[0])


def by_set(stills: list[Still]) -> dict[str, list[Still]]:
    sets = defaultdict(list)
    for still in stills:
        sets[re.split("[-_]", still.name)[0]].append(still)
    return sets


class Sampler:
    def __init__(self, stills: list[Still]) -> None:
        whole = [s for s in stills if "cut_" not in s.name]  # those are only for pasting
        things = [s for s in stills if (s.people[:, 4] == THING).any()]
        peopled = [s for s in whole if len(s.subjects()) and s.people[0, 4] != THING]
        self.photos = Mix(by_set([s for s in peopled if not s.backgrounds]))
        self.frames = Mix(by_set([s for s in peopled if s.backgrounds]))
        self.empty = Mix(by_set([s for s in whole if not len(s.people)]))
        self.things = Mix(by_set([s for s in things if "cut_" not in s.name and len(s.subjects())]))
        cutouts = [(name, cut_out(items)) for name, items in by_set(stills).items()]
        self.cutouts: Mix[Cutout] = Mix({name: [c for c in cut if c.posture != THING] for name, cut in cutouts})
        self.thing_cutouts: Mix[Cutout] = Mix({name: [c for c in cut if c.posture == THING] for name, cut in cutouts})
        self.mistakes: deque[Spot] = deque(maxlen=4000)  # empty places that the network took for someone

    def texture(self, shape: Shape) -> Array:
        return Crop(anywhere(self.empty.draw()), shape).picture

    def draw(self, shape: Shape) -> tuple[Array, Array, Spot | None]:
        """Return an input, its people and, if it shows nobody, where it was taken."""
        kind, spot = random.random(), None
        if kind < 0.27:
            crop, moving = self.photo(self.photos.draw(), shape), random.random() < 0.35
        elif kind < 0.48 and self.frames.sets:
            crop, moving = self.frame(shape), random.random() < 0.65
        elif kind < 0.68:
            crop, moving = self.pasted(self.cutouts, shape), random.random() < 0.7
        elif kind < 0.77 and self.thing_cutouts.sets:
            crop, moving = self.pasted(self.thing_cutouts, shape), random.random() < 0.85
        elif kind < 0.84 and self.things.sets:
            crop, moving = self.photo(self.things.draw(), shape), random.random() < 0.75
        else:
            spot = (
                random.choice(self.mistakes) if self.mistakes and random.random() < 0.4 else anywhere(self.empty.draw())
            )
            crop, moving = self.nobody(spot, shape), random.random() < 0.55
        if moving and random.random() < 0.15:
            crop.add_ghost(self.cutouts.draw())
        if random.random() < 0.12:
            crop.paste_post(self.texture(shape))
        if random.random() < 0.22:
            crop.move_edge()
        return *crop.finish(moving), spot

    def photo(self, still: Still, shape: Shape) -> Crop:
        turned = random.random() < 0.08
        crop = Crop(on_person(still, shape), shape, random.choice((-90, 90)) if turned else random.gauss(0, 4))
        long, wide = crop.people[:, 3] - crop.people[:, 1], crop.people[:, 2] - crop.people[:, 0]
        if turned:
            long, wide = wide, long
        crop.people[(long > 2.3 * wide) & (crop.people[:, 4] == UNKNOWN), 4] = LYING if turned else UPRIGHT
        texture = self.texture(shape)
        if random.random() < 0.7:
            crop.surround(texture)
        for person in crop.people[:8]:
            crop.stir(texture, person)
        return crop

    def frame(self, shape: Shape) -> Crop:
        still = self.frames.draw()
        crop = Crop(on_person(still, shape) if random.random() < 0.9 else anywhere(still), shape, random.gauss(0, 5))
        crop.background = crop.warp(still.backgrounds[0] if random.random() < 0.6 else random.choice(still.backgrounds))
        if random.random() < 0.3:  # other clothes, other walls
            veil = self.texture(shape)
            veil = (veil - veil.mean()) * random.uniform(0.1, 0.4)
            crop.picture += veil
            crop.background += veil
        if random.random() < 0.15:
            crop.picture, crop.background = 255 - crop.picture, 255 - crop.background
        return crop

    def pasted(self, cutouts: Mix[Cutout], shape: Shape) -> Crop:
        still = self.empty.draw()
        spot = anywhere(still)
        spot.scale = max(spot.scale, 1.2 * max(shape) / min(still.grey.shape))
        crop, size = Crop(spot, shape), person_size()
        if random.random() < 0.3:
            crop.flatten()
        if random.random() < 0.2:
            crop.paste_thing(self.texture(shape), random.random() < 0.7)
        count = random.choice((1, 1, 1, 2, 2, 3)) * max(1, shape[0] * shape[1] // 8000)
        for _ in range(count):
            crop.paste_cutout(cutouts.draw(), size * log_uniform(0.9, 1.1), crop.somewhere(0.2 if count == 1 else 0.33))
        return crop

    def nobody(self, spot: Spot, shape: Shape) -> Crop:
        near = Spot(
            spot.still, spot.x + random.gauss(0, 6) / spot.scale, spot.y + random.gauss(0, 6) / spot.scale, spot.scale
        )
        crop = Crop(near, shape, random.choice((0, 0, 0, 0, 90, -90)) + random.gauss(0, 4))
        texture, picture = self.texture(shape), crop.frame.clip(0, np.tile(shape[::-1], 2))
        if random.random() < 0.6:
            crop.surround(texture)
        if random.random() < 0.12:
            crop.flatten()
        if (pick := random.random()) < 0.35:
            crop.stir(texture, None)
        elif pick < 0.7:  # whatever the picture is of, an animal perhaps, walks across
            crop.stir(texture, picture + uniform(2, 20, 4) * [1, 1, -1, -1])
        else:
            crop.paste_thing(texture, True)
        return crop
