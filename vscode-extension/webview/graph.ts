// Draws what the extension sends. Names reach the page only as canvas labels and as `textContent`.

import cytoscape from "cytoscape";
import dagre from "cytoscape-dagre";
import type { Drawing, DrawingRequest } from "../src/protocol";
import { themedStyle } from "./style";

declare function acquireVsCodeApi(): { postMessage(message: object): void };

const MAX_FITTED_ZOOM = 1.15;
const extension = acquireVsCodeApi();
const element = (id: string) => document.getElementById(id)!;
const intent = element("intent") as HTMLSelectElement;

cytoscape.use(dagre);
const graph = cytoscape({
  container: element("canvas"),
  style: themedStyle(),
  minZoom: 0.15,
  maxZoom: 2.5,
  autounselectify: true,
  boxSelectionEnabled: false,
});
let shown: { request: DrawingRequest; drawing: Drawing };
let shape = "";

window.addEventListener("message", ({ data }: MessageEvent<typeof shown>) => {
  shown = data;
  const { request, drawing } = data;
  element("title").textContent = drawing.title;
  element("note").textContent = drawing.note;
  element("up").hidden = !request.folder;
  intent.hidden = !request.target;
  intent.value = request.intent ?? "";
  // An edit that only moves lines must not throw away the user's pan and zoom.
  const newShape = JSON.stringify(drawing, (key, value) => (key === "location" ? undefined : value));
  if (newShape !== shape) draw(drawing);
  shape = newShape;
});

function draw({ nodes, edges }: Drawing): void {
  graph.elements().remove();
  graph.add(nodes.map((node, index) => ({ group: "nodes", data: { ...node, index } })));
  graph.add(edges.map((edge, index) => ({ group: "edges", data: { ...edge, index } })));
  arrange();
  // A canvas is invisible to keyboards and screen readers, so each node is a button too.
  element("outline").replaceChildren(
    ...nodes.map((node, index) => {
      const button = document.createElement("button");
      button.textContent = node.label;
      button.onclick = () => open(shown.drawing.nodes[index]);
      button.onfocus = () => highlight(graph.getElementById(node.id));
      button.onblur = () => highlight();
      return button;
    }),
  );
}

/** Lays the graph out across or down, whichever lets it be drawn larger in the panel. */
function arrange(): void {
  graph.resize();
  const zoomWith = (rankDir: string) => {
    const edgeWeight = (edge: cytoscape.EdgeSingular) => Math.ceil(Math.log2(1 + edge.data("weight")));
    const layout = { name: "dagre", acyclicer: "greedy", rankDir, edgeWeight, nodeSep: 12, edgeSep: 2, rankSep: 38 };
    // On a map, an arrow that breaks a rule must not decide the layers: it should be seen to run against them.
    const shaping = graph.elements().not(shown?.request.target ? "[?minor]" : "[?minor], [?violation]");
    shaping.layout(layout).run();
    graph.fit(graph.nodes(), 16);
    return Math.min(graph.zoom(), MAX_FITTED_ZOOM);
  };
  const [preferred, other] = shown?.request.target ? ["LR", "TB"] : ["TB", "LR"];
  if (zoomWith(other) > zoomWith(preferred) * 1.2) zoomWith(other);
  graph.zoom(Math.min(graph.zoom(), MAX_FITTED_ZOOM));
  graph.center();
}

function highlight(item?: cytoscape.CollectionReturnValue): void {
  graph.elements().removeClass("faded pointed");
  element("canvas").style.cursor = item ? "pointer" : "";
  element("note").textContent = item ? item.data("detail") || item.data("label") : shown.drawing.note;
  if (!item) return;
  const near = item.nodes().closedNeighborhood().add(item).add(item.edges().connectedNodes());
  graph.elements().not(near).addClass("faded");
  near.addClass("pointed");
}

function open({ location }: { location: object | null }): void {
  if (location) extension.postMessage({ open: location });
}

function ask(change: Partial<DrawingRequest>): void {
  extension.postMessage({ request: { ...shown.request, ...change } });
}

graph.on("onetap", "node", ({ target }) => open(shown.drawing.nodes[target.data("index")]));
graph.on("tap", "edge", ({ target }) => open(shown.drawing.edges[target.data("index")]));
graph.on("dbltap", "node", ({ target }) =>
  ask(
    target.data("role") === "package"
      ? { folder: target.id().replace(/\/?\*?$/, "") }
      : { target: target.id(), intent: "understand" },
  ),
);
graph.on("mouseover", "node, edge", ({ target }) => highlight(target));
graph.on("mouseout", "node, edge", () => highlight());
intent.onchange = () => ask({ intent: intent.value });
element("up").onclick = () => ask({ folder: shown.drawing.above });
element("fit").onclick = arrange;
new ResizeObserver(arrange).observe(element("canvas"));
new MutationObserver(() => graph.style(themedStyle())).observe(document.documentElement, { attributes: true });
extension.postMessage({});
