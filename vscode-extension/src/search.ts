// Search as you type, in a quick pick.

import * as vscode from "vscode";
import { asLocation } from "./languageFeatures";
import { chooseProject, command } from "./prompts";
import type { ViewItem } from "./protocol";
import type { Server } from "./server";
import { plain } from "./text";

const TYPING_PAUSE_MS = 120;

export function registerSearch(server: Server): vscode.Disposable[] {
  return [command("search", () => search(server))];
}

async function search(server: Server): Promise<void> {
  const project = await chooseProject();
  if (!project) return;
  const pick = vscode.window.createQuickPick<vscode.QuickPickItem & Partial<Pick<ViewItem, "location">>>();
  pick.placeholder = "A name, or what the code does";
  // Missing from the typings. Without it, VS Code sorts the server's ranking by label.
  Object.assign(pick, { sortByLabel: false });

  const find = async (query: string) => {
    pick.busy = true;
    const items = await server.request<ViewItem[]>("view", { view: "search", project, query }).then(
      (found) => (found.length || !query ? found.map(asPick) : [{ label: "Nothing found", alwaysShow: true }]),
      (error: Error) => [{ label: plain(error.message), alwaysShow: true }],
    );
    if (query !== pick.value.trim()) return;
    pick.items = items;
    pick.busy = false;
  };
  let timer: NodeJS.Timeout | undefined;
  pick.onDidChangeValue((value) => {
    clearTimeout(timer);
    timer = setTimeout(find, TYPING_PAUSE_MS, value.trim());
  });
  pick.onDidAccept(() => {
    const location = pick.selectedItems[0]?.location;
    if (!location) return;
    const { uri, range } = asLocation(location);
    pick.hide();
    void vscode.window.showTextDocument(uri, { selection: range });
  });
  pick.onDidHide(() => {
    clearTimeout(timer);
    pick.dispose();
  });
  pick.show();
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
