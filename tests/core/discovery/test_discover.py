from random import Random

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

import shiwake
from shiwake.discovery.documents import Documents
from shiwake.discovery.groups import describe_groups


@pytest.mark.parametrize("preset", ["default", "fast", "streaming"])
@pytest.mark.parametrize("language", ["en", "ja"])
def test_it_finds_the_topics_with_whole_words_and_typical_rows(topics, language, preset):
    texts, labels = topics(language)
    found = shiwake.discover(texts, 3, preset)
    assert adjusted_rand_score(labels, found.assignments) == 1
    assert [group.size for group in found.groups] == [50, 40, 30]
    for number, group in enumerate(found.groups):
        rows = [row for row, its in enumerate(found.assignments) if its == number]
        assert sorted(group.positions) == rows
        assert group.keywords[0] == labels[rows[0]]
        assert not {"the", "and", "の", "まし"} & set(group.keywords)
        assert len(set(group.examples) & {texts[row] for row in rows}) == 5


@pytest.mark.parametrize("sizes", [(50, 40, 30), (12, 10, 8), (200, 200, 200)])
def test_it_chooses_the_number(topics, sizes):
    texts, labels = topics(sizes=sizes)
    assert adjusted_rand_score(labels, shiwake.discover(texts).assignments) == 1


def test_two_languages_are_not_taken_for_the_only_topics(topics):
    (english, labels), (japanese, more) = topics("en"), topics("ja")
    found = shiwake.discover(english + japanese)
    assert adjusted_rand_score(labels + more, found.assignments) == 1


def test_each_of_a_few_templates_is_a_group():
    forms = ["Disk full on host {}", "Your order {} has shipped", "Login failed for user {}"]
    texts = [form.format(10_000 + 37 * n) for n in range(40) for form in forms]
    assert adjusted_rand_score([0, 1, 2] * 40, shiwake.discover(texts).assignments) == 1


def test_copies_get_the_same_group_however_many_groups_there_are(english):
    texts = english[0]
    assignments = shiwake.discover(
        [*texts, *texts, *(f" {x.upper()}!" for x in texts)], 80
    ).assignments
    assert assignments[:100] == assignments[100:200] == assignments[200:]
    assert len(set(assignments)) == 80


def test_a_row_that_is_off_the_topic_is_the_least_typical(topics):
    texts = [*topics()[0], "the parcel is a birthday present for my grandmother"]
    [group] = (x for x in shiwake.discover(texts, 3).groups if "parcel" in x.keywords)
    assert group.positions[-1] == len(texts) - 1


def test_blank_rows_make_a_last_group(topics):
    found = shiwake.discover(["", *topics()[0], " \n"], 3)
    assert found.assignments[0] == found.assignments[-1] == 3
    assert (found.groups[3].size, found.groups[3].keywords, found.groups[3].examples) == (2, [], [])


def test_boilerplate_decides_neither_groups_nor_keywords(topics):
    (texts, labels), random = topics(sizes=(100, 80, 60)), Random(0)
    footers = [
        "This message is confidential and intended solely for the addressee named above.",
        "Visit our showroom on weekdays to see the whole spring collection of garden furniture.",
        "Please consider the environment before printing, and help us protect the forests.",
    ]
    mails = [
        f"Dear team,\n\n{text}\n\nBest regards,\nAccounts\n\n{random.choice(footers)}\n\n"
        f"On 3 May 2026 Support wrote:\n> {random.choice(texts)}\n> {random.choice(texts)}"
        for text in texts
    ]
    uncleaned = shiwake.discover(mails, 3, {"normalizers": ["fold"]})
    assert adjusted_rand_score(labels, uncleaned.assignments) < 0.5
    found = shiwake.discover(mails, 3)
    assert adjusted_rand_score(labels, found.assignments) == 1
    for group in found.groups:
        assert set(group.keywords) <= set(" ".join(texts).split())
        assert set(group.examples) <= set(mails)
        assert {text.strip() for text in group.excerpts} <= set(texts)


@pytest.mark.parametrize("normalizers", [None, ["fold"]])
def test_no_keyword_or_excerpt_has_a_contact_detail(topics, normalizers):
    texts = [x.replace("parcel", "parcel zanzibar@example.com") for x in topics()[0]]
    group = shiwake.discover(texts, 3, {"normalizers": normalizers}).groups[0]
    assert group.keywords[0] == "parcel"
    assert set(group.keywords) <= set(" ".join(topics()[0]).split())
    assert "zanzibar" not in "".join(group.excerpts)


def test_the_seed_decides_and_the_number_of_cores_does_not(english):
    def groups(**settings):
        return shiwake.discover(english[0], 12, settings)

    assert groups(random_state=1, n_jobs=1) == groups(random_state=1, n_jobs=2)
    assert groups(random_state=1) != groups(random_state=2)


def test_a_fitted_model_lends_only_its_settings(topics, english):
    model = shiwake.TextClassifier("fast", classifier="multinomial-nb").fit(*english)
    before = model.predict_proba(english[0])
    assert shiwake.discover(topics()[0], 3, model) == shiwake.discover(topics()[0], 3, "fast")
    assert (model.predict_proba(english[0]) == before).all()


def test_fields_alone_make_groups():
    rows = [
        {"size": size + n / 10, "kind": kind}
        for n in range(20)
        for size, kind in [(1, "a"), (90, "b")]
    ]
    found = shiwake.discover(rows, 2, {"fields": ["size", "kind"], "text_column": []})
    assert adjusted_rand_score([0, 1] * 20, found.assignments) == 1


def test_any_partition_can_be_described(topics):
    texts, labels = topics()
    documents = Documents.of(shiwake.Rows(texts), shiwake.TextClassifier())
    _, refunds = describe_groups(documents, (np.array(labels) == "refund").astype(int))
    assert (refunds.size, refunds.keywords[0]) == (30, "refund")


@pytest.mark.parametrize(
    "texts",
    [["a", "b"], ["x", "y", "z"], ["!", "?", "…", "😀"], ["猫", "dog", "кот", "12", "\ud800"]],
)
@pytest.mark.parametrize("n", [None, 1, 2])
def test_a_few_texts_that_share_nothing_still_get_groups(texts, n):
    found = shiwake.discover(texts, n)
    assert sum(group.size for group in found.groups) == len(texts)
    assert len(found.groups) == (n or 2)


@pytest.mark.parametrize(
    ("texts", "n", "message"),
    [
        ([], None, "there are no texts"),
        (["", " "], None, "every text is blank"),
        (["Hello", "hello ", ""], None, "only 1 different text,"),
        (["cat", "dog", "cat"], 3, "only 2 different texts, .* too few for 3 groups"),
        *((["cat", "dog"], n, "n must be a whole number") for n in (0, 1.5, True, "2")),
    ],
)
def test_it_says_why_it_cannot(texts, n, message):
    with pytest.raises(shiwake.ShiwakeError, match=message):
        shiwake.discover(texts, n)


def test_it_beats_k_means_on_tf_idf(corpus):
    from sklearn.cluster import KMeans
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts, labels = corpus("banking77", rows=2_000)
    plain = KMeans(77, random_state=0).fit_predict(TfidfVectorizer().fit_transform(texts))
    ours = shiwake.discover(texts, 77).assignments
    baseline = normalized_mutual_info_score(labels, plain)
    assert normalized_mutual_info_score(labels, ours) > baseline + 0.05


def test_an_excerpt_masks_an_address_that_html_spells_with_a_reference():
    texts = ["<p>refund to qz&#64;example.com</p>", "parcel late", "parcel lost today"]
    [group] = shiwake.discover(texts, 1).groups
    assert "<p>refund to xxemail</p>" in group.excerpts


def test_it_says_when_equal_features_leave_fewer_groups_than_were_asked_for():
    texts = ["aa bb cc", "bb aa cc", "cc bb aa", "bb cc aa", "x y"]
    with pytest.warns(shiwake.ShiwakeWarning, match="only 2 groups, not 4"):
        shiwake.discover(texts, 4, "classic")
