// Which labels are offered before anything is typed, and under which keys.

const DIGITS = [..."123456789"];
const MOST_OFFERED = 200;

const isDigit = (name) => /^\d$/.test(name);
export const byName = (one, other) => one.name.localeCompare(other.name, undefined, { numeric: true });

/** Whether the labels are numbers such as 12, which could not be typed if 1 were a shortcut. */
export function areNumbers(labels) {
  const numbered = labels.filter(({ name }) => /^\d/.test(name));
  return numbered.length > labels.length / 2 && numbered.some(({ name }) => /^\d\d/.test(name));
}

/**
 * Each label's `name`, with its `key` if it has one. A few labels keep their keys, which the fingers
 * learn. Of many, the `likeliest` get them. A label that is a digit always has that key.
 */
export function withShortcuts(labels, likeliest) {
  const names = (some) => some.map(({ name }) => name);
  const sorted = names(labels.toSorted(byName));
  if (sorted.every(isDigit)) return sorted.map((name) => ({ name, key: name }));
  if (areNumbers(labels) && labels.length <= DIGITS.length) return sorted.map((name) => ({ name }));

  const commonest = names(labels.toSorted((one, other) => other.rows - one.rows));
  const first = labels.length > DIGITS.length ? [...new Set([...likeliest, ...commonest])] : names(labels);
  const offered = [...new Set([...first.slice(0, DIGITS.length), ...sorted])].slice(0, MOST_OFFERED);
  if (areNumbers(labels)) return offered.map((name) => ({ name }));
  const free = DIGITS.filter((digit) => !sorted.includes(digit));
  return offered.map((name) => ({ name, key: isDigit(name) ? name : free.shift() }));
}
