import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";

/** What a scripted tool does in one step. */
export interface Reply {
  /** Printed as it is, or as JSON. */
  say?: unknown;
  /** Files to write, by path. */
  write?: Record<string, string>;
  /** Stops after this text has been printed, until the step is released. */
  pauseAfter?: string;
  fail?: string;
}

/** A scratch home folder and git project, with scripted tools as the only ones that moot knows. */
export class World {
  readonly folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "moot-vscode-")));
  readonly project: string;
  readonly env: Record<string, string>;
  private readonly scripts = path.join(this.folder, "scripts");

  constructor(projectName: string, tools: string[]) {
    this.project = path.join(this.folder, projectName);
    const home = path.join(this.folder, "home");
    for (const folder of [this.project, this.scripts, home]) fs.mkdirSync(folder);
    this.env = {
      HOME: home,
      PATH: process.env.PATH ?? "",
      LANG: "C.UTF-8",
      MOOT_CONFIG: path.join(home, "moot.json"),
      // Stops VS Code from taking PATH from a login shell, where real agent CLIs may be.
      VSCODE_CLI: "1",
    };
    const script = path.join(import.meta.dirname, "scripted-tool.ts");
    const entry = (name: string) => ({ type: "command", command: [process.execPath, script, this.scripts, name] });
    const config = { tools: Object.fromEntries(tools.map((name) => [name, entry(name)])), fallback: "off" };
    fs.writeFileSync(path.join(home, "moot.json"), JSON.stringify(config));
    this.git("init", "--initial-branch=main");
  }

  write(file: string, text: string): void {
    const target = path.join(this.project, file);
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.writeFileSync(target, text);
  }

  read(file: string): string | undefined {
    const target = path.join(this.project, file);
    return fs.existsSync(target) ? fs.readFileSync(target, "utf8") : undefined;
  }

  commit(message = "Start"): void {
    this.git("add", "--all");
    this.git("-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", `--message=${message}`);
  }

  /** Sets the replies, by `MOOT_STEP` or `tool.MOOT_STEP`, and forgets earlier calls. */
  script(replies: Record<string, Reply>): void {
    for (const file of fs.readdirSync(this.scripts)) fs.rmSync(path.join(this.scripts, file));
    fs.writeFileSync(path.join(this.scripts, "replies.json"), JSON.stringify(replies));
    fs.writeFileSync(path.join(this.scripts, "calls.jsonl"), "");
  }

  release(step: string): void {
    fs.writeFileSync(path.join(this.scripts, `${step}.released`), "");
  }

  calls(): { tool: string; step: string; prompt: string }[] {
    const lines = fs.readFileSync(path.join(this.scripts, "calls.jsonl"), "utf8").split("\n").filter(Boolean);
    return lines.map((line) => JSON.parse(line) as ReturnType<World["calls"]>[number]);
  }

  /** The processes with this world's folder and `word` in their command line. */
  processes(word: string): number[] {
    return execFileSync("ps", ["-A", "-ww", "-o", "pid=,args="], { encoding: "utf8" })
      .split("\n")
      .filter((line) => line.includes(this.folder) && line.includes(word))
      .map((line) => Number.parseInt(line));
  }

  remove(): void {
    fs.rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }

  /** Runs the program under test in the project, as a terminal would. */
  moot(...args: string[]): void {
    const [binary = ""] = fs.globSync(path.join(this.folder, "code-server/extensions/*/bin/moot"));
    execFileSync(binary, args, { cwd: this.project, env: this.env, stdio: "ignore" });
  }

  git(...args: string[]): void {
    execFileSync("git", args, { cwd: this.project, env: this.env });
  }
}
