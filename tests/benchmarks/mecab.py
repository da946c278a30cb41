"""Time the preset classic with MeCab beside Janome, and write the tables in benchmarks.md."""

from importlib.metadata import version

import report
import trials
from cells import at_least, outcome_table, points, table, verdict
from contenders import Shiwake
from speed import trial

LEAST_SPEED = 20
MOST_POINTS = 0.5


def classic(corpora):
    [corpus] = corpora
    outcomes = {}
    for name in ("mecab", "janome"):
        contender = Shiwake("classic", {"tokenizer": name})
        outcomes[f"`classic` with `{name}`"] = trial(trials.train_and_predict, contender, corpus)
    mecab, janome = outcomes.values()
    rows = []
    for work in (["train"], ["predict"], ["train", "predict"]):
        wall, cpu = (
            seconds(janome, work, clock) / seconds(mecab, work, clock) for clock in ("wall", "cpu")
        )
        rows.append([" and ".join(work).capitalize(), f"{cpu:.2f}×", *at_least(wall, LEAST_SPEED)])
    change = mecab.accuracy - janome.accuracy
    goal = verdict(f"within {MOST_POINTS} points", 100 * abs(change) <= MOST_POINTS)
    yield outcome_table({corpus.name: outcomes})
    yield table(["Work", "Speed by CPU time", "Speed", "Goal"], rows)
    yield table(["Difference in accuracy", "Goal"], [[points(change), goal]])
    yield f"<sub>fugashi {version('fugashi')}, ipadic {version('ipadic')}.</sub>"


def seconds(outcome, work, clock):
    return sum(getattr(getattr(outcome, step), clock) for step in work)


SECTIONS = {"classic": (classic, ["livedoor"])}

if __name__ == "__main__":
    report.run("mecab", SECTIONS, report.command_line(__doc__, SECTIONS).parse_args())
