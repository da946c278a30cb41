import pickle
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

import pytest
import shiwake

from shiwake_mecab import MecabTokenizer

janome = shiwake.Registry().find("tokenizer", "janome").factory

ROWS = '''\
表層形,品詞,読み
鬼滅の刃,作品名,キメツノヤイバ
京都
ＰＳ５ﾌﾟﾛ
New York
"猫,""犬"""
ググっ,774,774,4000,動詞,自立,*,*,五段・ラ行,連用タ接続,ググる,ググッ,ググッ
'''
TITLE = "鬼滅の刃"


def words(tokenizer, text):
    return [token.text for token in tokenizer.tokenize(text)]


def row(word, cost, base_form="*"):
    return f"{word},,,{cost},名詞,一般,*,*,*,*,{base_form},*,*\n"


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("鬼滅の刃を読む", {}, [TITLE, "読む"]),
        ("鬼滅の刃を読む", {"parts_of_speech": ["作品名"]}, [TITLE]),
        ("昨日ググった", {}, ["昨日", "ググる"]),
        ("昨日ググった", {"base_forms": False}, ["昨日", "ググっ"]),
        ("東京都に住む", {}, ["東京", "都", "住む"]),
        ("ＰＳ５ﾌﾟﾛとps5プロ", {}, ["ＰＳ５ﾌﾟﾛ", "ps5プロ"]),
        ("new yorkに住む", {}, ["new york", "住む"]),
        ('猫,"犬"が好き', {}, ['猫,"犬"', "好き"]),
    ],
)
def test_entries_mean_what_they_do_to_janome(dictionary, text, options, expected):
    options = {**options, "user_dictionary": dictionary(ROWS, "cp932")}
    assert words(MecabTokenizer(**options), text) == expected
    assert list(MecabTokenizer(**options).tokenize(text)) == list(janome(**options).tokenize(text))


@pytest.mark.parametrize(("cost", "wins"), [(-60_000, True), (60_000, False)])
def test_a_cost_beyond_16_bits_keeps_its_sign(dictionary, cost, wins):
    tokenizer = MecabTokenizer(user_dictionary=dictionary(row("猫が", cost)))
    assert ("猫が" in words(tokenizer, "猫が来た")) == wins


def test_the_cheapest_of_very_many_homographs_wins(dictionary):
    rows = [row(TITLE, cost, f"第{cost}巻") for cost in range(300, 0, -1)]
    assert words(MecabTokenizer(user_dictionary=dictionary("".join(rows))), TITLE) == ["第1巻"]


@pytest.mark.parametrize("surface", ["猫\n犬", "猫\0", "猫\t犬", "\ud83d", " ", '"'], ids=ascii)
def test_an_odd_word_of_a_model_file_does_no_harm(surface):
    tokenizer = MecabTokenizer()
    tokenizer.set_state({"entries": [[surface, surface, "名詞", 1285, 1285, 0]]})
    assert words(tokenizer, "猫\n犬 鳥 ") == ["猫", "犬", "鳥"]


def test_a_bad_or_missing_file_is_named(dictionary, tmp_path):
    with pytest.raises(shiwake.DataError, match=r"words\.csv, line 2"):
        words(MecabTokenizer(user_dictionary=dictionary("猫\n" + row("犬", "安い"))), "猫")
    with pytest.raises(shiwake.MissingFileError, match=r"absent\.csv"):
        words(MecabTokenizer(user_dictionary=tmp_path / "absent.csv"), "猫")


def test_compiling_prints_nothing_and_leaves_nothing(dictionary, tmp_path, monkeypatch, capfd):
    folder = tmp_path / "一時 it's, odd"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    assert words(MecabTokenizer(user_dictionary=dictionary("猫の額")), "猫の額") == ["猫の額"]
    assert capfd.readouterr() == ("", "")
    assert not list(folder.iterdir())


def test_a_missing_temporary_folder_is_named(dictionary, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    with pytest.raises(shiwake.FileError, match="temporary folder"):
        words(MecabTokenizer(user_dictionary=dictionary("犬の額")), "犬")


def test_threads_get_the_same_tokens_each_with_its_own_dictionary(articles, dictionary):
    tokenizers = [MecabTokenizer(), MecabTokenizer(user_dictionary=dictionary(TITLE))] * 10
    texts = [f"{TITLE}\n{article}" for article in articles]
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(words, tokenizers, texts))
    assert found == list(map(words, tokenizers, texts, strict=True))
    assert [tokens[0] == TITLE for tokens in found] == [False, True] * 10


def test_a_model_works_in_another_process_without_its_file(dictionary, tmp_path):
    path = dictionary(ROWS)
    model = shiwake.TextClassifier(preset="classic", tokenizer=("mecab", {"user_dictionary": path}))
    model.fit(["鬼滅の刃を読んだ", "京都を歩いた"], ["漫画", "旅行"])
    model.save(tmp_path / "model.shiwake")
    (tmp_path / "model.pickle").write_bytes(pickle.dumps(model))
    path.unlink()
    script = (
        "import pickle, shiwake\n"
        "for model in shiwake.load('model.shiwake'), pickle.load(open('model.pickle', 'rb')):\n"
        f"    assert model.analyze({TITLE!a}) == [{TITLE!a}]"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
