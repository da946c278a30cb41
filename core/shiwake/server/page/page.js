import { byId, element, languageOf, percent, quoted } from "./dom.js";

const PAUSE_MS = 150;
const MOST_LABELS = 10;
const FAINT = 0.05;

const signed = (weight) => `${weight < 0 ? "−" : "+"}${Math.abs(weight).toFixed(2)}`;

async function ask(path, body, signal) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, signal };
  const response = await fetch(path, body && { ...post, body: JSON.stringify(body) }).catch(() => {
    throw new Error("The server does not answer. Is it still running?");
  });
  const answer = await response.json().catch(() => ({}));
  signal?.throwIfAborted();
  if (!response.ok) throw new Error(answer.detail ?? `The server answered ${response.status}.`);
  return answer;
}

const controls = new Map();
let model, timer;
const latest = {};

/** The signal for a new request, which drops the last of its kind: no stale answer is shown. */
function supersede(kind) {
  latest[kind]?.abort();
  latest[kind] = new AbortController();
  return latest[kind].signal;
}

function addControl(key, name, properties) {
  const control = element(name, { ...properties, dir: "auto", spellcheck: false, autocomplete: "off" });
  const caption = key === "text" ? "Text" : quoted(key);
  controls.set(key, control);
  byId("inputs").append(element("label", {}, caption, control));
}

function onInput(event) {
  clearTimeout(timer);
  const signal = supersede("predict");
  supersede("explain");
  // Until an input method has settled on its words, they are only their readings.
  if (event.isComposing) return;
  event.target.lang = languageOf(event.target.value);
  timer = setTimeout(classify, PAUSE_MS, signal);
}

async function classify(signal) {
  const values = [...controls].map(([key, control]) => [key, control.value]);
  if (values.every(([, value]) => !value.trim())) return showProblem("");
  const texts = [model.fields.length || values.length > 1 ? Object.fromEntries(values) : values[0][1]];
  try {
    const { predictions } = await ask("predict", { texts }, signal);
    showPrediction(predictions[0], texts);
    if (predictions[0].confidence) explain(texts, predictions[0].scores);
  } catch (error) {
    if (!signal.aborted) showProblem(error.message);
  }
}

async function explain(texts, scores, label) {
  const signal = supersede("explain");
  byId("reasons").ariaBusy = true;
  try {
    const { explanations } = await ask("explain", { texts, label }, signal);
    showExplanation(explanations[0], scores);
  } catch (error) {
    if (!signal.aborted) showReasons([error.message]);
  }
}

/** A label as the server spells it: JavaScript would show the number 1.0 as 1. */
function keyOf(label, scores) {
  if (typeof label === "string") return label;
  return Object.keys(scores).find((key) => JSON.parse(key) === label);
}

function showProblem(message) {
  byId("problem").textContent = message;
  byId("answer").hidden = true;
  showReasons([]);
}

function showPrediction({ labels, confidence, scores }, texts) {
  const given = labels.map((label) => quoted(keyOf(label, scores)));
  const why = confidence ? "No label is sure enough" : "Nothing here was seen in training";
  byId("verdict").replaceChildren(...(given.length ? given : ["No label"]));
  byId("remark").textContent = given.length ? `Out of ${model.labels.length.toLocaleString("en")}` : why;
  byId("confidence").textContent = percent(confidence);

  const ranked = Object.entries(scores).sort(([, one], [, other]) => other - one);
  const buttons = ranked.slice(0, MOST_LABELS).map(([key, score]) => {
    const bar = element("span", { className: "bar" });
    bar.style.setProperty("--share", percent(score));
    const onclick = () => explain(texts, scores, key);
    return element("button", { value: key, onclick }, quoted(key), bar, element("span", {}, percent(score)));
  });
  byId("scores").replaceChildren(...buttons);
  byId("details").hidden = !confidence;
  byId("problem").textContent = "";
  byId("answer").hidden = false;
}

function showExplanation({ text, label, rival, spans, fields }, scores) {
  const key = keyOf(label, scores);
  for (const button of byId("scores").children) button.ariaPressed = button.value === key;
  const legend = [
    element("mark", { className: "for" }, "For"),
    " and ",
    element("mark", { className: "against" }, "against"),
    " ",
    quoted(key),
    ...(rival === null ? [] : [" rather than ", quoted(keyOf(rival, scores))]),
  ];
  const weights = fields.map(({ name, weight }) => element("li", {}, quoted(name), " ", signed(weight)));
  showReasons(legend, [...marked(text, spans)], weights);
  byId("marked").lang = languageOf(text);
}

function showReasons(legend, pieces = [], weights = []) {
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

try {
  model = await ask("info");
  for (const key of model.text_keys) addControl(key, "textarea", { rows: 3 });
  for (const key of model.fields) addControl(key, "input", {});
  if (model.multilabel) byId("verdict-name").textContent = "Labels";
  byId("inputs").addEventListener("input", onInput);
  byId("inputs").addEventListener("compositionend", onInput);
  controls.values().next().value.focus();
} catch (error) {
  showProblem(error.message);
}
