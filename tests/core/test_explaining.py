import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import shiwake

ROWS = {
    "billing": [
        "please refund my payment",
        "the refund never came",
        "I want a refund for this invoice",
        "返金してください",
        "請求が違うので返金を希望します",
    ],
    "delivery": [
        "my parcel is late",
        "the parcel went to the wrong door",
        "where is my parcel",
        "荷物が届きません",
        "荷物の配達が遅れています",
    ],
    "repair": [
        "the battery is swollen",
        "my battery will not charge",
        "this battery gets hot",
        "バッテリーが膨らんだ",
        "バッテリーが充電できない",
    ],
}
TEXTS = [text for texts in ROWS.values() for text in texts]
LABELS = [label for label, texts in ROWS.items() for _ in texts]

LINEAR = {
    "default": {},
    "fast": {"preset": "fast"},
    "classic": {"preset": "classic"},
    "hashing": {"vectorizer": ("hashing", {"ngram_range": (1, 2), "edges": True})},
    "characters": {"vectorizer": ("tfidf", {"analyzer": "char", "ngram_range": (1, 3)})},
    "logistic": {"classifier": "logistic-regression"},
}


class Redact:
    def normalize_text(self, text):
        return re.sub(r"\S+@\S+", "EMAIL", text)


@pytest.fixture(scope="module", params=LINEAR)
def linear(request):
    return shiwake.TextClassifier(**LINEAR[request.param]).fit(TEXTS, LABELS)


def strongest(explanation):
    start, end, _ = max(explanation.spans, key=lambda span: span.weight)
    return explanation.text[start:end]


def lead(model, text, explanation):
    scores = dict(zip(model.classes_, model.decision_function([text])[0], strict=True))
    return scores[explanation.label] - scores[explanation.rival]


@given(
    words=st.lists(st.sampled_from(" ".join(TEXTS).split()) | st.text(max_size=4), max_size=8),
)
def test_weights_and_the_models_own_bias_add_up_to_the_score(linear, words):
    text = " ".join(["refund", *words])
    explanation = linear.explain(text)
    assert explanation.exact
    assert explanation.label == linear.predict([text])[0]
    # An empty text has no features, so its score is the bias alone.
    bias = lead(linear, "", explanation)
    total = bias + sum(span.weight for span in explanation.spans)
    assert total == pytest.approx(lead(linear, text, explanation), abs=1e-6)
    assert (explanation.bias, explanation.score) == pytest.approx((bias, total), abs=1e-6)
    places = [place for span in explanation.spans for place in span[:2]]
    assert places == sorted(places)
    assert "".join(piece for piece, _ in explanation.pieces()) == text


@pytest.mark.parametrize("classifier", ["nbsvm", "linear-svm", "multinomial-nb"])
def test_with_two_labels_the_score_is_their_difference(classifier):
    model = shiwake.TextClassifier(classifier=classifier).fit(TEXTS[:10], LABELS[:10])
    [empty, output] = model.decision_function(["", "refund my parcel refund"])
    difference, bias = (-x if x.ndim == 0 else x[0] - x[1] for x in (output, empty))
    explanation = model.explain("refund my parcel refund")
    assert (explanation.label, explanation.rival) == ("billing", "delivery")
    assert (explanation.score, explanation.bias) == pytest.approx((difference, bias), abs=1e-6)
    weights = {explanation.text[start:end]: weight for start, end, weight in explanation.spans}
    assert weights["refund"] > 0 > weights["parcel"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("İİİ ㍿ ﬁﬁ a ＲＥＦＵＮＤ now", "ＲＥＦＵＮＤ"),
        ("ΟΔΟΣ e\u0301e\u0301 and all of the   Refunds", "Refunds"),
        ("ｶﾞｶﾞ㈱のﾊﾞｯﾃﾘｰです", "ﾊﾞｯﾃﾘｰ"),
        ("  そのハ\u3099ッテリーは", "ハ\u3099ッテリー"),
        ("昨日から届かず", "届か"),
        ('<p title="refund">Tom &amp; Jo&eacute;: <i>refund</i></p>', "refund"),
        ("<script>refund()</script><li>a re<b>fund</b></li>", "re<b>fund"),
        ("from someone.long@example.com about a parcel", "parcel"),
    ],
)
def test_spans_point_at_the_original_whatever_the_normalizers_did(text, expected):
    normalizers = ["html", Redact(), "nfkc", "lowercase", "stopwords", "snowball"]
    model = shiwake.TextClassifier("classic", normalizers=normalizers).fit(TEXTS, LABELS)
    best = max(model.explain(text).spans, key=lambda span: span.weight)
    assert (best.start, text[best.start : best.end]) == (text.rindex(expected), expected)


@pytest.mark.parametrize("classifier", ["svm", "random-forest", "voting"])
def test_other_models_are_explained_by_leaving_words_out(classifier):
    model = shiwake.TextClassifier(classifier=classifier).fit(TEXTS, LABELS)
    explanation = model.explain("a Refund, thanks")
    assert (explanation.label, explanation.exact) == ("billing", False)
    assert strongest(explanation) == "Refund"


def test_a_long_text_is_left_out_in_a_bounded_number_of_spans():
    model = shiwake.TextClassifier(classifier="svm").fit(TEXTS, LABELS)
    assert 0 < len(model.explain("my parcel is late " * 500).spans) <= 200


@pytest.mark.parametrize("classifier", ["nbsvm", "multinomial-nb"])
def test_any_label_of_a_multilabel_model_can_be_explained(classifier):
    model = shiwake.TextClassifier(classifier=classifier).fit(TEXTS, [[x] for x in LABELS])
    text = "refund this battery"
    explanation = model.explain(text, label="repair")
    assert (strongest(explanation), explanation.rival) == ("battery", None)
    assert explanation.score == pytest.approx(model.decision_function([text])[0, 2])
    assert explanation.bias == pytest.approx(model.decision_function([""])[0, 2], abs=1e-6)


def test_an_unknown_label_is_refused(linear):
    with pytest.raises(shiwake.DataError, match="Did you mean 'repair'"):
        linear.explain("refund", label="repairs")


@pytest.mark.parametrize("text", ["", "ᚠᚢᚦ"])
def test_a_text_with_nothing_known_has_no_label_and_no_spans(text):
    explanation = shiwake.TextClassifier("classic").fit(TEXTS, LABELS).explain(text)
    assert (explanation.label, explanation.spans) == (None, [])


def test_html_keeps_texts_and_labels_as_text():
    model = shiwake.TextClassifier().fit(TEXTS, [f"<i>{label}" for label in LABELS])
    page = model.explain("refund <script>alert(1)</script>")._repr_html_()
    assert set(re.findall(r"<(\w+)", page)) == {"div", "p", "b", "span"}
    assert "&lt;i&gt;billing" in page


@pytest.mark.parametrize("settings", [{}, {"preset": "fast"}, {"classifier": "multinomial-nb"}])
def test_strongest_words_are_whole_words_of_their_own_label(settings):
    model = shiwake.TextClassifier(**settings).fit(TEXTS, LABELS)
    words = {entry["label"]: entry["words"] for entry in model.describe()["strongest"]}
    keywords = {"billing": "refund", "delivery": "parcel", "repair": "battery"}
    for label, keyword in keywords.items():
        assert keyword in words[label][:3]
        own = " ".join(
            token for text in ROWS[label] for token in [text.lower(), *model.analyze(text)]
        )
        assert all(word in own for word in words[label][:5])
