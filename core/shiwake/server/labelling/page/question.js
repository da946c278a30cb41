// One row at a time.

import { byId, languageOf } from "./dom.js";
import { Picker } from "./picker.js";
import { answer, ask, events, showProblem, skip, takeStatus, undo } from "./server.js";
import { addView, chips, current, showView } from "./views.js";
import { words } from "./words.js";

let row, returnTo;
const picker = new Picker(byId("question-picker"), words.pick, (labels) => answer([row.key], labels, row.asked));

function show(next) {
  row = next;
  byId("finished").hidden = Boolean(row);
  byId("asking").hidden = !row;
  if (!row) return;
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
  byId("asking").hidden = true;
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
  if (returnTo && detail.route !== "undo") return showView(returnTo, { returning: detail.route === "answer" && row.key });
  returnTo = undefined;
  show(detail.row);
});

byId("skip").onclick = (event) => event.detail < 2 && skip([row.key], row.asked);
byId("similar").onclick = () => showView("list", { route: "neighbours", body: { row: row.key } });

document.addEventListener("keydown", (event) => {
  if (current !== "question" || event.isComposing || event.altKey || picker.input.value) return;
  const isCommand = event.ctrlKey || event.metaKey;
  const isUndo = isCommand ? event.key === "z" : event.key === "ArrowLeft";
  if (isUndo || (row && event.key === "ArrowRight" && !isCommand)) {
    event.preventDefault();
    if (!event.repeat) isUndo ? undo() : skip([row.key], row.asked);
  } else if (row && /^\S$/u.test(event.key) && !isCommand) {
    picker.input.focus();
  }
});
