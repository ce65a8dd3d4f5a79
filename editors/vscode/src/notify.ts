// Every notification goes through here, so that no model's words in one can be a link.
import * as vscode from "vscode";
import { oneLine, withoutLinks } from "./text.ts";

/** Buttons, by label. */
export type Actions = Record<string, () => unknown>;

export function inform(message: string, actions: Actions = {}): void {
  notify(vscode.window.showInformationMessage, message, actions);
}

export function warn(message: string, actions: Actions = {}): void {
  notify(vscode.window.showWarningMessage, message, actions);
}

export function fail(message: string, actions: Actions = {}): void {
  notify(vscode.window.showErrorMessage, message, actions);
}

type ShowMessage = (message: string, ...items: string[]) => Thenable<string | undefined>;

function notify(show: ShowMessage, message: string, actions: Actions): void {
  void show(withoutLinks(message), ...Object.keys(actions)).then((label) => label && actions[label]?.());
}

/** A notification with a link to a command. Unlike one with a button, it can be taken away again. */
export function invite(label: string, command: string, argument: object, message: string): vscode.Disposable {
  // A bracket would end the link.
  const query = encodeURIComponent(JSON.stringify([argument])).replace(
    /[()]/g,
    (it) => `%${it.charCodeAt(0).toString(16)}`,
  );
  const title = `[${label}](command:${command}?${query}) ${withoutLinks(oneLine(message))}`;
  let end: () => void;
  const ended = new Promise<void>((resolve) => (end = resolve));
  void vscode.window.withProgress({ location: vscode.ProgressLocation.Notification, title }, () => ended);
  return new vscode.Disposable(() => end());
}
