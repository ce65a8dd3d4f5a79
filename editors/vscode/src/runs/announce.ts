import * as vscode from "vscode";
import { fail, inform, type Actions } from "../notify.ts";
import type { CommandArguments } from "../protocol.ts";
import type { Server } from "../server/server.ts";
import { hasWork, type Run, type Runs } from "./runs.ts";
import type { Transcript } from "./transcript.ts";
import type { RunsTree } from "./tree.ts";

/** Opens the side view when a run's tools start, and says how the run ended unless that is on screen already. */
export function announceRuns(server: Server, runs: Runs, tree: RunsTree, transcript: Transcript): vscode.Disposable {
  const revealed = new WeakSet<Run>();
  const button = ({ action }: Run): Actions =>
    action ? { [action.title]: () => server.execute(action.command, action.arguments?.[0] as CommandArguments) } : {};
  return runs.onDidChange((run) => {
    if (run.state === "failed") {
      fail(run.cause ?? run.message ?? `${run.title} failed.`, button(run));
    } else if (run.state === "done" && run.message && !transcript.isShowing(run)) {
      inform(run.message, button(run));
    } else if (run.state === "running" && hasWork(run) && !revealed.has(run)) {
      revealed.add(run);
      if (vscode.workspace.getConfiguration("moot").get("revealRuns") && !tree.visible) void tree.reveal(run);
    }
  });
}
