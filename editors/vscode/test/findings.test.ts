// The whole loop of a review in real VS Code, with scripted tools, until only what nobody dealt with is left.
import assert from "node:assert/strict";
import { journeysIn } from "./rig/journeys.ts";
import { until } from "./rig/workbench.ts";
import { World } from "./rig/world.ts";

const shop = `import math


def first(items):
    return items[1]


def mean(items):
    total = sum(items)
    return total / len(items)


def rounded(price):
    return math.floor(price)


def is_free(price):
    return price is 0


def tax(price):
    return price * 0.19
`;
const guarded = shop.replace("    total =", "    if not items:\n        return 0\n    total =");

const claim = (title: string, quote: string) => ({ severity: "high", title, file: "shop.py", quote });
const reply = (...findings: object[]) => ({ say: { summary: "Read it.", findings } });

const world = new World("shop", ["ann", "bob"]);
world.write("README.md", "A shop.\n");
world.commit();
world.git("switch", "--create", "work");
world.write("shop.py", shop);
const journey = journeysIn(world, {});

journey("after fixes, a dismissal, a commit, a rename and a restart, a review lists what is left", async (ui) => {
  const { page } = ui;
  const squiggles = (count: number) =>
    until(`${count} squiggles`, async () => (await ui.editor.locator(".squiggly-warning").count()) === count);
  const goToFinding = async (title: RegExp, line: number) => {
    await ui.row(title).click();
    await ui.position(`Ln ${line},`).waitFor();
    await ui.editor.and(page.locator(".focused")).waitFor();
  };

  world.script({
    "ann.analyze": reply(
      claim("Takes the second item", "items[1]"),
      claim("Divides by zero", "total / len(items)"),
      claim("Rounds down", "math.floor(price)"),
      claim("Compares by identity", "price is 0"),
      claim("Fixed tax rate", "0.19"),
    ),
    "bob.analyze": reply(claim("Crashes on an empty list", "total = sum(items)")),
    "ann.examine": reply(),
    "bob.examine": { say: { verdicts: [{ id: "F2", verdict: "uphold", sameAs: "F6" }] } },
    fix: { say: "Guarded it.", write: { "shop.py": guarded } },
  });
  await ui.status("moot is ready").waitFor();
  await ui.openFile("shop.py");
  await ui.command("moot: Review Uncommitted Changes");
  await ui.row(/^Review.*uncommitted.*, done$/).waitFor();
  await ui.row(/Divides by zero.*confirmed/s).waitFor();
  await squiggles(5);
  await ui.screenshot("five findings");

  await goToFinding(/Divides by zero/, 10);
  await ui.codeAction("Fix F2 with an agent");
  await ui.answer("Change", "Apply");
  await until("the fix to be saved", () => world.read("shop.py") === guarded);
  await squiggles(4);
  await ui.row(/^Fixed 1/).waitFor();

  await goToFinding(/Takes the second item/, 5);
  await ui.press("End", "Backspace", "Backspace", "Backspace");
  await page.keyboard.insertText(".pop(0)");
  await squiggles(3);
  await ui.row(/Takes the second item/).waitFor({ state: "detached" });
  await ui.press("Control+s");
  await until("the edit to be saved", () => world.read("shop.py")?.includes("items.pop(0)"));

  await goToFinding(/Rounds down/, 16);
  await ui.codeAction("Dismiss F3");
  await ui.question("Reason");
  await ui.type("It is meant to.");
  await ui.press("Enter");
  await squiggles(2);

  await ui.command("View: Close All Editors");
  world.commit("Add a shop");
  world.git("mv", "shop.py", "store.py");
  world.commit("Rename it");
  const [server] = world.processes("bin/moot lsp");
  await page.reload();
  await ui.status("moot is ready").waitFor();
  await ui.openFile("store.py");
  await squiggles(2);
  assert.ok(world.processes("bin/moot lsp").some((id) => id !== server));

  world.script({ analyze: reply(), examine: reply() });
  await ui.command("moot: Review Commits…");
  await ui.quickInput.getByText("One commit, or a range").waitFor();
  await ui.type("main..work");
  await ui.press("Enter");
  await ui.row(/^Review.*main\.\.work.*, done$/).waitFor();
  await ui.row(/Compares by identity/).waitFor();
  await ui.row(/Fixed tax rate/).waitFor();
  assert.equal(await ui.row(/Takes the second|Divides by zero|Crashes on|Rounds down/).count(), 0);
  await squiggles(2);
  await (await ui.webview("transcript")).getByText("Coverage:").waitFor();
  await ui.screenshot("two findings left");

  await ui.command("moot: Restore a Dismissed Finding");
  await ui.question("Restore");
  await ui.quickInput.getByText("It is meant to.").waitFor();
  await ui.screenshot("restore");
  await ui.choose("Rounds down");
  await ui.row(/Rounds down/).waitFor();
});

journey("findings are walked, a dismissal is undone, and several are fixed at once", async (ui) => {
  await ui.openFile("store.py");
  await ui.goTo(17);
  await ui.press("Alt+m", "n");
  await ui.position("Ln 20,").waitFor();
  await ui.page.locator(".monaco-hover:visible", { hasText: "Compares by identity" }).waitFor();
  await ui.screenshot("next finding");
  await ui.press("Alt+m", "b");
  await ui.position("Ln 16,").waitFor();

  const rate = ui.row(/Fixed tax rate/);
  await rate.getByText("store.py").waitFor();
  await rate.hover();
  await rate.getByRole("button", { name: "Dismiss Findings" }).click();
  await ui.question("Reason");
  await ui.press("Enter");
  await rate.waitFor({ state: "detached" });
  await ui.screenshot("dismissed");
  await ui.toast("Dismissed").getByRole("button", { name: "Undo" }).first().click();
  await rate.waitFor();

  const mend = (old: string, text: string) => {
    world.script({ fix: { say: "Done.", write: { "store.py": world.read("store.py")?.replace(old, text) ?? "" } } });
  };
  mend("price is 0", "price == 0");
  await ui.command("moot: Fix Findings with an Agent…");
  await ui.answer("Findings", "Compares by identity");
  await ui.choose("Fixed tax rate");
  await ui.quickInput.getByText("2 Selected").waitFor();
  await ui.screenshot("fix several");
  await ui.quickInput.getByRole("button", { name: "OK" }).click();
  await ui.question("Change");
  mend(
    "price is 0\n\n\ndef tax(price):\n    return price * 0.19",
    "price == 0\n\n\ndef tax(price):\n    return price * RATE",
  );
  await ui.choose(/^Apply$/);
  await until("the second call", () => world.calls().length === 1);
  await ui.answer("Change", /^Apply$/);
  await ui.row(/^Fix, done$/).waitFor();
  await ui.row(/^Fixed \d/).click();
  await ui.row(/Fixed tax rate.*fixed/s).waitFor();
  await ui.screenshot("fixed findings");
});
