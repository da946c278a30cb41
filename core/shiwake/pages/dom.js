// Texts and labels only ever become text nodes. Nothing in the pages parses markup.

const KANA = /[\p{Script=Hiragana}\p{Script=Katakana}]/u;
const LANGUAGES = ["en", "ja"];

/** The first of the browser's languages that the pages speak. */
export const language =
  navigator.languages.map((tag) => tag.split("-")[0]).find((code) => LANGUAGES.includes(code)) ?? "en";

export const byId = (id) => document.getElementById(id);
export const percent = (share, digits = 1) => `${(100 * share).toFixed(digits)}%`;
export const count = (number) => number.toLocaleString(language);
// Without its language, Japanese gets the Chinese shapes of kanji.
export const languageOf = (text) => (KANA.test(text) ? "ja" : "");
export const quoted = (text) => element("bdi", { lang: languageOf(text) }, text);
/** A text as a search compares it, whatever its case and width. */
export const folded = (text) => text.normalize("NFKC").toLowerCase();

export function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

export function bar(share) {
  const made = element("span", { className: "bar" });
  made.style.setProperty("--share", percent(share));
  return made;
}

/**
 * Choose the page's words, from `{ en: {...}, ja: {...} }`, and write them into the elements that
 * name one in `data-text`, `data-placeholder` or `data-label`.
 */
export function translate(wordsByLanguage) {
  const words = wordsByLanguage[language];
  document.documentElement.lang = language;
  const properties = { text: "textContent", placeholder: "placeholder", label: "ariaLabel" };
  for (const [key, property] of Object.entries(properties)) {
    for (const each of document.querySelectorAll(`[data-${key}]`)) each[property] = words[each.dataset[key]];
  }
  return words;
}
