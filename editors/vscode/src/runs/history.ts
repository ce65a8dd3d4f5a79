import { runsRequest, transcriptRequest } from "../protocol.ts";
import type { Server } from "../server/server.ts";
import { errorMessage } from "../text.ts";
import { throttled } from "../throttle.ts";
import { runsKept, type Run, type Runs } from "./runs.ts";

/** Fetches the runs that are on record: those from before a reload, and from terminals, hooks and agents. */
export class RunHistory {
  readonly refreshSoon = throttled(200, () => void this.refresh().catch(this.log));
  private readonly log = (error: unknown): undefined => {
    this.server.log.warn(errorMessage(error));
  };

  constructor(
    private readonly server: Server,
    private readonly runs: Runs,
  ) {}

  /** Gives a recorded run its steps and words. One that is still going has more each time. */
  async fill(run: Run): Promise<void> {
    if (!run.recorded || (run.steps.length > 0 && run.state !== "running")) return;
    const client = await this.server.connection();
    const transcript = await client?.sendRequest(transcriptRequest, { runId: run.runId }).catch(this.log);
    run.steps = transcript?.steps ?? [];
    run.words = new Map(transcript?.output.map(({ step, text }) => [step, text]));
    run.receivedAt = Date.now();
  }

  private async refresh(): Promise<void> {
    const listed = await (await this.server.connection())?.sendRequest(runsRequest, { all: true, limit: runsKept });
    if (listed) this.runs.setRecorded(listed.runs);
  }
}
