// Search as you type, and the list of routes, in quick picks.

import * as vscode from "vscode";
import { open } from "./languageFeatures";
import { chooseProject, command, whileShowing } from "./prompts";
import type { ViewItem } from "./protocol";
import type { Server } from "./server";
import { plain } from "./text";

const TYPING_PAUSE_MS = 120;

export function registerSearch(server: Server): vscode.Disposable[] {
  return [command("search", () => search(server)), command("goToRoute", () => goToRoute(server))];
}

async function search(server: Server): Promise<void> {
  const project = await chooseProject();
  if (!project) return;
  const pick = vscode.window.createQuickPick<vscode.QuickPickItem & Partial<Pick<ViewItem, "location">>>();
  pick.placeholder = "A name, or what the code does";
  // Missing from the typings. Without it, VS Code sorts the server's ranking by label.
  Object.assign(pick, { sortByLabel: false });

  let listedQuery = "";
  let isAccepted = false;
  const accept = (item?: Partial<Pick<ViewItem, "location">>) => {
    if (!item?.location) return;
    pick.hide();
    void open(item.location);
  };
  const find = async (query: string) => {
    pick.busy = true;
    const items: typeof pick.items = await server.request<ViewItem[]>("view", { view: "search", project, query }).then(
      (found) => (found.length || !query ? found.map(asPick) : [{ label: "Nothing found", alwaysShow: true }]),
      (error: Error) => [{ label: plain(error.message), alwaysShow: true }],
    );
    if (query !== pick.value.trim()) return;
    Object.assign(pick, { items, busy: false });
    listedQuery = query;
    if (isAccepted) accept(items[0]);
  };
  let timer: NodeJS.Timeout | undefined;
  pick.onDidChangeValue((value) => {
    isAccepted = false;
    clearTimeout(timer);
    timer = setTimeout(find, TYPING_PAUSE_MS, value.trim());
  });
  pick.onDidAccept(() => {
    // Enter straight after typing means the first result of what was typed, which is yet to come.
    isAccepted = listedQuery !== pick.value.trim();
    if (!isAccepted) accept(pick.selectedItems[0]);
  });
  pick.onDidHide(() => {
    isAccepted = false;
    clearTimeout(timer);
    pick.dispose();
  });
  pick.show();
}

async function goToRoute(server: Server): Promise<void> {
  const project = await chooseProject();
  if (!project) return;
  const routes = await whileShowing("Listing routes", server.request<ViewItem[]>("view", { view: "routes", project }));
  if (!routes.length) {
    return void vscode.window.showInformationMessage("Synapses found no route of a framework that it knows.");
  }
  const chosen = await vscode.window.showQuickPick(
    routes.map((route) => ({ ...asPick(route), detail: undefined, alwaysShow: false })),
    { placeHolder: "A method, a path or a handler", matchOnDescription: true },
  );
  if (chosen?.location) await open(chosen.location);
}

function asPick({ label, description, tooltip, icon, location }: ViewItem) {
  return {
    label: plain(label),
    description: plain(description),
    detail: plain(tooltip),
    iconPath: new vscode.ThemeIcon(icon),
    alwaysShow: true,
    location,
  };
}
