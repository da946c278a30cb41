from random import Random

import pytest

import shiwake

WORDS = {
    "en": {
        "parcel": "courier tracking warehouse doorstep postman van depot shipping box lorry",
        "password": "login reset username locked browser captcha session token code expired",
        "refund": "invoice charge receipt billing overpaid bank discount coupon twice money",
        "shop": "street opening parking weekend branch counter visit holiday station map",
    },
    "ja": {
        "parcel": "配達 倉庫 追跡 玄関 伝票 宅配 到着 住所 梱包 不在",
        "password": "ログイン 画面 認証 暗号 端末 設定 入力 登録 期限 解除",
        "refund": "返金 領収 料金 銀行 割引 金額 明細 口座 二重 税込",
        "shop": "店舗 営業 駐車 週末 支店 窓口 来店 祝日 駅前 地図",
    },
}
FORMS = {"en": "the {} and my {} with a {} in {}", "ja": "{}の{}と{}が{}になりました"}
KNOWN = "parcel", "password", "refund"


@pytest.fixture(scope="session")
def rows():
    """Gives `(texts, labels)`, a label at a time. A third of the words are from any known label."""

    def rows(seed, language="en", **sizes):
        random, words = Random(seed), {x: each.split() for x, each in WORDS[language].items()}

        def word(label):
            return random.choice(words[random.choice(KNOWN) if random.random() < 0.3 else label])

        sizes = dict.fromkeys(KNOWN, 100) | sizes
        labels = [label for label, size in sizes.items() for _ in range(size)]
        return [FORMS[language].format(*map(word, [label] * 4)) for label in labels], labels

    return rows


@pytest.fixture(scope="session")
def training(rows):
    return rows(0, **dict.fromkeys(KNOWN, 300))


@pytest.fixture(scope="session")
def model(training):
    return shiwake.TextClassifier("fast", precision=0.96).fit(*training)
