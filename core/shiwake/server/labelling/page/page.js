import "./doubts.js";
import "./groups.js";
import "./labels.js";
import "./list.js";
import "./progress.js";
import "./question.js";
import { byId } from "./dom.js";
import { events, poll, status, undo } from "./server.js";
import { showView } from "./views.js";

function start() {
  for (const tab of byId("tabs").children) tab.onclick = () => showView(tab.value);
  byId("undo").onclick = undo;
  showView(status.labels.length ? "question" : "groups");
}

events.addEventListener("status", start, { once: true });
poll();
