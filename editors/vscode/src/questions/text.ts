import * as vscode from "vscode";
import { completeRequest, type Answer, type Completion } from "../protocol.ts";
import type { Server } from "../server/server.ts";
import { withoutIcons } from "../text.ts";

interface Suggestion extends vscode.QuickPickItem {
  /** The input that it was made for, and what it turns that into. */
  typed: string;
  completed: string;
}

const patternAtEnd = /(?<=^|\s)@("[^"]*|[^\s"]*)$/;

/** Makes the quick-pick a line of free text. An input box would do, but cannot complete `@` paths. */
export function askForText(
  picker: vscode.QuickPick<Suggestion>,
  server: Server,
  answered: (answer: Answer) => void,
): vscode.QuickPick<Suggestion> {
  // Otherwise a path that matches the text would be sorted to the top.
  Object.assign(picker, { sortByLabel: false });
  picker.placeholder ??= "Type @ to name a file. Enter confirms.";
  const suggest = async (typed: string): Promise<void> => {
    const suggestions = await suggestionsFor(typed, server).catch(() => []);
    // Enter takes the first item, and must not complete a path that the user did not choose.
    const asTyped = {
      label: "Send as typed",
      iconPath: new vscode.ThemeIcon("send"),
      alwaysShow: true,
      typed,
      completed: typed,
    };
    if (picker.value === typed) picker.items = suggestions.length > 0 ? [asTyped, ...suggestions] : [];
  };
  picker.onDidChangeValue((typed) => void suggest(typed));
  picker.onDidAccept(() => {
    const suggestion = picker.selectedItems[0] ?? picker.activeItems[0];
    if (suggestion?.typed === picker.value && suggestion.completed !== picker.value) {
      picker.value = suggestion.completed;
      void suggest(suggestion.completed);
    } else {
      answered({ text: picker.value.trim() });
    }
  });
  return picker;
}

async function suggestionsFor(typed: string, server: Server): Promise<Suggestion[]> {
  const match = patternAtEnd.exec(typed);
  if (!match) return [];
  const uri = vscode.window.activeTextEditor?.document.uri;
  const client = await server.connection();
  const completions = await client?.sendRequest(completeRequest, {
    prefix: match[1] ?? "",
    uri: uri?.scheme === "file" || uri?.scheme === "untitled" ? uri.toString() : undefined,
  });
  return (completions ?? []).map((completion) => suggestion(completion, typed, match.index));
}

function suggestion({ label, insertText, folder }: Completion, typed: string, start: number): Suggestion {
  return {
    label: withoutIcons(label),
    iconPath: new vscode.ThemeIcon(folder ? "folder" : "file"),
    alwaysShow: true,
    typed,
    completed: typed.slice(0, start) + insertText + (folder ? "" : " "),
  };
}
