// A new user's first minutes in real VS Code: no folder, no tool, the walkthrough, and a project that is not trusted.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as http from "node:http";
import type { AddressInfo } from "node:net";
import { after } from "node:test";
import { journeysIn } from "./rig/journeys.ts";
import { until } from "./rig/workbench.ts";
import { World } from "./rig/world.ts";

const key = "sk-test-0123456789abcdefghij";
const finding = { severity: "high", title: "Divides by zero", file: "Untitled-1", quote: "total / 0" };
const requests: { authorization?: string; body: string }[] = [];
/** A scripted model behind an OpenAI-compatible API. */
const model = http.createServer((request, response) => {
  let body = "";
  request.on("data", (chunk) => (body += String(chunk)));
  request.on("end", () => {
    requests.push({ authorization: request.headers.authorization, body });
    const content = JSON.stringify({ summary: "One fault.", findings: [finding] });
    const choice = { delta: { content }, finish_reason: "stop" };
    const listing = JSON.stringify({ data: [{ id: "small" }, { id: "large" }] });
    response.setHeader("Content-Type", request.method === "GET" ? "application/json" : "text/event-stream");
    response.end(request.method === "GET" ? listing : `data: ${JSON.stringify({ choices: [choice] })}\n\n`);
  });
});
await new Promise<void>((listening) => model.listen(0, "127.0.0.1", listening));
after(() => model.close());
const address = `http://127.0.0.1:${(model.address() as AddressInfo).port}/v1`;

const world = new World("project", []);
world.write("private.py", "SALARY = 1\n");
const hosted = { type: "api-endpoint", baseUrl: address, apiKeyEnv: "HOSTED_KEY" };
fs.writeFileSync(world.env.MOOT_CONFIG ?? "", JSON.stringify({ tools: { hosted } }));
const journey = journeysIn(world, { query: { ew: "true" }, asksForTrust: true });

journey("the walkthrough leads to Check Setup, which stores a key and adds a local model", async (ui) => {
  await ui.status("moot is ready").waitFor();
  await ui.command("Welcome: Open Walkthrough...");
  await ui.choose("Get started with moot");
  const check = ui.page.locator(".getting-started-step").getByText("Check Setup");
  await check.waitFor();
  await ui.screenshot("walkthrough");
  await check.click();
  const report = await ui.webview("report");
  await report.getByText("No folder is open").waitFor();
  await ui.question("Setup");
  await ui.screenshot("setup");

  await ui.choose("Enter the key for hosted");
  await ui.question("Key");
  await ui.type(key);
  await ui.screenshot("setup key");
  await ui.press("Enter");
  await report.getByText("1 tool is ready").waitFor();
  await ui.answer("Setup", "Add a local model");
  await ui.answer("Service", "LM Studio");
  await ui.question("URL");
  await ui.type(address);
  await ui.press("Enter");
  await ui.answer("Model", "large");
  await ui.answer("Changes", /^No$/);
  await report.getByText("2 tools are ready").waitFor();
  await ui.answer("Setup", "Done");
  await ui.toast("2 tools are ready").waitFor();
  await ui.screenshot("setup done");
  assert.throws(() => execFileSync("grep", ["-rlF", key, world.folder]));
  await ui.command("View: Close All Editors");
});

journey("with no folder, an untitled selection is sent alone and gets its squiggle", async (ui) => {
  await ui.press("Control+Alt+n");
  await ui.editor.and(ui.page.locator(".focused")).waitFor();
  await ui.page.keyboard.insertText("share = total / 0");
  await ui.press("Control+a");
  await ui.position(" selected)").waitFor();
  await ui.press("Alt+m", "a");
  await ui.row(/^Analyze: Untitled-1, done$/).waitFor();
  await ui.editor.locator(".squiggly-warning").waitFor();
  await (await ui.webview("transcript")).getByText("One fault.").first().waitFor();
  await ui.screenshot("untitled");
  const prompts = requests.filter(({ body }) => body);
  assert.ok(prompts.every(({ body }) => body.includes("share = total / 0") && !body.includes("private.py")));
  assert.deepEqual(prompts.map(({ authorization }) => authorization).sort(), [`Bearer ${key}`, undefined]);

  await ui.command("moot: Review Uncommitted Changes");
  await ui.toast("no folder is open").waitFor();
  await ui.screenshot("no folder");
  await ui.command("View: Revert and Close Editor");
});

journey("every command has a label of its own, and a terminal finds moot", async (ui) => {
  await ui.press("F1");
  await ui.type(">moot");
  await ui.option("moot: Analyze").waitFor();
  const labels = new Map<string | null, string>();
  for (let seen = -1; labels.size > seen;) {
    seen = labels.size;
    for (const row of await ui.quickInput.locator(".monaco-list-row").all()) {
      labels.set(await row.getAttribute("data-index"), await row.locator(".label-name").first().innerText());
    }
    await ui.press("PageDown", "PageDown");
  }
  await ui.screenshot("palette");
  await ui.press("Escape");
  const all = [...labels.values()];
  assert.ok(all.includes("moot: Undo Last Applied Changes"));
  assert.deepEqual(
    all.filter((label, index) => all.indexOf(label) !== index),
    [],
  );

  await ui.command("Terminal: Create New Terminal");
  await ui.page.locator(".xterm-rows", { hasText: /[#$] / }).waitFor();
  await ui.page.keyboard.type("moot --version\n");
  await ui.page.locator(".xterm-rows", { hasText: /moot \d/ }).waitFor();
});

journey("in a folder that is not trusted, moot stays off until it is", async (ui) => {
  const before = world.processes("bin/moot lsp");
  await ui.page.goto(`${new URL(ui.page.url()).origin}/?folder=${encodeURIComponent(world.project)}`);
  await ui.page.getByRole("button", { name: /No, I don't trust/ }).click();
  await ui.position("Restricted Mode").waitFor();
  await ui.openFile("private.py");
  await ui.screenshot("untrusted");
  assert.equal(await ui.status("moot").count(), 0);
  assert.deepEqual(
    world.processes("bin/moot lsp").filter((id) => !before.includes(id)),
    [],
  );

  await ui.command("Workspaces: Manage Workspace Trust");
  await ui.page
    .locator(".workspace-trust-buttons .monaco-button", { hasText: /^Trust/ })
    .first()
    .click();
  await until("moot to start", () => ui.status("moot is ready").isVisible());
});
