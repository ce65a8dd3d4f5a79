// The server's extensions to LSP, as docs/lsp.md describes them.
import { NotificationType, RequestType, type Command, type Position, type Range } from "vscode-languageclient/node";

export interface CommandArguments {
  anyFolder?: boolean;
  uri?: string;
  uris?: string[];
  choose?: boolean;
  workspace?: string;
  range?: Range;
  context?: string;
  base?: string;
  uncommitted?: boolean;
  staged?: boolean;
  commit?: string;
  commits?: string;
  pr?: number;
  runId?: string;
  findings?: string[];
}

export interface Option {
  id: string;
  label: string;
  description?: string | null;
  picked?: boolean;
}

export interface Question {
  runId: string;
  header: string;
  question: string;
  kind: "one" | "many" | "text";
  options: Option[];
  secret?: string | null;
}

export type Answer = { ids: string[] } | { text: string };

export type RunState = "running" | "waiting" | "done" | "failed" | "cancelled";
export type StepState = "pending" | "running" | "done" | "failed" | "cancelled";

export interface Step {
  id: string;
  label: string;
  state: StepState;
  seat?: string | null;
  activity?: string | null;
  tokens: number;
  elapsedMs: number;
}

export interface Transcript {
  steps: Step[];
  output: { step: string; text: string; reset?: boolean }[];
}

export interface RunUpdate extends Transcript {
  runId: string;
  title: string;
  state: RunState;
  tokens: number;
  costUsd?: number | null;
  calls?: number | null;
  message?: string | null;
  report?: string | null;
  transient?: boolean;
  cause?: string | null;
  coverage?: string | null;
  action?: Command | null;
  resumed?: string | null;
}

export interface RecordedRun {
  id: string;
  state: "running" | "interrupted" | "done" | "failed" | "cancelled" | "refused";
  title: string;
  message: string | null;
  startedAt: string;
  calls: number;
  tokens: number;
  costUsd: number | null;
  report: string | null;
}

export interface Show {
  runId: string | null;
  title: string;
  uri: string;
  purpose: "read" | "edit";
}

export interface ChangedFile {
  uri: string;
  path: string;
  before: string | null;
  after: string | null;
  note?: string | null;
}

export interface Diff {
  runId: string;
  title: string;
  files: ChangedFile[];
}

export interface Finding {
  key: string;
  id: string;
  runId: string;
  severity: "critical" | "high" | "medium" | "low";
  status: string;
  title: string;
  raisedBy: string[];
  state?: "new" | "open" | "fixed" | null;
  uri?: string | null;
  range?: Range | null;
}

export interface Completion {
  label: string;
  insertText: string;
  folder: boolean;
}

export const askRequest = new RequestType<Question, Answer | null, void>("moot/ask");
export const runNotification = new NotificationType<RunUpdate>("moot/run");
export const showNotification = new NotificationType<Show>("moot/show");
export const diffRequest = new RequestType<Diff, null, void>("moot/diff");
export const saveRequest = new RequestType<{ uris: string[] }, null, void>("moot/save");
export const runsRequest = new RequestType<{ all: boolean; limit: number }, { runs: RecordedRun[] }, void>("moot/runs");
export const runsChangedNotification = new NotificationType<object>("moot/runsChanged");
export const transcriptRequest = new RequestType<{ runId: string }, Transcript, void>("moot/transcript");
export const nextFindingRequest = new RequestType<
  { uri?: string; position?: Position; backwards: boolean },
  Finding | null,
  void
>("moot/nextFinding");
export const findingsRequest = new RequestType<{ fixed: boolean }, Finding[], void>("moot/findings");
export const findingsChangedNotification = new NotificationType<object>("moot/findingsChanged");
export const completeRequest = new RequestType<{ prefix: string; uri?: string }, Completion[], void>("moot/complete");
