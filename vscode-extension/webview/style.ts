// A canvas cannot use CSS variables, so the theme's colours are read and handed to the drawing library.

import type cytoscape from "cytoscape";

const FONT_SIZE = 12;

export function themedStyle(): cytoscape.StylesheetJson {
  const theme = getComputedStyle(document.documentElement);
  const value = (name: string) => theme.getPropertyValue(`--vscode-${name}`).trim();
  const scratch = document.createElement("canvas").getContext("2d")!;
  scratch.font = `${FONT_SIZE}px ${value("font-family")}`;
  const line = (colour: string) => ({ "line-color": value(colour), "target-arrow-color": value(colour) });
  // Opaque, so that arrows which pass behind a node do not run through its name.
  const tinted = (colour: string, strength = 0.16) => {
    for (const [layer, opacity] of [
      ["editor-background", 1],
      [colour, strength],
    ] as const) {
      Object.assign(scratch, { fillStyle: value(layer), globalAlpha: opacity }).fillRect(0, 0, 1, 1);
    }
    return {
      "border-color": value(colour),
      "background-color": `rgb(${scratch.getImageData(0, 0, 1, 1).data.slice(0, 3)})`,
    };
  };
  return [
    {
      selector: "node",
      style: {
        label: (node: cytoscape.NodeSingular) => linesOf(node).join("\n"),
        "text-wrap": "wrap",
        shape: "round-rectangle",
        width: (node: cytoscape.NodeSingular) =>
          Math.max(...linesOf(node).map((line) => scratch.measureText(line).width)) + 12,
        height: (node: cytoscape.NodeSingular) => linesOf(node).length * FONT_SIZE + 12,
        color: value("editor-foreground"),
        "font-family": value("font-family").replaceAll('"', ""),
        "font-size": FONT_SIZE,
        "text-valign": "center",
        "border-width": 1,
        ...tinted("charts-blue"),
      },
    },
    { selector: 'node[role = "type"]', style: tinted("charts-purple") },
    { selector: 'node[role = "test"]', style: tinted("charts-green") },
    {
      selector: 'node[role = "focus"]',
      style: {
        ...tinted("button-background", 1),
        color: value("button-foreground"),
      },
    },
    {
      selector: "edge",
      style: {
        ...line("editor-foreground"),
        width: (edge: cytoscape.EdgeSingular) => 1 + Math.log10(edge.data("weight")) * 0.7,
        "line-opacity": 0.3,
        "curve-style": "bezier",
        "target-arrow-shape": "triangle",
        "arrow-scale": 0.8,
      },
    },
    { selector: "edge[?possible]", style: { "line-style": "dashed" } },
    { selector: "edge[?carries_data]", style: { ...line("editorWarning-foreground"), "line-opacity": 0.8 } },
    { selector: "edge[?minor]", style: { display: "none" } },
    { selector: "edge.pointed", style: { display: "element", "line-opacity": 0.7 } },
    { selector: "edge[?violation]", style: { ...line("charts-red"), "line-opacity": 1, width: 2.5, "z-index": 1 } },
    { selector: ".faded", style: { opacity: 0.2 } },
  ];
}

/** A long name breaks after its class or its first folder, which keeps the graph narrow. */
function linesOf(node: cytoscape.NodeSingular): string[] {
  const label: string = node.data("label");
  return label.length > 14 ? (label.match(/^(.+?[./])(.{4,})$/)?.slice(1) ?? [label]) : [label];
}
