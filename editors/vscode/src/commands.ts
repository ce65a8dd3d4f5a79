// The language client registers the server's own command ids, so the editor's commands are named moot.ui.*.
import * as vscode from "vscode";
import type { CommandArguments, Finding } from "./protocol.ts";
import type { RunRow } from "./runs/tree.ts";
import type { Server } from "./server/server.ts";

export type Commands = Record<string, (...args: never[]) => unknown>;

const onCode = ["analyzeSelection", "challenge", "debate", "review", "diagnose", "write", "runPrompt"];
const onProject = ["quick", "discuss", "litePlan", "multiPlan", "execute"];
const onRun = ["followUp", "cancel", "showReport"];
const fromAList = ["resume", "apply", "undo"];
const onFindings = ["fixFinding", "debateFinding", "proveFinding", "dismissWithReason", "dismiss"];

/** The commands that only tell the server what the user is pointing at. */
export function serverCommands(server: Server): Commands {
  const commands: Commands = {};
  const forward = (names: string[], target: (...args: never[]) => CommandArguments): void => {
    for (const name of names) {
      commands[name] = (...args) =>
        server.execute(`moot.${name}`, { workspace: activeWorkspace(), ...target(...args) });
    }
  };
  forward(onCode, codeTarget);
  forward(onProject, projectTarget);
  forward(["repeat"], (clicked?: unknown, selected?: unknown) => ({
    ...projectTarget(clicked, selected),
    anyFolder: true,
  }));
  forward(onRun, (row?: RunRow) => ({ runId: row?.runId, ...earlierWork() }));
  forward(fromAList, (row?: RunRow) => ({ runId: row?.runId, choose: true, ...earlierWork() }));
  forward(onFindings, (clicked?: Finding, selected?: Partial<Finding>[]) => ({
    findings: (selected ?? [clicked]).flatMap((row) => row?.key ?? []),
    ...earlierWork(),
  }));
  forward(["restore"], earlierWork);
  forward(["clear"], () => ({}));
  const checkSetup = () => server.execute("moot.checkSetup", { workspace: activeWorkspace() });
  return {
    ...commands,
    doctor: checkSetup,
    init: checkSetup,
    reviewPullRequest: async (repository?: Repository) => {
      const number = await vscode.window.showInputBox({
        title: "moot: Review Pull Request",
        prompt: "Its number. Nothing is posted",
        validateInput: (typed) => (/^\s*[#!]?[1-9]\d{0,8}\s*$/.test(typed) ? undefined : "A number, such as 12"),
      });
      if (number)
        await server.execute("moot.review", {
          workspace: repositoryUri(repository),
          pr: Number(number.replace(/\D/g, "")),
        });
    },
    reviewChanges: (repository?: Repository) =>
      server.execute("moot.review", { workspace: repositoryUri(repository), uncommitted: true }),
    reviewStaged: (repository?: Repository) =>
      server.execute("moot.review", { workspace: repositoryUri(repository), staged: true }),
    reviewCommits: async (repository?: Repository) => {
      const typed = await vscode.window.showInputBox({
        title: "moot: Review Commits",
        prompt: "One commit, or a range such as main..HEAD",
        value: "HEAD",
      });
      const named = typed?.trim();
      if (!named) return;
      const target = named.includes("..") ? { commits: named } : { commit: named };
      await server.execute("moot.review", { workspace: repositoryUri(repository), ...target });
    },
    reviewBranch: async (repository?: Repository) => {
      const base = await vscode.window.showInputBox({
        title: "moot: Review Branch",
        prompt: "The branch, tag or commit to compare with",
        value: "main",
      });
      if (base?.trim())
        await server.execute("moot.review", { workspace: repositoryUri(repository), base: base.trim() });
    },
  };
}

/** The explorer passes the clicked file and all selected ones, an editor's menu its file, and a key nothing. */
function codeTarget(clicked?: unknown, selected?: unknown): CommandArguments {
  if (clicked instanceof vscode.Uri && Array.isArray(selected)) {
    const picked = selected.filter((uri): uri is vscode.Uri => uri instanceof vscode.Uri);
    return picked.length > 1 ? { uris: picked.map(String) } : { uri: clicked.toString() };
  }
  const editor = vscode.window.activeTextEditor;
  if (clicked instanceof vscode.Uri && clicked.toString() !== editor?.document.uri.toString()) {
    return { uri: clicked.toString() };
  }
  // The server refuses other text that is no file, such as a notebook's cell. Without its URI it would send the project.
  if (!editor || (editor.document.uri.scheme === "output" && editor.selection.isEmpty)) return {};
  const { start, end, isEmpty } = editor.selection;
  const position = ({ line, character }: vscode.Position) => ({ line, character });
  return {
    uri: editor.document.uri.toString(),
    range: isEmpty ? undefined : { start: position(start), end: position(end) },
  };
}

/** A task is about the whole project, not the file that happens to be open, unless the user points at something. */
function projectTarget(clicked?: unknown, selected?: unknown): CommandArguments {
  const target = codeTarget(clicked, selected);
  return clicked instanceof vscode.Uri || target.range ? target : {};
}

type Repository = Pick<vscode.SourceControl, "rootUri">;

function repositoryUri(repository: Repository | undefined): string | undefined {
  return repository?.rootUri?.toString() ?? activeWorkspace();
}

/** It may lie in any folder, and an untitled document has runs and findings of its own. */
function earlierWork(): CommandArguments {
  const uri = vscode.window.activeTextEditor?.document.uri;
  return { anyFolder: true, ...(uri?.scheme === "untitled" && { workspace: uri.toString() }) };
}

/** A file of the project that the user is looking at, from which the server tells the workspace. */
function activeWorkspace(): string | undefined {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  const hasNoFolder = !vscode.workspace.workspaceFolders?.length;
  return [activeTextEditor, ...visibleTextEditors]
    .map((editor) => editor?.document.uri)
    .find((uri) => uri?.scheme === "file" && (hasNoFolder || vscode.workspace.getWorkspaceFolder(uri)))
    ?.toString();
}
