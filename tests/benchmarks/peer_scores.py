"""The peers' test scores, which take minutes to compute and so are kept between runs."""

import hashlib
import json
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from importlib.metadata import version
from multiprocessing import get_context

import numpy as np
from contenders import FASTTEXT_SETTINGS, FastText, ScikitLearn
from corpora import LARGE, ROOT
from report import cores, progress
from scipy.sparse import hstack
from sklearn.metrics import f1_score, precision_recall_curve
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

CACHE = ROOT / ".benchmarks_cache"


def best_peers(corpora, fresh):
    """For each corpus, the `(accuracy, setting)` of the best scikit-learn and the best fastText."""
    # The longest jobs go first, so that the cores finish together.
    ordered = sorted(corpora, key=lambda corpus: -corpus.path("train").stat().st_size)
    with ProcessPoolExecutor(cores(), get_context("spawn")) as pool:
        jobs = {corpus: pool.submit(_best_scikit_learn, corpus, fresh) for corpus in ordered}
        others = {corpus: pool.submit(_best_fasttext, corpus, fresh) for corpus in ordered}
        return {corpus: (jobs[corpus].result(), others[corpus].result()) for corpus in corpora}


def one_vs_rest_f1(corpus, peer, fresh):
    """Micro and macro F1 on multi-label data, with each label's threshold chosen on dev rows."""

    def compute():
        train, dev, test = map(corpus.read, ("train", "dev", "test"))
        flags = MultiLabelBinarizer().fit(train.labels + dev.labels)
        model = make_pipeline(*peer.features(peer.blocks), OneVsRestClassifier(LinearSVC()))
        model.fit(train.texts, flags.transform(train.labels))
        columns = flags.transform(dev.labels).T, model.decision_function(dev.texts).T
        chosen = model.decision_function(test.texts) >= list(
            map(_best_threshold, *columns, strict=True)
        )
        return micro_and_macro_f1(test.labels, flags.inverse_transform(chosen))

    return _remembered(corpus, peer, compute, fresh)


def micro_and_macro_f1(truth, predicted):
    flags = MultiLabelBinarizer().fit([*truth, *predicted])
    matrices = flags.transform(truth), flags.transform(predicted)
    return [f1_score(*matrices, average=average) for average in ("micro", "macro")]


def _best_threshold(truth, scores):
    precision, recall, thresholds = precision_recall_curve(truth, scores)
    f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-12)
    return thresholds[f1[:-1].argmax()]


def _best_scikit_learn(corpus, fresh):
    train, test = corpus.read("train"), corpus.read("test")
    peers = [ScikitLearn(setting, corpus.language) for setting in ScikitLearn.settings]

    @cache  # The settings share blocks, which are most of the work.
    def matrices(block):
        features = make_pipeline(*peers[0].features([block]))
        return features.fit_transform(train.texts), features.transform(test.texts)

    def accuracy(peer):
        learned, unseen = map(hstack, zip(*map(matrices, peer.blocks), strict=True))
        return test.accuracy(LinearSVC().fit(learned, train.labels).predict(unseen))

    return _best(corpus, peers, accuracy, fresh)


def _best_fasttext(corpus, fresh):
    train, test = corpus.read("train"), corpus.read("test")
    settings = ("default", "bigram") if corpus.name in LARGE else FASTTEXT_SETTINGS
    peers = (FastText(setting, corpus.language) for setting in settings)
    return _best(
        corpus, peers, lambda peer: test.accuracy(peer.fit(train).predict(test.texts)), fresh
    )


def _best(corpus, peers, accuracy, fresh):
    return max(
        (_remembered(corpus, peer, partial(accuracy, peer), fresh), peer.setting) for peer in peers
    )


def _remembered(corpus, peer, compute, fresh):
    key = f"{corpus}, {peer}, {peer.options}, {version(peer.library)}"
    path = CACHE / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.json"
    if fresh or not path.exists():
        progress(f"{corpus.name}: {peer.name}")
        CACHE.mkdir(exist_ok=True)
        path.write_text(json.dumps({"key": key, "score": compute()}))
    return json.loads(path.read_text())["score"]
