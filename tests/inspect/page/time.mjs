import assert from "node:assert/strict";
import { labelled, startGame, until } from "./driver.mjs";

export async function theSliderFollowsTheMouse(user, open) {
  const game = await open();
  await game.api("history", { every: 3 });
  await user.waitTicks(90);
  const box = await user.find("#slider");
  const { mouse } = user.page;
  const moveTo = (share) =>
    mouse.move(box.x + 8 + share * (box.width - 16), box.y + box.height / 2, { steps: 3 });
  await moveTo(1);
  await mouse.down();
  const seen = [];
  for (const share of [0.8, 0.6, 0.4, 0.2]) {
    await moveTo(share);
    await until(
      "an earlier tick",
      async () =>
        (await user.read("#moment")).includes("past") &&
        (await user.shownTick()) < (seen.at(-1) ?? Infinity),
    );
    seen.push(await user.shownTick());
    assert.deepEqual(await user.find("#slider"), box);
    assert.ok(
      Math.abs(
        (await user.read("#slider", "value")) / (await user.read("#slider", "max")) - share,
      ) < 0.05,
    );
  }
  await mouse.up();

  await user.click("#tab-Memory");
  await user.see("This is of the present", "#view");
  const { ticks } = await game.api("status");
  const past = ticks[await user.read("#slider", "valueAsNumber")];
  await user.seeTick(past);
  await until("the URL", async () =>
    (await user.page.evaluate(() => location.hash)).includes(`tick=${past}`),
  );
  await user.click("#tab-Events");
  await user.see(`from before tick ${past}`, "#view");
  await user.runSql("SELECT 1000000 - points AS lost FROM Stamina");
  await user.see(`1 row, at tick ${past}.`, "#view");
  assert.equal(await user.read("#view tbody"), String(past));

  await user.button("Step");
  await user.seeTick(past + 1);
  await user.see("which is not the tick shown", "#view");
  await user.page.focus("#slider");
  await user.press("ArrowLeft");
  await user.seeTick(past);
  await user.button("Resume from here");
  await user.see("running", "#moment");
}

export async function chartsAFieldAndAQuery(user, open) {
  const game = await open();
  await game.api("set", { path: "Tuning.dazes", text: "false" });
  await user.select("hero");
  await user.waitTicks(60);
  await user.click(labelled("Chart Stamina.points"));
  const box = await user.find("#chart");
  await user.page.mouse.click(box.x + box.width / 2, box.y + box.height / 2);
  await user.see("past", "#moment");
  const tick = await user.shownTick();
  await user.see(`${1_000_000 - tick} at tick ${tick}`, "#reading");
  await user.seeValue("Stamina.points", String(1_000_000 - tick));

  await user.enter("What to chart", "SELECT count(*) FROM entities");
  await user.see("152 at tick", "#reading");
}

export async function theChartBreaksWhereNoStatesWereKept(user, open) {
  const game = await open();
  await user.select("hero");
  await user.waitTicks(60);
  await user.enter("Stamina.rate", "2");
  await user.waitTicks(150);
  await user.pause();
  await user.click(labelled("Chart Stamina.rate"));
  // Whether the line crosses the column that is four fifths of the way along.
  const isJoined = () =>
    user.page.evaluate(() => {
      const canvas = document.getElementById("chart");
      const accent = getComputedStyle(canvas).accentColor.match(/\d+/g).map(Number);
      const { data } = canvas
        .getContext("2d")
        .getImageData(0.8 * canvas.width, 0, 1, canvas.height);
      return data.some(
        (_, at) =>
          at % 4 === 0 && accent.every((channel, i) => Math.abs(data[at + i] - channel) < 3),
      );
    });
  await user.find("#chart");
  await until("a line", isJoined);
  const tick = await user.shownTick();
  await game.api("undo", {});
  await user.button("Redo");
  await user.seeTick(tick);
  assert.equal(await isJoined(), false);
}

export async function saysWhyTheGameIsSilent(user, open) {
  const game = await open();
  await user.select("hero");
  const isDimmed = async () => (await user.read("main", "className")).includes("stale");
  const recovers = () => until("the page to be live", async () => !(await isDimmed()));

  await game.api("set", { path: "Tuning.stall_seconds", text: "4" });
  await user.see("has not called Inspector::update", "#notices");
  assert.ok(await isDimmed());
  await recovers();

  game.child.kill("SIGSTOP");
  await user.see("stopped at a breakpoint", "#notices");
  game.child.kill("SIGCONT");
  await recovers();

  await game.stop();
  await user.see("has ended", "#notices");
  const again = await startGame("page_game", game.address.port);
  await user.see("has been restarted", "#notices");
  await user.seeValue("Name", "hero");
  await again.stop();
}
