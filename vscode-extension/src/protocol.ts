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
  broken: number;
  plans: number;
  /** The open ones. */
  tasks: number;
  agents: number;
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
  role: "" | "record" | "staleRecord" | "lostRecord" | "task" | "plan" | "claim" | "addedRule" | "tests";
  identifier: number;
  version: number;
  /** A record's title, a rule's id, or the holder of a claim. */
  name: string;
  /** A record's text, or the scope of a claim. */
  content: string;
  project: string;
  expanded: boolean;
  children: ViewItem[];
}

export interface Answer {
  markdown: string;
  data: unknown;
}

export interface TestCommands {
  commands: { folder: string; program: string; parameters: string[] }[];
  gaps: string[];
}

/** What keeps local summaries from working. Each part is empty if there is none. */
export interface NextStep {
  problem: string;
  command: string;
  settings: string;
}

export interface DrawingRequest {
  project: string;
  /** Without a target, the drawing is the map of `folder`. */
  target?: string;
  trace?: string;
  intent?: string;
  folder?: string;
}

export interface Drawing {
  title: string;
  note: string;
  /** The folder whose map holds this one. */
  above: string;
  /** The symbol's present key. Sent back with `trace`, it is found again after a rename. */
  target: string;
  trace: string;
  /** Those of a map come in order from top to bottom. */
  nodes: DrawnNode[];
  edges: DrawnEdge[];
}

export interface DrawnNode {
  id: string;
  label: string;
  detail: string;
  role: "focus" | "code" | "type" | "test" | "package" | "entry";
  location: Location | null;
  /** What to draw when it is entered. */
  folder: string;
  target: string;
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

/** From the extension to the graph view. Without a drawing, the page keeps the one that it has. */
export interface GraphMessage {
  request: DrawingRequest;
  drawing?: Drawing;
  notice: string;
  canGoBack: boolean;
}

/** From the graph view. An empty one says that the page is ready. */
export interface GraphAction {
  open?: Location;
  request?: DrawingRequest;
  back?: true;
}

export const INTENTS = {
  understand: "How it works and how it is used",
  modify: "What a change must keep working",
  debug: "What leads here and what can fail",
  review: "Its callers, tests and rules",
  add: "The patterns that new code nearby should follow",
  plan: "The structure around it",
};
