import { after, before, test } from "node:test";
import { Session, type Opening } from "./session.ts";
import { Workbench } from "./workbench.ts";
import type { World } from "./world.ts";

type Steps = (ui: Workbench) => Promise<void>;

/** Starting the editor is the slow part, so the journeys of a file share one. `first` runs before each. */
export function journeysIn(world: World, opening: Opening, first?: Steps): (name: string, steps: Steps) => void {
  const session = new Session(world);
  let ui: Workbench;
  let broken = false;
  before(async () => {
    ui = new Workbench(
      await session.open({ view: { viewport: { width: 1280, height: 900 }, colorScheme: "light" }, ...opening }),
    );
  });
  after(async () => {
    await session.close();
    world.remove();
  });
  return (name, steps) => {
    void test(name, async (context) => {
      if (broken) {
        context.skip("an earlier journey left the editor in an unknown state");
        return;
      }
      try {
        await first?.(ui);
        await steps(ui);
      } catch (error) {
        broken = true;
        await ui.screenshot(`failed ${name}`);
        session.keepLogs();
        throw error;
      }
    });
  };
}
