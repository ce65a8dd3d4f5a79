import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import * as vscode from "vscode";

/**
 * Loads the page that shows a model's words. `onReady` is called each time it has loaded and wants its content.
 * The script is part of the page, so that nothing waits for a fetch through the webview's service worker.
 */
export function loadPage(webview: vscode.Webview, extensionUri: vscode.Uri, onReady: () => void): void {
  const read = (name: string): string =>
    fs.readFileSync(vscode.Uri.joinPath(extensionUri, "dist", "page", name).fsPath, "utf8");
  const nonce = randomUUID();
  webview.options = { enableScripts: true, enableForms: false, enableCommandUris: false, localResourceRoots: [] };
  webview.onDidReceiveMessage(onReady);
  webview.html = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}'">
    <style nonce="${nonce}">${read("style.css")}</style>
  </head>
  <body><script nonce="${nonce}">${read("main.js")}</script></body>
</html>`;
}
