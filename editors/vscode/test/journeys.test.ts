// A user's day in real VS Code, with the packaged extension, the real server and scripted tools.
import assert from "node:assert/strict";
import { challenge, checkout, defence, lineOf, proposal } from "./rig/checkout.ts";
import { journeysIn } from "./rig/journeys.ts";
import { until, type Workbench } from "./rig/workbench.ts";
import { World } from "./rig/world.ts";

const markup = "[run](command:workbench.action.closeFolder) ![pixel](https://example.invalid/p.png) <b>bold</b>";

const world = new World("My Shop é", ["ann", "bob"]);
world.write("checkout.py", checkout);
// If the extension took these from a workspace, no journey could pass.
const tools = { intruder: { type: "command", command: ["false"] } };
world.write(".vscode/settings.json", JSON.stringify({ "moot.path": "/bin/false", "moot.tools": tools }));
world.write("review.moot", "PURPOSE: Find what loses money\nMODE: analysis\nCONTEXT: @checkout.py @gone.py\n");
world.write(".moot/config.json", "{}");
world.commit();

const journey = journeysIn(world, { settings: { "moot.codeActions": ["debate", "plan"] } }, async (ui) => {
  await ui.status("moot is ready").waitFor();
  await ui.openFile("checkout.py");
});

const code = (ui: Workbench, text: string) => ui.editor.locator(".view-line", { hasText: text });

journey("a debate from the light bulb streams, squiggles, and its fix applies", async (ui) => {
  const verdicts = challenge.verdicts.map((verdict) => ({ ...verdict, reason: `${verdict.reason} ${markup}` }));
  world.script({
    propose: { say: proposal },
    challenge: { say: { ...challenge, verdicts }, pauseAfter: "Two of the three hold" },
    defend: { say: defence },
  });
  await ui.selectLines(lineOf("def coupon_percent"), lineOf("return total if"));
  await ui.codeAction("Debate this code");

  const transcript = await ui.webview("transcript");
  await transcript.locator("section.running", { hasText: /bob.*Two of the three hold/ }).waitFor();
  await transcript.locator("section.done", { hasText: /ann.*SQL injection/s }).waitFor();
  await ui.row("Challenge, bob, running").waitFor();
  await ui.row("Defend, ann, pending").waitFor();
  await ui.editor.locator(".squiggly-error").first().waitFor();
  assert.match(world.calls()[0]?.prompt ?? "", /def coupon_percent/);
  await ui.screenshot("debate streaming");

  world.release("challenge");
  await ui.row(/Debate: checkout.py.*done/).waitFor();
  // The defence's verdict redraws the list, which would drop a click.
  await ui.row(/An order of exactly.*confirmed/s).waitFor();
  await ui.row(/Only expired coupons.*confirmed/s).click();
  await ui.position(`Ln ${lineOf("date.fromisoformat")},`).waitFor();
  await ui.editor.and(ui.page.locator(".focused")).waitFor();
  await ui.press("Control+k", "Control+i");
  const hover = ui.page.locator(".monaco-hover:visible", { hasText: "bob upholds it" });
  await hover.waitFor();
  await ui.screenshot("debate hover");
  assert.equal(await hover.locator("img, b, a[data-href*=closeFolder]").count(), 0);
  await ui.press("Escape");

  await ui.codeAction("Apply the fix for F2");
  await code(ui, "date.fromisoformat(row[1]) < date.today()").waitFor();
  await ui.row(/Only expired coupons/).waitFor({ state: "detached" });
  assert.equal(world.read("checkout.py"), checkout);
  await ui.revert();

  await ui.command("moot: Show Report");
  const report = await ui.webview("report");
  for (const view of [transcript, report]) {
    await view.getByText(markup).first().waitFor();
    assert.equal(await view.locator("a, img, b").count(), 0);
  }
  await ui.screenshot("debate report");
  await ui.command("View: Close Editors in Other Groups");
});

const rounded = checkout.replace("int(item.price * 100)", "round(item.price * 100)");

journey("quick goes through its quick-picks to a diff, apply and undo, and loses no keystroke", async (ui) => {
  world.script({
    analyze: { say: { summary: "Prices are cut off and not rounded.", findings: [], verdicts: [] } },
    execute: {
      say: "Rounding now, with a test.",
      pauseAfter: "Rounding now",
      write: { "checkout.py": rounded, "test_checkout.py": "assert subtotal_cents([pen]) == 1999\n" },
    },
  });
  await ui.press("Alt+m", "q");
  await ui.question("Task");
  await ui.type("Fix the rounding of prices in @check");
  await ui.option("checkout.py").waitFor();
  await ui.screenshot("quick task");
  await ui.press("ArrowDown");
  await ui.accept("checkout.py");
  await until("the path", async () => (await ui.typed()).endsWith("@checkout.py "));
  await ui.press("Enter");

  await ui.answer("Tools", "bob");
  await ui.quickInput.getByText("2 Selected").waitFor();
  await ui.screenshot("quick tools");
  await ui.quickInput.getByRole("button", { name: "OK" }).click();
  await ui.answer("Mode", "parallel");
  await ui.question("Agent");
  await ui.screenshot("quick agent");
  await ui.choose("code-developer");
  await ui.answer("Confirm", "Start");
  await (await ui.webview("report")).getByText("cut off and not rounded").first().waitFor();
  await ui.screenshot("quick report");
  await ui.answer("Next", "Execute");
  assert.deepEqual(
    world
      .calls()
      .slice(0, 2)
      .map(({ tool }) => tool)
      .sort(),
    ["ann", "bob"],
  );

  await until("the writing call", () => world.calls().length === 3);
  await ui.goTo(lineOf("def subtotal_cents") - 1);
  await ui.page.keyboard.type("# typed");
  // The extension hears of the keys later. A hover goes the same way, so its answer shows that they have arrived.
  await ui.editor.getByText("SELECT percent").hover({ position: { x: 30, y: 5 } });
  await ui.page.locator(".monaco-hover:visible", { hasText: "bob upholds it" }).waitFor();
  world.release("execute");
  await ui.toast("Apply ann's change").waitFor();
  await ui.page.keyboard.type(" meanwhile");
  await code(ui, "# typed meanwhile").waitFor();

  await ui.answer("Change", "See the diff");
  const diff = ui.page.locator(".multiDiffEditor");
  await diff.locator(".view-line", { hasText: "round(item.price" }).first().waitFor();
  await diff.locator(".view-line", { hasText: "== 1999" }).first().waitFor();
  await ui.screenshot("quick diff");
  assert.equal(world.read("test_checkout.py"), undefined);

  await ui.answer("Change", /^Apply$/);
  await ui.row(/Quick.*done/).waitFor();
  await diff.waitFor({ state: "hidden" });
  await ui.openFile("checkout.py");
  await code(ui, "round(item.price").waitFor();
  await code(ui, "# typed meanwhile").waitFor();
  await ui.screenshot("quick applied");
  assert.match(world.read("test_checkout.py") ?? "", /1999/, "a file with no unsaved work is saved");
  assert.equal(world.read("checkout.py"), checkout, "a file with unsaved work is not");

  await ui.press("Control+z");
  await code(ui, "sum(int(item.price").waitFor();
  await code(ui, "# typed meanwhile").waitFor();
  await until("the new file to go", () => world.read("test_checkout.py") === undefined);
  await ui.openFile("checkout.py");
  await ui.revert();
  await ui.command("View: Close Editors in Other Groups");
});

journey("a lite plan asks, is read, is put aside, is allowed and is executed", async (ui) => {
  const tasks = [
    { id: "T1", title: "Add the tax rate", acceptance: ["The rate is a constant"] },
    { id: "T2", title: "Charge it", acceptance: ["Totals include tax"], depends_on: ["T1"] },
  ];
  world.script({
    explore: { say: { relevant_files: [], questions: [{ question: "Is shipping taxed?", options: ["Yes", "No"] }] } },
    plan: { say: { summary: "Add sales tax to the total.", complexity: "Low", tasks } },
    execute: { say: "Done.", write: { "checkout.py": checkout.replace("= 495", "= 495\nTAX_PERCENT = 20") } },
  });
  await ui.selectLines(lineOf("def total_cents"), lineOf("return total if"));
  await ui.codeAction("Plan a change");
  await ui.question("Task");
  await ui.type("Add sales tax to the total");
  await ui.press("Enter");
  await ui.answer("Question", /^No$/);

  await (await ui.webview("report")).getByText("Totals include tax").waitFor();
  await ui.question("Plan");
  await ui.screenshot("plan");
  await ui.press("Escape");
  await ui.quickInput.waitFor({ state: "hidden" });
  await ui.press("Alt+m", "Enter");
  await ui.choose("Allow");
  await ui.answer("Execution", "bob");
  await ui.answer("Review", "Skip");
  await ui.question("Change");
  await ui.screenshot("plan offer");
  assert.equal(world.read("checkout.py"), checkout);
  await ui.choose(/^Apply$/);
  await until("the change to be saved", () => world.read("checkout.py")?.includes("TAX_PERCENT"));
  const writers = world.calls().flatMap(({ tool, step }) => (step === "execute" ? [tool] : []));
  assert.deepEqual(writers, ["bob", "bob"]);

  await ui.command("moot: Undo Last Applied Changes");
  await ui.question("Undo");
  await ui.screenshot("undo");
  await ui.choose(/^Plan: /);
  await until("the change to be undone", () => world.read("checkout.py") === checkout);
  await ui.command("View: Close Editors in Other Groups");
});

journey("prompt files and the project's config are checked as they are edited", async (ui) => {
  await ui.openFile("review.moot");
  await ui.page.locator(".statusbar-item", { hasText: "moot prompt" }).waitFor();
  await ui.editor.locator(".squiggly-warning, .squiggly-error").first().waitFor();
  await ui.editor.locator(".codelens-decoration", { hasText: "Run" }).first().waitFor();
  await ui.screenshot("prompt file");

  world.write(".moot/config.json", '{\n\n"unknown": 1\n}');
  await ui.openFile("config.json");
  // VS Code's JSON server answers before it has loaded the schemas. This warning shows that it has.
  await ui.editor.locator(".squiggly-warning").first().waitFor();
  await ui.goTo(2);
  await ui.press("Control+Space");
  await ui.page.locator(".suggest-widget .monaco-list-row", { hasText: "codeActions" }).waitFor();
  await ui.press("Escape");
  world.write(".moot/config.json", "{}");
});

journey("cancelling a run stops its tool", async (ui) => {
  world.script({ analyze: { say: proposal, pauseAfter: "The coupon lookup" } });
  await ui.press("Alt+m", "c");
  await ui.row("Analyze, ann, running").waitFor();
  await ui.row("Challenge, bob, pending").waitFor();
  await until("the tool to start", () => world.calls().length > 0);
  assert.notDeepEqual(world.processes("scripted-tool"), []);
  const run = ui.row(/Challenge: .*running/);
  await run.hover();
  await run.getByRole("button", { name: "Cancel Run" }).click();
  await ui.row(/Challenge: .*cancelled/).waitFor();
  await until("the tool to end", () => world.processes("scripted-tool").length === 0);
  assert.equal(world.calls().length, 1);
});

journey("a failure is shown, and a tool's words in it are no link", async (ui) => {
  world.script({ analyze: { fail: `out of credit ${markup}` } });
  await ui.command("moot: Challenge");
  await ui.question("Failed step");
  await ui.quickInput.getByText("out of credit").first().waitFor();
  await ui.screenshot("failure question");
  assert.equal(await ui.quickInput.locator("a", { hasText: /^run$/ }).count(), 0);
  await ui.choose("Stop");
  await ui.row(/Challenge: .*failed/).waitFor();
  await ui
    .toast(/out of credit/)
    .first()
    .waitFor();
  await ui.screenshot("failure");
  assert.equal(await ui.page.locator(".notification-list-item-message a").count(), 0);
  assert.deepEqual(
    await ui
      .toast(/out of credit/)
      .locator(".monaco-button")
      .allTextContents(),
    ["Resume"],
  );
  await ui.command("Notifications: Clear All Notifications");
});

journey("a crashed server restarts with a message, and its run resumes", async (ui) => {
  world.script({ analyze: { say: proposal }, challenge: { say: challenge, pauseAfter: "Two of" } });
  await ui.command("moot: Challenge");
  await until("the second call", () => world.calls().length === 2);
  const servers = world.processes("bin/moot lsp");
  assert.equal(servers.length, 1);
  for (const server of servers) process.kill(server, "SIGKILL");

  await ui.toast("is being restarted").waitFor();
  await ui.status("moot is ready").waitFor();
  await ui.screenshot("crash");
  world.release("challenge");
  await ui.toast("The server stopped during").getByRole("button", { name: "Resume" }).click();
  await ui.row(/^Challenge: .*, done$/).waitFor();
  assert.deepEqual(
    world.calls().map(({ step }) => step),
    ["analyze", "challenge", "challenge"],
  );
});

journey("staged work and commits are reviewed, and a large review asks first", async (ui) => {
  const fine = { analyze: { say: { summary: "Nothing is wrong.", findings: [], verdicts: [] } } };
  const prompts = () => world.calls().map(({ prompt }) => prompt);
  const reviewCommits = async (name: string) => {
    await ui.command("moot: Review Commits…");
    await ui.quickInput.getByText("One commit, or a range").waitFor();
    await ui.type(name);
    await ui.press("Enter");
  };
  world.write("rates.py", "RATE = 1\n");
  world.commit("Add a rate");
  world.write("rates.py", "RATE = 2\n");
  world.git("add", "rates.py");
  world.write("rates.py", "RATE = 3\n");

  world.script(fine);
  await ui.command("moot: Review Staged Changes");
  await ui.row(/^Review.*staged.*, done$/).waitFor();
  assert.match(prompts().join(), /\+\| RATE = 2/);
  assert.doesNotMatch(prompts().join(), /RATE = 3/);

  world.script(fine);
  await reviewCommits("HEAD");
  await ui.row(/^Review.*commit HEAD.*, done$/).waitFor();
  assert.match(prompts().join(), /Add a rate.*\+\| RATE = 1/s);
  assert.doesNotMatch(prompts().join(), /RATE = [23]/);

  for (let file = 0; file < 7; file++) {
    const lines = Array.from({ length: 1000 }, (_, line) => `price_of_item_${file}_${line} = "${"9".repeat(12)}"\n`);
    world.write(`prices/part${file}.py`, lines.join(""));
  }
  world.commit("Add the prices");
  world.script(fine);
  await reviewCommits("HEAD~1..HEAD");
  await ui.question("Large review");
  await ui.screenshot("large review");
  assert.deepEqual(prompts(), []);
  await ui.choose("Start");
  await ui.row(/^Review.*commits HEAD~1\.\.HEAD.*, done$/).waitFor();
  assert.match(prompts().join(), /price_of_item_6_999 /);
  await ui.screenshot("reviews");
});

journey("source control reviews uncommitted work", async (ui) => {
  world.script({ analyze: { say: { summary: "The new rate is fine.", findings: [], verdicts: [] } } });
  world.write("checkout.py", checkout.replace("= 495", "= 595"));
  await ui.press("Control+Shift+g");
  const sideBar = ui.page.locator(".part.sidebar");
  await sideBar
    .getByRole("treeitem", { name: /checkout.py/ })
    .first()
    .hover();
  await sideBar.getByRole("button", { name: "Review Uncommitted Changes" }).first().click();
  await ui.row(/^Review.*uncommitted.*, done$/).waitFor();
  assert.match(world.calls()[0]?.prompt ?? "", /\+\| SHIPPING_CENTS = 595/);
});
