import assert from "node:assert/strict";
import path from "node:path";
import { labelled } from "./driver.mjs";

const pictures = process.argv[5];

/** What is wrong with the frame: controls that overlap or leave the window, or a squeezed plot. */
function faults() {
  const boxes = [
    ...document.querySelectorAll("#tabs button, header button, header input, header output"),
  ].map((each) => [each.textContent || each.id, each.getBoundingClientRect()]);
  const overlap = (a, b) =>
    a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
  const plot = document.querySelector(".plot")?.getBoundingClientRect();
  return [
    ...boxes
      .filter(
        ([, box]) =>
          box.right > innerWidth || boxes.some(([, other]) => other !== box && overlap(box, other)),
      )
      .map(([name]) => name),
    ...(document.documentElement.scrollWidth > innerWidth ? ["the page scrolls sideways"] : []),
    ...(plot && (plot.width < 350 || plot.height < 150) ? ["the plot is small"] : []),
  ];
}

export async function everyViewFitsEachWidth(user, open) {
  await open();
  await user.select("hero");
  await user.runSql("SELECT * FROM Position JOIN Life USING (entity) LIMIT 20");
  await user.waitTicks(60);
  await user.pause();
  await user.click(labelled("Chart Stamina.points"));
  const signs = {
    Map: "drawn",
    SQL: "20 rows",
    Chart: "at tick",
    Systems: "Waits for",
    Events: "Noise",
    Memory: "Block fill",
    Changes: "Before",
    Resources: "Tuning",
  };
  for (const width of [1280, 800, 400]) {
    await user.page.setViewport({ width, height: 800 });
    for (const [view, sign] of Object.entries({
      ...signs,
      ...(width < 700 && { Entities: "found" }),
    })) {
      await user.click(`#tab-${view}`);
      await user.see(sign, "#views > :last-child");
      assert.deepEqual(await user.page.evaluate(faults), [], `${view} at ${width}`);
      for (let turn = 0; pictures && turn < 2; ++turn) {
        await user.click(labelled("Switch between light and dark"));
        await user.page.screenshot({
          path: path.join(pictures, `${width}-${await user.read("html", "className")}-${view}.png`),
        });
      }
    }
  }
}
