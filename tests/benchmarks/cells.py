"""Figures as Markdown."""


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def percent(share):
    return f"{100 * share:.1f}"


def points(difference):
    return f"{100 * difference:+.1f}"


def megabytes(size):
    return f"{size / 1e6:,.0f}"


def timing(cost):
    return f"{cost.wall:.2f} ({cost.cpu:.2f})"


def cost_cells(cost):
    return [timing(cost), megabytes(cost.peak)]


def verdict(goal, met):
    return f"{goal}: {'met' if met else '**missed**'}"


def at_least(ratio, goal):
    return [f"{ratio:.2f}×", verdict(f"≥ {goal}×", ratio >= goal)]


def at_most(ratio, goal):
    return [f"{ratio:.2f}×", verdict(f"≤ {goal}×", ratio <= goal)]


def outcome_table(outcomes):
    """A row for each corpus and contender."""
    costs = ["Train: s (CPU s)", "Peak MB", "Predict: s (CPU s)", "Model MB"]
    rows = [
        [corpus, name, *cost_cells(train), timing(predict), f"{size / 1e6:.1f}", percent(accuracy)]
        for corpus, by_name in outcomes.items()
        for name, (train, predict, size, accuracy) in by_name.items()
    ]
    return table(["Corpus", "Model", *costs, "Accuracy"], rows)
