// Turns a drawing into SVG. Names reach the page only as `textContent`.

import type { DrawnEdge, DrawnNode } from "../src/protocol";
import { type Layout, layOut, type Point } from "./layout";

const FONT_SIZE = 12;
const LINE_HEIGHT = 14;
/** Labels never go under 11 px. A drawing that is still too large scrolls. */
const SMALLEST_SCALE = 11 / FONT_SIZE;
const LARGEST_SCALE = 1.15;
const BOXES_PER_ROW = [6, 4, 3];
const CORNER = 6;

export interface Picture {
  svg: SVGElement;
  layout: Layout;
  boxes: SVGElement[];
  arrows: SVGElement[];
}

/** A map runs down, and a symbol's graph across or down. Of several layouts, that which fits the room best is taken. */
export async function pictureOf(
  nodes: DrawnNode[],
  edges: DrawnEdge[],
  isMap: boolean,
  room: HTMLElement,
): Promise<Picture> {
  const ruler = document.createElement("canvas").getContext("2d")!;
  ruler.font = `${FONT_SIZE}px ${getComputedStyle(room).fontFamily}`;
  const sizes = nodes.map(({ id, label }) => ({
    id,
    width: Math.ceil(Math.max(...linesOf(label).map((line) => ruler.measureText(line).width))) + 16,
    height: linesOf(label).length * LINE_HEIGHT + 12,
  }));
  const layouts = await Promise.all(
    isMap
      ? BOXES_PER_ROW.map((most) => layOut(sizes, edges, "DOWN", most))
      : [layOut(sizes, edges, "RIGHT"), layOut(sizes, edges, "DOWN")],
  );
  const fitted = ({ width, height }: Layout) => Math.min(room.clientWidth / width, room.clientHeight / height, 1);
  const layout = layouts.reduce((best, other) => (fitted(other) > fitted(best) * 1.05 ? other : best));

  const arrows = edges.map((edge, index) => arrow(edge, layout.arrows[index]));
  const boxes = nodes.map((node, index) => box(node, layout.boxes[index]));
  const svg = shape("svg", { viewBox: `0 0 ${layout.width} ${layout.height}`, "font-size": FONT_SIZE });
  svg.append(...arrows, ...boxes);
  return { svg, layout, boxes, arrows };
}

export function fit({ svg, layout: { width, height } }: Picture, room: HTMLElement): void {
  const scale = Math.max(SMALLEST_SCALE, Math.min(LARGEST_SCALE, room.offsetWidth / width, room.offsetHeight / height));
  svg.setAttribute("width", String(Math.ceil(width * scale - 0.01)));
  svg.setAttribute("height", String(Math.ceil(height * scale - 0.01)));
}

export function lookOf({ violation, carries_data, possible }: DrawnEdge): string {
  return violation ? "violation" : possible ? "possible" : carries_data ? "data" : "use";
}

function box({ label, role }: DrawnNode, { x, y, width, height }: Layout["boxes"][number]): SVGElement {
  const group = shape("g", { class: `box ${role}`, role: "button", tabindex: 0, "aria-label": label });
  group.append(shape("rect", { x, y, width, height, rx: 4 }));
  for (const [index, line] of linesOf(label).entries()) {
    const text = shape("text", { x: x + width / 2, y: y + 6 + (index + 0.5) * LINE_HEIGHT });
    text.textContent = line;
    group.append(text);
  }
  return group;
}

function arrow(edge: DrawnEdge, points: Point[]): SVGElement {
  const [before, tip] = points.slice(-2);
  const angle = (Math.atan2(tip.y - before.y, tip.x - before.x) * 180) / Math.PI;
  const d = rounded([...points.slice(0, -1), towards(tip, before, 5)]);
  const group = shape("g", { class: `arrow ${lookOf(edge)}` });
  group.append(
    shape("path", { d, class: "reach" }),
    shape("path", { d, class: "line", "stroke-width": edge.violation ? 2 : 1 + Math.log10(edge.weight) * 0.4 }),
    shape("polygon", { points: "0,0 -7,3.5 -7,-3.5", transform: `translate(${tip.x} ${tip.y}) rotate(${angle})` }),
  );
  return group;
}

/** With round corners, a turn can be told from a crossing. */
function rounded(points: Point[]): string {
  const at = ({ x, y }: Point) => `${x} ${y}`;
  const turns = points.slice(1, -1).map((corner, index) => {
    const [into, out] = [points[index], points[index + 2]].map((other) => towards(corner, other, CORNER));
    return `L ${at(into)} Q ${at(corner)} ${at(out)}`;
  });
  return `M ${at(points[0])} ${turns.join(" ")} L ${at(points.at(-1)!)}`;
}

/** At most half of the way. */
function towards(from: Point, to: Point, distance: number): Point {
  const share = Math.min(0.5, distance / Math.hypot(to.x - from.x, to.y - from.y));
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}

/** A long name breaks after the dot or slash that is nearest its middle, which keeps the drawing narrow. */
function linesOf(label: string): string[] {
  if (label.includes("\n")) return label.split("\n").flatMap(linesOf);
  const breaks = [...label.matchAll(/[./](?=.{4})/g)].map(({ index }) => index + 1);
  const [at] = breaks.sort((a, b) => Math.abs(a - label.length / 2) - Math.abs(b - label.length / 2));
  return label.length > 14 && at ? [label.slice(0, at), label.slice(at)] : [label];
}

function shape(name: string, attributes: Record<string, string | number>): SVGElement {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [attribute, value] of Object.entries(attributes)) made.setAttribute(attribute, String(value));
  return made;
}
