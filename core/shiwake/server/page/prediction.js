// The verdict, and the list of labels with their scores.

import { bar, byId, element, folded, percent, quoted } from "./dom.js";
import { words } from "./words.js";

const MOST_LABELS = 10;
const MOST_DIGITS = 6;
const NOTICEABLE = 0.01;

let ranked = [], given = [], explained, onChoice;
let showsAll = false;

/** A label as the server spells it: JavaScript would show the number 1.0 as 1. */
export function keyOf(label) {
  if (typeof label === "string") return label;
  return ranked.find(([key]) => JSON.parse(key) === label)[0];
}

/** Rounding must not make a doubt look like certainty. */
const chance = (share) => (share < 1 && percent(share) === percent(1) ? `>${percent(0.999)}` : percent(share));

/** A confidence and the threshold above it, with as many digits as tell them apart. */
function apart(confidence, threshold) {
  for (let digits = 1; digits <= MOST_DIGITS; digits++) {
    const pair = [percent(confidence, digits), percent(threshold, digits)];
    if (pair[0] !== pair[1]) return pair;
  }
  return [percent(confidence - 10 ** -(MOST_DIGITS + 2), MOST_DIGITS), percent(threshold, MOST_DIGITS)];
}

export function showPrediction({ labels, confidence, scores, abstention }, model, onChosen) {
  ranked = Object.entries(scores).sort(([, one], [, other]) => other - one);
  [given, explained, onChoice] = [labels.map(keyOf), undefined, onChosen];
  const [shown, needed] = abstention?.threshold ? apart(confidence, abstention.threshold) : [chance(confidence)];
  const isCoarser = given.some((key) => !Object.hasOwn(scores, key));
  const remark = isCoarser ? words.coarser : words.outOf(ranked.length);
  byId("outcome").classList.toggle("abstained", Boolean(abstention));
  byId("verdict-name").textContent = model.multilabel ? words.labels : words.label;
  byId("verdict").replaceChildren(...(abstention ? [words.abstained] : given.map(quoted)));
  byId("remark").textContent = abstention ? words[abstention.cause](shown, needed, abstention.set_by) : remark;
  byId("confidence").textContent = shown;
  const isDiscounted = confidence && !isCoarser && ranked.every(([, score]) => Math.abs(score - confidence) > NOTICEABLE);
  const meaning = given.length === 1 ? words.ofGiven : words.ofBest;
  byId("meaning").textContent = isDiscounted ? words.discounted(meaning) : meaning;
  byId("details").hidden = !confidence;
  byId("search").hidden = ranked.length <= MOST_LABELS;
  listLabels();
}

export function markExplained(key) {
  explained = key;
  for (const button of byId("scores").children) button.ariaPressed = button.value === key;
}

function listLabels() {
  const query = byId("search").hidden ? "" : searchable(byId("search").value).trim();
  const isListed = query
    ? ([key]) => query.split(/\s+/).every((word) => searchable(key).includes(word))
    : ([key], rank) => showsAll || rank < MOST_LABELS || given.includes(key) || key === explained;
  const buttons = ranked.filter(isListed).map(([key, score]) => {
    const badge = given.includes(key) ? [" ", element("span", { className: "given" }, words.given)] : [];
    const cells = [element("span", {}, quoted(key), ...badge), bar(score), element("span", {}, chance(score))];
    return element("button", { value: key, onclick: () => onChoice(key) }, ...cells);
  });
  byId("scores").replaceChildren(...buttons);
  markExplained(explained);
  byId("unmatched").textContent = buttons.length ? "" : words.unmatched;
  byId("more").hidden = Boolean(query) || ranked.length <= MOST_LABELS;
  byId("more").textContent = showsAll ? words.showFewer : words.showAll(ranked.length);
}

const searchable = (text) => folded(text).replaceAll("_", " ");

byId("search").addEventListener("input", listLabels);
byId("search").addEventListener("keydown", (event) => {
  // An input method takes Enter to settle on its words.
  if (event.key === "Enter" && !event.isComposing) byId("scores").firstChild?.click();
});
byId("more").addEventListener("click", () => {
  showsAll = !showsAll;
  listLabels();
});
