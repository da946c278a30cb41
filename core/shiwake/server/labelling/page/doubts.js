// The labels that `audit` doubts, to confirm or to fix.

import { byId, element, quoted } from "./dom.js";
import { answer, ask, events, isTooSoon, showProblem } from "./server.js";
import { addView, button, chips, current, message, showView } from "./views.js";
import { words } from "./words.js";

const cards = new Map();

function card({ key, text, labels, suggested }) {
  const choice = (caption, its) =>
    button([caption, " ", ...chips(its)], async (event) => {
      const isSecondPress = event.detail ? event.detail > 1 : isTooSoon();
      if (!isSecondPress && (await answer([key], its, "review"))) remove(key);
    });
  const differs = suggested.length > 0 && suggested.toSorted().join("\n") !== labels.toSorted().join("\n");
  const change = differs ? [choice(words.change, suggested)] : [];
  const other = button(words.other, () => showView("question", { key, asked: "review", from: "doubts" }));
  const choices = element("div", { className: "actions" }, choice(words.keep, labels), ...change, other);
  return element("div", { className: "card" }, element("p", {}, quoted(text)), choices);
}

function remove(key) {
  const next = cards.get(key)?.nextElementSibling;
  cards.get(key)?.remove();
  cards.delete(key);
  next?.querySelector("button").focus();
  if (!cards.size) byId("doubt-list").replaceChildren(message(words.noDoubts));
}

async function load() {
  byId("doubt-list").replaceChildren(message(words.checking));
  try {
    const { rows } = await ask("doubts");
    cards.clear();
    for (const row of rows) cards.set(row.key, card(row));
    byId("doubt-list").replaceChildren(...(rows.length ? cards.values() : [message(words.noDoubts)]));
  } catch (error) {
    byId("doubt-list").replaceChildren(...(error.isRefusal ? [message(words.tooFewToCheck)] : []));
    if (!error.isRefusal) showProblem(words.failed, error);
  }
}

addView("doubts", (details) => {
  if (!details) load();
  else if (details.isAnswered) remove(details.returning);
  else cards.get(details.returning)?.querySelector("button").focus();
});
events.addEventListener("saved", ({ detail }) => current === "doubts" && detail.route === "undo" && load());
