import type * as vscode from "vscode";

const entry = "keys";

/** API keys in VS Code's secret storage, by the name of the variable that each stands in for. */
export class Keys {
  constructor(private readonly storage: vscode.SecretStorage) {}

  async all(): Promise<Record<string, string>> {
    return JSON.parse((await this.storage.get(entry)) ?? "{}") as Record<string, string>;
  }

  async store(name: string, key: string): Promise<void> {
    await this.storage.store(entry, JSON.stringify({ ...(await this.all()), [name]: key }));
  }

  async forgetAll(): Promise<void> {
    await this.storage.delete(entry);
  }
}
