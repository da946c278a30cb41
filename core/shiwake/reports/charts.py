"""Small charts in inline SVG."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from shiwake.reports.elements import Html, tag
from shiwake.reports.translation import _

WIDTH, HEIGHT = 420, 320
LEFT, RIGHT, TOP, BOTTOM = 58, WIDTH - 18, 12, HEIGHT - 44
MOST_STEPS = 5


@dataclass(frozen=True)
class Axis:
    """An axis from 0 or above. Its ticks are round hundredths."""

    ticks: range

    @classmethod
    def covering(cls, low: float, high: float, limit: float = 1) -> Axis:
        for step in (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000):
            first = math.floor(100 * max(low, 0) / step)
            last = math.ceil(100 * min(high, limit) / step)
            if last - first <= MOST_STEPS:
                break
        if first == last:
            first, last = (first - 1, last) if first else (0, 1)
        return cls(range(first * step, last * step + 1, step))

    def coordinate(self, share: float, start: float, end: float) -> float:
        along = (100 * share - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(start + (end - start) * min(max(along, 0), 1), 1)


FULL_RANGE = Axis.covering(0, 1)


@dataclass(frozen=True)
class Plot:
    """A plot of one proportion, from 0 to 1, against another."""

    x_title: str
    y_title: str
    y_axis: Axis = FULL_RANGE

    def x(self, share: float) -> float:
        return FULL_RANGE.coordinate(share, LEFT, RIGHT)

    def y(self, share: float) -> float:
        return self.y_axis.coordinate(share, BOTTOM, TOP)

    def line(self, kind: str, xs: Iterable[float], ys: Iterable[float]) -> Html:
        points = " ".join(f"{self.x(x)},{self.y(y)}" for x, y in zip(xs, ys, strict=True))
        return tag(f"polyline.{kind}", points=points)

    def dot(self, x: float, y: float, radius: float, tip: str) -> Html:
        return tag("circle", tag("title", tip), cx=self.x(x), cy=self.y(y), r=round(radius, 1))

    def draw(self, *marks: Html) -> Html:
        size, name = f"0 0 {WIDTH} {HEIGHT}", _("{y}, by {x}", y=self.y_title, x=self.x_title)
        return tag("svg", *self._frame(), *marks, viewBox=size, role="img", aria_label=name)

    def _frame(self) -> Iterator[Html]:
        for tick in FULL_RANGE.ticks:
            x = self.x(tick / 100)
            yield tag("path.grid", d=f"M{x} {TOP}V{BOTTOM}")
            yield tag("text", f"{tick}%", x=x, y=BOTTOM + 17)
        for tick in self.y_axis.ticks:
            y = self.y(tick / 100)
            yield tag("path.grid", d=f"M{LEFT} {y}H{RIGHT}")
            yield tag("text.end", f"{tick}%", x=LEFT - 7, y=y + 4)
        yield tag("text", self.x_title, x=(LEFT + RIGHT) / 2, y=HEIGHT - 6)
        turned = f"translate(12 {(TOP + BOTTOM) / 2}) rotate(-90)"
        yield tag("text", self.y_title, transform=turned)


@dataclass(frozen=True)
class Strips:
    """A chart with one strip in each line of a table, so that long names can wrap beside it."""

    axis: Axis
    baseline: float

    def scale(self) -> Html:
        ticks = (
            tag("text", f"{tick / 100:.2f}", x=self._x(tick / 100), y=22)
            for tick in self.axis.ticks
        )
        return tag("svg.strip", *ticks, aria_hidden="true")

    def score(self, mean: float, spread: float) -> Html:
        ends = {"x1": self._x(mean - spread), "x2": self._x(mean + spread)}
        whisker = tag("line.curve", **ends, y1="50%", y2="50%")
        return self.strip(whisker, tag("circle", cx=self._x(mean), cy="50%", r=4.5))

    def strip(self, *marks: Html) -> Html:
        rules = [self._rule("grid", tick / 100) for tick in self.axis.ticks]
        if 100 * self.baseline >= self.axis.ticks[0]:
            rules.append(self._rule("guide", self.baseline))
        return tag("svg.strip", *rules, *marks, aria_hidden="true")

    def _rule(self, kind: str, share: float) -> Html:
        return tag(f"line.{kind}", x1=self._x(share), x2=self._x(share), y2="100%")

    def _x(self, share: float) -> str:
        return f"{self.axis.coordinate(share, 8, 92)}%"
