
import { execFile } from "node:child_process";

const TOOLS_THAT_MAY_EDIT = /edit|write|patch|bash|shell/;

/** What Synapses has to say, or "". It never fails. */
function ask(event) {
  return new Promise((resolve) => {
    const child = execFile(COMMAND, ARGUMENTS, { timeout: 30_000, windowsHide: true }, (error, reply) =>
      resolve(reply),
    );
    child.stdin?.on("error", () => {}).end(JSON.stringify(event));
  })
    .then((reply) => JSON.parse(reply).hookSpecificOutput.additionalContext)
    .catch(() => "");
}

export const Synapses = async ({ directory }) => {
  const briefings = new Map();
  return {
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (!sessionID) return;
      if (!briefings.has(sessionID)) {
        briefings.set(sessionID, ask({ hook_event_name: "SessionStart", session_id: sessionID, cwd: directory }));
      }
      const briefing = await briefings.get(sessionID);
      if (briefing) system.push(briefing);
    },
    "tool.execute.after": async ({ tool, sessionID }, result) => {
      if (!TOOLS_THAT_MAY_EDIT.test(tool) || typeof result?.output !== "string") return;
      const news = await ask({ hook_event_name: "PostToolUse", session_id: sessionID, cwd: directory });
      if (news) result.output += `\n\n${news}`;
    },
  };
};
