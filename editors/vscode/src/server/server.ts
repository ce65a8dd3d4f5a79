import * as path from "node:path";
import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  ErrorCodes,
  ExecuteCommandRequest,
  ResponseError,
} from "vscode-languageclient/node";
import { fail, warn, type Actions } from "../notify.ts";
import type { CommandArguments } from "../protocol.ts";
import { errorMessage } from "../text.ts";
import { LastingActions } from "./actions.ts";
import { findBinary } from "./binary.ts";
import { Client } from "./client.ts";
import { Keys } from "./keys.ts";
import { binarySetting, serverSettings } from "./settings.ts";

export type ServerState = "starting" | "ready" | "stopped";

const crashLimit = 3;
const crashWindowMs = 3 * 60_000;

/** Keeps a server running, and tells the user when it cannot. */
export class Server {
  state: ServerState = "starting";
  readonly log = vscode.window.createOutputChannel("moot", { log: true });

  private readonly changed = new vscode.EventEmitter<ServerState>();
  readonly onDidChangeState = this.changed.event;
  private readonly created = new vscode.EventEmitter<Client>();
  /** Fires before each client starts, which is the time to give it handlers. */
  readonly onDidCreateClient = this.created.event;

  private client: Client | undefined;
  private starting = Promise.resolve();
  private crashes: number[] = [];

  private readonly keys: Keys;
  private readonly actions = new LastingActions();

  constructor(private readonly context: vscode.ExtensionContext) {
    this.keys = new Keys(context.secrets);
    context.subscriptions.push(this.actions);
    // Another window may have stored a key.
    context.subscriptions.push(context.secrets.onDidChange(() => this.sendSettings()));
  }

  /** Starts the server, in place of the one that runs. */
  start(): Promise<void> {
    this.starting = this.starting.then(async () => {
      await this.stop();
      await this.launch();
    });
    return this.starting;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    // The library kills a process that does not leave in time.
    await client?.dispose().catch((error: unknown) => {
      this.log.warn(errorMessage(error));
    });
  }

  /** The client, once it is ready. Undefined if the server could not start. */
  async connection(): Promise<Client | undefined> {
    await this.starting;
    return this.state === "ready" ? this.client : undefined;
  }

  /** Runs one of the server's commands. A stopped server gets another try, which says what is wrong with it. */
  async execute(command: string, argument: CommandArguments = {}): Promise<void> {
    if (this.state === "stopped") void this.start();
    try {
      await (await this.connection())?.sendRequest(ExecuteCommandRequest.type, { command, arguments: [argument] });
    } catch (error) {
      fail(errorMessage(error), this.logAction());
    }
  }

  async configurationChanged(event: vscode.ConfigurationChangeEvent): Promise<void> {
    if (event.affectsConfiguration("moot.path")) {
      await this.start();
    } else if (event.affectsConfiguration("moot")) {
      await this.sendSettings();
    }
  }

  async storeKey(name: string, key: string): Promise<void> {
    await this.keys.store(name, key);
    await this.sendSettings();
  }

  async forgetKeys(): Promise<void> {
    await this.keys.forgetAll();
    await this.sendSettings();
  }

  private async settings(): Promise<object> {
    // A desktop without a keyring must not keep the server from starting.
    const keys = await this.keys.all().catch((error: unknown) => {
      this.log.warn(`The stored keys cannot be read: ${errorMessage(error)}`);
      return {};
    });
    return { ...serverSettings(), ...(Object.keys(keys).length > 0 && { keys }) };
  }

  private async sendSettings(): Promise<void> {
    const [client, moot] = [await this.connection(), await this.settings()];
    await client?.sendNotification(DidChangeConfigurationNotification.type, { settings: { moot } });
  }

  /** Messages name commands such as `moot undo`, and the bundled program is on no PATH. */
  private offerInTerminals(binary: string): void {
    const variables = this.context.environmentVariableCollection;
    variables.description = "Adds the moot program to PATH";
    variables.append("PATH", path.delimiter + path.dirname(binary), {
      applyAtProcessCreation: true,
      applyAtShellIntegration: true,
    });
  }

  private async launch(): Promise<void> {
    this.enter("starting");
    try {
      const binary = findBinary(binarySetting(), this.context.extensionPath);
      this.offerInTerminals(binary);
      this.log.info(`Starting ${binary}`);
      const client: Client = new Client(binary, await this.settings(), this.log, this.actions, () => {
        if (this.client === client) this.crashed();
      });
      this.created.fire(client);
      await client.start().catch((error: unknown) => {
        const exited = !(error instanceof ResponseError) || error.code === ErrorCodes.PendingResponseRejected;
        throw exited ? new Error(`"${binary} lsp" did not answer. The log has what it printed.`) : error;
      });
      this.client = client;
      this.enter("ready");
    } catch (error) {
      this.enter("stopped");
      fail(`moot could not start. ${errorMessage(error)}`, {
        "Open Setting": () => vscode.commands.executeCommand("workbench.action.openSettings", "moot.path"),
        ...this.logAction(),
      });
    }
  }

  private crashed(): void {
    this.client = undefined;
    this.enter("stopped");
    const now = Date.now();
    this.crashes = [...this.crashes.filter((time) => now - time < crashWindowMs), now];
    if (this.crashes.length > crashLimit) {
      fail("moot's server keeps stopping, so it was not restarted.", {
        Restart: () => this.start(),
        ...this.logAction(),
      });
      return;
    }
    warn("moot's server stopped unexpectedly and is being restarted.", this.logAction());
    // The old client gives up its commands only after this handler has returned.
    setTimeout(() => void this.start(), 0);
  }

  private enter(state: ServerState): void {
    this.state = state;
    this.changed.fire(state);
  }

  private logAction(): Actions {
    return {
      "Show Log": () => {
        this.log.show(true);
      },
    };
  }
}
