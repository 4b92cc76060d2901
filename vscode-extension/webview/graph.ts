// The graph view's page: it shows what the extension sends, and reports what the user does.

import type { Drawing, DrawingRequest, DrawnEdge, DrawnNode, GraphAction, GraphMessage } from "../src/protocol";
import { fit, lookOf, type Picture, pictureOf } from "./picture";

declare function acquireVsCodeApi(): { postMessage(action: GraphAction): void; setState(state: DrawingRequest): void };

const DOUBLE_CLICK_MS = 250;
const LEGEND: Record<string, string> = {
  entry: "entry point",
  package: "folder",
  code: "code",
  type: "type",
  test: "tests",
  use: "uses",
  possible: "unproven",
  data: "data flows",
  violation: "breaks a rule",
};

const extension = acquireVsCodeApi();
const element = (id: string) => document.getElementById(id)!;
const canvas = element("canvas");
const intent = element("intent") as HTMLSelectElement;
const allArrows = element("all") as HTMLInputElement;

let request: DrawingRequest;
let drawing: Drawing | undefined;
let picture: Picture | undefined;
let shape = "";

window.addEventListener("message", ({ data }: MessageEvent<GraphMessage>) => {
  extension.setState((request = data.request));
  Object.assign(element("notice"), { textContent: data.notice, hidden: !data.notice });
  (element("back") as HTMLButtonElement).disabled = !data.canGoBack;
  canvas.classList.toggle("outdated", !data.drawing);
  if (!data.drawing) return;
  drawing = data.drawing;
  const minor = drawing.edges.filter((edge) => edge.minor).length;
  element("title").textContent = drawing.title;
  element("note").textContent = drawing.note;
  element("up").hidden = !request.folder;
  element("all-label").hidden = !minor;
  element("all-text").textContent = `${minor} lighter ${minor === 1 ? "arrow" : "arrows"}`;
  Object.assign(intent, { hidden: !request.target, value: request.intent ?? "" });
  void draw();
});

async function draw(): Promise<void> {
  const { nodes, edges } = drawing!;
  // An edit that only moves lines must not throw away the user's place in the drawing.
  const wanted = JSON.stringify([nodes, edges, allArrows.checked], (key, value) =>
    ["location", "detail"].includes(key) ? undefined : value,
  );
  if (wanted === shape) return;
  shape = wanted;
  const drawn = [...edges.keys()].filter((index) => allArrows.checked || !edges[index].minor);
  const arrows = drawn.map((index) => edges[index]);
  showLegend(new Set([...nodes.map(({ role }) => role), ...arrows.map(lookOf)]));
  const made = await pictureOf(nodes, arrows, !request.target, canvas);
  if (wanted !== shape) return;
  picture = made;
  made.boxes.forEach((box, index) => {
    const node = () => drawing!.nodes[index];
    pointAt(box, () => [node().detail, edges.filter(({ source, target }) => [source, target].includes(node().id))]);
    let click: number;
    box.onclick = () => {
      clearTimeout(click);
      click = setTimeout(() => open(node()), DOUBLE_CLICK_MS);
    };
    box.ondblclick = () => {
      clearTimeout(click);
      enter(node());
    };
    box.onkeydown = ({ key }) => void (key === "Enter" ? open(node()) : key === " " && enter(node()));
  });
  made.arrows.forEach((arrow, index) => {
    pointAt(arrow, () => [arrows[index].label, [arrows[index]]]);
    arrow.onclick = () => open(drawing!.edges[drawn[index]]);
  });
  canvas.replaceChildren(made.svg);
  fit(made, canvas);
  const first = made.svg.querySelector(".focus") ?? made.boxes[0];
  first?.scrollIntoView({ block: "nearest", inline: "center" });

  /** Lights the boxes that it is joined to, also by arrows that are not drawn. */
  function pointAt(item: SVGElement, describe: () => [string, DrawnEdge[]]): void {
    item.onmouseenter = item.onfocus = () => {
      const [text, joined] = describe();
      const ends = new Set(joined.flatMap(({ source, target }) => [source, target]));
      element("note").textContent = text;
      made.boxes.forEach((box, index) => box.classList.toggle("faded", box !== item && !ends.has(nodes[index].id)));
      made.arrows.forEach((arrow, index) => arrow.classList.toggle("faded", !joined.includes(arrows[index])));
    };
    item.onmouseleave = item.onblur = () => {
      element("note").textContent = drawing!.note;
      [...made.boxes, ...made.arrows].forEach((each) => each.classList.remove("faded"));
    };
  }
}

function showLegend(looks: Set<string>): void {
  const entries = Object.entries(LEGEND).filter(([look]) => looks.has(look));
  element("legend").replaceChildren(
    ...entries.map(([className, textContent]) =>
      Object.assign(document.createElement("li"), { className, textContent }),
    ),
  );
}

function open({ location }: DrawnNode | DrawnEdge): void {
  if (location) extension.postMessage({ open: location });
}

function enter({ folder, target }: DrawnNode): void {
  const { project } = request;
  if (folder) extension.postMessage({ request: { project, folder } });
  else if (target) extension.postMessage({ request: { project, target, intent: request.intent ?? "understand" } });
}

intent.onchange = () => extension.postMessage({ request: { ...request, intent: intent.value } });
allArrows.onchange = draw;
element("up").onclick = () => extension.postMessage({ request: { ...request, folder: drawing?.above } });
element("back").onclick = () => extension.postMessage({ back: true });
new ResizeObserver(() => picture && fit(picture, canvas)).observe(canvas, { box: "border-box" });
extension.postMessage({});
