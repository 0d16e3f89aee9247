import assert from "node:assert/strict";
import { labelled, until } from "./driver.mjs";

const stamina = (game) => game.value("SELECT points FROM Stamina");
const textOf = async (game, path) => {
  const find = (node) => (node.path === path ? node : node.parts?.map(find).find(Boolean));
  const { components } = await game.api("entity?fields=true&id=0v1");
  return components.map((held) => find(held.fields)).find(Boolean)?.text;
};
const untilWritten = (game, path, text) =>
  until(`${path} to be ${text}`, async () => (await textOf(game, path)) === text);

export async function writesOnlyOnEnterWhileTheEntityChanges(user, open) {
  const game = await open();
  await user.select("hero");
  // Meanwhile the hero gains and loses a component, and the value changes.
  await user.type("Stamina.points", "5000", 350);
  await user.seeValue("Stamina.points", "5000");
  assert.ok((await stamina(game)) > 900_000);
  for (let round = 0; round < 2; ++round) {
    await user.press("Enter");
    await until(
      "the field to follow the game",
      async () => (await user.read(labelled("Stamina.points"), "value")) < 4990,
    );
    await user.page.keyboard.type("5000");
  }
  await user.press("Escape");
  await user.click("#tab-SQL");
  assert.deepEqual(
    (await game.api("status")).undo.map((point) => point.change),
    Array(2).fill("set 0v1 Stamina.points"),
  );
}

export async function aBoxWithNoDraftFollowsTheGameAndTakesUndo(user, open) {
  const game = await open();
  await user.select("hero");
  await user.clickInto("Stamina.points");
  const seen = await user.read(labelled("Stamina.points"), "value");
  await until(
    "the value to change",
    async () => (await user.read(labelled("Stamina.points"), "value")) !== seen,
  );

  await user.enter("Stamina.rate", "3");
  await user.find(`${labelled("Stamina.rate")}.no-draft`);
  await user.press("Control+z");
  await untilWritten(game, "Stamina.rate", "1.5");
  await user.see("Redo");
  await user.press("Control+Shift+Z");
  await untilWritten(game, "Stamina.rate", "3");
  await user.press("Escape");
  await user.press("p");
  await user.see("running", "#moment");
}

export async function keepsTheFocusWhenTheFieldGoes(user, open) {
  const game = await open();
  await user.select("hero");
  await user.type("Stamina.rate", "2");
  await game.api("remove", { id: "0v1", component: "Stamina" });
  await user.find(".gone");
  await user.page.keyboard.type(".3p");
  await game.api("destroy", { id: "0v1" });
  await user.see("is dead", "#entity");
  await user.seeValue("Stamina.rate", "2.3p");
  assert.equal((await game.api("status")).paused, false);
}

export async function leavesAListAloneWhileItIsInUse(user, open) {
  await open();
  await user.select("hero");
  await user.page.focus(labelled("Component to add"));
  const options = () => user.read(labelled("Component to add"), "innerHTML");
  const before = await options();
  const isDazed = async () => (await user.read(labelled("Dazed.turns"), "value")) !== undefined;
  const was = await isDazed();
  await until("the components to change", async () => (await isDazed()) !== was);
  assert.equal(await options(), before);
  assert.match(before, /Citizen/);
  assert.doesNotMatch(before, /Tuning|Noise|Death|Time/);
}

export async function showsAndWritesValuesExactly(user, open) {
  const game = await open();
  await game.api("set", { path: "Tuning.dazes", text: "false" });
  await game.api("step", {});
  await user.see("paused", "#moment");
  await user.select("hero");
  await user.type("Stamina.rate", "1,5");
  await user.press("ArrowUp");
  await user.seeValue("Stamina.rate", "2,5");
  await user.press("Enter");
  await untilWritten(game, "Stamina.rate", "2.5");

  await user.clickInto("Everything.high");
  await user.press("ArrowDown");
  await user.press("Enter");
  await untilWritten(game, "Everything.high", "18446744073709551614");

  await user.seeValue("Everything.title", "two\nlines");
  await user.type("Everything.title", "a");
  await user.press("Shift+Enter");
  await user.page.keyboard.type("b");
  await user.press("Enter");
  await untilWritten(game, "Everything.title", "a\nb");

  await user.enter("Everything.color", "1; 0,5; 2");
  await untilWritten(game, "Everything.color", "[1, 0.5, 2]");
  await user.click(labelled("Parts of Everything.color"));
  assert.ok((await user.find(labelled("Everything.color[1]"))).width > 60);

  await user.runSql("SELECT low, title FROM Everything");
  await user.see("-9223372036854775808a\nb", "#view tbody");
}

export async function editsContainersAndWarns(user, open) {
  const game = await open();
  await game.api("step", {});
  await user.see("paused", "#moment");
  await user.select("hero");
  await user.click(labelled("Everything.held has a value"));
  await user.seeValue("Everything.held", "none");
  await user.click(labelled("Everything.held has a value"));
  await user.enter("Everything.held.name", "axe");
  await untilWritten(game, "Everything.held.name", "axe");

  await user.click(labelled("Parts of Everything.queue"));
  await user.enter("Add to Everything.queue", "9");
  await user.seeValue("Everything.queue[3]", "9");
  await user.click(labelled("Remove 0 from Everything.queue"));
  await untilWritten(game, "Everything.queue", "[2, 1, 9]");
  await user.choose("Everything.prize holds", "i32");
  await user.seeValue("Everything.prize", "0");
  await user.choose("Everything.ore", "gold");
  await untilWritten(game, "Everything.ore", "gold");

  await user.enter("Stamina.points", "far");
  await user.see("expected a whole number", "#entity");
  await user.see("Points lost in each tick. · 0 to 10", "#entity");
  for (const [path, text, warning] of [
    ["Stamina.rate", "11", "outside the range"],
    ["Everything.owner", "999999v1", "entity 999999v1"],
  ]) {
    await user.enter(path, text);
    await user.see(warning, "#entity");
    assert.notEqual(await textOf(game, path), text);
    await user.press("Enter");
    await untilWritten(game, path, text);
  }
  await user.see("That entity is dead", "#entity");
}

export async function removesOneComponentAndUndoesADestroy(user, open) {
  const game = await open();
  await game.api("set", { path: "Tuning.dazes", text: "false" });
  const { id } = await game.api("spawn", {});
  for (const component of ["Dazed", "Frozen"]) await game.api("add", { id, component });
  await user.enter("Search", id);
  // The second click lands on the next card, which has moved up.
  const box = await user.find(labelled("Remove Dazed"));
  await user.page.mouse.click(box.x + 5, box.y + 5, { count: 2, delay: 150 });
  await user.waitTicks(30);
  assert.deepEqual(
    (await game.api(`entity?id=${id}`)).components.map((held) => held.name),
    ["Frozen"],
  );

  await user.select("level");
  await user.button("Destroy");
  await user.see("150 other entities go with it");
  await game.api("destroy", { id: (await game.api("entities?with=Life")).entities[0].id });
  await user.button("Destroy 150");
  await user.see(/\D2 entities/, "#moment");
  await user.button("Undo");
  await user.see("152 entities", "#moment");
  await user.button("Redo");
  await user.see(/\D2 entities/, "#moment");
}

export async function goesBackFromAFailedTick(user, open) {
  const game = await open();
  await user.click("#tab-Resources");
  await user.enter("Tuning.arrows", "-1");
  await user.see("fewer than no arrows", "#notices");
  await user.click("#notices button:first-child");
  await user.seeValue("Tuning.arrows", "40");
  await user.button("Resume");
  await user.waitTicks(10);
  assert.equal((await game.api("status")).failure, null);
}

export async function typesSqlAndKeepsMarkupAsText(user, open) {
  await open();
  await user.select("level");
  const name = "<img src=x onerror=alert(1)>";
  await user.enter("Name", name);
  await user.type("Search", "<img");
  await user.see(name, "#tree");
  await user.runSql("SELECT name FROM entities WHERE name LIKE '<%'");
  await user.see(name, "#view tbody");
  assert.equal(await user.read("img"), undefined);
  await user.runSql("SELECT nothing_such FROM Position");
  await user.see("nothing_such", "#view .error");
  await user.press("Escape");
  await user.press("8");
  await user.see("Tuning", "#view");
}
