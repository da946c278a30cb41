"""Is a film good to watch on a plane? Ten classifiers on five groups of fields, then combined.

It follows Wang and Liem (MediaEval 2016), as reproduced by Damnjanovic, Leidinger and Operta.
The folder holds dev/ and test/, each with the corpus's tables. It needs pandas.

    python docs/examples/mediaeval.py FOLDER
    python docs/examples/mediaeval.py FOLDER --tries 2 --folds 3 --outer-folds 2 --members 3
"""

import argparse
import time
from itertools import combinations
from pathlib import Path

import pandas as pd
from scipy import stats

import shiwake

GROUPS = {
    "keywords": {"keywords": "tags"},
    "metadata": dict.fromkeys(["language", "genre", "country"], "tags")
    | {"year": "category", "rated": "category", "runtime": "number"},
    "ratings": dict.fromkeys(["metascore", "imdbRating", "tomatoUserRating"], "number"),
    "visual": {"visual": "vector"},
    "audio": {"audio": "vector"},
}
SIMPLE = ["knn", "nearest-mean", "decision-tree", "logistic-regression", "svm", "gaussian-nb"]
FORESTS = ["bagging", "random-forest", "adaboost", "gradient-boosting"]
OPTIONS: dict[str, dict] = {name: {} for name in SIMPLE}
OPTIONS |= {name: {"n_estimators": 10} for name in FORESTS}
WAYS: dict[str, tuple[str, dict]] = {
    "voting": ("voting", {"voting": "hard"}),
    "label stacking": ("stacking", {"on": "labels"}),
    "label-feature stacking": ("stacking", {"on": "labels", "features": True}),
}

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("folder", type=Path)
parser.add_argument("--tries", type=int, default=20, help="subsets that each selection draws")
parser.add_argument("--folds", type=int, default=10, help="for rules and for single classifiers")
parser.add_argument("--outer-folds", type=int, default=5, help="for their combinations")
parser.add_argument("--members", type=int, default=10, help="the most pairs that are combined")
parser.add_argument("--classifiers", nargs="+", choices=OPTIONS, default=list(OPTIONS))
arguments, started = parser.parse_args(), time.perf_counter()


def read(split):
    """The films and their labels, from tables joined on `movie`."""

    def table(name):
        return pd.read_csv(arguments.folder / split / f"{name}.csv", index_col="movie")

    films = table("labels").join([table("metadata"), table("ratings")])
    films["runtime"] = pd.to_numeric(films["runtime"].str.removesuffix(" min"))
    films["keywords"] = table("text").apply(lambda row: list(row.index[row > 0]), axis=1)
    for group in ("visual", "audio"):
        films[group] = table(group).apply(lambda row: row.to_numpy(), axis=1)
    return films, films.pop("goodforairplane").map({0: "bad", 1: "good"})


def compare(candidates, **scored_on):
    return shiwake.compare(candidates, *dev, metric="f1", positive="good", **scored_on)


def show(title, candidates, folds):
    """Print the scores in folds of the dev films, and on the test films."""
    in_folds = compare(candidates, folds=folds)
    print(f"\n## {title}\n\n{in_folds}\n\n{compare(candidates, test=test)}", flush=True)
    return in_folds


def show_pairs(title, pairs):
    """Print the F1 of each classifier on each group."""
    comparison = compare(pairs, folds=arguments.folds)
    f1 = pd.Series({pair: comparison.results[pair].mean["f1"] for pair in pairs})
    table = f1.set_axis(f1.index.str.split(" on ", expand=True)).unstack().round(3)
    print(f"\n## {title}\n\n{table}\nalways good: {comparison.baseline['f1']:.3f}", flush=True)
    return comparison, f1


def model(fields, classifier):
    return {"fields": fields, "text_column": [], "classifier": classifier, "validate": False}


dev, test = read("dev"), read("test")

mixed = {f"metadata + {each}": GROUPS["metadata"] | GROUPS[each] for each in ("ratings", "visual")}
rules = {group: model(fields, "rules") for group, fields in (GROUPS | mixed).items()}
show("Rules", rules, arguments.folds)
print("", *shiwake.TextClassifier(**rules["ratings"]).fit(*dev).describe()["notes"], sep="\n")

pairs = {
    f"{name} on {group}": model(fields, (name, OPTIONS[name]))
    for name in arguments.classifiers
    for group, fields in GROUPS.items()
}
_, f1_with_all = show_pairs("F1 with all features", pairs)

# As part of a model, the selector chooses anew in each fold, without the rows that are scored.
selector = "las-vegas", {"tries": arguments.tries, "folds": 2}
pairs = {pair: settings | {"selector": selector} for pair, settings in pairs.items()}
selected, f1_selected = show_pairs("F1 with Las Vegas selection", pairs)

# Every dev film has a say in this choice, so from here on only the test scores are clean.
kept = [
    pair
    for pair, result in selected.results.items()
    if min(result.mean[score] for score in ("precision", "recall", "f1")) > 0.5
]
best = kept[: arguments.members]
print(f"\n## {len(kept)} pairs are above 0.5, of which these are combined\n", *best, sep="\n")
ensembles = {
    way: {"classifier": (name, {"members": [pairs[p] for p in best], **options}), "validate": False}
    for way, (name, options) in WAYS.items()
}
combined = show("Combinations", ensembles, arguments.outer_folds)

f1 = {way: combined.results[way].fold_scores["f1"] for way in WAYS}
t_tests = {"selection against all features": stats.ttest_rel(f1_selected, f1_with_all)}
for way, other in combinations(WAYS, 2):
    t_tests[f"{way} against {other}"] = stats.ttest_rel(f1[way], f1[other])
for way in WAYS:
    t_tests[f"{way} against always good"] = stats.ttest_1samp(f1[way], combined.baseline["f1"])
print("\n## Two-sided t-tests of F1\n")
for name, t_test in t_tests.items():
    print(f"t = {t_test.statistic:5.2f}  p = {t_test.pvalue:.3f}  {name}")
print(f"\nThat took {time.perf_counter() - started:.0f} s.")
