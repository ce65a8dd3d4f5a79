import * as vscode from "vscode";

// Far more than a menu holds, and than VS Code asks for while one is open.
const mostKept = 200;

interface StandIn {
  id: string;
  registration: vscode.Disposable;
}

/**
 * Keeps the actions of an open light-bulb menu working. VS Code can ask twice for the actions of a new selection. If the
 * menu opens in between, it silently drops each of its commands that has arguments. So each gets a command without any.
 */
export class LastingActions implements vscode.Disposable {
  /** By what they run, with the one that was offered last at the end. */
  private readonly kept = new Map<string, StandIn>();
  private made = 0;

  keep(action: vscode.Command | vscode.CodeAction): void {
    if (!(action instanceof vscode.CodeAction) || !action.command) return;
    const { title, command } = action.command;
    const values: unknown[] = action.command.arguments ?? [];
    const key = JSON.stringify([command, values]);
    const standIn = this.kept.get(key) ?? this.register(command, values);
    this.kept.delete(key);
    this.kept.set(key, standIn);
    action.command = { title, command: standIn.id };
    this.shrinkTo(mostKept);
  }

  dispose(): void {
    this.shrinkTo(0);
  }

  private register(command: string, values: unknown[]): StandIn {
    // VS Code's lists leave out a command that starts with an underscore.
    const id = `_moot.action.${++this.made}`;
    const run = (): Thenable<unknown> => vscode.commands.executeCommand(command, ...values);
    return { id, registration: vscode.commands.registerCommand(id, run) };
  }

  private shrinkTo(size: number): void {
    for (const [key, { registration }] of this.kept) {
      if (this.kept.size <= size) return;
      registration.dispose();
      this.kept.delete(key);
    }
  }
}
