// How good the model is, and the files to take away.

import { byId, count, element, percent } from "./dom.js";
import { events, request, showProblem, status } from "./server.js";
import { words } from "./words.js";

const CHART = { width: 280, height: 150, left: 36, right: 14, top: 8, bottom: 20 };

function shape(name, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children);
  return made;
}

function chart(curve) {
  const { width, height, left, right, top, bottom } = CHART;
  const most = curve.at(-1).labelled;
  const x = (labelled) => left + (labelled / most) * (width - left - right);
  const y = (share) => top + (1 - share) * (height - top - bottom);
  const line = (shareOf) => curve.map((point) => `${x(point.labelled)},${y(shareOf(point))}`);
  const band = [...line(({ interval }) => interval[0]), ...line(({ interval }) => interval[1]).reverse()];
  return shape(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": words.growth },
    ...[0, 0.5, 1].flatMap((share) => [
      shape("line", { class: "grid", x1: left, x2: width - right, y1: y(share), y2: y(share) }),
      shape("text", { class: "end", x: left - 4, y: y(share) + 4 }, percent(share, 0)),
    ]),
    shape("text", { x: left, y: height - 4 }, "0"),
    shape("text", { class: "end", x: width - right, y: height - 4 }, count(most)),
    shape("polygon", { class: "band", points: band.join(" ") }),
    shape("polyline", { class: "curve", points: line(({ accuracy }) => accuracy).join(" ") }),
    shape("polyline", { class: "curve routed", points: line(({ routed }) => routed).join(" ") }),
  );
}

events.addEventListener("status", () => {
  const { sample, curve, advice } = status.progress;
  const now = curve.at(-1);
  const whole = (share) => percent(share, 0);
  byId("accuracy").textContent = now ? whole(now.accuracy) : "–";
  byId("interval").textContent = now ? words.interval(...now.interval.map(whole), sample) : "";
  byId("routed").textContent = now ? whole(now.routed) : "–";
  byId("advice").textContent = status.failure ? `${words.cannotLearn} ${status.failure}` : words.advice[advice];
  byId("advice").className = advice === "stop" ? "stop" : "";
  byId("growth").hidden = curve.length < 2;
  if (now) byId("growth").replaceChildren(chart(curve), element("figcaption", {}, words.growth));
  byId("count").textContent = words.count(status.labelled, status.rows);
  byId("data").textContent = status.data ?? "";
  byId("saved-in").textContent = words.savedIn(status.file);
});

async function download({ currentTarget: button }) {
  const [format, caption] = [button.value, button.textContent];
  const stem = status.file.replace(/(\.[a-z]\w*)?\.answers\.jsonl$/i, "");
  Object.assign(button, { disabled: true, textContent: words.working });
  try {
    const response = await (format === "model" ? request("model") : request("export", { format }));
    const href = URL.createObjectURL(await response.blob());
    element("a", { href, download: format === "model" ? `${stem}.shiwake` : `${stem}-labelled.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    showProblem();
  } catch (error) {
    showProblem(format === "model" && error.isRefusal ? words.cannotTrain : words.failed, error);
  }
  Object.assign(button, { disabled: false, textContent: caption });
}

for (const button of byId("downloads").children) button.onclick = download;
