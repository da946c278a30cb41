// Keeps what is shown true of what is typed, and of the model that the server has now.

import { byId, languageOf } from "./dom.js";
import { buildForm, markInvalid, values } from "./form.js";
import { markExplained, showPrediction } from "./prediction.js";
import { showExplanation, showReasons } from "./reasons.js";
import { ask, sleep } from "./requests.js";
import { words } from "./words.js";

const PAUSE_MS = 150;
const HEALTH_EVERY_MS = 2000;

const latest = {};
let model, modelId;
let needsInfo = true, isComposing = false, news = "";

/** The signal for a new request, which drops the last of its kind: no stale answer is shown. */
function supersede(kind) {
  latest[kind]?.abort();
  latest[kind] = new AbortController();
  return latest[kind].signal;
}

function show({ notice = news, problem = "", hasAnswer = false }) {
  // Written again, a live region would be read aloud again.
  if (byId("notice").textContent !== notice) byId("notice").textContent = notice;
  byId("problem").textContent = problem;
  byId("answer").hidden = !hasAnswer;
  byId("answer").ariaBusy = false;
  if (!hasAnswer) showReasons([]);
}

const showWaiting = () => show({ notice: words.waiting });

function inWords({ code, values: given = {} }) {
  const field = { value: values()[given.field], kind: model?.field_descriptions[given.field]?.kind };
  return (words.errors[code] ?? words.errors.other)({ ...given, ...field });
}

/** Whether a reply came from another model than the page shows. If so, the page starts over. */
function isFromNewModel(reply) {
  if (!reply.modelId || reply.modelId === modelId) return false;
  needsInfo = true;
  refresh();
  return true;
}

async function refresh() {
  const signal = supersede("predict");
  supersede("explain");
  byId("answer").ariaBusy = true;
  // Until an input method has settled on its words, they are only their readings.
  if (isComposing) return;
  try {
    await sleep(model ? PAUSE_MS : 0);
    signal.throwIfAborted();
    if (needsInfo) await loadModel(signal);
    if (!needsInfo) await classify(signal);
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}

async function loadModel(signal) {
  const reply = await ask("info", { signal, onWait: showWaiting });
  if (reply.refusal) return show({ problem: inWords(reply.refusal) });
  if (model && reply.modelId !== modelId) news = words.newModel;
  [model, modelId, needsInfo] = [reply.answer, reply.modelId, false];
  buildForm(model);
}

async function classify(signal) {
  const row = values();
  const entered = Object.values(row);
  markInvalid();
  if (entered.every((value) => !String(value).trim())) return show({});
  const texts = [model.fields.length || entered.length > 1 ? row : entered[0]];
  const reply = await ask("predict", { body: { texts }, signal, onWait: showWaiting });
  if (isFromNewModel(reply)) return;
  if (reply.refusal) {
    markInvalid(reply.refusal.values?.field);
    return show({ problem: inWords(reply.refusal) });
  }
  const [prediction] = reply.answer.predictions;
  // Until the next answer comes, these labels are still those of the last text.
  showPrediction(prediction, model, (label) => signal.aborted || explain(texts, label));
  show({ hasAnswer: true });
  if (prediction.confidence) explain(texts);
}

async function explain(texts, label) {
  const signal = supersede("explain");
  byId("reasons").ariaBusy = true;
  markExplained(label);
  try {
    const onWait = () => showReasons([words.explaining]);
    const reply = await ask("explain", { body: { texts, label }, signal, onWait });
    if (isFromNewModel(reply)) return;
    if (reply.refusal) showReasons([inWords(reply.refusal)]);
    else showExplanation(reply.answer.explanations[0]);
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}

/** So that an outage or a new model is noticed even while nobody types. */
async function watchServer() {
  while (true) {
    await sleep(HEALTH_EVERY_MS);
    let wasAway = false;
    const onWait = () => {
      wasAway = true;
      showWaiting();
    };
    const reply = await ask("health", { onWait });
    if (wasAway) needsInfo = true;
    if (wasAway || (!model && !reply.refusal && byId("problem").textContent)) refresh();
    else if (!needsInfo) isFromNewModel(reply);
  }
}

function onInput(event) {
  isComposing = Boolean(event.isComposing);
  news = "";
  if (!isComposing) event.target.lang = languageOf(event.target.value);
  refresh();
}

byId("inputs").addEventListener("input", onInput);
byId("inputs").addEventListener("compositionend", onInput);
refresh();
watchServer();
