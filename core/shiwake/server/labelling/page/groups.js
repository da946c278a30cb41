// The groups that `discover` finds, to name, merge or pass over.

import { byId, element, percent, quoted } from "./dom.js";
import { LONGEST_LABEL } from "./picker.js";
import { answer, ask, events, showProblem, skip } from "./server.js";
import { addView, button, chips, current, hasKeyboard, message, showView, tickableRow } from "./views.js";
import { words } from "./words.js";

function card({ keywords, share, examples }, number) {
  const list = element("ul", { className: "rows" }, ...examples.map((row) => tickableRow(row, !row.labels)));
  const properties = { placeholder: words.groupName, ariaLabel: words.groupName, maxLength: LONGEST_LABEL };
  const name = element("input", { ...properties, required: true, pattern: ".*\\S.*", autocomplete: "off" });
  name.setAttribute("list", "label-names");
  const onsubmit = (event) => {
    event.preventDefault();
    const ticked = [...list.querySelectorAll(":checked")].map((box) => box.value);
    if (ticked.length) answer(ticked, [name.value], "list");
    else showProblem(words.noneTicked);
  };
  const pass = button(words.pass, () => skip(examples.map(({ key }) => key), "list"));
  const submit = element("button", { className: "primary" }, words.name);
  const form = element("form", { className: "actions", onsubmit }, name, submit, pass);
  const all = button(words.allRows, () => showView("list", { route: "group", body: { number } }));

  const given = [...new Set(examples.flatMap(({ labels }) => labels ?? []))];
  const isPassed = examples.every(({ skipped, labels }) => skipped || labels) && !given.length;
  const outcome = chips(isPassed ? [words.passed] : given);
  const size = element("span", { className: "meta" }, words.groupShare(percent(share)), ...outcome);
  const isSettled = isPassed || given.length > 0;
  if (!isSettled) form.append(all);
  const heading = element("h3", {}, quoted(keywords.join(", ")), size);
  const after = isSettled ? [element("div", { className: "actions" }, all)] : [];
  return element("div", { className: isSettled ? "card settled" : "card" }, heading, list, form, ...after);
}

const focusedCard = () => document.activeElement.closest("#group-list .card");

function focusFirstOpen(cards) {
  const open = cards.find((each) => each.matches(".card:not(.settled)"));
  if (current === "groups" && hasKeyboard()) open?.querySelector("form input").focus();
}

async function show() {
  const place = byId("group-list");
  if (!place.querySelector(".card")) place.replaceChildren(message(words.grouping));
  try {
    const cards = (await ask("groups")).groups.map(card);
    // A card that has not changed keeps its ticks, and any name that is being typed in it.
    const old = [...place.querySelectorAll(".card")];
    if (old.length !== cards.length) place.replaceChildren(...cards);
    for (const [n, each] of old.length === cards.length ? old.entries() : []) {
      if (each.textContent !== cards[n].textContent) each.replaceWith(cards[n]);
    }
    if (!focusedCard()) focusFirstOpen([...place.children]);
  } catch (error) {
    place.replaceChildren(...(error.isRefusal ? [message(words.noGroups)] : []));
    if (!error.isRefusal) showProblem(words.failed, error);
  }
}

addView("groups", show);
events.addEventListener("saved", () => current === "groups" && show());

// The focus moves on at once, so that the next name loses none of its letters.
let savingCard;
events.addEventListener("saving", () => {
  const cards = [...byId("group-list").children];
  savingCard = focusedCard();
  if (savingCard) focusFirstOpen(cards.slice(cards.indexOf(savingCard) + 1));
});
events.addEventListener("unsaved", () => savingCard && focusFirstOpen([savingCard]));
