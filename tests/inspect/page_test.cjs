// usage: node page_test.cjs SWARM INLAY [FOLDER]
// Drives the page in Chromium against a running game. With a FOLDER, it leaves a picture of every
// view there, light and dark.
const assert = require("node:assert/strict");
const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const [swarm, inlay, pictures] = process.argv.slice(2);
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "inlay-page-"));
const started = [];
process.on("exit", () => {
  for (const child of started) child.kill();
  fs.rmSync(scratch, { recursive: true, force: true });
});

function findBrowser() {
  const folders = process.env.PATH.split(path.delimiter);
  const executablePath = folders.map((folder) => path.join(folder, "chromium")).find(fs.existsSync);
  try {
    if (executablePath) return { executablePath, chromium: require("playwright-core").chromium };
  } catch (error) {
    if (error.code !== "MODULE_NOT_FOUND") throw error;
  }
  console.log("Skipped: it needs chromium and playwright-core");
  process.exit(77);
}

async function serve(program, ...args) {
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "inherit"] });
  started.push(child);
  child.printed = "";
  child.stdout.on("data", (text) => (child.printed += text));
  await until("an address", () => child.printed.includes("\n"));
  return { child, address: child.printed.match(/http:\S+/)[0] };
}

async function until(what, holds) {
  for (const end = Date.now() + 30_000; !(await holds()); ) {
    assert.ok(Date.now() < end, `waited in vain for ${what}`);
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}

const shownTick = async (page) => Number((await page.textContent("#moment")).match(/tick ([\d,]+)/)?.[1].replaceAll(",", ""));
const field = (page, label) => page.getByLabel(label, { exact: true });
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

async function enter(page, label, text) {
  await field(page, label).fill(text);
  await field(page, label).press("Enter");
  await field(page, label).blur();
}

async function runSql(page, statement) {
  await page.getByRole("tab", { name: "SQL" }).click();
  await field(page, "SQL statement").fill(statement);
  await page.keyboard.press("Control+Enter");
}

async function findsAndEditsByKeyboard(page) {
  await page.locator(".row").first().waitFor();
  await page.keyboard.press("p");
  await page.getByRole("button", { name: "Resume", exact: true }).waitFor();
  await page.keyboard.press("/");
  await page.keyboard.type("player");
  await page.keyboard.press("Enter");
  await until("the player", async () => (await field(page, "Name").inputValue()) === "player");
  await enter(page, "Position.x", "far");
  await page.locator("#entity .error", { hasText: "far" }).waitFor();
  await enter(page, "Position.x", "321,5");
  await runSql(page, "SELECT x FROM Position JOIN entities ON id = entity WHERE name = 'player'");
  await page.getByRole("cell", { name: "321.5" }).waitFor();
  await runSql(page, "SELECT nothing_such FROM Position");
  await page.locator("#view .error", { hasText: "nothing_such" }).waitFor();
}

async function showsMarkupAsText(page) {
  const name = "<img src=x onerror=alert(1)>";
  await enter(page, "Name", name);
  await field(page, "Search").fill("<img");
  await page.getByRole("treeitem", { name }).waitFor();
  await runSql(page, "SELECT name FROM entities WHERE name LIKE '<%'");
  await page.getByRole("cell", { name }).waitFor();
  assert.equal(await page.locator("img").count(), 0);
  await enter(page, "Name", "player");
}

async function addsRemovesAndSpawns(page) {
  await field(page, "Search").fill("");
  await field(page, "Blueprint to spawn").selectOption("");
  await press(page, "Spawn");
  await until("the new entity", async () => (await field(page, "Name").inputValue()) === "");
  await field(page, "Component to add").selectOption("Position");
  await press(page, "Add");
  await press(page, "Remove Position");
  await field(page, "Position.x").waitFor({ state: "detached" });
  await press(page, "Destroy");
  await page.getByText("Select an entity").waitFor();
  await page.getByRole("tab", { name: "Map" }).click();
  await page.getByText("drawn. Click").waitFor();
  await page.locator("canvas.map").click();
  await field(page, "Position.x").waitFor();
}

async function stepsAndScrubs(page) {
  const paused = await shownTick(page);
  await press(page, "Step");
  await until("one tick", async () => (await shownTick(page)) === paused + 1);
  await page.locator("#slider").press("ArrowLeft");
  await until("the tick before", async () => (await shownTick(page)) === paused);
  await until("the past to be read-only", () => field(page, "Position.x").isDisabled());
  await press(page, "Back to the present");
  await page.getByRole("tab", { name: "Changes" }).click();
  await page.getByText(`changes from tick ${paused} to ${paused + 1}`).waitFor();
  await page.getByRole("cell", { name: "Position.x" }).first().waitFor();
  await press(page, "Resume");
  await until("the game to go on", async () => (await shownTick(page)) > paused + 30);
}

async function scrollsToTheEnd(page) {
  await page.locator("#tree").press("End");
  const last = page.locator(".row").last();
  await until("the last row", async () => (await last.getAttribute("aria-selected")) === "true");
  assert.ok((await page.locator(".row").count()) < 100);
}

async function visitsEveryView(page) {
  const signs = { Map: "drawn", SQL: "Run", Systems: "Waits for", Events: /event/i, Memory: "Block fill", Changes: "changes from", Resources: "Score" };
  for (const [name, sign] of Object.entries(signs)) {
    await page.getByRole("tab", { name }).click();
    await page.locator("#view").getByText(sign).first().waitFor();
    for (const colorScheme of pictures ? ["light", "dark"] : []) {
      await page.emulateMedia({ colorScheme });
      await page.waitForTimeout(1500);
      await page.screenshot({ path: path.join(pictures, `${name}-${colorScheme}.png`) });
    }
  }
}

async function opensItsOwnDownload(page) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Save")]);
  await download.saveAs(path.join(scratch, "world.inlay"));
  await page.goto((await serve(inlay, "view", path.join(scratch, "world.inlay"))).address);
  await page.getByText("read-only").waitFor();
  await field(page, "Search").fill("player");
  await page.getByRole("treeitem", { name: "player" }).click();
  assert.ok(await field(page, "Position.x").isDisabled());
}

async function main() {
  const { chromium, executablePath } = findBrowser();
  const replay = path.join(scratch, "game.replay");
  const game = await serve(swarm, "--headless", "--entities", "3000", "--inspect", "0", "--ticks", "20000", "--record", replay);
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"] });
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  const surprises = [];
  page.on("pageerror", (error) => surprises.push(error));
  page.on("dialog", (dialog) => surprises.push(dialog.message()));
  await page.goto(game.address);

  for (const step of [findsAndEditsByKeyboard, showsMarkupAsText, addsRemovesAndSpawns, scrollsToTheEnd, stepsAndScrubs, visitsEveryView, opensItsOwnDownload]) {
    console.log(step.name);
    await step(page);
  }
  await browser.close();
  assert.deepEqual(surprises, []);

  game.child.kill();
  await once(game.child, "close");
  const hashOf = (output) => String(output).match(/hash [0-9a-f]{16}/)[0];
  assert.equal(hashOf(execFileSync(swarm, ["--headless", "--replay", replay])), hashOf(game.child.printed));
}

main().then(
  () => process.exit(0),
  (error) => {
    console.error(error);
    process.exit(1);
  },
);
