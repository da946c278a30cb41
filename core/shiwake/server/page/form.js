// A control for each of the model's texts and fields.

import { byId, element, languageOf, quoted } from "./dom.js";
import { words } from "./words.js";

const MOST_CHECKBOXES = 30;
const TYPED = { dir: "auto", spellcheck: false, autocomplete: "off" };

let controls = new Map();
let built;

/** Build the form for a model. What was entered stays, wherever the model still takes it. */
export function buildForm({ text_keys, fields, field_descriptions }) {
  const wanted = JSON.stringify([text_keys, fields, field_descriptions]);
  if (wanted === built) return;
  const entered = new Map(Object.entries(values()));
  const focused = [...controls].find(([, { box }]) => box.contains(document.activeElement))?.[0];
  const descriptions = new Map(Object.entries(field_descriptions));
  controls = new Map([
    ...text_keys.map((key) => [key, labelled(key, element("textarea", { ...TYPED, rows: 3 }))]),
    ...fields.map((key) => [key, fieldControl(key, descriptions.get(key) ?? {})]),
  ]);
  for (const [key, value] of entered) controls.get(key)?.write(value);
  byId("inputs").replaceChildren(...[...controls.values()].map(({ box }) => box));
  if (!built || focused !== undefined) {
    const { box } = controls.get(focused) ?? controls.values().next().value;
    box.querySelector("textarea, input, select").focus();
  }
  built = wanted;
}

export const values = () => Object.fromEntries([...controls].map(([key, { read }]) => [key, read()]));

/** Mark the one control whose value was refused, or none. */
export function markInvalid(invalid) {
  for (const [key, { box }] of controls) box.querySelector("textarea, input, select").ariaInvalid = key === invalid;
}

function fieldControl(key, { kind, values = [], complete, separator }) {
  const options = values.map((value) => element("option", { value, lang: languageOf(value) }, value));
  if (complete && values.length) {
    const none = element("option", { value: "" }, words.notGiven);
    if (kind === "category") return labelled(key, element("select", {}, none, ...options));
    if (values.length <= MOST_CHECKBOXES) return checkboxes(key, values);
  }
  const input = element("input", TYPED);
  const control = labelled(key, input);
  if (values.length) {
    control.box.append(element("datalist", { id: `values-${input.id}` }, ...options));
    input.setAttribute("list", `values-${input.id}`);
  }
  if (kind === "tags" || kind === "vector") control.box.append(element("small", {}, words.separated(separator)));
  return control;
}

function labelled(key, control) {
  control.id = `control-${encodeURIComponent(key.toWellFormed())}`;
  const label = element("label", { htmlFor: control.id }, key === "text" ? words.text : quoted(key));
  return { box: element("div", {}, label, control), read: () => control.value, write: (value) => (control.value = value) };
}

function checkboxes(key, tags) {
  const boxes = tags.map((value) => element("input", { type: "checkbox", value }));
  const labels = boxes.map((box) => element("label", {}, box, " ", quoted(box.value)));
  return {
    box: element("fieldset", {}, element("legend", {}, quoted(key)), ...labels),
    read: () => boxes.filter((box) => box.checked).map((box) => box.value),
    write: (ticked) => boxes.forEach((box) => (box.checked = [ticked].flat().includes(box.value))),
  };
}
