"""Turn the train clips of action sets into pictures for the second look. Their boxes are model-labelled."""

import argparse
import csv
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import torch
from detr import Teacher
from pictures import FLOOR, RESTING, SEATED, UNSURE, UPRIGHT, Array, Picture, areas, region, write

Row = dict[str, str]
ACTIONS = {"sit": SEATED, "lie": FLOOR} | dict.fromkeys(("stand", "walk", "jump", "bend", "wave", "other"), UPRIGHT)
SHARES = {FLOOR: (0.1, 0.55, 0.98), SEATED: (0.5,), UPRIGHT: (0.5,)}  # how far through a row its pictures are taken
MOST_PICTURES = 7  # from one clip
DIFFERENT = 18  # grey levels from the clip's median that count as foreground


def train_rows(folder: Path, corrections: Path) -> dict[str, list[Row]]:
    """Return each train clip's rows. Corrections replace a set's own rows."""
    videos: dict[str, list[Row]] = {}
    for row in csv.DictReader((folder / "labels.csv").read_text().splitlines()):
        if row["split"] != "test":
            videos.setdefault(row["video"], []).extend([] if corrections.exists() else [row])
    for row in csv.DictReader(corrections.read_text().splitlines() if corrections.exists() else []):
        videos[row["video"]].append(row)
    return videos


def moments(video: str, rows: list[Row]) -> list[tuple[float, int]]:
    """Return the times to take pictures at, with the performer's state. The bedrooms' names tell their stories."""
    if "_geton_" in video:
        return [(0, UPRIGHT), (0.5, UPRIGHT), (1.8, SEATED | RESTING | UPRIGHT), (3.4, SEATED | RESTING), (4, RESTING)]
    if "_roll_" in video:
        return [(0, RESTING), (2, RESTING), (4, RESTING)]
    if "_fall_" in video:
        start, end = float(rows[0]["start"]), float(rows[0]["end"])
        return [(0, RESTING), (start, RESTING), (min(end + 0.3, 3.4), FLOOR), (min(end + 0.9, 3.7), FLOOR), (4, FLOOR)]
    chosen = []
    for row in rows:
        start, end, state = float(row["start"]), float(row["end"]), ACTIONS.get(row["label"])
        if state:
            rarity = (row["label"] not in ("lie", "bend", "sit"), row["label"] != "stand")
            chosen += [(rarity, start + share * (end - start), state) for share in SHARES[state]]
    return [(time, state) for _, time, state in sorted(chosen)[:MOST_PICTURES]]


def read_frames(video: Path) -> tuple[list[Array], float]:
    reader, frames = cv2.VideoCapture(str(video)), []
    while (frame := reader.read()[1]) is not None:
        frames.append(frame)
    return frames, reader.get(cv2.CAP_PROP_FPS)


def performer_first(found: Array, changed: Array) -> Array:
    """Order people by how sure, large and central they are, and by how much of them differs from other frames."""
    fill = np.array([changed[region(box)].mean() for box in found])
    central = 1.1 - np.abs((found[:, 0] + found[:, 2]) / changed.shape[1] - 1)
    return found[np.argsort(-found[:, 4] * np.sqrt(areas(found)) * central * (0.2 + np.nan_to_num(fill)))]


def is_bystander(box: Array) -> bool:
    return bool(box[4] > 0.97 and box[3] - box[1] > max(1.3 * (box[2] - box[0]), 50))


def pictures_of(video: Path, rows: list[Row], teacher: Teacher) -> Iterator[Picture]:
    frames, rate = read_frames(video)
    usual = np.median([cv2.cvtColor(f, cv2.COLOR_BGR2GRAY) for f in frames[:: max(len(frames) // 12, 1)]], 0)
    for time, state in moments(video.name, rows):
        number = min(round(time * rate), len(frames) - 1)
        frame = frames[number]
        brighter = cv2.convertScaleAbs(frame, alpha=max(min(110 / frame.mean(), 2.5), 1))
        found = teacher.people(brighter, bool(state & (FLOOR | RESTING)))
        if not len(found):
            continue
        found = performer_first(found, np.abs(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) - usual) > DIFFERENT)
        if found[0, 4] > 0.5 and 0.12 < found[0, 0:3:2].mean() / frame.shape[1] < 0.85:  # else it is a bystander
            states = [state] + [UPRIGHT | SEATED if is_bystander(box) else UNSURE for box in found[1:]]
            yield Picture(f"{video.parent.name}_{video.stem}_{number}", frame, np.column_stack([found[:, :4], states]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corrections", type=Path, required=True, help="a folder of SET.csv that replace labels")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("sets", type=Path, nargs="+", help="folders with a labels.csv")
    args = parser.parse_args()
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    teacher = Teacher()
    for folder in args.sets:
        clips = train_rows(folder, args.corrections / f"{folder.name}.csv")
        write(args.out / folder.name, (p for v, rows in clips.items() for p in pictures_of(folder / v, rows, teacher)))


if __name__ == "__main__":
    main()
