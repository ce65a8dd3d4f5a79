import * as vscode from "vscode";
import { Diffs, diffScheme, saveFiles } from "./changes.ts";
import { serverCommands, type Commands } from "./commands.ts";
import { FindingsTree } from "./findings.ts";
import { inform } from "./notify.ts";
import * as protocol from "./protocol.ts";
import { Questions } from "./questions/questions.ts";
import { Reports } from "./reports.ts";
import { announceRuns } from "./runs/announce.ts";
import { RunHistory } from "./runs/history.ts";
import { callsBegun, Runs } from "./runs/runs.ts";
import { createStatusItem } from "./runs/status.ts";
import { Transcript } from "./runs/transcript.ts";
import { RunsTree, type RunRow } from "./runs/tree.ts";
import { Server } from "./server/server.ts";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const { extensionUri, subscriptions } = context;
  const server = new Server(context);
  const runs = new Runs();
  const history = new RunHistory(server, runs);
  const runsTree = new RunsTree(runs, history);
  const transcript = new Transcript(extensionUri, runs, history);
  const findings = new FindingsTree(server);
  const questions = new Questions(server, runs);
  const reports = new Reports(extensionUri);
  const diffs = new Diffs(runs);

  server.onDidCreateClient((client) => {
    client.onCommand(() => questions.attention.given());
    client.onRequest(protocol.askRequest, (question) => questions.ask(question));
    client.onRequest(protocol.saveRequest, ({ uris }) => saveFiles(uris));
    client.onNotification(protocol.runNotification, (update) => runs.update(update));
    client.onNotification(protocol.runsChangedNotification, history.refreshSoon);
    client.onNotification(protocol.findingsChangedNotification, () => findings.refresh());
    // A question follows each of these, and its quick-pick would cover what it asks about.
    client.onRequest(protocol.diffRequest, (diff) => {
      questions.attention.taken();
      return diffs.show(diff);
    });
    client.onNotification(protocol.showNotification, (show) => {
      questions.attention.taken();
      return reports.show(show);
    });
  });
  server.onDidChangeState((state) => {
    if (state === "ready") history.refreshSoon();
    else runs.abandon();
  });
  runs.onDidChange(() => updateContextKeys(runs));

  const commands: Commands = {
    ...serverCommands(server),
    answer: (row?: RunRow) => questions.open(row?.runId),
    showTranscript: (row: RunRow) => transcript.show(row),
    openFinding: (finding: protocol.Finding) => findings.open(finding),
    openReportSource: () => reports.openSource(),
    menu: () => vscode.commands.executeCommand("workbench.action.quickOpen", ">moot: "),
    nextFinding: () => findings.step(false),
    previousFinding: () => findings.step(true),
    forgetKeys: async () => {
      await server.forgetKeys();
      inform("The API keys that moot had stored are removed.");
    },
    restart: () => server.start(),
    showLog: () => server.log.show(true),
  };

  subscriptions.push(
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(`moot.ui.${name}`, run)),
    vscode.window.createTreeView("moot.findings", { treeDataProvider: findings, canSelectMany: true }),
    vscode.workspace.onDidChangeWorkspaceFolders(history.refreshSoon),
    vscode.window.registerWebviewViewProvider("moot.transcript", transcript),
    vscode.workspace.registerTextDocumentContentProvider(diffScheme, diffs),
    vscode.workspace.onDidChangeConfiguration((event) => server.configurationChanged(event)),
    createStatusItem(server, runs),
    announceRuns(server, runs, runsTree, transcript),
    runsTree,
    questions,
    reports,
  );
  running = server;
  void server.start();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

const contextKeys = new Map<string, boolean>();

function updateContextKeys(runs: Runs): void {
  const active = runs.active();
  const keys = {
    "moot.running": active.length > 0,
    "moot.calling": active.some((run) => callsBegun(run) > 0),
    "moot.waiting": active.some(({ state }) => state === "waiting"),
  };
  for (const [key, value] of Object.entries(keys)) {
    if (contextKeys.get(key) !== value) void vscode.commands.executeCommand("setContext", key, value);
    contextKeys.set(key, value);
  }
}
