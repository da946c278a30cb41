"""Draws the times of training and predicting as bars."""

import io

import matplotlib
from matplotlib.figure import Figure

OURS, THEIRS = "#1f6feb", "#9aa4af"
# Text stays text and ids stay put, which keeps the file and its diffs small.
STYLE = {"svg.fonttype": "none", "svg.hashsalt": "shiwake", "font.size": 9}


@matplotlib.rc_context(STYLE)
def draw(outcomes):
    """An SVG with a row of panels for each corpus, from outcomes by corpus and contender."""
    figure = Figure((8, 1.8 * len(outcomes)), layout="constrained")
    grid = figure.subplots(len(outcomes), 2, sharey="row", squeeze=False)
    for panels, (corpus, by_name) in zip(grid, outcomes.items(), strict=True):
        names = [f"{name} ({each.accuracy:.1%})" for name, each in by_name.items()]
        colours = [OURS if name.startswith("shiwake") else THEIRS for name in by_name]
        for panel, work in zip(panels, ("train", "predict"), strict=True):
            seconds = [getattr(each, work).wall for each in by_name.values()]
            panel.bar_label(panel.barh(names, seconds, color=colours), fmt="%.2f s", padding=3)
            panel.set_title(f"{corpus}: {work}", loc="left", fontweight="bold")
            panel.set(xticks=[], xlim=(0, 1.25 * max(seconds)), ylim=(len(names) - 0.5, -0.5))
            panel.tick_params(left=False)
            panel.spines[["top", "right", "bottom"]].set_visible(False)
    svg = io.StringIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    return svg.getvalue()
