// Many rows at once: those of a search, a group or a label, or a row's neighbours.

import { byId } from "./dom.js";
import { Picker } from "./picker.js";
import { answer, ask, events, showProblem } from "./server.js";
import { addView, button, current, hasKeyboard, showView, tickableRow } from "./views.js";
import { words } from "./words.js";

const PAGE = 50;
const TICKED_NEIGHBOURS = 20;

let source;
let keys = [];
let ticked = new Set();
const picker = new Picker(byId("list-picker"), words.pickForTicked, (labels) => {
  if (ticked.size) answer([...ticked], labels, "list");
});

async function load(asked) {
  source = asked;
  byId("found").textContent = words.working;
  byId("listing").hidden = true;
  try {
    const found = await ask(asked.route, asked.body);
    if (source !== asked) return;
    keys = found.rows;
    // Words that were searched for speak for every row. Mere likeness fades down the list.
    const most = { search: keys.length, neighbours: TICKED_NEIGHBOURS, group: PAGE }[asked.route] ?? 0;
    ticked = new Set(keys.slice(0, most)).difference(new Set(found.labelled));
    await showRows(0, PAGE);
    byId("found").textContent = words.found(keys.length);
    byId("listing").hidden = !keys.length;
    picker.clear();
    picker.reset();
  } catch (error) {
    byId("found").textContent = "";
    showProblem(words.failed, error);
  }
}

async function showRows(start, end) {
  const [shown, items] = [keys, []];
  for (let first = start; first < Math.min(end, keys.length); first += PAGE) {
    const { rows } = await ask("texts", { rows: keys.slice(first, first + PAGE) });
    items.push(...rows.map(item));
  }
  if (shown !== keys) return;
  byId("rows").replaceChildren(...[...byId("rows").children].slice(0, start), ...items);
  byId("more").hidden = end >= keys.length;
  showTicked();
}

function item(row) {
  const made = tickableRow(row, ticked.has(row.key), (checked) => {
    checked ? ticked.add(row.key) : ticked.delete(row.key);
    showTicked();
  });
  made.append(button(words.open, () => showView("question", { key: row.key, asked: "list", from: "list" })));
  return made;
}

function showTicked() {
  byId("ticked").textContent = words.ticked(ticked.size);
  byId("tick-all").checked = ticked.size === keys.length;
  byId("tick-all").indeterminate = ticked.size > 0 && ticked.size < keys.length;
  byId("list-picker").hidden = !ticked.size;
}

const shownCount = () => byId("rows").children.length;
const report = (error) => showProblem(words.failed, error);
const refresh = () => showRows(0, shownCount()).catch(report);

addView("list", async (details) => {
  if (details?.route) return load(details);
  if (!details) byId("query").focus();
  if (details?.isAnswered) ticked.delete(details.returning);
  picker.reset();
  await refresh();
  if (details) byId("rows").children[keys.indexOf(details.returning)]?.querySelector("input").focus();
});

events.addEventListener("saved", ({ detail }) => {
  if (current !== "list") return;
  if (detail.route === "answer") {
    ticked.clear();
    if (hasKeyboard()) byId("query").select();
  }
  picker.reset();
  refresh();
});

byId("search").onsubmit = (event) => {
  event.preventDefault();
  const query = byId("query").value.trim();
  if (query) load({ route: "search", body: { query } });
};
byId("show-labelled").onclick = () => load({ route: "labelled" });
byId("show-skipped").onclick = () => load({ route: "skipped" });
byId("more").onclick = () => showRows(shownCount(), shownCount() + PAGE).catch(report);
byId("tick-all").onchange = ({ target }) => {
  ticked = new Set(target.checked ? keys : []);
  for (const box of byId("rows").querySelectorAll("input")) box.checked = target.checked;
  showTicked();
};
