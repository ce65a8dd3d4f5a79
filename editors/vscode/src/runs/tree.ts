import * as vscode from "vscode";
import type { RunState, Step, StepState } from "../protocol.ts";
import { callCount, cost, duration, joined, oneLine, timeOfDay, tokenCount } from "../text.ts";
import { throttled } from "../throttle.ts";
import type { RunHistory } from "./history.ts";
import { elapsedMs, isActive, type Run, type Runs } from "./runs.ts";

/** A row of the view: a run, or one of its steps. */
export interface RunRow {
  runId: string;
  stepId?: string;
}

const icons: Record<RunState | StepState, vscode.ThemeIcon> = {
  pending: new vscode.ThemeIcon("circle-large-outline", new vscode.ThemeColor("disabledForeground")),
  running: new vscode.ThemeIcon("loading~spin"),
  waiting: new vscode.ThemeIcon("question", new vscode.ThemeColor("notificationsWarningIcon.foreground")),
  done: new vscode.ThemeIcon("pass", new vscode.ThemeColor("testing.iconPassed")),
  failed: new vscode.ThemeIcon("error", new vscode.ThemeColor("testing.iconFailed")),
  cancelled: new vscode.ThemeIcon("circle-slash", new vscode.ThemeColor("disabledForeground")),
};

/** The Runs view: each run with its live checklist. */
export class RunsTree implements vscode.TreeDataProvider<RunRow>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<RunRow | undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView("moot.runs", { treeDataProvider: this });

  /** Redrawing a row drops a click on its buttons, so only the rows that look different are redrawn. */
  private readonly drawn = new Map<RunRow, string>();
  private outline = "";
  private clock: NodeJS.Timeout | undefined;
  private readonly redrawSoon = throttled(200, () => {
    this.redraw();
  });

  constructor(
    private readonly runs: Runs,
    private readonly history: RunHistory,
  ) {
    runs.onDidChange(this.redrawSoon);
    runs.onDidList(this.redrawSoon);
  }

  get visible(): boolean {
    return this.view.visible;
  }

  async reveal(run: Run): Promise<void> {
    this.redraw();
    await this.view.reveal({ runId: run.runId }, { select: false, focus: false });
  }

  async getChildren(parent?: RunRow): Promise<RunRow[]> {
    if (!parent) return this.runs.all().map(({ runId }) => ({ runId }));
    const run = this.runs.get(parent.runId);
    if (run) await this.history.fill(run);
    return run?.steps.map(({ id }) => ({ runId: parent.runId, stepId: id })) ?? [];
  }

  getParent({ runId, stepId }: RunRow): RunRow | undefined {
    return stepId === undefined ? undefined : { runId };
  }

  getTreeItem(row: RunRow): vscode.TreeItem {
    const item = this.item(row);
    this.drawn.set(row, JSON.stringify(item));
    return item;
  }

  dispose(): void {
    clearTimeout(this.clock);
    this.view.dispose();
  }

  private item(row: RunRow): vscode.TreeItem {
    const run = this.runs.get(row.runId);
    if (!run) return new vscode.TreeItem("");
    const step = run.steps.find(({ id }) => id === row.stepId);
    const item = step ? stepItem(run, step) : runItem(run, run === this.runs.all()[0]);
    item.command = { command: "moot.ui.showTranscript", title: "Show Transcript", arguments: [row] };
    return item;
  }

  private redraw(): void {
    const outline = JSON.stringify(
      this.runs.all().map((run) => [run.runId, run.state, run.recorded ? run.calls : run.steps.map(({ id }) => id)]),
    );
    if (outline === this.outline) {
      for (const [row, looks] of this.drawn) {
        if (JSON.stringify(this.item(row)) === looks) continue;
        this.drawn.delete(row);
        this.changed.fire(row);
      }
    } else {
      this.outline = outline;
      this.drawn.clear();
      this.changed.fire(undefined);
    }
    const waiting = this.runs.active().filter(({ state }) => state === "waiting").length;
    if (waiting !== (this.view.badge?.value ?? 0)) this.view.badge = { value: waiting, tooltip: "Waiting for you" };
    clearTimeout(this.clock);
    if (this.runs.active().some(({ state }) => state === "running")) this.clock = setTimeout(this.redrawSoon, 800);
  }
}

function runItem(run: Run, newest: boolean): vscode.TreeItem {
  const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
  const hasSteps = run.recorded ? run.calls : run.steps.length;
  const folding = !hasSteps ? None : newest || isActive(run) ? Expanded : Collapsed;
  const item = new vscode.TreeItem(oneLine(run.title), folding);
  // VS Code remembers folding by id, so a run folds up only if its id changes.
  item.id = `${run.runId}:${folding}`;
  item.iconPath = icons[run.state];
  const state = run.state === "running" || run.state === "done" ? "" : run.state;
  item.description = joined(
    state,
    run.recorded && timeOfDay(run.startedAt),
    callCount(run.calls),
    tokenCount(run.tokens),
    cost(run.costUsd),
  );
  item.tooltip = [run.title, run.message, run.coverage].filter(Boolean).join("\n");
  item.contextValue = `run ${run.recorded && run.state === "running" ? "elsewhere" : run.state}${run.report ? " report" : ""}`;
  item.accessibilityInformation = { label: `${run.title}, ${run.state}` };
  return item;
}

function stepItem(run: Run, step: Step): vscode.TreeItem {
  const item = new vscode.TreeItem(oneLine(step.label));
  item.id = `${run.runId}/${step.id}`;
  item.iconPath = icons[step.state];
  const facts = joined(step.seat, duration(elapsedMs(run, step)), tokenCount(step.tokens));
  item.description = joined(facts, oneLine(step.activity ?? ""));
  item.tooltip = [step.label, facts, step.activity].filter(Boolean).join("\n");
  item.accessibilityInformation = { label: [step.label, step.seat, step.state].filter(Boolean).join(", ") };
  return item;
}
