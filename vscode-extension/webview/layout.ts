// Places boxes in layers, and routes each arrow round the boxes that it does not join.

import ELK from "elkjs/lib/elk.bundled.js";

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

const elk = new ELK();

/** With `keepOrder`, no box comes in a layer before one that was given earlier and is joined to it. */
export async function layOut(
  boxes: (Size & { id: string })[],
  arrows: { source: string; target: string }[],
  direction: "DOWN" | "RIGHT",
  keepOrder: boolean,
): Promise<Layout> {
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
      "elk.layered.cycleBreaking.strategy": keepOrder ? "MODEL_ORDER" : "GREEDY",
      "elk.layered.layering.strategy": keepOrder ? "LONGEST_PATH_SOURCE" : "NETWORK_SIMPLEX",
    },
    children: boxes.map(({ id, width, height }) => ({ id: idOf.get(id)!, width, height })),
    edges: arrows.map(({ source, target }, index) => ({
      id: `arrow${index}`,
      sources: [idOf.get(source)!],
      targets: [idOf.get(target)!],
    })),
  } as import("elkjs").ElkNode);
  return {
    width: placed.width!,
    height: placed.height!,
    boxes: placed.children!.map(({ x, y, width, height }) => ({ x: x!, y: y!, width: width!, height: height! })),
    arrows: placed.edges!.map(({ sections }) =>
      sections!.flatMap(({ startPoint, bendPoints = [], endPoint }) => [startPoint, ...bendPoints, endPoint]),
    ),
  };
}
