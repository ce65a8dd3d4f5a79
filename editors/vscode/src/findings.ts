import * as path from "node:path";
import * as vscode from "vscode";
import type { Range } from "vscode-languageclient/node";
import { findingsRequest, nextFindingRequest, type Finding } from "./protocol.ts";
import type { Server } from "./server/server.ts";
import { joined, oneLine } from "./text.ts";

interface Group {
  status: string;
  findings: Finding[];
}

const statusOrder = ["reproduced", "confirmed", "disputed", "unexamined", "refuted", "fixed"];

const icons: Record<Finding["severity"], vscode.ThemeIcon> = {
  critical: new vscode.ThemeIcon("error", new vscode.ThemeColor("problemsErrorIcon.foreground")),
  high: new vscode.ThemeIcon("warning", new vscode.ThemeColor("problemsWarningIcon.foreground")),
  medium: new vscode.ThemeIcon("info", new vscode.ThemeColor("problemsInfoIcon.foreground")),
  low: new vscode.ThemeIcon("lightbulb"),
};

/** The Findings view: every finding, by status. */
export class FindingsTree implements vscode.TreeDataProvider<Group | Finding> {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;

  constructor(private readonly server: Server) {
    server.onDidChangeState(() => {
      this.refresh();
    });
  }

  refresh(): void {
    this.changed.fire(undefined);
  }

  async getChildren(parent?: Group | Finding): Promise<(Group | Finding)[]> {
    if (parent) return "findings" in parent ? parent.findings : [];
    const all = await this.fetch();
    return [...new Set([...statusOrder, ...all.map(groupOf)])]
      .map((status) => ({ status, findings: all.filter((finding) => groupOf(finding) === status) }))
      .filter(({ findings }) => findings.length > 0);
  }

  getTreeItem(row: Group | Finding): vscode.TreeItem {
    return "findings" in row ? groupItem(row) : findingItem(row);
  }

  /** Goes to the finding's text, or to its report if it has none. */
  async open({ key, runId }: Finding): Promise<void> {
    // The range may have moved since the list was drawn.
    const { uri, range } = (await this.fetch()).find((finding) => finding.key === key) ?? {};
    if (!uri || !range) return this.server.execute("moot.showReport", { runId });
    await reveal(uri, range);
  }

  /** Goes to the finding after the cursor, or before it, in whichever file, and shows its hover. */
  async step(backwards: boolean): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const cursor = editor?.selection.active;
    const position = cursor && { line: cursor.line, character: cursor.character };
    const from = { uri: editor?.document.uri.toString(), position, backwards };
    const { uri, range } = (await (await this.server.connection())?.sendRequest(nextFindingRequest, from)) ?? {};
    if (!uri || !range) {
      vscode.window.setStatusBarMessage("moot has no open finding.", 3000);
      return;
    }
    await reveal(uri, range);
    await vscode.commands.executeCommand("editor.action.showHover", { focus: "noAutoFocus" });
  }

  private async fetch(): Promise<Finding[]> {
    return (await (await this.server.connection())?.sendRequest(findingsRequest, { fixed: true })) ?? [];
  }
}

function groupOf({ state, status }: Finding): string {
  return state === "fixed" ? state : status;
}

async function reveal(uri: string, range: Range): Promise<void> {
  const start = new vscode.Position(range.start.line, range.start.character);
  const selection = new vscode.Range(start, start);
  await vscode.window.showTextDocument(vscode.Uri.parse(uri), { selection, viewColumn: columnShowing(uri) });
}

function columnShowing(uri: string): vscode.ViewColumn | undefined {
  const wanted = vscode.Uri.parse(uri).toString();
  return vscode.window.visibleTextEditors.find(({ document }) => document.uri.toString() === wanted)?.viewColumn;
}

function groupItem({ status, findings }: Group): vscode.TreeItem {
  const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
  const label = status.charAt(0).toUpperCase() + status.slice(1);
  const item = new vscode.TreeItem(label, status === "refuted" || status === "fixed" ? Collapsed : Expanded);
  item.id = status;
  item.description = String(findings.length);
  return item;
}

function findingItem(finding: Finding): vscode.TreeItem {
  const { id, title, severity, status, state, raisedBy } = finding;
  const file = finding.uri ? vscode.workspace.asRelativePath(vscode.Uri.parse(finding.uri)) : "";
  const item = new vscode.TreeItem(`${id} ${oneLine(title)}`);
  item.iconPath = state === "fixed" ? new vscode.ThemeIcon("check") : icons[severity];
  item.description = joined(state, path.basename(file));
  item.tooltip = `${title}\n${joined(id, severity, status, state, `raised by ${raisedBy.join(", ")}`)}\n${file}`.trim();
  item.contextValue = state === "fixed" ? "fixed" : "finding";
  item.command = { command: "moot.ui.openFinding", title: "Open Finding", arguments: [finding] };
  return item;
}
