// Renaming and merging labels.

import { byId, element, languageOf } from "./dom.js";
import { isSameLabel, LONGEST_LABEL, matching } from "./picker.js";
import { events, rename, status } from "./server.js";
import { byName } from "./shortcuts.js";
import { addView, button, current, message, showView } from "./views.js";
import { words } from "./words.js";

function item({ name, rows }) {
  const submit = element("button", { className: "primary", hidden: true });
  const oninput = () => {
    const isTaken = status.labels.some((other) => other.name !== name && isSameLabel(other.name, input.value));
    Object.assign(submit, { hidden: input.value === name, textContent: isTaken ? words.merge : words.rename });
  };
  const properties = { value: name, ariaLabel: name, lang: languageOf(name), maxLength: LONGEST_LABEL };
  const input = element("input", { ...properties, required: true, autocomplete: "off", oninput });
  input.setAttribute("list", "label-names");
  const onsubmit = async (event) => {
    event.preventDefault();
    if (input.value === name || !(await rename(name, input.value))) return;
    [...byId("label-list").querySelectorAll("input")].find(({ value }) => isSameLabel(value, input.value))?.focus();
  };
  const showRows = button(words.rows(rows), () => showView("list", { route: "labelled", body: { label: name } }));
  return element("li", {}, element("form", { className: "actions", onsubmit }, input, submit), showRows);
}

function show() {
  const query = byId("label-filter").value;
  const labels = query ? matching(query) : status.labels.toSorted(byName);
  byId("label-list").replaceChildren(...(status.labels.length ? labels.map(item) : [message(words.noLabels)]));
}

addView("labels", show);
byId("label-filter").oninput = show;
events.addEventListener("saved", () => current === "labels" && show());

events.addEventListener("status", () => {
  const [list, names] = [byId("label-names"), status.labels.map(({ name }) => name)];
  // To replace the options would close the list while someone is choosing from it.
  if (names.join("\n") === [...list.options].map(({ value }) => value).join("\n")) return;
  list.replaceChildren(...names.map((value) => element("option", { value })));
});
