import { count, translate } from "./dom.js";

const en = {
  lead: "Type or paste a text, and see how this model sorts it.",
  text: "Text",
  label: "Label",
  labels: "Labels",
  confidence: "Confidence",
  ofBest: "The chance that the best label is right",
  ofGiven: "The chance that this label is right",
  discounted: (meaning) => `${meaning}. It is below the label's score, since part of this is new to the model`,
  outOf: (total) => `Out of ${count(total)}`,
  coarser: "No finer label is sure enough",
  given: "✓ Given",
  choose: "Choose one to see its reasons.",
  search: "Find a label",
  unmatched: "No label has that in its name.",
  showAll: (total) => `Show all ${count(total)}`,
  showFewer: "Show only the likeliest",
  reasons: "Reasons",
  for: "For",
  against: "against",
  legend: (pro, con, label, rival) => [pro, " and ", con, " ", label, ...(rival ? [" rather than ", rival] : [])],
  explaining: "Working out the reasons…",
  programs: "Programs can POST to /predict.",
  schema: "OpenAPI schema",
  waiting: "Waiting for the server. This page will go on by itself when it answers.",
  newModel: "The server has a new model, and this page now shows its answers.",
  notGiven: "(not given)",
  separated: (separator) => `Put “${separator}” between the values.`,

  abstained: "Left to a person",
  unknown_text: () => "Nothing here was seen in training",
  below_threshold: (confidence, threshold, setBy) =>
    `The confidence of ${confidence} is below the ${threshold} that ` +
    (setBy === "model" ? "the model needs to be right as often as it promised" : "this server asks for"),
  out_of_reach: () =>
    "In training, answers like this one were not right as often as promised, so no confidence is enough",
  no_label_applies: () => "No label is likely enough to apply",

  errors: {
    too_large: ({ limit }) => `This is too long. Shorten it to ${count(limit)} bytes or fewer.`,
    too_long_to_explain: ({ size, limit }) =>
      `This is too long to explain. It counts as ${count(size)} characters, and the limit is ${count(limit)}.`,
    bad_field_value: ({ field, value, kind }) =>
      ({
        number: `${field} holds '${value}', which is not a number. Write it plainly, as in 1200.`,
        vector: `${field} needs a list of numbers, as long as those that the model learned from.`,
      })[kind] ?? `${field} cannot take '${value}'.`,
    host_not_allowed: () => "The server does not answer at this address. Ask whoever runs it for the right one.",
    other: () => "The server could not deal with this. If that happens again, tell whoever runs it.",
  },
};

const ja = {
  lead: "文章を入力するか貼り付けると、このモデルがどう分類するかを確認できます。",
  text: "テキスト",
  label: "ラベル",
  labels: "ラベル",
  confidence: "確信度",
  ofBest: "最有力のラベルが正しい確率",
  ofGiven: "このラベルが正しい確率",
  discounted: (meaning) => `${meaning}（学習していない内容を含むため、ラベルのスコアより低めです）`,
  outOf: (total) => `全${count(total)}種類から判定`,
  coarser: "これより細かい分類は、確信度が足りません",
  given: "✓ 付与",
  choose: "ラベルを選ぶと、根拠を表示します。",
  search: "ラベルを検索",
  unmatched: "一致するラベルはありません。",
  showAll: (total) => `${count(total)}件をすべて表示`,
  showFewer: "上位だけを表示",
  reasons: "根拠",
  for: "プラス",
  against: "マイナス",
  legend: (pro, con, label, rival) => [
    ...(rival ? ["「", rival, "」ではなく"] : []),
    ...["「", label, "」とする判断に、", pro, "・", con, "に働いた部分"],
  ],
  explaining: "根拠を調べています…",
  programs: "プログラムからは /predict に POST して利用できます。",
  schema: "OpenAPI スキーマ",
  waiting: "サーバーの応答を待っています。応答があれば、自動的に再開します。",
  newModel: "モデルが更新されました。新しいモデルの結果を表示します。",
  notGiven: "（指定なし）",
  separated: (separator) => `複数の値は「${separator}」で区切ります。`,

  abstained: "人の確認が必要",
  unknown_text: () => "学習したことのある語句や値が含まれていません",
  below_threshold: (confidence, threshold, setBy) =>
    `確信度 ${confidence} が、${setBy === "model" ? "目標の精度を保つための" : "このサーバーに設定された"}` +
    `しきい値 ${threshold} を下回っています`,
  out_of_reach: () => "この判定は学習時に目標の精度に届かなかったため、確信度が高くても自動では付与しません",
  no_label_applies: () => "当てはまりそうなラベルがありません",

  errors: {
    too_large: ({ limit }) => `入力が長すぎます。${count(limit)}バイト以内に収めてください。`,
    too_long_to_explain: ({ size, limit }) =>
      `長すぎるため、根拠を表示できません（${count(size)}文字相当、上限は${count(limit)}文字）。`,
    bad_field_value: ({ field, value, kind }) =>
      ({
        number: `${field} の「${value}」は数値として読み取れません。1200 のように、単位や桁区切りを付けずに入力してください。`,
        vector: `${field} には、学習時と同じ個数の数値を入力してください。`,
      })[kind] ?? `${field} に「${value}」は指定できません。`,
    host_not_allowed: () => "このアドレスからは利用できません。正しいアドレスを管理者に確認してください。",
    other: () => "サーバーで処理できませんでした。繰り返し起きる場合は、管理者に連絡してください。",
  },
};

export const words = translate({ en, ja });
