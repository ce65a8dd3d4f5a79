import * as vscode from "vscode";
import {
  CloseAction,
  ErrorAction,
  ExecuteCommandRequest,
  LanguageClient,
  MessageType,
  RevealOutputChannelOn,
  ShowMessageNotification,
  type InitializeParams,
} from "vscode-languageclient/node";
import { fail, inform, warn } from "../notify.ts";
import type { LastingActions } from "./actions.ts";

/** One `moot lsp` process. It is never restarted: `onExit` is told if it ends unasked. */
export class Client extends LanguageClient {
  /** Fires when the user sends a command, whether from a menu, a light bulb or a lens. */
  readonly onCommand: vscode.Event<void>;

  constructor(
    binary: string,
    settings: object,
    log: vscode.LogOutputChannel,
    actions: LastingActions,
    onExit: () => void,
  ) {
    const commandSent = new vscode.EventEmitter<void>();
    super(
      "moot",
      "moot",
      { command: binary, args: ["lsp"] },
      {
        documentSelector: [{ scheme: "file" }, { scheme: "untitled" }],
        diagnosticCollectionName: "moot",
        outputChannel: log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        initializationOptions: settings,
        initializationFailedHandler: () => false,
        markdown: { isTrusted: false, supportHtml: false },
        middleware: {
          provideCodeActions: async (document, range, context, token, next) => {
            const offered = await next(document, range, context, token);
            for (const action of offered ?? []) actions.keep(action);
            return offered;
          },
          sendRequest: (type, params, token, next) => {
            if ((typeof type === "string" ? type : type.method) === ExecuteCommandRequest.method) commandSent.fire();
            return next(type, params, token);
          },
        },
        errorHandler: {
          error: () => ({ action: ErrorAction.Continue, handled: true }),
          closed: () => {
            onExit();
            return { action: CloseAction.DoNotRestart, handled: true };
          },
        },
      },
    );
    this.onCommand = commandSent.event;
    this.onNotification(ShowMessageNotification.type, ({ type, message }) => {
      if (type === MessageType.Error) fail(message);
      else if (type === MessageType.Warning) warn(message);
      else inform(message);
    });
  }

  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { moot: { version: 2, secrets: true } };
  }

  // The library's own notifications would repeat ours, and can hold links.
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}
