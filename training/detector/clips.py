"""Turn the train clips of action sets into stills for the detector. Their boxes are model-labelled."""

import argparse
import csv
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from stills import BENT, LYING, SITTING, UNKNOWN, UNSURE, UPRIGHT, Array, describe
from teacher import Teacher

Row = dict[str, str]
RATE, MOST_FRAMES = 3, 60  # stills for each second, and for each clip
DIFFERENT = 18  # grey levels from the empty room that count as foreground
POSTURES = {"sit": SITTING, "lie": LYING, "bend": BENT} | dict.fromkeys(
    ("stand", "walk", "run", "jump", "wave", "other"), UPRIGHT
)


@dataclass
class Frame:
    number: int  # from 0
    time: float
    colour: Array
    grey: Array


def frames_of(video: Path) -> Iterator[Frame]:
    reader = cv2.VideoCapture(str(video))
    rate, count = reader.get(cv2.CAP_PROP_FPS), int(reader.get(cv2.CAP_PROP_FRAME_COUNT))
    step = max(round(rate / RATE), count // MOST_FRAMES)
    for number in range(count):
        if reader.grab() and number % step == 0:
            colour = reader.retrieve()[1]
            yield Frame(number, number / rate, colour, cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY))


def region(box: Array, margin: int = 0) -> tuple[slice, slice]:
    left, top, right, bottom = (box[:4] + margin * np.array([-1, -1, 1, 1])).round().astype(int).clip(0)
    return slice(top, bottom), slice(left, right)


def centred_in(box: Array, other: Array) -> bool:
    centre = (box[:2] + box[2:4]) / 2
    return bool((centre > other[:2]).all() and (centre < other[2:4]).all())


def empty_room(frames: list[Frame], boxes: list[Array], fallen_at: float) -> Array:
    """Take each pixel's median where nobody covers it. The teacher misses fallen people, so those frames come last."""
    rank = np.zeros((len(frames), *frames[0].grey.shape), np.uint8)
    for k, (frame, found) in enumerate(zip(frames, boxes, strict=True)):
        rank[k] = frame.time >= fallen_at
        for box in found[found[:, 4] > 0.25]:
            rank[k][region(box, 5)] = 2
    usable = rank == rank.min(0)
    ordered = np.sort(np.where(usable, np.stack([f.grey for f in frames]), 255), 0)
    return np.take_along_axis(ordered, (usable.sum(0)[None] - 1) // 2, 0)[0]


def largest_blob(mask: Array) -> Array | None:
    mask = cv2.morphologyEx(cv2.medianBlur(mask, 5), cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8))
    stats = cv2.connectedComponentsWithStats(mask)[2][1:]
    if not len(stats):
        return None
    x, y, w, h, area = stats[stats[:, 4].argmax()]
    plausible = 0.006 < area / mask.size < 0.15 and area > 0.4 * w * h and area > 0.75 * stats[:, 4].sum()
    return np.array([x, y, x + w, y + h], np.float32) if plausible else None


def posture_at(rows: list[Row], time: float) -> int:
    for row in rows:
        start, end = float(row["start"]), float(row["end"])
        margin = 0.3 * min(end - start, 2) if row["label"] == "bend" else 0
        if start + margin <= time <= end - margin:
            return POSTURES.get(row["label"], UNKNOWN)
    return UNKNOWN


def people_in(frame: Frame, found: Array, room: Array, posture: int, fallen: bool) -> list[tuple[Array, int]]:
    """Believe the teacher where it is sure or the foreground agrees. The first person is the performer."""
    mask = (cv2.absdiff(frame.grey, room) > DIFFERENT).astype(np.uint8)
    covered = np.array([mask[region(box)].sum() for box in found], float)
    fill = covered / np.maximum((found[:, 2] - found[:, 0]) * (found[:, 3] - found[:, 1]), 1)
    believed = (found[:, 4] > 0.72) | ((found[:, 4] > 0.22) & (fill > 0.25) & (covered > 0.6 * mask.sum()))
    order = sorted(np.nonzero(believed)[0], key=lambda k: -(found[k, 2] - found[k, 0]) * (found[k, 3] - found[k, 1]))
    if fallen:  # the performer is whoever the foreground shows best
        order.sort(key=lambda k: -covered[k])
    boxes = [found[k] for k in order]
    if fallen and not (order and fill[order[0]] > 0.25 and covered[order[0]] > 0.5 * mask.sum()):
        if (blob := largest_blob(mask)) is None:
            return []
        boxes = [blob] + [box for box in boxes if not centred_in(box, blob)]
    if not boxes:
        return []
    doubtful = [box for box in found[~believed & ((fill > 0.2) | (found[:, 4] > 0.6))] if not centred_in(box, boxes[0])]
    return [(boxes[0], posture)] + [(box, UNKNOWN) for box in boxes[1:]] + [(box, UNSURE) for box in doubtful]


def true_people(video: Path) -> dict[int, list[tuple[Array, int]]]:
    """Read boxes and postures from the file beside a clip."""
    people = defaultdict(list)
    for frame, _, x, y, w, h, _, *rest in np.loadtxt(video.with_suffix(".gt.txt"), delimiter=",", ndmin=2):
        posture, visible = rest or (UNKNOWN, 1)
        people[int(frame) - 1].append((np.array([x, y, x + w, y + h]), int(posture) if visible >= 0.3 else UNSURE))
    return people


def stills_of(
    video: Path, rows: list[Row], teacher: Teacher
) -> tuple[Array, list[tuple[Frame, list[tuple[Array, int]]]]]:
    frames = list(frames_of(video))
    if video.with_suffix(".gt.txt").exists():
        truth = true_people(video)
        boxes = [np.array([[*box, 1] for box, _ in truth[f.number]]).reshape(-1, 5) for f in frames]
        return empty_room(frames, boxes, np.inf), [(f, truth[f.number]) for f in frames[::2]]
    boxes = [teacher.people(f.colour) for f in frames]
    fallen_at = min((float(r["start"]) for r in rows if r["label"] == "fall"), default=np.inf)
    room = empty_room(frames, boxes, fallen_at)
    people = [
        people_in(f, b, room, posture_at(rows, f.time), f.time >= fallen_at) for f, b in zip(frames, boxes, strict=True)
    ]
    return room, list(zip(frames, people, strict=True))


def train_rows(folder: Path, corrections: Path) -> dict[str, list[Row]]:
    """Return each train clip's rows. Corrections replace all of a set's rows but its falls."""
    videos: dict[str, list[Row]] = {}
    for row in csv.DictReader((folder / "labels.csv").read_text().splitlines()):
        if row["split"] != "test":
            rows = videos.setdefault(row["video"], [])
            if row["label"] == "fall" or not corrections.exists():
                rows.append(row)
    for row in csv.DictReader(corrections.read_text().splitlines() if corrections.exists() else []):
        videos[row["video"]].append(row)
    return videos


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--teacher", type=Path, required=True, help="yolox_nano.onnx")
    parser.add_argument(
        "--corrections", type=Path, required=True, help="a folder of SET.csv that replace a set's labels"
    )
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("sets", type=Path, nargs="+", help="folders with a labels.csv")
    args = parser.parse_args()
    cv2.setNumThreads(1)
    teacher, images = Teacher(args.teacher), args.out / "images"
    images.mkdir(parents=True, exist_ok=True)
    with open(args.out / "boxes.jsonl", "w") as out:
        for folder in args.sets:
            for video, rows in train_rows(folder, args.corrections / f"{folder.name}.csv").items():
                if all(row["label"] == "lie" for row in rows):
                    continue  # the teacher misses them, and no frame shows the floor without them
                room, stills = stills_of(folder / video, rows, teacher)
                name = f"{folder.name}_{Path(video).stem}"
                cv2.imwrite(str(images / f"{name}.png"), room)
                for frame, people in stills:
                    if people:
                        image = f"{name}_{frame.number}.jpg"
                        cv2.imwrite(str(images / image), frame.grey)
                        described = [describe(box, room.shape, posture) for box, posture in people]
                        print(json.dumps({"image": image, "background": f"{name}.png", "people": described}), file=out)


if __name__ == "__main__":
    main()
