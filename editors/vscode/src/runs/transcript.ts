import * as vscode from "vscode";
import type { Section, ToPage } from "../page/messages.ts";
import { loadPage } from "../webview.ts";
import type { Step } from "../protocol.ts";
import { throttled } from "../throttle.ts";
import type { RunHistory } from "./history.ts";
import { hasWork, type Run, type Runs } from "./runs.ts";
import type { RunRow } from "./tree.ts";

const liveCharacters = 4000;

/** The Transcript view: each seat's words as they stream. It is a webview because no native view wraps text. */
export class Transcript implements vscode.WebviewViewProvider {
  private view: vscode.WebviewView | undefined;
  private run: Run | undefined;
  private scrollTo: string | undefined;
  private readonly followed = new WeakSet<Run>();

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly runs: Runs,
    private readonly history: RunHistory,
  ) {
    const drawSoon = throttled(80, () => {
      this.draw();
    });
    runs.onDidChange((run) => {
      if (hasWork(run) && !this.followed.has(run)) {
        this.followed.add(run);
        this.run = run;
      }
      if (run === this.run) drawSoon();
    });
    runs.onDidList(() => {
      const shown = this.run ? runs.get(this.run.runId) : runs.all().find(({ calls }) => calls);
      if (shown?.recorded) void this.turnTo(shown);
    });
  }

  isShowing(run: Run): boolean {
    return this.run === run && this.view?.visible === true;
  }

  async show({ runId, stepId }: RunRow): Promise<void> {
    this.scrollTo = stepId;
    if (this.view) this.view.show(true);
    else void vscode.commands.executeCommand("moot.transcript.focus");
    await this.turnTo(this.runs.get(runId));
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    this.view = view;
    view.onDidDispose(() => (this.view = undefined));
    loadPage(view.webview, this.extensionUri, () => {
      this.draw();
    });
  }

  private async turnTo(run: Run | undefined): Promise<void> {
    this.run = run;
    if (run) await this.history.fill(run);
    this.draw();
  }

  private draw(): void {
    const { view, run } = this;
    if (!view?.visible) return;
    view.description = run?.title;
    const message: ToPage = {
      kind: "transcript",
      id: run?.runId ?? "",
      sections: run ? sections(run) : [],
      scrollTo: this.scrollTo,
    };
    this.scrollTo = undefined;
    void view.webview.postMessage(message);
  }
}

function sections(run: Run): Section[] {
  const steps = run.steps
    .filter((step) => step.state === "running" || step.state === "failed" || run.words.get(step.id))
    .map((step) => section(step, run.words.get(step.id) ?? ""));
  const outcome = { running: "", waiting: "", done: "Done", failed: "Failed", cancelled: "Cancelled" }[run.state];
  if (!outcome) return steps;
  const message = [run.message, run.coverage].filter(Boolean).join("\n");
  return [...steps, { id: "", title: outcome, seat: "", state: run.state, words: "", note: message }];
}

function section(step: Step, words: string): Section {
  return {
    id: step.id,
    title: step.label,
    seat: step.seat ?? "",
    state: step.state,
    words: step.state === "running" ? words.slice(-liveCharacters) : words,
    note: step.activity ?? "",
  };
}
