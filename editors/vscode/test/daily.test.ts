// Two folders, a terminal beside the editor, a reload and the planning workflows, in real VS Code with scripted tools.
import assert from "node:assert/strict";
import * as path from "node:path";
import { journeysIn } from "./rig/journeys.ts";
import { until, type Workbench } from "./rig/workbench.ts";
import { World } from "./rig/world.ts";

const world = new World("one", ["ann", "bob"]);
world.write("same.py", "in_one = 1\n");
world.write("test_rates.py", "RATE = 1\n");
world.write("logo.png", "PNG\0\0");
world.commit();
world.write("../two/same.py", "in_two = 2\n");
world.write("../both.code-workspace", JSON.stringify({ folders: [{ path: "one" }, { path: "two" }] }));
const query = { workspace: path.join(world.folder, "both.code-workspace") };
const journey = journeysIn(world, { query }, (ui) => ui.status("moot is ready").waitFor());

const fine = { say: { summary: "Nothing is wrong.", findings: [] } };
const prompts = () => world.calls().map(({ prompt }) => prompt);

async function write(ui: Workbench, task: string): Promise<void> {
  await ui.openFile("test_rates.py");
  await ui.press("Alt+m", "e");
  await ui.question("Task");
  await ui.type(task);
  await ui.press("Enter");
}

journey("the Explorer's menu takes files from two folders, and skips a binary one", async (ui) => {
  world.script({ analyze: fine });
  const file = (name: string) => ui.page.locator(".explorer-folders-view").getByRole("treeitem", { name });
  await ui.explorerMenu([file("test_rates.py"), file("same.py").last(), file("logo.png")], "Analyze");
  await ui.row(/^Analyze: .*, done$/).waitFor();
  await ui.toast("Skipped: logo.png").waitFor();
  await ui.screenshot("explorer run");
  assert.ok(prompts().every((it) => it.includes("in_two") && it.includes("RATE = 1") && !it.includes("in_one")));
  await ui.command("View: Close All Editors");
  await ui.command("Notifications: Clear All Notifications");
});

journey("a task survives Ctrl+P, and Enter sends it as it was typed", async (ui) => {
  world.script({ write: { say: "Nothing to do." } });
  await ui.openFile("test_rates.py");
  await ui.press("Alt+m", "e");
  await ui.question("Task");
  await ui.type("Mark it with @test");
  await ui.option("test_rates.py").waitFor();
  await ui.press("Control+p");
  await ui.invitation.waitFor();
  await ui.press("Escape");
  await ui.invitation.click();
  await until("the task to be back", async () => (await ui.typed()) === "Mark it with @test");
  await ui.invitation.waitFor({ state: "detached" });
  await ui.accept("Send as typed");
  await ui.row(/^Write: .*, done$/).waitFor();
  assert.match(prompts().join(), /Mark it with @test\n/);
});

journey("a question does not catch an Enter for the terminal, and a change is revised", async (ui) => {
  await ui.command("Terminal: Create New Terminal");
  await ui.accept(/^one$/);
  const terminal = ui.page.locator(".xterm-rows");
  await terminal.filter({ hasText: /[#$] / }).waitFor();
  const account = "The rate is 2 now. A new file says why, since the number is not obvious from the code.";
  world.script({
    write: { say: account, pauseAfter: "The", write: { "test_rates.py": "RATE = 2\n", "WHY.md": "Because.\n" } },
    revise: { say: "Three.", write: { "test_rates.py": "RATE = 3\n" } },
  });
  await write(ui, "Raise the rate");
  await until("the call", () => world.calls().length === 1);
  await ui.page.locator(".xterm-screen").click();
  await ui.page.keyboard.type("echo $((6 * 7))");
  world.release("write");
  await ui.invitation.waitFor();
  await (await ui.webview("report")).getByText("A new file says why").waitFor();
  await ui.press("Enter");
  await terminal.filter({ hasText: /42/ }).waitFor();
  await ui.screenshot("question beside the terminal");
  assert.equal(world.read("WHY.md"), undefined);

  await ui.answer("Change", "Revise");
  await ui.question("Revise");
  await ui.type("Make it three");
  await ui.press("Enter");
  await until("the revision", () => world.calls().length === 2);
  await ui.answer("Change", "Discard");
  await ui.status("moot is ready").waitFor();
  await ui.invitation.waitFor({ state: "detached" });
  await ui.command("Terminal: Kill All Terminals");
  await ui.command("View: Close All Editors");
});

journey("a kept change is picked from a list, and an undo in one file says what is left", async (ui) => {
  await ui.openFile("test_rates.py");
  await ui.command("moot: Apply Kept Changes…");
  await ui.question("Kept changes");
  await ui.screenshot("kept changes");
  await ui.choose("Revised: Make it three");
  await ui.answer("Change", /^Apply$/);
  await ui.row(/^Apply, done$/).waitFor();
  assert.deepEqual([world.read("test_rates.py"), world.read("WHY.md")], ["RATE = 3\n", "Because.\n"]);

  // Once the other file has been typed in, VS Code undoes the change in this file alone.
  await ui.page.getByRole("tab", { name: "WHY.md" }).click();
  await ui.page.locator('.monaco-editor.focused[data-uri$="/WHY.md"]').waitFor();
  await ui.page.keyboard.insertText("Mine. ");
  await ui.openFile("test_rates.py");
  await ui.press("Control+z");
  await ui.toast("still in WHY.md").waitFor();
  await ui.screenshot("half undone");
  await ui.command("File: Save All Files");
  await ui.command("Notifications: Clear All Notifications");
});

journey("after a reload, runs from here and from a terminal are back, and Resume lists the failed one", async (ui) => {
  world.script({ analyze: fine, challenge: { fail: "out of credit" } });
  assert.throws(() => world.moot("challenge", "From a terminal"), { status: 1 });
  await ui.row(/^Challenge: From a terminal, failed$/).waitFor();
  await ui.press("Alt+m", "q");
  await ui.question("Task");
  await ui.press("Escape");
  await ui.status("moot is ready").waitFor();

  await ui.page.reload();
  await ui.status("moot is ready").waitFor();
  await (await ui.webview("transcript")).getByText("out of credit").first().waitFor();
  await ui.row("Challenge, bob, failed").waitFor();
  const analysis = ui.row(/^Analyze: .*, done$/);
  await analysis.hover();
  await analysis.getByRole("button", { name: "Show Report" }).click();
  await (await ui.webview("report")).getByText("Nothing is wrong.").first().waitFor();
  await ui.screenshot("after a reload");

  world.script({ challenge: fine });
  await ui.command("moot: Resume Run");
  await ui.question("Resume");
  await ui.screenshot("resume");
  assert.equal(await ui.quickInput.locator(".monaco-list-row").count(), 1);
  await ui.choose("From a terminal");
  await ui.row(/^Challenge: From a terminal, done$/).waitFor();
  await ui.row(/^Challenge: From a terminal, failed$/).waitFor({ state: "detached" });
  await (await ui.webview("transcript")).getByText("Coverage:").waitFor();
  assert.equal(world.calls().length, 1);
});

journey("discuss asks its open questions, and a plan with several tools keeps its solutions", async (ui) => {
  const solutions = { say: { solutions: [{ name: "A table", approach: "Keep the rates in a table." }] } };
  const tasks = [
    { id: "T1", title: "Add the table", acceptance: ["It has every rate"] },
    { id: "T2", title: "Check it", acceptance: ["It is right"], depends_on: ["T1"] },
  ];
  world.script({
    draft: { say: "A draft." },
    critique: { say: "A critique." },
    synthesize: { say: { contentions: [], plan: "Cache the rates.", open_questions: ["May a rate be a day old?"] } },
    propose: solutions,
    merge: solutions,
    "cross-check": { say: { preferred: "S1" } },
    plan: { say: { summary: "Move the rates.", complexity: "Low", tasks } },
    execute: { say: "Done.", write: { "table.py": "RATES = {}\n" } },
  });
  const begin = async (command: string) => {
    await ui.command(command);
    await ui.question("Task");
    await ui.type("Make the rates faster");
    await ui.press("Enter");
  };
  await begin("moot: Discuss…");
  await ui.question("Open question");
  await ui.type("An hour at most");
  await ui.screenshot("open question");
  await ui.press("Enter");
  await ui.answer("Discussion", "Continue");
  await until("round two", () => world.calls().length === 6);
  assert.match(prompts()[3] ?? "", /a day old\? Answer: An hour at most/);
  await ui.answer("Discussion", "Conclude");
  await ui.row(/^Discuss: .*, done$/).waitFor();

  await begin("moot: Plan with Several Tools…");
  await ui.answer("Solution", "A table");
  await ui.answer("Plan", "Allow");
  await ui.answer("Execution", "bob");
  await ui.answer("Review", "Skip");
  await ui.answer("Change", /^Apply$/);
  await ui.row(/^Multi-plan: .*, done$/).waitFor();
  await ui.command("moot: Show Report");
  const report = await ui.webview("report");
  await report.getByText("Add the table").first().waitFor();
  await report.getByText("Keep the rates in a table.").waitFor();
  await ui.screenshot("multi-plan");
});

journey("text that is no file is refused, and nothing is sent in its place", async (ui) => {
  world.script({ analyze: fine });
  await ui.command("Notifications: Clear All Notifications");
  await ui.command("Preferences: Open Default Keyboard Shortcuts (JSON)");
  await ui.page.locator('.monaco-editor.focused[data-uri^="vscode:"]').waitFor();
  await ui.press("Alt+m", "a");
  await ui.toast("is not a file on disk").waitFor();
  await ui.screenshot("no file");
  assert.deepEqual(prompts(), []);
});

journey("a list with entries in two folders asks for the folder", async (ui) => {
  world.script({ analyze: { fail: "Out of credit." } });
  for (const folder of [".", "../two"]) {
    assert.throws(() => world.moot("analyze", `Failed in ${folder}`, "--yes", "--cd", folder));
  }
  await ui.command("moot: Resume Run");
  await ui.question("Folder");
  await ui.screenshot("which folder");
  await ui.choose(/^two$/);
  await ui.question("Resume");
  world.script({ analyze: fine });
  await ui.choose("Failed in ../two");
  await ui.row(/Failed in \.\.\/two.*, done$/).waitFor();
});
