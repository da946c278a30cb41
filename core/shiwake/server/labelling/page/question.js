// One row at a time.

import { byId, languageOf } from "./dom.js";
import { Picker } from "./picker.js";
import { answer, ask, events, isTooSoon, showProblem, skip, status, takeStatus, undo } from "./server.js";
import { areNumbers } from "./shortcuts.js";
import { addView, chips, current, showView } from "./views.js";
import { words } from "./words.js";

const PAGE_SHARE = 0.8;

let row, returnTo;
const picker = new Picker(byId("question-picker"), words.pick, (labels) => {
  if (!isTooSoon()) answer([row.key], labels, row.asked);
});

function skipRow() {
  if (row && !isTooSoon()) skip([row.key], row.asked);
}

function keysHint() {
  const hints = areNumbers(status.labels) ? [words.keysForNumbers] : [words.keysForOne, words.keysForDigit];
  return [...hints, ...(status.multilabel ? [words.keysForSeveral] : []), words.keysToMove].join(" ");
}

function show(next) {
  row = next;
  byId("finished").hidden = Boolean(row);
  byId("asking").hidden = !row;
  if (!row) return picker.clear();
  byId("keys").textContent = keysHint();
  const about = [row.number && words.rowNumber(row.number), row.asked === "random" && words.random];
  byId("about").replaceChildren(about.filter(Boolean).join(" · "), ...chips(row.labels));
  Object.assign(byId("text"), { textContent: row.text, lang: languageOf(row.text), scrollTop: 0 });
  // The labels of its neighbours would be an opinion too.
  byId("similar").disabled = row.asked === "random";
  picker.reset(row.likeliest, row.labels ?? []);
  picker.focus();
}

/** With `opened`, a row from another view, which is returned to afterwards. */
addView("question", async (opened) => {
  returnTo = opened?.from;
  row = undefined;
  byId("asking").hidden = byId("finished").hidden = true;
  picker.clear();
  try {
    if (opened) return show({ ...(await ask("row", { row: opened.key })), asked: opened.asked });
    const next = await ask("next");
    takeStatus(next);
    show(next.row);
  } catch (error) {
    showProblem(words.failed, error);
  }
});

events.addEventListener("saved", ({ detail }) => {
  if (current !== "question") return;
  const isAnswered = detail.route === "answer";
  if (returnTo && row && detail.route !== "undo") return showView(returnTo, { returning: row.key, isAnswered });
  returnTo = undefined;
  show(detail.row);
});

byId("skip").onclick = (event) => event.detail < 2 && skipRow();
byId("similar").onclick = () => showView("list", { route: "neighbours", body: { row: row.key } });

document.addEventListener("keydown", (event) => {
  if (current !== "question" || event.isComposing || event.altKey || event.ctrlKey || event.metaKey) return;
  const pages = { PageDown: 1, PageUp: -1 }[event.key];
  const action = picker.input.value ? undefined : { ArrowLeft: undo, ArrowRight: skipRow }[event.key];
  if (pages || action) event.preventDefault();
  if (pages) byId("text").scrollTop += pages * PAGE_SHARE * byId("text").clientHeight;
  if (!event.repeat) action?.();
});
