"""Two sets of templates that make a text into a mail. All the wording is model-written.

`mail` was developed on the first. The second is kept for measuring: change no rule to suit it.
"""

from copy_kinds import FOOTERS, GREETINGS, SIGNATURES, SYLLABLES

SIGNED, QUOTING, WITH_FOOTER = 0.7, 0.35, 0.2

DEVELOPMENT = {
    "en": {
        "greetings": [*GREETINGS["en"], "Dear {name},", "Hello {name},\nI hope you are well."],
        "signatures": [*SIGNATURES["en"], "Kind regards,\n\n{name}\n{address}\nMobile: {number}"],
        "footers": FOOTERS["en"],
        "replies": [
            "{own}\n\nOn Mon, {day} May 2026 at 9:{day}, {name} <{address}> wrote:\n> {quoted}",
            "On {day} May {name} wrote:\n> {quoted}\n\n{own}",
            "{own}\n\n-----Original Message-----\nFrom: {name} <{address}>\nSent: {day} May 2026"
            "\nTo: Support\nSubject: Your request\n\n{quoted}",
        ],
    },
    "ja": {
        "greetings": [
            *GREETINGS["ja"],
            "{name}様\n\nいつもお世話になっております。{company}の{name}です。",
        ],
        "signatures": [
            *SIGNATURES["ja"],
            "──────\n{company}工業 総務課\n{name}\n{address}\n──────",
        ],
        "footers": FOOTERS["ja"],
        "replies": [
            "{own}\n\n2026年5月{day}日(月) 9:{day} {name} <{address}>:\n> {quoted}",
            "5月{day}日 {name}さんは書きました:\n> {quoted}\n\n{own}",
            "{own}\n\n差出人: {name} <{address}>\n送信日時: 2026年5月{day}日\n宛先: 窓口"
            "\n件名: お問い合わせ\n\n{quoted}",
        ],
    },
}

UNSEEN = {
    "en": {
        "greetings": [
            "Morning all -",
            "Attn: {name}, accounts desk",
            "Hiya {name}!\nSorry to bother you again.",
            "To the people at {company},\n\nMy name is {name} and I have a quick question.",
            "Howdy,",
            "Dear Ms {company},\nThanks for getting back to me so fast.",
        ],
        "signatures": [
            "Much obliged,\n{name}\nHead of purchasing / {company} GmbH\nT {number}\nE {address}",
            "Talk soon\n{name}",
            "~ {name} ({company} Partners), direct line {number}",
            "Looking forward to your answer.\n\n{name}\n{day} {company} Road, {company}ton",
            "Typed on a small screen, so forgive the brevity",
        ],
        "footers": [
            "{company} Holdings is registered in Wales under number {number}. Views in this note "
            "are the writer's own. Calls may be recorded for training.",
            "You get this because you opened a case with us. Manage your alerts in your profile.",
        ],
        "replies": [
            "{own}\n\n{name} ({address}) said on 2026-05-{day}:\n> Hello,\n> {quoted}\n> Bye",
            "> {quoted}\n>\n> {name}\n\n{own}",
            "{own}\n\n________________________________\nFrom: {name}\nDate: Friday, May {day}, 2026"
            " 4:{day} PM\nTo: {address}\nCc: {name}\nSubject: RE: case {number}\n\n{quoted}",
        ],
    },
    "ja": {
        "greetings": [
            "{company}サポート窓口 ご担当者さま\n\n突然のご連絡失礼いたします。",
            "{name}さん\n\nおつかれさまです、{name}です。",
            "平素は格別のお引き立てを賜り、厚く御礼申し上げます。",
            "夜分にすみません。{company}店の{name}でございます。",
            "先日はありがとうございました。",
        ],
        "signatures": [
            "お忙しいところ恐縮ですが、ご返答をお待ちしております。\n\n{name}",
            "取り急ぎご連絡まで。\n＝＝＝＝＝＝\n({company}物産) 経理担当 {name}\n"
            "〒100-00{day} {company}市{company}町{day}番地\nTEL:{number} / Mail:{address}",
            "それでは失礼します。\n{name} 拝",
            "◆{company}企画◆ {name}（内線{day}） {address}",
        ],
        "footers": [
            "当社の営業時間は平日九時から十七時までです。個人情報の取り扱いは当社サイトをご覧ください。",
            "※この通知は受付システムが自動で作成しています。",
        ],
        "replies": [
            "{own}\n\n{name}さんからの引用(2026/05/{day}):\n＞ {quoted}\n＞ 以上",
            "> {quoted}\n\n{own}",
            "{own}\n\n----- 元のメッセージ -----\n送信者: {address}\n日付: 2026/05/{day} 16:{day}"
            "\n題名: Re: ご連絡\n\n{quoted}",
        ],
    },
}


def as_mail(text, quoted, templates, random, language):
    """The text with a greeting, and perhaps a signature, a footer and the quotation of another."""

    def word():
        return "".join(random.choices(SYLLABLES[language], k=2)).title()

    def one_of(kind, **given):
        user, host = ("".join(random.choices(SYLLABLES["en"], k=2)) for _ in range(2))
        return random.choice(templates[language][kind]).format(
            name=f"{word()} {word()}",
            company=word(),
            number=f"0{random.randrange(10**9):09}",
            address=f"{user}@{host}.example",
            day=random.randrange(10, 29),
            **given,
        )

    own = one_of("greetings") + random.choice(["\n", "\n\n", " "]) + text
    for kind, share in ("signatures", SIGNED), ("footers", WITH_FOOTER):
        own += f"\n\n{one_of(kind)}" if random.random() < share else ""
    return one_of("replies", own=own, quoted=quoted) if random.random() < QUOTING else own
