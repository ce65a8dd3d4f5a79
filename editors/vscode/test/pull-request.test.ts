// Reviews of a branch and of a pull request in real VS Code, with scripted tools and a mock of GitHub.
import assert from "node:assert/strict";
import * as http from "node:http";
import type { AddressInfo } from "node:net";
import { after } from "node:test";
import { journeysIn } from "./rig/journeys.ts";
import type { Workbench } from "./rig/workbench.ts";
import { World } from "./rig/world.ts";

const world = new World("shop", ["ann", "bob"]);
const commit = (branch: string, file: string, text: string) => {
  world.git("switch", "--quiet", "--force-create", branch, ...(branch === "main" ? [] : ["main"]));
  world.write(file, text);
  world.commit();
  return { ref: branch, sha: world.read(`.git/refs/heads/${branch}`)?.trim() };
};
const base = commit("main", "README.md", "A shop.\n");
const head = commit("topic", "theirs.py", "THEIRS = 1\n");
commit("work", "mine.py", "MINE = 1 / 0\n");

const methods = new Set<string | undefined>();
const forge = http.createServer((request, response) => {
  methods.add(request.method);
  const pull = { number: 12, title: "Their change", state: "open", base, head };
  response.end(JSON.stringify(request.url?.endsWith("/pulls/12") ? pull : []));
});
await new Promise<void>((listening) => forge.listen(0, "127.0.0.1", listening));
after(() => forge.close());
world.env.GITHUB_API_URL = `http://127.0.0.1:${(forge.address() as AddressInfo).port}`;
world.env.GITHUB_REPOSITORY = "shop/cart";
const journey = journeysIn(world, {}, (ui) => ui.status("moot is ready").waitFor());

/** Returns what the tools were sent. */
async function review(ui: Workbench, what: string, typed: string, done: RegExp): Promise<string> {
  const findings = [{ severity: "high", title: "Divides by zero", file: "mine.py", quote: "1 / 0" }];
  const reply = { say: { summary: "Read it.", findings: what === "Branch" ? findings : [] } };
  world.script({ analyze: reply, examine: reply });
  await ui.command(`moot: Review ${what}…`);
  await ui.quickInput.locator(".quick-input-title", { hasText: `Review ${what}` }).waitFor();
  await ui.type(typed);
  await ui.press("Enter");
  if (what === "Pull Request") {
    await ui.answer("Tools", "bob");
    await ui.quickInput.getByText("1 Selected").waitFor();
    await ui.screenshot("tools for a pull request");
    await ui.quickInput.getByRole("button", { name: "OK" }).click();
  }
  await ui.row(done).waitFor();
  await (await ui.webview("transcript")).getByText("Coverage: 1 file reviewed").waitFor();
  await ui.screenshot(`review ${what}`);
  return JSON.stringify(world.calls());
}

journey("a branch is reviewed against its base", async (ui) => {
  assert.match(await review(ui, "Branch", "main", /^Review.*main.*, done$/), /\+\| MINE/);
  await ui.row(/Divides by zero.*new/s).waitFor();
});

journey("a pull request is reviewed by its number, and nothing is posted", async (ui) => {
  const sent = await review(ui, "Pull Request", "#12", /^Review.*12.*, done$/);
  assert.ok(sent.includes("+| THEIRS") && !sent.includes("MINE") && !sent.includes('"ann"'));
  assert.deepEqual([...methods], ["GET"]);
});
