from random import Random

import pytest

WORDS = {
    "en": {
        "parcel": "courier tracking warehouse doorstep postman van depot shipping",
        "password": "login reset username locked browser captcha session token",
        "refund": "invoice charge receipt billing overpaid bank discount coupon",
    },
    "ja": {
        "荷物": "配達 倉庫 追跡 玄関 伝票 宅配 到着 住所",
        "パスワード": "ログイン 画面 認証 暗号 端末 設定 入力 登録",
        "請求": "返金 領収 料金 銀行 割引 金額 明細 口座",
    },
}
FORMS = {"en": "the {} and my {} with a {} in {}", "ja": "{}の{}と{}が{}になりました"}


@pytest.fixture(scope="session")
def topics():
    """Gives `(texts, labels)` on three topics of different sizes. Each text has its label in it."""

    def topics(language="en", sizes=(50, 40, 30)):
        random, rows = Random(0), []
        for (label, words), size in zip(WORDS[language].items(), sizes, strict=False):
            for _ in range(size):
                chosen = random.sample([label, *random.sample(words.split(), 3)], 4)
                rows.append((FORMS[language].format(*chosen), label))
        random.shuffle(rows)
        return [text for text, _ in rows], [label for _, label in rows]

    return topics
