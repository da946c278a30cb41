// The groups that `discover` finds, to name, merge or pass over.

import { byId, element, percent, quoted } from "./dom.js";
import { hasKeyboard, LONGEST_LABEL } from "./picker.js";
import { answer, ask, events, showProblem, skip } from "./server.js";
import { addView, button, chips, current, message, showView, tickableRow } from "./views.js";
import { words } from "./words.js";

function card({ keywords, share, examples }, number) {
  const list = element("ul", { className: "rows" }, ...examples.map((row) => tickableRow(row, !row.labels)));
  const properties = { placeholder: words.groupName, ariaLabel: words.groupName, maxLength: LONGEST_LABEL };
  const name = element("input", { ...properties, required: true, autocomplete: "off" });
  name.setAttribute("list", "label-names");
  const onsubmit = (event) => {
    event.preventDefault();
    const ticked = [...list.querySelectorAll(":checked")].map((box) => box.value);
    if (ticked.length) answer(ticked, [name.value], "list");
  };
  const pass = button(words.pass, () => skip(examples.map(({ key }) => key), "list"));
  const form = element("form", { className: "actions", onsubmit }, name, element("button", { className: "primary" }, words.name), pass);
  const all = button(words.allRows, () => showView("list", { route: "group", body: { number } }));

  const given = [...new Set(examples.flatMap(({ labels }) => labels ?? []))];
  const isPassed = examples.every(({ skipped, labels }) => skipped || labels) && !given.length;
  const size = element("span", { className: "meta" }, words.groupShare(percent(share)), ...chips(isPassed ? [words.passed] : given));
  const isSettled = isPassed || given.length > 0;
  if (!isSettled) form.append(all);
  const heading = element("h3", {}, quoted(keywords.join(", ")), size);
  const after = isSettled ? [element("div", { className: "actions" }, all)] : [];
  return element("div", { className: isSettled ? "card settled" : "card" }, heading, list, form, ...after);
}

async function show(focusFrom = 0) {
  const place = byId("group-list");
  if (!place.querySelector(".card")) place.replaceChildren(message(words.grouping));
  try {
    const cards = (await ask("groups")).groups.map(card);
    // A card that has not changed keeps its ticks, and any name that is being typed in it.
    const old = [...place.querySelectorAll(".card")];
    if (old.length !== cards.length) place.replaceChildren(...cards);
    else for (const [n, each] of old.entries()) each.textContent === cards[n].textContent || each.replaceWith(cards[n]);
    const next = [...place.children].slice(focusFrom).find((each) => !each.matches(".settled"));
    if (current === "groups" && hasKeyboard()) next?.querySelector("form input").focus();
  } catch (error) {
    place.replaceChildren(...(error.isRefusal ? [message(words.noGroups)] : []));
    if (!error.isRefusal) showProblem(words.failed, error);
  }
}

addView("groups", () => show());
events.addEventListener("saved", () => {
  const focused = [...byId("group-list").children].findIndex((each) => each.contains(document.activeElement));
  if (current === "groups") show(Math.max(focused, 0));
});
