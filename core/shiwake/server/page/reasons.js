// The words and fields that speak for and against a label.

import { byId, element, languageOf, quoted } from "./dom.js";
import { keyOf, markExplained } from "./prediction.js";
import { words } from "./words.js";

const FAINT = 0.05;

const signed = (weight) => `${weight < 0 ? "−" : "+"}${Math.abs(weight).toFixed(2)}`;

export function showExplanation({ text, label, rival, spans, fields }) {
  markExplained(keyOf(label));
  const sides = ["for", "against"].map((side) => element("mark", { className: side }, words[side]));
  const legend = words.legend(...sides, quoted(keyOf(label)), rival === null ? null : quoted(keyOf(rival)));
  const weights = fields.map(({ name, weight }) => element("li", {}, quoted(name), " ", signed(weight)));
  showReasons(legend, [...marked(text, spans)], weights);
  byId("marked").lang = languageOf(text);
}

export function showReasons(legend, pieces = [], weights = []) {
  byId("reasons").ariaBusy = false;
  byId("legend").replaceChildren(...legend);
  byId("marked").replaceChildren(...pieces);
  byId("weights").replaceChildren(...weights);
}

function* marked(text, spans) {
  // The server counts code points, where a string here counts most emoji as two.
  const points = Array.from(text);
  const strongest = spans.reduce((most, { weight }) => Math.max(most, Math.abs(weight)), 0);
  let done = 0;
  for (const { start, end, weight } of spans) {
    const shade = Math.abs(weight) / strongest;
    if (shade < FAINT) continue;
    const properties = { className: weight > 0 ? "for" : "against", title: signed(weight) };
    const mark = element("mark", properties, points.slice(start, end).join(""));
    mark.style.setProperty("--shade", shade);
    yield* [points.slice(done, start).join(""), mark];
    done = end;
  }
  yield points.slice(done).join("");
}
