"""Teach three categories one Japanese paragraph each, then classify short sentences.

It follows naive-bayes-sample (takp, 2014). The paragraphs and sentences are model-written.

    python docs/examples/japanese.py
"""

import shiwake

PARAGRAPHS = {
    "Python": """
        Pythonは、グイド・ヴァンロッサムがオランダで作り始めたプログラミング言語である。
        ブロックをインデントで表すため、誰が書いても読みやすいコードになる。
        標準ライブラリが豊富で、科学計算や日々の作業の自動化に広く使われている。
        名前は、イギリスのコメディ番組にちなむ。
    """,
    "Ruby": """
        <html><head><style>p { color: crimson }</style></head><body>
        <p><b>Ruby</b>は、まつもとゆきひろが日本で開発したプログラミング言語である。
        数値も文字列もすべてがオブジェクトで、書く人の楽しさを大切にしている。</p>
        <p>フレームワークの<a href="rails.html">Rails</a>とともに、ウェブ開発で広まった。
        名前は、赤い<ruby>宝石<rt>ほうせき</rt></ruby>にちなむ。</p>
        </body></html>
    """,
    "機械学習": """
        機械学習は、コンピュータがデータから規則を見つけ出す人工知能の一分野である。
        正解の付いたデータでモデルを訓練し、未知のデータの分類や予測を行う。
        決定木やニューラルネットワークなどの手法があり、画像の認識や迷惑メールの判定に役立つ。
    """,
}
SENTENCES = [
    "インデントのおかげでコードが読みやすい",
    "オランダで生まれた言語",
    "日本で開発された言語",
    "すべてがオブジェクトだから楽しい",
    "データから規則を学習する",
    "迷惑メールを分類したい",
]

# Janome's content words, counted, and log P(category) + Σ log P(word | category) with add-one.
model = shiwake.TextClassifier(
    language="ja",
    tokenizer="janome",
    normalizers=["html", "lowercase"],
    vectorizer="count",
    classifier=("multinomial-nb", {"alpha": 1}),
)
for category, paragraph in PARAGRAPHS.items():
    model.partial_fit([paragraph], [category])

for sentence, scores in zip(SENTENCES, model.label_scores(SENTENCES), strict=True):
    print(f"{sentence} → {model.classify(sentence).label}")
    for category, score in zip(model.classes_, scores, strict=True):
        print(f"  {score:9.4f}  {category}")
