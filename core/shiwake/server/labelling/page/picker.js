// Choosing labels: by a number, by typing, or with the pointer.

import { element, folded, quoted } from "./dom.js";
import { events, status } from "./server.js";
import { withShortcuts } from "./shortcuts.js";
import { hasKeyboard, isField } from "./views.js";
import { words } from "./words.js";

const MOST_MATCHES = 60;
export const LONGEST_LABEL = 200;

const asKatakana = (kana) => String.fromCharCode(kana.charCodeAt(0) + 0x60);
/** A name whatever its case, its width and its spacing, also around the sign between levels. */
const plain = (name) => folded(name).replaceAll(">", " > ").replace(/\s+/g, " ").trim();
/** What a label is found by. A reading that is typed in hiragana finds katakana. */
const searchKey = (text) => plain(text).replace(/[ぁ-ゖ]/g, asKatakana).replace(/[\s_-]+/g, " ").trim();
export const isSameLabel = (one, other) => plain(one) === plain(other);

export function matching(query) {
  const key = searchKey(query);
  const rank = ({ name }) => isSameLabel(name, query) * 2 + searchKey(name).startsWith(key);
  const holds = ({ name, about }) => {
    const text = searchKey([name, ...about].join(" "));
    return key.split(" ").every((word) => text.includes(word));
  };
  return status.labels.filter(holds).sort((one, other) => rank(other) - rank(one));
}

export class Picker {
  #shortcuts = [];
  #options = [];
  #likeliest = [];
  #chosen = new Set();
  #active = -1;
  #typedBeforeSaving = "";

  /** `onPick` is given a list of labels. */
  constructor(container, hint, onPick) {
    this.onPick = onPick;
    const id = `${container.id}-options`;
    this.list = element("div", { id, className: "options", role: "listbox", ariaLabel: words.tabLabels, tabIndex: -1 });
    this.input = element("input", {
      placeholder: hint,
      ariaLabel: hint,
      role: "combobox",
      ariaExpanded: true,
      maxLength: LONGEST_LABEL,
      autocomplete: "off",
      spellcheck: false,
    });
    this.input.setAttribute("aria-controls", this.list.id);
    this.input.addEventListener("input", () => this.#onInput());
    this.input.addEventListener("keydown", (event) => this.#onKey(event));
    this.confirm = element("button", { className: "primary", onclick: () => this.#confirm() }, words.confirm);
    container.className = "picker";
    container.append(this.input, this.list, this.confirm);
    events.addEventListener("status", () => this.#dropOldNames());
    // Letters that are typed during a save begin the next name.
    events.addEventListener("saving", () => {
      this.#typedBeforeSaving = this.input.value;
      this.clear();
    });
    events.addEventListener("unsaved", () => this.#type(this.#typedBeforeSaving));
    document.addEventListener("keydown", (event) => this.#onKeyElsewhere(event));
  }

  /** The shortcuts are fixed from here on, so that none moves from under a finger. */
  reset(likeliest = [], given = []) {
    const names = new Set(status.labels.map(({ name }) => name));
    this.#likeliest = likeliest.filter((name) => names.has(name));
    this.#chosen = new Set(given);
    this.#shortcuts = withShortcuts(status.labels, [...given, ...this.#likeliest]);
    this.list.scrollTop = 0;
    this.#update();
  }

  clear() {
    this.#type("");
  }

  focus() {
    if (hasKeyboard()) this.input.focus({ preventScroll: true });
  }

  #dropOldNames() {
    const isGone = ({ name }) => !status.labels.some((label) => label.name === name);
    const kept = [...this.#chosen].filter((name) => !isGone({ name }));
    if (this.#shortcuts.some(isGone)) this.reset(this.#likeliest, kept);
  }

  #type(text) {
    this.input.value = text;
    this.#update();
  }

  #onInput() {
    const shortcut = this.#shortcuts.find(({ key }) => key === folded(this.input.value));
    if (!shortcut) return this.#update();
    // An input method gives a wide digit, and waits for more until the focus leaves.
    this.input.blur();
    this.input.focus({ preventScroll: true });
    this.clear();
    this.#pick(shortcut.name);
  }

  #onKey(event) {
    // These keys choose among an input method's own words. Safari tells that only by the code.
    if (event.isComposing || event.keyCode === 229) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) this.#highlight(Math.max(0, Math.min(this.#active + step, this.#options.length - 1)));
    else if (event.repeat && (event.key === "Enter" || /^\d$/.test(event.key))) event.preventDefault();
    else if (event.key === "Escape") this.clear();
    else if (event.key === "Enter" && this.#active >= 0) this.#pick(this.#options[this.#active].name);
    else if (event.key === "Enter" && status.multilabel) this.#confirm();
    else return;
    event.preventDefault();
  }

  /** The keys work wherever the focus is, unless they mean something there. */
  #onKeyElsewhere(event) {
    const isCommand = event.ctrlKey || event.metaKey || event.altKey;
    if (isCommand || isField(event.target) || !this.input.checkVisibility()) return;
    const isForPicker = event.key === "Enter" ? !event.target.matches("button") : /^\S$/u.test(event.key);
    if (!isForPicker) return;
    this.input.focus();
    this.#onKey(event);
  }

  #confirm() {
    if (this.#chosen.size) this.onPick([...this.#chosen]);
  }

  #pick(name) {
    if (!status.multilabel) return this.onPick([name]);
    if (!this.#chosen.delete(name)) this.#chosen.add(name);
    this.clear();
    this.focus();
  }

  #update() {
    const query = this.input.value.trim();
    this.#options = query ? matching(query).slice(0, MOST_MATCHES) : [...this.#shortcuts];
    const isNew = query && !status.labels.some(({ name }) => isSameLabel(name, query));
    if (isNew) this.#options.push({ name: query, isNew });
    for (const name of query || !status.multilabel ? [] : this.#chosen) {
      if (!this.#options.some((option) => option.name === name)) this.#options.push({ name });
    }
    this.list.replaceChildren(...this.#options.map((option, index) => this.#button(option, index)));
    const suggested = status.multilabel ? -1 : this.#options.findIndex(({ name }) => name === this.#likeliest[0]);
    this.#highlight(query ? 0 : suggested);
    Object.assign(this.confirm, { hidden: !status.multilabel, disabled: !this.#chosen.size });
  }

  #button({ name, key, isNew }, index) {
    const about = status.labels.find((label) => label.name === name)?.about.join("\n") ?? "";
    const properties = { role: "option", id: `${this.list.id}-${index}`, tabIndex: -1, title: about };
    const state = { ariaChecked: this.#chosen.has(name), className: isNew ? "new" : "" };
    const before = isNew ? [words.newLabel] : key ? [element("kbd", {}, key)] : [];
    // The second click of two would land on the next row.
    const onclick = (event) => event.detail < 2 && this.#pick(name);
    return element("button", { ...properties, ...state, onclick }, ...before, quoted(name));
  }

  #highlight(index) {
    this.#active = index < this.#options.length ? index : -1;
    for (const [each, button] of [...this.list.children].entries()) button.ariaSelected = each === index;
    const button = this.list.children[this.#active];
    this.input.setAttribute("aria-activedescendant", button?.id ?? "");
    if (button) this.list.scrollTop = button.offsetTop - this.list.clientHeight / 2;
  }
}
