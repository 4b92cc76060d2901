// Places boxes in layers, and routes each arrow round the boxes that it does not join.

import ELK, { type ElkNode } from "elkjs/lib/elk.bundled.js";

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export interface Layout extends Size {
  /** In the order in which boxes and arrows were given. */
  boxes: (Point & Size)[];
  arrows: Point[][];
}

interface Arrow {
  source: string;
  target: string;
}

const elk = new ELK();

/** With `boxesPerRow`, the order of the boxes decides: none is put above an earlier one that it is joined to. */
export async function layOut(
  boxes: (Size & { id: string })[],
  arrows: Arrow[],
  direction: "DOWN" | "RIGHT",
  boxesPerRow?: number,
): Promise<Layout> {
  const rows = boxesPerRow
    ? rowsOf(
        boxes.map(({ id }) => id),
        arrows,
        boxesPerRow,
      )
    : undefined;
  const idOf = new Map(boxes.map(({ id }, index) => [id, `box${index}`]));
  const placed = await elk.layout({
    id: "drawing",
    layoutOptions: {
      "elk.algorithm": "layered",
      "elk.direction": direction,
      "elk.edgeRouting": "ORTHOGONAL",
      "elk.padding": "[top=12,left=12,bottom=12,right=12]",
      "elk.spacing.nodeNode": "12",
      "elk.spacing.edgeNode": "10",
      "elk.spacing.edgeEdge": "7",
      "elk.layered.spacing.nodeNodeBetweenLayers": "28",
      "elk.layered.spacing.edgeNodeBetweenLayers": "12",
      "elk.layered.spacing.edgeEdgeBetweenLayers": "6",
      "elk.layered.nodePlacement.strategy": "NETWORK_SIMPLEX",
      "elk.layered.cycleBreaking.strategy": rows ? "INTERACTIVE" : "GREEDY",
      "elk.layered.layering.strategy": rows ? "INTERACTIVE" : "NETWORK_SIMPLEX",
      "elk.separateConnectedComponents": String(!rows),
    },
    children: boxes.map(({ id, width, height }) => ({
      id: idOf.get(id)!,
      width,
      height,
      x: 0,
      y: (rows?.get(id) ?? 0) * 1000,
    })),
    edges: arrows.map(({ source, target }, index) => ({
      id: `arrow${index}`,
      sources: [idOf.get(source)!],
      targets: [idOf.get(target)!],
    })),
  } as ElkNode);
  return {
    width: placed.width!,
    height: placed.height!,
    boxes: placed.children!.map(({ x, y, width, height }) => ({ x: x!, y: y!, width: width!, height: height! })),
    arrows: placed.edges!.map(({ sections }) =>
      sections!.flatMap(({ startPoint, bendPoints = [], endPoint }) => [startPoint, ...bendPoints, endPoint]),
    ),
  };
}

/** Each box goes in the first row with room that is below all the earlier boxes that it is joined to. */
function rowsOf(ids: string[], arrows: Arrow[], boxesPerRow: number): Map<string, number> {
  const rows = new Map<string, number>();
  for (const id of ids) {
    const joined = arrows.flatMap(({ source, target }) => (source === id ? [target] : target === id ? [source] : []));
    let row = Math.max(-1, ...joined.map((other) => rows.get(other) ?? -1)) + 1;
    while ([...rows.values()].filter((taken) => taken === row).length >= boxesPerRow) row++;
    rows.set(id, row);
  }
  return rows;
}
