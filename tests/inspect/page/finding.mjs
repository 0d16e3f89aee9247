import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { labelled, programs, scratch, until } from "./driver.mjs";

/** Finds a dot by its colour in the legend, as the eye does. */
function locateDot(label) {
  const entry = [...document.querySelectorAll(".legend > span")].find((each) =>
    each.title.includes(label),
  );
  const canvas = document.getElementById("map");
  if (!entry || !canvas) return undefined;
  const colour = getComputedStyle(entry.firstChild).backgroundColor.match(/\d+/g).map(Number);
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const matches = (at) => colour.every((channel, i) => Math.abs(data[4 * at + i] - channel) <= 1);
  for (let at = 0; at < data.length / 4; ++at) {
    if (!matches(at) || !matches(at + 5) || !matches(at + 5 * canvas.width)) continue;
    const box = canvas.getBoundingClientRect();
    return [box.x + (at % canvas.width) + 5, box.y + Math.floor(at / canvas.width) + 5];
  }
}

export async function selectsTheDotThatWasDrawn(user, open) {
  await open("swarm", "--headless", "--entities", "100000", "--inspect", "0", "--ticks", "20000");
  for (const rare of ["Gem", "Hive"])
    await until(`the ${rare}`, () => user.page.evaluate(locateDot, rare));
  await user.page.evaluate(`window.locateDot = ${locateDot}`);
  // The map may be drawn again between looking and pressing, and such a click does not count.
  await user.page.evaluate(() =>
    addEventListener(
      "pointerdown",
      () => {
        window.pressedAt = locateDot("Player");
      },
      true,
    ),
  );
  for (let clicks = 0; clicks < 4; ) {
    const place = await until("the player", () => user.page.evaluate(locateDot, "Player"));
    await user.page.mouse.click(...place, { delay: 450 });
    if (String(await user.page.evaluate(() => window.pressedAt)) !== String(place)) continue;
    await user.seeValue("Name", "player");
    await user.click(labelled("Deselect"));
    await user.see("Select an entity");
    ++clicks;
  }
}

export async function placesASpawnAndItsRecordingReplays(user, open) {
  const replay = path.join(scratch, "game.replay");
  const game = await open(
    "swarm",
    "--headless",
    "--entities",
    "3000",
    "--inspect",
    "0",
    "--ticks",
    "20000",
    "--record",
    replay,
  );
  await user.choose("Blueprint to spawn", "hive");
  await user.button("Place");
  await user.see("Click to place hive");
  const box = await user.find("#map");
  await user.page.mouse.click(box.x + box.width / 2, box.y + box.height / 2);
  await user.see("Hive", "#entity");
  const { bounds } = await game.api("map?field=Position");
  const x = Number(await user.read(labelled("Position.x"), "value"));
  assert.ok(Math.abs((x - bounds[0]) / (bounds[2] - bounds[0]) - 0.5) < 0.2, `${x} in ${bounds}`);

  await user.click("#tab-Systems");
  await user.click("#view label", "steer");
  await user.see("takes the whole world", "#notices");
  await user.click("#view label", "steer");
  await until("the warning to go", async () => (await user.read("#notices")) === "");
  await user.button("Save");
  const save = path.join(scratch, "world.inlay");
  await until("the download", () => fs.existsSync(save) && fs.statSync(save).size > 0);

  const hashOf = (output) => String(output).match(/hash [0-9a-f]{16}/)[0];
  const printed = await game.stop();
  assert.equal(
    hashOf(execFileSync(path.join(programs, "swarm"), ["--headless", "--replay", replay])),
    hashOf(printed),
  );

  await open("inlay", "view", replay);
  await user.see("stops only at its", "#notices");
  await open("inlay", "view", save);
  await user.select("player");
  assert.ok(await user.read(labelled("Position.x"), "readOnly"));
  await user.type("Search", "baddie");
  await user.see(/\d,\d+ found/, "#tree-count");
  await user.page.focus("#tree");
  await user.press("End");
  await user.see("true", ".row:last-child", "ariaSelected");
  assert.ok((await user.read("#tree-rows", "childElementCount")) < 100);
}

export async function keepsItsStateInTheUrl(user, open) {
  await open();
  await user.choose("With", "Position");
  await user.choose("Without", "Life");
  await user.see("1 found", "#tree-count");
  await user.enter("Search", "stamina");
  await user.seeValue("Name", "hero");
  await user.press("6");
  await user.see("Block fill", "#view");
  await user.click(labelled("Switch between light and dark"));
  const theme = await user.read("html", "className");

  await user.page.reload();
  await user.see("Block fill", "#view");
  await user.seeValue("Name", "hero");
  await user.seeValue("Search", "stamina");
  await user.see("without Life", "#browser");
  await user.page.evaluate(() => history.back());
  await user.find("#map");
  await user.page.evaluate(() => history.back());
  await user.see("Select an entity");

  await open();
  await user.see("running", "#moment");
  assert.equal(await user.read("html", "className"), theme);
}

export async function followsADeathToItsShot(user, open) {
  await open();
  await user.click("#tab-Events");
  await user.see(/Death \d/, "#view");
  await user.pause();
  await user.click(".chip", "Noise");
  await until("the noise to go", async () => !(await user.read("#view tbody")).includes("Noise"));
  await user.click("#view td:last-child button", "Shot");
  await user.see(/^[\d,]+Shot\{by: 0v1\}[\d,]+Death\{of: 0v1\}Shot at [\d,]+$/, "#view tbody");

  await user.click("#tab-Changes");
  await user.button("Step");
  await user.see("Changes 1 to 100", "#view");
  await user.button("Next");
  await user.see("Changes 101 to", "#view");
  await user.choose("Type to compare", "Stamina");
  await user.see("1 change from", "#view");
}
