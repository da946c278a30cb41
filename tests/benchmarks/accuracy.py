"""Measure shiwake's accuracy beside its peers', and write the tables in benchmarks.md."""

import math
from itertools import permutations
from statistics import mean

import numpy as np
import report
from cells import percent, points, table
from contenders import ScikitLearn, Shiwake
from corpora import SINGLE_LABEL, Rows
from peer_scores import best_peers, micro_and_macro_f1, one_vs_rest_f1
from report import progress

CALIBRATION_BINS = 15
OUT_OF_SCOPE = "oos"
IN_SCOPE_KEPT = 0.95


def against_peers(corpora, fresh):
    rows, leads = [], []
    for corpus, peers in best_peers(corpora, fresh).items():
        test = corpus.read("test")
        model = fitted(Shiwake(), corpus).model
        assessment = model.assess(test.texts)
        right = model.classes_[assessment.chosen] == np.array(test.labels)
        accuracy = right.mean()
        leads.append(accuracy - max(score for score, _ in peers))
        rows.append(
            [
                corpus.name,
                f"{len(right):,}",
                percent(accuracy),
                percent(accuracy_of(Shiwake("fast"), corpus)),
                *(f"{percent(score)} ({setting})" for score, setting in peers),
                points(leads[-1]),
                percent(math.sqrt(accuracy * (1 - accuracy) / len(right))),
                f"{calibration_error(assessment.confidence, right):.3f}",
            ]
        )
    scores = ["shiwake", "`fast`", "Best scikit-learn", "Best fastText"]
    header = ["Corpus", "Test rows", *scores, "Lead", "Standard error", "Calibration error"]
    yield table(header, rows)
    yield f"Mean lead over the best peer: **{100 * mean(leads):+.2f} points**."


def classic(corpora, fresh):
    rows = []
    for corpus in corpora:
        others = ["gaussian-nb"] if corpus.language == "en" else []
        for classifier in ["multinomial-nb", *others]:
            contender = Shiwake("classic", {"classifier": classifier})
            rows.append([corpus.name, f"`{classifier}`", percent(accuracy_of(contender, corpus))])
    yield table(["Corpus", "Classifier", "Accuracy"], rows)


def bilingual(corpora, fresh):
    mixed = Rows.of(pair for corpus in corpora for pair in corpus.read("train").pairs())
    joint = Shiwake().fit(mixed)
    rows = []
    for corpus in corpora:
        test = corpus.read("test")
        apart, together = accuracy_of(Shiwake(), corpus), test.accuracy(joint.predict(test.texts))
        rows.append([corpus.name, percent(apart), percent(together), points(together - apart)])
    yield table(["Test set", "Its own model", "One model for both", "Difference"], rows)


def out_of_scope(corpora, fresh):
    [corpus] = corpora
    train, test = corpus.read("train"), corpus.read("test")
    in_scope = Rows.of((text, label) for text, label in train.pairs() if label != OUT_OF_SCOPE)
    confidence = Shiwake().fit(in_scope).model.assess(test.texts).confidence
    outside = np.array(test.labels) == OUT_OF_SCOPE
    threshold = np.quantile(confidence[~outside], 1 - IN_SCOPE_KEPT, method="lower")
    kept = confidence >= threshold
    yield table(
        ["`min_confidence`", "In-scope rows kept (%)", "Out-of-scope rows rejected (%)"],
        [[f"{threshold:.3f}", percent(kept[~outside].mean()), percent(1 - kept[outside].mean())]],
    )


def multi_label(corpora, fresh):
    [corpus] = corpora
    test = corpus.read("test")
    predicted = fitted(Shiwake(), corpus).predict(test.texts)
    scores = {"shiwake": micro_and_macro_f1(test.labels, predicted)}
    for setting in ("bigram", "union"):
        peer = ScikitLearn(setting, corpus.language)
        scores[peer.name] = one_vs_rest_f1(corpus, peer, fresh)
    rows = [[name, f"{micro:.3f}", f"{macro:.3f}"] for name, (micro, macro) in scores.items()]
    yield table(["Model", "Micro F1", "Macro F1"], rows)


def semantic(corpora, fresh):
    models = {corpus: fitted(Shiwake("semantic"), corpus) for corpus in corpora}
    pairs = [(corpus, corpus) for corpus in corpora]
    pairs += [pair for pair in permutations(corpora, 2) if all("sib200" in c.name for c in pair)]
    rows = []
    for taught, tested in pairs:
        test = tested.read("test")
        both = fitted(Shiwake(), taught), models[taught]
        scores = [percent(test.accuracy(model.predict(test.texts))) for model in both]
        rows.append([taught.name, tested.name, *scores])
    yield table(["Trained on", "Tested on", "`default`", "`semantic`"], rows)


def fitted(contender, corpus):
    progress(f"{corpus.name}: {contender.name}")
    return contender.fit(corpus.read("train"))


def accuracy_of(contender, corpus):
    test = corpus.read("test")
    return test.accuracy(fitted(contender, corpus).predict(test.texts))


def calibration_error(confidence, right):
    """Computed here, so that shiwake does not mark its own work."""
    gaps, _ = np.histogram(confidence, CALIBRATION_BINS, (0, 1), weights=confidence - right)
    return np.abs(gaps).sum() / len(right)


SECTIONS = {
    "peers": (against_peers, SINGLE_LABEL),
    "classic": (classic, ["imdb-4k", "livedoor"]),
    "bilingual": (bilingual, ["massive-en", "massive-ja"]),
    "out-of-scope": (out_of_scope, ["clinc150"]),
    "multi-label": (multi_label, ["goemotions"]),
    "semantic": (semantic, ["sib200-en", "sib200-ja", "banking77", "sst2"]),
}

if __name__ == "__main__":
    parser = report.command_line(__doc__, SECTIONS)
    parser.add_argument("--fresh", action="store_true", help="ignore the peers' cached scores")
    arguments = parser.parse_args()
    report.run("accuracy", SECTIONS, arguments, fresh=arguments.fresh)
