// Makes docs/images/vscode.png from the packaged extension: a debate of examples/checkout.py by scripted tools.
// It looks best with the fonts Inter and JetBrains Mono installed.
import * as fs from "node:fs";
import * as path from "node:path";
import { challenge, checkout, defence, lineOf, proposal } from "../test/rig/checkout.ts";
import { Session } from "../test/rig/session.ts";
import { Workbench } from "../test/rig/workbench.ts";
import { World } from "../test/rig/world.ts";
import { repositoryRoot } from "./paths.ts";

const fontconfig = `<fontconfig>
  <match target="pattern">
    <test name="family" qual="any"><string>system-ui</string></test>
    <edit name="family" mode="assign_replace" binding="strong"><string>Inter</string></edit>
  </match>
  <alias binding="strong"><family>sans</family><prefer><family>Inter</family></prefer></alias>
  <alias binding="strong"><family>sans-serif</family><prefer><family>Inter</family></prefer></alias>
</fontconfig>`;

const settings = {
  "editor.fontFamily": "JetBrains Mono, monospace",
  "editor.fontSize": 13,
  "editor.lineHeight": 21,
  "editor.occurrencesHighlight": "off",
  "editor.stickyScroll.enabled": false,
  "breadcrumbs.enabled": false,
  "git.blame.statusBarItem.enabled": false,
  "window.commandCenter": false,
  "window.title": "${activeEditorShort} - ${rootName}",
  "workbench.layoutControl.enabled": false,
};

const world = new World("shop", ["alpha", "beta"]);
const session = new Session(world);
try {
  world.write("checkout.py", checkout);
  world.write("../home/.config/fontconfig/fonts.conf", fontconfig);
  world.commit();
  world.script({
    propose: { say: proposal },
    challenge: { say: challenge },
    defend: { say: defence, pauseAfter: "That was a guess about" },
  });
  const view = { viewport: { width: 1280, height: 860 }, deviceScaleFactor: 1.5, colorScheme: "dark" } as const;
  const ui = new Workbench(await session.open({ settings, view }));
  await ui.status("moot is ready").waitFor();
  await ui.openFile("checkout.py");
  await ui.selectLines(lineOf("def coupon_percent"), lineOf("return total if"));
  await ui.codeAction("Debate this code");
  await (await ui.webview("transcript")).getByText("That was a guess about").waitFor();

  await widenSideBar(ui, 440);
  await ui.row(/SQL injection/).click();
  await ui.position(`Ln ${lineOf("SELECT percent")},`).waitFor();
  await ui.page.mouse.move(900, 18);
  await ui.press("Control+k", "Control+i");
  await ui.page.locator(".monaco-hover:visible", { hasText: "upholds it" }).waitFor();

  const picture = path.join(repositoryRoot, "docs", "images", "vscode.png");
  fs.mkdirSync(path.dirname(picture), { recursive: true });
  await ui.page.screenshot({ path: picture });
} finally {
  await session.close();
  world.remove();
}

async function widenSideBar({ page }: Workbench, right: number): Promise<void> {
  const bar = await page.locator(".part.sidebar").boundingBox();
  if (!bar) throw new Error("The side bar is not open.");
  await page.mouse.move(bar.x + bar.width, 300);
  await page.mouse.down();
  await page.mouse.move(right, 300, { steps: 3 });
  await page.mouse.up();
}
