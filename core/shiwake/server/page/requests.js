const PATIENCE_MS = 1500;
const RETRY_MS = 1000;
const FIRST_TIMEOUT_MS = 10_000;
// What a proxy says when the server behind it is away.
const UNAVAILABLE = [502, 503, 504];

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * Ask until the server answers, or `signal` aborts. `onWait` is called if that takes a while.
 * Gives the `answer` or the `refusal`, and the `modelId` of the model that it came from.
 */
export async function ask(path, { body, signal = new AbortController().signal, onWait }) {
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const timer = setTimeout(() => signal.aborted || onWait(), PATIENCE_MS);
  let timeout = FIRST_TIMEOUT_MS;
  try {
    while (true) {
      const limited = AbortSignal.any([signal, AbortSignal.timeout(timeout)]);
      const reply = await fetch(path, { ...post, cache: "no-store", signal: limited }).then(read).catch(() => null);
      signal.throwIfAborted();
      if (reply) return reply;
      // A model that is only slow must get the time to finish in the end.
      if (limited.aborted) timeout *= 2;
      onWait();
      await sleep(RETRY_MS);
    }
  } finally {
    clearTimeout(timer);
  }
}

async function read(response) {
  if (UNAVAILABLE.includes(response.status)) return null;
  const modelId = response.headers.get("Shiwake-Model");
  if (response.ok) return { modelId, answer: await response.json() };
  return { modelId, refusal: await response.json().catch(() => ({})) };
}
