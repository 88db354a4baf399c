"""Names the points of a plot so that no name covers another, a point or a line.

The notebooks use only what a PYNQ image has, and that has no package for this.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.path import Path
from matplotlib.transforms import Bbox

# From a point to its name, in typographic points. A name beyond the nearest gets a leader line.
_DISTANCES = (7, 16, 26, 38, 52, 70)
_DEGREES = (0, 180, 45, 135, -45, -135, 90, -90)
_MARKER_POINTS = 7


class Label(NamedTuple):
    text: str
    point: tuple[float, float]
    colour: str


def place(axes: Axes, labels: Sequence[Label]) -> None:
    """Gives each the nearest free place. Call it last, when nothing will move the axes."""
    axes.figure.draw_without_rendering()
    pixels = axes.figure.dpi / 72  # of a typographic point
    centres = [axes.transData.transform(label.point) for label in labels]
    taken = [Bbox([centre, centre]).padded(_MARKER_POINTS / 2 * pixels) for centre in centres]
    lines = [line.get_transform().transform_path(line.get_path()) for line in axes.lines]
    names: list[Bbox] = []

    def collisions(box: Bbox, leader: Path) -> int:
        outside = not (axes.bbox.contains(*box.min) and axes.bbox.contains(*box.max))
        covered: int = box.count_overlaps(taken + names)
        crossed: int = sum(line.intersects_bbox(box, filled=False) for line in lines)
        crossed += sum(leader.intersects_bbox(name, filled=False) for name in names)
        return len(labels) * (outside + covered) + crossed  # Crossing is the lesser evil.

    for label, centre in zip(labels, centres, strict=True):
        style = {"fontsize": 8, "color": label.colour, "textcoords": "offset points"}
        trial = axes.annotate(label.text, label.point, (0, 0), **style)
        width, height = trial.get_window_extent().size
        trial.remove()

        options = []
        for distance in _DISTANCES:
            for angle in map(math.radians, _DEGREES):
                across, up = math.cos(angle), math.sin(angle)
                x, y = centre[0] + distance * pixels * across, centre[1] + distance * pixels * up
                # The box touches the end of the leader with its nearest side or corner.
                left, bottom = x + (round(across) - 1) * width / 2, y + (round(up) - 1) * height / 2
                box, leader = Bbox.from_bounds(left, bottom, width, height), Path([centre, (x, y)])
                options.append((collisions(box.padded(pixels), leader), distance, box, leader))
        _, distance, box, leader = min(options, key=lambda option: option[:2])

        axes.annotate(label.text, label.point, (box.min - centre) / pixels, va="bottom", **style)
        names.append(box)
        if distance > _DISTANCES[0]:
            ends = axes.transData.inverted().transform(leader.vertices)
            axes.plot(*ends.T, color=label.colour, lw=0.4, zorder=1, scalex=False, scaley=False)
            lines.append(leader)
