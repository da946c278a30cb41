"""Time shiwake beside its peers, and write the tables and the chart in benchmarks.md."""

import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import chart
import grids
import processes
import report
import trials
from cells import (
    at_least,
    at_most,
    cost_cells,
    megabytes,
    outcome_table,
    percent,
    points,
    table,
    timing,
    verdict,
)
from contenders import FASTTEXT_BY_SHAPE, FastText, Nltk, ScikitLearn, Shiwake
from corpora import SINGLE_LABEL
from meter import measure
from report import Chart, progress

HEADLINE = ["imdb", "livedoor"]
MANY_ROWS, MULTI_LABEL = ["clauses", "lines"], ["cooking", "paragraphs"]
SHIWAKE = Path(sys.executable).with_name("shiwake")
SENTENCE = "A slow start, but the last hour is wonderful."
UNPICKLE_AND_PREDICT = (
    "import pickle, sys; print(pickle.load(open(sys.argv[1], 'rb')).predict(sys.argv[2:]))"
)
CLASSIC_TEST_ROWS = 2_500
MAX_MEGABYTES = 2
LONGEST_TEXT = 10_000_000


def train(corpora):
    outcomes, rows = {}, []
    for corpus in corpora:
        bigram, union = (ScikitLearn(setting, corpus.language) for setting in ("bigram", "union"))
        contenders = [
            Shiwake(),
            Shiwake("fast"),
            FastText("bigram", corpus.language),
            bigram,
            union,
        ]
        outcomes[corpus.name] = outcomes_of(contenders, corpus)
        ours, fast, fasttext, theirs, _ = outcomes[corpus.name].values()
        for work, name, peer, contender, least in [
            ("train", "fastText", fasttext, ours, 5),
            ("train", bigram.name, theirs, ours, 2),
            ("predict", "fastText", fasttext, ours, 2),
            ("predict", bigram.name, theirs, ours, 5),
            ("train", bigram.name, theirs, fast, 1),
            ("predict", bigram.name, theirs, fast, 1),
        ]:
            ratio = getattr(peer, work).wall / getattr(contender, work).wall
            preset = " with `fast`" if contender is fast else ""
            rows.append([corpus.name, f"Speed to {work}{preset}", name, *at_least(ratio, least)])
        if corpus.name == "imdb":
            ratio = ours.train.peak / theirs.train.peak
            rows.append([corpus.name, "Peak memory", bigram.name, *at_most(ratio, 0.5)])
    yield Chart("speed.svg", "Seconds to train and to predict, with accuracy", chart.draw(outcomes))
    yield outcome_table(outcomes)
    yield table(["Corpus", "Measure", "Against", "Ratio", "Goal"], rows)


def shapes(corpora):
    outcomes, rows = {}, []
    for corpus in corpora:
        setting = corpus.name if corpus.name in FASTTEXT_BY_SHAPE else "bigram"
        outcomes[corpus.name] = outcomes_of([Shiwake(), FastText(setting, "en")], corpus)
        ours, theirs = outcomes[corpus.name].values()
        least_to_predict = 1 if corpus.name in MULTI_LABEL else 2
        memory = ours.train.peak / theirs.train.peak
        rows.append(
            [
                corpus.name,
                *at_least(theirs.train.wall / ours.train.wall, 2),
                *at_least(theirs.predict.wall / ours.predict.wall, least_to_predict),
                *(at_most(memory, 1) if corpus.name in MANY_ROWS else [f"{memory:.2f}×", ""]),
            ]
        )
    yield outcome_table(outcomes)
    measures = ["Speed to train", "Goal", "Speed to predict", "Goal", "Peak memory", "Goal"]
    yield table(["Corpus", *measures], rows)


def longest_text(corpora):
    rows = []
    for corpus in corpora:
        with tempfile.TemporaryDirectory() as folder:
            trial(trials.save_fitted, without_janome(corpus), corpus, path := Path(folder, "model"))
            text = " ".join(corpus.read("test").texts)
            text = (text * (1 + LONGEST_TEXT // len(text)))[:LONGEST_TEXT]
            (file := Path(folder, "text")).write_text(text, encoding="utf-8")
            cost = processes.isolated(trials.classify_file, path, file)
        goal = verdict("≤ 500", cost.peak <= 500e6)
        rows.append([corpus.name, *cost_cells(cost), goal, megabytes(cost.added)])
    yield table(["Model trained on", "s (CPU s)", "Peak MB", "Goal", "MB added"], rows)


def other_corpora(corpora):
    rows, ratios = [], []
    for corpus in corpora:
        contenders = [without_janome(corpus), ScikitLearn("union", corpus.language)]
        ours, theirs = (trial(trials.train_only, each, corpus) for each in contenders)
        ratios.append(theirs.wall / ours.wall)
        costs = [*cost_cells(ours), *cost_cells(theirs)]
        rows.append([corpus.name, f"`{contenders[0].preset}`", *costs, *at_least(ratios[-1], 1)])
    rows.append(["**Geometric mean**", *[""] * 5, *at_least(geometric_mean(ratios), 2)])
    costs = ["shiwake: s (CPU s)", "Peak MB", "scikit-learn union: s (CPU s)", "Peak MB"]
    yield table(["Corpus", "Preset", *costs, "Speed", "Goal"], rows)


def classify(corpora):
    rows = []
    for corpus in corpora:
        peers = [peer("bigram", corpus.language) for peer in (FastText, ScikitLearn)]
        contenders = [without_janome(corpus), *peers]
        seconds = [trial(trials.classify_singly, each, corpus) for each in contenders]
        ours, fasttext, theirs = seconds
        times = [f"{1e6 * each:,.0f}" for each in seconds]
        ratios = [*at_least(fasttext / ours, 0.5), *at_least(theirs / ours, 15)]
        rows.append([corpus.name, f"`{contenders[0].preset}`", *times, *ratios])
    times = ["shiwake: µs", "fastText: µs", "scikit-learn bigram: µs"]
    ratios = ["Speed against fastText", "Goal", "Against scikit-learn", "Goal"]
    yield table(["Corpus", "Preset", *times, *ratios], rows)


def classic(corpora):
    [corpus] = corpora
    outcomes = outcomes_of([Shiwake("classic"), Nltk()], corpus, CLASSIC_TEST_ROWS)
    ours, theirs = outcomes.values()
    yield outcome_table({corpus.name: outcomes})
    yield table(["Speed to train", "Goal"], [at_least(theirs.train.wall / ours.train.wall, 10)])


def janome(corpora):
    [corpus] = corpora
    ours = processes.isolated(trials.janome_in_shiwake, corpus)
    theirs = processes.isolated(trials.janome_alone, corpus)
    costs = ["shiwake: s (CPU s)", "Peak MB", "Janome alone: s (CPU s)", "Peak MB"]
    row = [*cost_cells(ours), *cost_cells(theirs), *at_least(theirs.wall / ours.wall, 1.7)]
    yield table([*costs, "Speed", "Goal"], [row])


def cold(corpora):
    [corpus] = corpora
    with tempfile.TemporaryDirectory() as folder:
        model, pickled = Path(folder, "model.shiwake"), Path(folder, "model.pickle")
        trial(trials.save_fitted, Shiwake(), corpus, model)
        trial(trials.save_fitted, ScikitLearn("bigram", corpus.language), corpus, pickled)
        predict = command_cost([SHIWAKE, "predict", model, "--text", SENTENCE])
        script = command_cost([sys.executable, "-c", UNPICKLE_AND_PREDICT, pickled, SENTENCE])
    usage = command_cost([SHIWAKE, "--help"])
    numpy = command_cost([sys.executable, "-c", "import numpy"])
    rows = [
        [
            "`shiwake predict MODEL --text …`",
            predict,
            "unpickle scikit-learn bigram and predict",
            script,
            2,
        ],
        ["`shiwake --help`", usage, '`python -c "import numpy"`', numpy, 1],
    ]
    yield table(
        ["Command", "s (CPU s)", "Against", "s (CPU s)", "Speed", "Goal"],
        [
            [name, timing(ours), rival, timing(theirs), *at_least(theirs.wall / ours.wall, least)]
            for name, ours, rival, theirs, least in rows
        ],
    )


def first_call(corpora):
    [corpus] = corpora
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.shiwake")
        for name, *arguments in [
            ["train", corpus.path("train"), "--output", model],
            ["evaluate", model, corpus.path("test")],
            ["predict", model, "--text", SENTENCE],
        ]:
            command = [SHIWAKE, name, *arguments]
            later = command_cost(command)
            first, _ = measure(partial(run_uncompiled, command))
            extra = f"{first.wall - later.wall:+.1f}"
            goal = verdict("≤ 3", first.wall - later.wall <= 3)
            rows.append([f"`shiwake {name}`", timing(first), timing(later), extra, goal])
    yield table(
        ["Command", "First call: s (CPU s)", "Later calls: s (CPU s)", "Extra s", "Goal"], rows
    )


def scaling(corpora):
    rows = []
    for corpus in corpora:
        base = trial(trials.train_resized, Shiwake(), corpus, "base")
        rows.append([corpus.name, "A tenth of the rows", *cost_cells(base), *[""] * 5])
        for shape, name in {"rows": "10× the rows", "length": "10× longer texts"}.items():
            cost = trial(trials.train_resized, Shiwake(), corpus, shape)
            ratios = [*at_most(cost.wall / base.wall, 11), *at_most(cost.peak / base.peak, 10)]
            added = f"{megabytes(base.added)} → {megabytes(cost.added)}"
            rows.append([corpus.name, name, *cost_cells(cost), *ratios, added])
    ratios = ["Time", "Goal", "Peak memory", "Goal"]
    yield table(["Corpus", "Training on", "s (CPU s)", "Peak MB", *ratios, "MB added"], rows)


def max_size(corpora):
    rows = []
    for corpus in corpora:
        contenders = [Shiwake(), Shiwake(options={"max_size": f"{MAX_MEGABYTES}MB"})]
        whole, small = (trial(trials.train_and_predict, each, corpus) for each in contenders)
        change = small.accuracy - whole.accuracy
        met = small.size <= MAX_MEGABYTES * 1e6 and change >= -0.01
        cells = [[f"{each.size / 1e6:.2f}", percent(each.accuracy)] for each in (whole, small)]
        goal = verdict("fits, and loses at most 1 point", met)
        rows.append([corpus.name, *cells[0], *cells[1], points(change), goal])
    sizes = ["Whole: MB", "Accuracy", "Limited: MB", "Accuracy"]
    yield table(["Corpus", *sizes, "Difference", "Goal"], rows)


def grid(corpora):
    [corpus] = corpora
    searches = {"`shiwake.tune`": grids.with_shiwake, "`GridSearchCV`": grids.with_scikit_learn}
    outcomes = {}
    for name, search in searches.items():
        progress(f"{corpus.name}: {name}")
        outcomes[name] = processes.isolated(grids.timed, search, corpus)
    rows = [[name, *cost_cells(cost), percent(score)] for name, (cost, score) in outcomes.items()]
    (ours, _), (theirs, _) = outcomes.values()
    yield table(["Search", "s (CPU s)", "Peak MB", "Test accuracy"], rows)
    yield table(["Speed", "Goal"], [at_least(theirs.wall / ours.wall, 5)])


def without_janome(corpus):
    return Shiwake("fast" if corpus.language == "ja" else "default")


def trial(function, contender, corpus, *arguments):
    progress(f"{corpus.name}: {contender.name}")
    return processes.isolated(function, contender, corpus, *arguments)


def outcomes_of(contenders, corpus, test_rows=None):
    return {
        each.name: trial(trials.train_and_predict, each, corpus, test_rows) for each in contenders
    }


def command_cost(command):
    processes.run(command)  # Fills the caches of bytecode, kernels and files.
    cost, _ = measure(partial(processes.run, command))
    return cost


def run_uncompiled(command):
    with tempfile.TemporaryDirectory() as empty:
        processes.run(command, NUMBA_CACHE_DIR=empty)


SECTIONS = {
    "train": (train, HEADLINE),
    "shapes": (shapes, [*MANY_ROWS, *MULTI_LABEL, "sst2", "banking77"]),
    "longest-text": (longest_text, ["imdb", "sst2", "massive-ja"]),
    "other-corpora": (other_corpora, [name for name in SINGLE_LABEL if name not in HEADLINE]),
    "classify": (classify, ["sst2", "massive-en", "chabsa", "massive-ja"]),
    "classic": (classic, ["imdb"]),
    "janome": (janome, ["livedoor"]),
    "cold": (cold, ["imdb"]),
    "first-call": (first_call, ["trec"]),
    "scaling": (scaling, ["imdb", "banking77"]),
    "max-size": (max_size, HEADLINE),
    "grid": (grid, ["imdb-4k"]),
}

if __name__ == "__main__":
    report.run("speed", SECTIONS, report.command_line(__doc__, SECTIONS).parse_args())
