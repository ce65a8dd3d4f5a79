import * as vscode from "vscode";

// Typing in a terminal or a search box raises no event, so attention is not assumed to last.
const spanMs = 2000;

/** Whether the user has just told moot something, and has had no reason to turn to other things since. */
export class Attention implements vscode.Disposable {
  private givenAt = 0;
  private readonly listeners = vscode.Disposable.from(
    vscode.window.onDidChangeTextEditorSelection(({ kind }) => {
      const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;
      if (kind === Keyboard || kind === Mouse) this.taken();
    }),
    vscode.window.onDidChangeActiveTerminal(() => this.taken()),
  );

  given(): void {
    this.givenAt = Date.now();
  }

  taken(): void {
    this.givenAt = 0;
  }

  isHeld(): boolean {
    return Date.now() - this.givenAt < spanMs;
  }

  dispose(): void {
    this.listeners.dispose();
  }
}
