// usage: node run.mjs BROWSER PROGRAMS [PATTERN [PICTURES]]
// Runs the page's tests, or those whose names match, in chromium or firefox-esr. PROGRAMS is the
// folder of the built programs. The layout test leaves a picture of every view in PICTURES.

import assert from "node:assert/strict";
import { launch, startGame, User } from "./driver.mjs";
import * as editing from "./editing.mjs";
import * as finding from "./finding.mjs";
import * as layout from "./layout.mjs";
import * as time from "./time.mjs";

const pattern = new RegExp(process.argv[4] ?? "");
const browser = await launch();
const page = await browser.newPage();
const surprises = [];
page.on("pageerror", (error) => surprises.push(error));
page.on("dialog", (dialog) => surprises.push(dialog.message()));

for (const [name, test] of Object.entries({ ...editing, ...finding, ...time, ...layout })) {
  if (!pattern.test(name)) continue;
  const games = [];
  /** Starts a game, by default the tests' own, and opens its page. */
  const open = async (program = "page_game", ...args) => {
    games.push(await startGame(program, ...args));
    await page.goto(games.at(-1).address.href);
    return games.at(-1);
  };
  const began = Date.now();
  try {
    await page.setViewport({ width: 1280, height: 800 });
    await test(new User(page), open);
    assert.deepEqual(surprises.splice(0), []);
    console.log(`ok ${name}, ${Date.now() - began} ms`);
  } catch (error) {
    console.error(`FAILED ${name}`, error, surprises.splice(0));
    process.exitCode = 1;
  }
  for (const game of games) game.child.kill("SIGKILL");
}
await browser.close();
