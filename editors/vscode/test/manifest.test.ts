import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import { test } from "node:test";
import manifest from "../package.json" with { type: "json" };
import { repositoryRoot } from "../scripts/paths.ts";

const read = (file: string) => fs.readFileSync(path.join(repositoryRoot, file), "utf8");
const settings = Object.entries(manifest.contributes.configuration.properties);

test("a workspace can set only what cannot name or loosen a program", () => {
  const open = settings.filter(([, { scope }]) => scope !== "machine").map(([name]) => name);
  assert.deepEqual(open, ["moot.revealRuns", "moot.codeActions"]);
});

test("every setting but the editor's own is a key of the config file", () => {
  const schema = JSON.parse(read("schemas/config.schema.json")) as { properties: object };
  const unknown = settings.map(([name]) => name).filter((name) => !(name.slice("moot.".length) in schema.properties));
  assert.deepEqual(unknown, ["moot.path", "moot.revealRuns"]);
});

test("every command of the server has one in the editor", () => {
  const ours = manifest.contributes.commands.map(({ command }) =>
    command.replace(".ui.doctor", ".checkSetup").replace(".ui.", "."),
  );
  const documented = [...read("docs/lsp.md").matchAll(/^\| `(moot\.\w+)` \|/gm)].map((match) => match[1] ?? "");
  const missing = documented.filter((command) => !ours.includes(command));
  assert.ok(documented.includes("moot.debate"));
  assert.deepEqual(missing, []);
});

test("the extension has the server's version", () => {
  assert.equal(/^version = "(.*)"/m.exec(read("Cargo.toml"))?.[1], manifest.version);
});

test("the lock file names no registry", () => {
  assert.doesNotMatch(read("editors/vscode/package-lock.json"), /"resolved":/);
});
