import * as vscode from "vscode";
import type { Answer, Question } from "../protocol.ts";
import type { Server } from "../server/server.ts";
import { errorMessage, oneLine, withoutIcons, withoutLinks } from "../text.ts";
import { askForText } from "./text.ts";

export interface PickerEvents {
  /** Null cancels the run. */
  answered: (answer: Answer | null) => void;
  hidden: () => void;
}

interface Choice extends vscode.QuickPickItem {
  id: string;
}

/** A question's quick-pick. Hidden and shown again, it still has what was typed and ticked. */
export class Picker {
  private open: Pick<vscode.QuickInput, "dispose"> | undefined;
  private typed = "";
  private ticked: string[];

  constructor(
    private readonly question: Question,
    private readonly server: Server,
    private readonly events: PickerEvents,
  ) {
    this.ticked = question.options.filter(({ picked }) => picked).map(({ id }) => id);
  }

  // Each showing gets a new quick-pick: an old one comes back without its ticks.
  show(): void {
    if (this.open) {
      void vscode.commands.executeCommand("workbench.action.focusQuickOpen");
      return;
    }
    const input = this.create();
    this.open = input;
    input.show();
  }

  hasText(): boolean {
    return this.typed.trim() !== "";
  }

  dispose(): void {
    this.open?.dispose();
  }

  private create(): vscode.QuickInput {
    const { secret, kind } = this.question;
    if (secret) return this.keyBox(secret);
    return kind === "text" ? askForText(this.frame(), this.server, this.events.answered) : this.choices();
  }

  /** The key goes into secret storage, and is no part of the answer. */
  private keyBox(name: string): vscode.InputBox {
    const input = vscode.window.createInputBox();
    input.title = `moot: ${oneLine(this.question.header)}`;
    input.prompt = `${withoutLinks(this.question.question)}. It is kept in VS Code's secret storage.`;
    input.password = true;
    input.ignoreFocusOut = true;
    input.onDidAccept(() => {
      if (!input.value.trim()) return;
      this.server.storeKey(name, input.value.trim()).then(
        () => this.events.answered({ text: "" }),
        (error: unknown) => (input.validationMessage = `The key could not be stored: ${errorMessage(error)}`),
      );
    });
    input.onDidHide(() => this.hidden(input));
    return input;
  }

  private hidden(input: vscode.QuickInput): void {
    // Disposing of it hides it once more.
    if (this.open !== input) return;
    this.open = undefined;
    input.dispose();
    this.events.hidden();
  }

  private frame<Item extends vscode.QuickPickItem>(): vscode.QuickPick<Item> {
    const { header, question, kind } = this.question;
    const input = vscode.window.createQuickPick<Item>();
    input.title = `moot: ${oneLine(header)}`;
    // Newer versions of VS Code have a prompt, which wraps and stays in view while the user types.
    if ("prompt" in input) input.prompt = withoutIcons(withoutLinks(question));
    else input.placeholder = oneLine(question);
    input.value = this.typed;
    input.ignoreFocusOut = true;
    input.buttons = [{ iconPath: new vscode.ThemeIcon("stop-circle"), tooltip: "Cancel Run" }];
    input.onDidTriggerButton(() => this.events.answered(null));
    input.onDidHide(() => {
      if (kind === "text") this.typed = input.value;
      this.hidden(input);
    });
    return input;
  }

  private choices(): vscode.QuickPick<Choice> {
    const { kind, options } = this.question;
    const input = this.frame<Choice>();
    // Beside the label a long description is cut short, and below it short ones waste a line each.
    const roomy = options.some(({ label, description }) => label.length + (description?.length ?? 0) > 92);
    // Some themes give a description the colour of its label.
    const explanation = (text: string) => (roomy ? { detail: text } : { description: `– ${text}` });
    input.items = options.map(({ id, label, description }) => ({
      id,
      label: withoutIcons(oneLine(label)),
      ...(description && explanation(withoutIcons(oneLine(description)))),
    }));
    if (kind === "many") {
      input.canSelectMany = true;
      input.selectedItems = input.items.filter(({ id }) => this.ticked.includes(id));
      input.onDidChangeSelection((items) => (this.ticked = items.map(({ id }) => id)));
    }
    input.onDidAccept(() => {
      const ids = input.selectedItems.map(({ id }) => id);
      if (kind === "many" || ids.length > 0) this.events.answered({ ids });
    });
    return input;
  }
}
