import * as path from "node:path";
import { setTimeout } from "node:timers/promises";
import type { Locator, Page } from "playwright-core";
import { extensionRoot } from "../../scripts/paths.ts";
import { deadlineMs } from "./session.ts";

/** What a user can do and see in VS Code. Each step acts once, after the event that makes it safe. */
export class Workbench {
  readonly page: Page;
  readonly quickInput: Locator;
  readonly editor: Locator;
  /** The link in the toast of a question that waits. */
  readonly invitation: Locator;
  private readonly inputBox: Locator;

  constructor(page: Page) {
    this.page = page;
    this.quickInput = page.locator(".quick-input-widget:visible");
    this.invitation = page.locator(".notification-toast a", { hasText: exactly("Answer") });
    this.inputBox = this.quickInput.locator(".quick-input-box input");
    this.editor = page.locator(".editor-group-container").first().locator(".editor-instance > .monaco-editor");
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  async command(title: string): Promise<void> {
    await this.quickOpen(`>${title}`, exactly(title));
  }

  async openFile(name: string): Promise<void> {
    await this.quickOpen(name, exactly(name));
    await this.page.locator(`.monaco-editor.focused[data-uri$="/${name}"]`).waitFor();
  }

  /** Right-clicks the last of these rows of the Explorer, with all of them picked, and takes an entry of moot's menu. */
  async explorerMenu(rows: Locator[], entry: string): Promise<void> {
    for (const row of rows) await row.click({ modifiers: row === rows[0] ? [] : ["Control"] });
    await rows.at(-1)?.click({ button: "right" });
    await this.page.getByRole("menuitem", { name: "moot", exact: true }).hover();
    const item = this.page.getByRole("menuitem", { name: entry });
    await item.hover();
    await this.screenshot("explorer menu");
    await this.press("Enter");
  }

  async revert(): Promise<void> {
    await this.command("File: Revert File");
    await this.page.locator(".tab.dirty").waitFor({ state: "detached" });
  }

  async goTo(line: number): Promise<void> {
    await this.quickOpen(`:${line}:1`, new RegExp(`line ${line}\\b`));
    await this.position(`Ln ${line}, Col 1`).waitFor();
  }

  /** The status bar's word on the cursor and the selection. */
  position(text: string): Locator {
    return this.page.locator(".statusbar-item", { hasText: text });
  }

  /** Selects in one step, and leaves the cursor on the first line. */
  async selectLines(first: number, last: number): Promise<void> {
    await this.goTo(last);
    await this.press("End", "Control+k", "Control+b");
    await this.editor.locator(".selection-anchor").waitFor({ state: "attached" });
    await this.goTo(first);
    await this.press("Control+k", "Control+k");
    await this.position(" selected)").waitFor();
  }

  /** Opens the light bulb and chooses an action. Until the bulb has come to the cursor it stands for an earlier selection. */
  async codeAction(title: string): Promise<void> {
    const bulb = this.editor.locator(".lightBulbWidget:visible, [class*=codicon-gutter-lightbulb]").first();
    const cursor = this.editor.locator(".cursors-layer .cursor").first();
    const boxes = (locator: Locator): Promise<DOMRect[]> =>
      locator.evaluateAll((all) => all.map((element) => element.getBoundingClientRect().toJSON() as DOMRect));
    await until("the light bulb to come to the cursor", async () => {
      const [[bulbBox], [cursorBox]] = await Promise.all([boxes(bulb), boxes(cursor)]);
      // Where the line has no room for the bulb, it takes the next or the one before.
      return bulbBox && cursorBox && Math.abs(bulbBox.y - cursorBox.y) < 1.5 * cursorBox.height;
    });
    await bulb.click();
    const row = this.page.locator(".action-widget:visible .monaco-list-row.action", { hasText: title }).first();
    // The menu ignores the mouse until it has moved.
    await row.hover({ force: true });
    await row.click();
  }

  /** Waits for one of moot's questions. If a toast offers it instead, this opens it from the status bar. */
  async question(header: string): Promise<void> {
    const title = this.quickInput.locator(".quick-input-title", { hasText: exactly(`moot: ${header}`) });
    await title.or(this.invitation).first().waitFor();
    if (!(await title.isVisible())) await this.status("waiting for your answer").click();
    await title.waitFor();
    // VS Code keeps a toast for a moment, and it must not pass for that of the next question.
    await this.invitation.waitFor({ state: "detached" });
  }

  /** All at once, so that no suggestion for a part of it is shown. */
  async type(text: string): Promise<void> {
    await this.inputBox.fill(text);
  }

  typed(): Promise<string> {
    return this.inputBox.inputValue();
  }

  option(label: string | RegExp): Locator {
    const name = this.page.locator(".label-name", { hasText: label });
    return this.quickInput.locator(".monaco-list-row", { has: name }).first();
  }

  /** Presses Enter once `label` is the option in focus. A list that is still filling would drop a click. */
  async accept(label: string | RegExp): Promise<void> {
    await this.option(label).and(this.page.locator(".focused")).waitFor();
    await this.inputBox.press("Enter");
  }

  async choose(label: string | RegExp): Promise<void> {
    await this.option(label).click();
  }

  async answer(header: string, label: string | RegExp): Promise<void> {
    await this.question(header);
    await this.choose(label);
  }

  status(label: string): Locator {
    return this.page.locator(`.statusbar-item[id^="moot."] a[aria-label*="${label}"]`);
  }

  toast(text: string | RegExp): Locator {
    return this.page.locator(".notification-toast", { hasText: text });
  }

  /** A row of one of the side views, by what a screen reader says of it. */
  row(name: string | RegExp): Locator {
    return this.page.locator(".sidebar").getByRole("treeitem", { name }).first();
  }

  /** The content of the transcript's or a report's webview. */
  async webview(kind: "transcript" | "report"): Promise<Locator> {
    return until(`the ${kind}`, async () => {
      for (const frame of this.page.frames()) {
        const main = frame.locator(`main.${kind}`);
        if (await main.count().catch(() => 0)) return main;
      }
      return undefined;
    });
  }

  async screenshot(name: string): Promise<void> {
    await this.page.screenshot({ path: path.join(extensionRoot, "test-results", `${name}.png`) });
  }

  private async quickOpen(text: string, label: RegExp): Promise<void> {
    await this.press("F1");
    await this.quickInput.getByPlaceholder("Type the name of a command").fill(text);
    await this.accept(label);
  }
}

function exactly(text: string): RegExp {
  return new RegExp(`^${text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")}$`);
}

/** Polls until `probe` gives something. */
export async function until<T>(what: string, probe: () => T | Promise<T>): Promise<NonNullable<T>> {
  const deadline = Date.now() + deadlineMs;
  while (Date.now() < deadline) {
    const found = await probe();
    if (found) return found;
    await setTimeout(100);
  }
  throw new Error(`Gave up waiting for ${what}.`);
}
