// Talks to the server, and keeps what it last said.

import { byId, element } from "./dom.js";
import { words } from "./words.js";

const POLL_MS = 1000;
const PATIENCE_MS = 15_000;
const REACTION_MS = 200;

export let status;
/** Fires "status" when that is new. A change fires "saving", and then "unsaved", or "saved" with the next row. */
export const events = new EventTarget();

const ownEntries = [];
let saving = false;
let savedAt = -Infinity;

/** Whether nobody could have read what the last change brought up. A key is then the second of a double press. */
export const isTooSoon = () => performance.now() - savedAt < REACTION_MS;

export async function request(route, body = {}, signal = undefined) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(`api/${route}`, { method: "POST", headers, body: JSON.stringify(body), signal });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(detail), { detail, isRefusal: response.status === 422 });
}

export const ask = async (route, body, signal) => (await request(route, body, signal)).json();

export function showProblem(summary = "", error = {}) {
  const detail = error.detail ? [" ", element("span", { lang: "en" }, error.detail)] : [];
  byId("problem").replaceChildren(...(summary ? [summary, ...detail] : []));
}

export function takeStatus(latest) {
  status = latest;
  byId("undo").disabled = !status.last_entry;
  events.dispatchEvent(new Event("status"));
}

/** Make a change, and say so only once it is on the disk. Gives whether it is. */
async function save(route, body, message) {
  // A second key would be meant for a row that is not on the screen yet.
  if (saving) return false;
  saving = byId("work").ariaBusy = true;
  events.dispatchEvent(new Event("saving"));
  try {
    const answer = await ask(route, body, AbortSignal.timeout(PATIENCE_MS));
    if (route !== "undo") ownEntries.push(answer.last_entry);
    savedAt = performance.now();
    showProblem();
    byId("done").textContent = message;
    takeStatus(answer);
    events.dispatchEvent(new CustomEvent("saved", { detail: { route, row: answer.row } }));
    return true;
  } catch (error) {
    byId("done").textContent = "";
    showProblem(words.notSaved, error);
    events.dispatchEvent(new Event("unsaved"));
    return false;
  } finally {
    saving = byId("work").ariaBusy = false;
  }
}

export const answer = (rows, labels, asked) =>
  save("answer", { rows, labels, asked }, words.labelled(rows.length, labels.join(", ")));
export const skip = (rows, asked) => save("skip", { rows, asked }, words.skipped);
export const rename = (label, to) => save("rename", { label, to }, words.renamed(label, to));

/** This tab's last change, so as not to undo another's. After a reload, the last of all. */
export async function undo() {
  const entry = ownEntries.at(-1) ?? status.last_entry;
  if (entry && (await save("undo", { entry }, words.undone))) ownEntries.pop();
}

export async function poll() {
  const before = status;
  try {
    const latest = await ask("status", {}, AbortSignal.timeout(PATIENCE_MS));
    byId("offline").textContent = "";
    if (status === before) takeStatus(latest);
  } catch {
    byId("offline").textContent = words.offline;
  }
  setTimeout(poll, POLL_MS);
}
