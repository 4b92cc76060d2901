// What the server sends beyond standard LSP. docs/language-server.md describes each message.

import type { Location, Position } from "vscode-languageclient";

export interface Status {
  projects: ProjectStatus[];
  mcp?: { url: string; token: string; version: string };
  launcher?: string;
}

export interface ProjectStatus {
  name: string;
  root: string;
  state: "indexing" | "ready" | "failed";
  problem: string;
  files: number;
  skipped: number;
  violations: number;
  brain: { enabled: boolean; working: boolean; summary: string; problem: string };
}

export interface Cursor {
  uri: string;
  position: Position;
}

export interface SymbolAtCursor {
  project: string;
  target: string;
  name: string;
}

export interface ViewItem {
  label: string;
  description: string;
  icon: string;
  tooltip: string;
  location: Location | null;
  role: "" | "record" | "staleRecord" | "task";
  identifier: string;
  project: string;
  expanded: boolean;
  children: ViewItem[];
}

export interface Answer {
  markdown: string;
  data: unknown;
}

export interface DrawingRequest {
  project: string;
  /** Without a target, the drawing is the map of `folder`. */
  target?: string;
  intent?: string;
  folder?: string;
}

export interface Drawing {
  title: string;
  note: string;
  /** The folder whose map holds this one. */
  above: string;
  nodes: DrawnNode[];
  edges: DrawnEdge[];
}

export interface DrawnNode {
  id: string;
  label: string;
  detail: string;
  role: "focus" | "code" | "type" | "test" | "package";
  location: Location | null;
}

export interface DrawnEdge {
  source: string;
  target: string;
  label: string;
  weight: number;
  possible: boolean;
  carries_data: boolean;
  violation: boolean;
  minor: boolean;
  location: Location | null;
}

export const INTENTS = {
  understand: "How it works and how it is used",
  modify: "What a change must keep working",
  debug: "What leads here and what can fail",
  review: "Its callers, tests and rules",
  add: "The patterns that new code nearby should follow",
  plan: "The structure around it",
};
