import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import * as path from "node:path";
import { chromium, type Browser, type BrowserContextOptions, type Page } from "playwright-core";
import { extensionRoot, repositoryRoot, vsixPath } from "../../scripts/paths.ts";
import type { World } from "./world.ts";

export const deadlineMs = Number(process.env.MOOT_TEST_DEADLINE ?? 180) * 1000;
const startMs = Math.max(deadlineMs, 300_000);

const quietSettings = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.reduceMotion": "on",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "editor.cursorBlinking": "solid",
  // It would drop the rows that are picked while the first one's file opens.
  "explorer.autoReveal": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "terminal.integrated.gpuAcceleration": "off",
  "files.autoSave": "off",
  "telemetry.telemetryLevel": "off",
  "window.autoDetectColorScheme": true,
};

export interface Opening {
  settings?: object;
  view?: BrowserContextOptions;
  /** What the window opens, as a query of code-server's address. By default it is the world's project. */
  query?: Record<string, string>;
  asksForTrust?: boolean;
}

/** code-server with the packaged extension installed, and Chromium looking at it. */
export class Session {
  private server: ChildProcess | undefined;
  private browser: Browser | undefined;
  private readonly world: World;

  constructor(world: World) {
    this.world = world;
  }

  async open({ settings, view, query, asksForTrust }: Opening): Promise<Page> {
    if (!fs.existsSync(vsixPath)) throw new Error("There is no moot.vsix. Run `npm run package` first.");
    const { folder, env, project } = this.world;
    const data = path.join(folder, "code-server");
    fs.mkdirSync(path.join(data, "User"), { recursive: true });
    fs.writeFileSync(path.join(data, "User", "settings.json"), JSON.stringify({ ...quietSettings, ...settings }));

    const folders = ["--user-data-dir", data, "--extensions-dir", path.join(data, "extensions")];
    execFileSync(program("code-server"), [...folders, "--install-extension", vsixPath], { env });
    const disabled = ["telemetry", "update-check", "proxy", ...(asksForTrust ? [] : ["workspace-trust"])].map(
      (name) => `--disable-${name}`,
    );
    const server = spawn(program("code-server"), [...folders, ...disabled, "--auth=none", "--bind-addr=127.0.0.1:0"], {
      env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    this.server = server;
    const address = listeningAddress(server);
    // Its own process group hears no Ctrl+C.
    process.once("exit", () => this.killServer());

    this.browser = await chromium.launch({ executablePath: program("chromium"), env, args: ["--disable-gpu"] });
    const page = await this.browser.newPage(view);
    page.setDefaultTimeout(deadlineMs);
    await page.goto(`${await address}?${String(new URLSearchParams(query ?? { folder: project }))}`, {
      timeout: startMs,
    });
    await page.locator(".statusbar").waitFor({ timeout: startMs });
    return page;
  }

  /** Keeps VS Code's and moot's logs, for a failure. */
  keepLogs(): void {
    const logs = path.join(this.world.folder, "code-server", "logs");
    fs.cpSync(logs, path.join(extensionRoot, "test-results", "logs"), { recursive: true });
  }

  async close(): Promise<void> {
    await this.browser?.close();
    const exited = this.server?.exitCode === null && once(this.server, "exit");
    this.killServer();
    if (exited) await exited;
  }

  private killServer(): void {
    if (this.server?.pid && this.server.exitCode === null) process.kill(-this.server.pid, "SIGKILL");
    this.server = undefined;
  }
}

function program(name: string): string {
  const file = path.join(repositoryRoot, ".tools", "bin", name);
  if (!fs.existsSync(file)) throw new Error(`${name} is missing. Run scripts/install-tools.sh ${name}.`);
  return file;
}

function listeningAddress(server: ChildProcess): Promise<string> {
  return new Promise((resolve, reject) => {
    let output = "";
    server.stdout?.on("data", (chunk) => {
      output += String(chunk);
      const address = /HTTP server listening on (\S+\/)/.exec(output)?.[1];
      if (address) resolve(address);
    });
    server.once("exit", () => reject(new Error(`code-server stopped:\n${output}`)));
  });
}
