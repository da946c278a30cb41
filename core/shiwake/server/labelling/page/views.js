// The tabs, and what their views have in common.

import { byId, element, quoted } from "./dom.js";

const onShow = new Map();
export let current;

export const addView = (name, show) => onShow.set(name, show);

/** `details` go to the view's own function, such as the row that it is to show. */
export function showView(name, details) {
  current = name;
  for (const tab of byId("tabs").children) {
    tab.ariaCurrent = tab.value === name;
    byId(tab.value).hidden = tab.value !== name;
  }
  return onShow.get(name)(details);
}

export const hasKeyboard = () => !matchMedia("(pointer: coarse)").matches;
export const isField = (target) => target.matches("input:not([type=checkbox])");

export const message = (text) => element("p", { className: "empty", role: "status" }, text);
export const button = (caption, onclick) => element("button", { type: "button", onclick }, ...[caption].flat());

export const chips = (labels) => (labels ?? []).map((name) => element("span", { className: "chip" }, quoted(name)));

/** A row with its tick box. `onchange` is given whether that is ticked. */
export function tickableRow({ key, text, labels }, checked, onchange) {
  const box = element("input", { type: "checkbox", value: key, checked, onchange: () => onchange?.(box.checked) });
  const caption = element("span", {}, quoted(text), ...chips(labels));
  return element("li", {}, element("label", { className: "row" }, box, caption));
}
