import * as vscode from "vscode";
import { invite } from "../notify.ts";
import type { Answer, Question } from "../protocol.ts";
import { callsBegun, hasWork, type Run, type Runs } from "../runs/runs.ts";
import type { Server } from "../server/server.ts";
import { Attention } from "./attention.ts";
import { Picker } from "./picker.ts";

interface Pending {
  question: Question;
  picker: Picker;
  invitation?: vscode.Disposable;
  resolve: (answer: Answer | null) => void;
}

/**
 * Puts the server's questions to the user, one at a time. A quick-pick takes the keyboard, so one opens by itself only
 * as the direct reply to a command or an answer. After a tool has worked, the question waits until the user asks for it.
 */
export class Questions implements vscode.Disposable {
  readonly attention = new Attention();
  private pending: Pending[] = [];
  private shown: Pending | undefined;

  constructor(
    private readonly server: Server,
    private readonly runs: Runs,
  ) {
    const callsSeen = new WeakMap<Run, number>();
    runs.onDidChange((run) => {
      const { runId, state } = run;
      if (callsBegun(run) > (callsSeen.get(run) ?? 0)) this.attention.taken();
      callsSeen.set(run, callsBegun(run));
      if (state === "waiting") return;
      for (const each of this.pending.filter(({ question }) => question.runId === runId)) this.settle(each, null);
    });
  }

  ask(question: Question): Promise<Answer | null> {
    return new Promise((resolve) => {
      const picker = new Picker(question, this.server, {
        answered: (answer) => {
          this.attention.given();
          this.settle(entry, answer);
        },
        hidden: () => {
          this.putAside(entry);
        },
      });
      const entry: Pending = { question, picker, resolve };
      this.pending.push(entry);
      if (!this.shown && this.attention.isHeld()) this.show(entry);
      else this.offer(entry);
    });
  }

  /** Opens the question of that run, or the oldest one. */
  open(runId?: string): void {
    const entry = this.pending.find(({ question }) => runId === undefined || question.runId === runId);
    if (entry) this.show(entry);
    else vscode.window.setStatusBarMessage("moot has no question for you.", 3000);
  }

  dispose(): void {
    for (const entry of this.pending) this.settle(entry, null);
    this.attention.dispose();
  }

  private show(entry: Pending): void {
    this.shown = entry;
    entry.invitation?.dispose();
    entry.picker.show();
  }

  private offer(entry: Pending): void {
    entry.invitation = invite("Answer", "moot.ui.answer", { runId: entry.question.runId }, entry.question.question);
  }

  /** Escape, or any other quick-pick, hides ours. That must not throw away typed text, or calls that were paid for. */
  private putAside(entry: Pending): void {
    if (!this.pending.includes(entry)) return;
    if (this.shown === entry) this.shown = undefined;
    const run = this.runs.get(entry.question.runId);
    if (entry.picker.hasText() || (run && hasWork(run))) this.offer(entry);
    else this.settle(entry, null);
  }

  private settle(entry: Pending, answer: Answer | null): void {
    this.pending = this.pending.filter((other) => other !== entry);
    if (this.shown === entry) this.shown = undefined;
    entry.invitation?.dispose();
    entry.picker.dispose();
    entry.resolve(answer);
  }
}
