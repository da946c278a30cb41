import "./doubts.js";
import "./groups.js";
import "./labels.js";
import "./list.js";
import "./progress.js";
import "./question.js";
import { byId } from "./dom.js";
import { events, poll, status, undo } from "./server.js";
import { isField, showView } from "./views.js";

const FEWEST_TO_GROUP = 20;

function start() {
  for (const tab of byId("tabs").children) tab.onclick = () => showView(tab.value);
  byId("undo").onclick = undo;
  document.addEventListener("keydown", onKey);
  showView(status.labels.length || status.rows < FEWEST_TO_GROUP ? "question" : "groups");
}

function onKey(event) {
  // A held Enter would press each button that the focus moves on to.
  if (event.key === "Enter" && event.repeat) event.preventDefault();
  const isUndo = (event.ctrlKey || event.metaKey) && !event.shiftKey && event.key.toLowerCase() === "z";
  if (!isUndo || (isField(event.target) && event.target.value)) return;
  event.preventDefault();
  if (!event.repeat) undo();
}

events.addEventListener("status", start, { once: true });
poll();
