import * as vscode from "vscode";
import type { RecordedRun, RunUpdate, Step } from "../protocol.ts";

export const runsKept = 30;

export interface Run extends Omit<RunUpdate, "output"> {
  /** What each step has said, by its id. */
  words: Map<string, string>;
  startedAt: number;
  receivedAt: number;
  /** It is known from the history alone, and is not this window's to answer or cancel. */
  recorded?: boolean;
}

/** What the server has said of the workspace's runs. A `Run` keeps its identity as it is updated. */
export class Runs {
  private readonly byId = new Map<string, Run>();
  private readonly changed = new vscode.EventEmitter<Run>();
  /** For the runs of this window. */
  readonly onDidChange = this.changed.event;
  private readonly listed = new vscode.EventEmitter<void>();
  readonly onDidList = this.listed.event;

  /** Newest first. */
  all(): Run[] {
    return [...this.byId.values()].reverse().sort((a, b) => b.startedAt - a.startedAt);
  }

  active(): Run[] {
    return this.all().filter(isActive);
  }

  get(runId: string): Run | undefined {
    return this.byId.get(runId);
  }

  update({ output, ...update }: RunUpdate): void {
    const known = this.byId.get(update.runId);
    const now = { ...update, receivedAt: Date.now() };
    const fresh = { ...now, startedAt: Date.now(), words: new Map<string, string>() };
    // The history may have listed it first.
    const run = known && isActive(known) ? Object.assign(known, now) : fresh;
    this.byId.set(run.runId, run);
    if (run.resumed) this.byId.delete(run.resumed);
    for (const { step, text, reset } of output) {
      run.words.set(step, reset ? text : (run.words.get(step) ?? "") + text);
    }
    const finished = this.all().filter((other) => other !== run && !isActive(other));
    for (const old of finished.slice(runsKept)) this.byId.delete(old.runId);
    const wasEscaped = run.state === "cancelled" && !hasWork(run);
    if (!isActive(run) && (run.transient || wasEscaped)) this.byId.delete(run.runId);
    this.changed.fire(run);
  }

  /** What this window has seen of a run is fuller than its record, and stays. */
  setRecorded(records: RecordedRun[]): void {
    const own = new Set(this.all().flatMap((run) => (run.recorded ? [] : [run.runId, run.resumed])));
    for (const { runId, recorded } of this.all()) {
      if (recorded && !records.some(({ id }) => id === runId)) this.byId.delete(runId);
    }
    for (const { id, state, startedAt, ...facts } of records.filter(({ id }) => !own.has(id))) {
      const shown = state === "interrupted" || state === "refused" ? "failed" : state;
      const known = this.byId.get(id);
      if (known?.state === shown && known.calls === facts.calls) continue;
      const times = { startedAt: Date.parse(startedAt), receivedAt: Date.now() };
      this.byId.set(id, { ...facts, ...times, runId: id, state: shown, steps: [], words: new Map(), recorded: true });
    }
    this.listed.fire();
  }

  /** The server is gone, so nothing else will end its runs. */
  abandon(): void {
    for (const run of this.active()) {
      run.state = "failed";
      run.message = `The server stopped during "${run.title}". Resume the run to go on from its last finished step.`;
      const resume = { title: "Resume", command: "moot.resume", arguments: [{ runId: run.runId }] };
      run.action = hasWork(run) ? resume : undefined;
      run.steps = run.steps.map((step) => (step.state === "running" ? { ...step, state: "cancelled" } : step));
      this.changed.fire(run);
    }
  }
}

export function isActive(run: Run): boolean {
  return !run.recorded && (run.state === "running" || run.state === "waiting");
}

/** Whether a tool has been called. Until then the run is only questions, and costs nothing to drop. */
export function hasWork(run: Run): boolean {
  return callsBegun(run) > 0;
}

export function callsBegun(run: Run): number {
  return run.steps.filter((step) => step.seat && step.state !== "pending").length;
}

/** The server sends nothing while a tool is silent, but the clock should go on. */
export function elapsedMs(run: Run, step: Step): number {
  return step.elapsedMs + (step.state === "running" ? Date.now() - run.receivedAt : 0);
}
