// Starts games and a browser, and works the page as a user does: with real keys and a real mouse.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";

export const [browserName, programs] = process.argv.slice(2);
export const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "inlay-page-"));

const games = new Set();
process.on("exit", () => {
  for (const game of games) game.kill("SIGKILL");
  fs.rmSync(scratch, { recursive: true, force: true });
});

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Gives the first result of `look` that is not false. */
export async function until(what, look) {
  for (const end = Date.now() + 30_000; Date.now() < end; await sleep(40)) {
    const found = await look();
    if (found) return found;
  }
  assert.fail(`waited in vain for ${what}`);
}

/** Ends the test as skipped if the browser or its driver is missing. */
export function launch() {
  const folders = process.env.PATH.split(path.delimiter);
  const executablePath = folders
    .map((folder) => path.join(folder, browserName))
    .find(fs.existsSync);
  if (!executablePath || !fs.existsSync(path.join(process.env.NODE_PATH ?? "", "puppeteer-core"))) {
    console.log(`Skipped: it needs ${browserName} and puppeteer-core`);
    process.exit(77);
  }
  const options = browserName.startsWith("firefox")
    ? {
        browser: "firefox",
        extraPrefsFirefox: {
          "browser.download.folderList": 2,
          "browser.download.dir": scratch,
          "browser.download.alwaysOpenPanel": false,
        },
      }
    : {
        args: ["--no-sandbox", "--disable-gpu", "--disable-quic", "--disable-component-update"],
        downloadBehavior: { policy: "allow", downloadPath: scratch },
      };
  return createRequire(import.meta.url)("puppeteer-core").launch({ executablePath, ...options });
}

export async function startGame(program, ...args) {
  const child = spawn(path.join(programs, program), args, { stdio: ["ignore", "pipe", "inherit"] });
  games.add(child);
  let printed = "";
  child.stdout.on("data", (text) => {
    printed += text;
  });
  const closed = once(child, "close");
  const address = new URL((await until("an address", () => printed.match(/http:\S+(?=\n)/)))[0]);
  const api = async (name, body) => {
    const headers = { Authorization: `Bearer ${address.searchParams.get("token")}` };
    const response = await fetch(new URL(`api/${name}`, address), {
      method: body ? "POST" : "GET",
      headers,
      body: JSON.stringify(body),
    });
    const answer = await response.json();
    assert.ok(response.ok, answer.error);
    return answer;
  };
  return {
    child,
    address,
    api,
    /** The first value of a query, as the game has it. */
    value: async (sql) => (await api("sql", { sql })).rows[0]?.[0],
    /** Gives what it printed. */
    stop: async () => {
      child.kill();
      await closed;
      return printed;
    },
  };
}

export const labelled = (label) => `[aria-label=${JSON.stringify(label)}]`;

/** A user at the page. Elements are named by CSS selectors. */
export class User {
  constructor(page) {
    this.page = page;
  }

  /** The property of the first match, or undefined. */
  read(selector, name = "textContent") {
    return this.page.evaluate(
      (own, property) => document.querySelector(own)?.[property],
      selector,
      name,
    );
  }

  /** Waits for a text or a pattern, and gives the match. */
  async see(wanted, selector = "body", name = "textContent") {
    const look = async () => {
      const text = String((await this.read(selector, name)) ?? "");
      return wanted instanceof RegExp ? text.match(wanted) : text.includes(wanted);
    };
    return until(`${wanted} in ${selector}`, look);
  }

  seeValue(label, value) {
    return until(
      `${value} in ${label}`,
      async () => (await this.read(labelled(label), "value")) === value,
    );
  }

  /** Where the first match is that is enabled and, if a text is given, starts with it. */
  find(selector, text = "") {
    const look = (own, start) => {
      const element = [...document.querySelectorAll(own)].find(
        (each) => each.textContent.startsWith(start) && !each.disabled,
      );
      element?.scrollIntoView({ block: "nearest" });
      return element?.getBoundingClientRect().toJSON();
    };
    return until(`${selector} ${text}`, () => this.page.evaluate(look, selector, text));
  }

  async click(selector, text = "", options = {}) {
    const box = await this.find(selector, text);
    await this.page.mouse.click(box.x + box.width / 2, box.y + box.height / 2, options);
  }

  button(text) {
    return this.click("button", text);
  }

  /** Such as "Enter" or "Control+a". */
  async press(keys) {
    const [key, ...modifiers] = keys.split("+").reverse();
    for (const each of modifiers) await this.page.keyboard.down(each);
    await this.page.keyboard.press(key);
    for (const each of modifiers) await this.page.keyboard.up(each);
  }

  /** A running game may move the box between aiming and clicking. */
  clickInto(label) {
    return until(`the focus in ${label}`, async () => {
      await this.click(labelled(label));
      return (await this.page.evaluate(() => document.activeElement.ariaLabel)) === label;
    });
  }

  /** Replaces the text of a box. */
  async type(label, text, delay = 0) {
    await this.clickInto(label);
    await this.press("Control+a");
    await this.page.keyboard.type(text, { delay });
  }

  async enter(label, text) {
    await this.type(label, text);
    await this.press("Enter");
  }

  /** Neither driver can click in an open list. */
  async choose(label, value) {
    await this.find(`${labelled(label)} option`, value);
    await this.page.select(labelled(label), value);
  }

  async select(name) {
    await this.enter("Search", name);
    await this.seeValue("Name", name);
  }

  async runSql(statement) {
    await this.click("#tab-SQL");
    await this.type("SQL statement", statement);
    await this.press("Control+Enter");
  }

  async shownTick() {
    return Number((await this.see(/tick ([\d,]+)/, "#moment"))[1].replaceAll(",", ""));
  }

  seeTick(tick) {
    return until(`tick ${tick}`, async () => (await this.shownTick()) === tick);
  }

  async waitTicks(count) {
    const end = (await this.shownTick()) + count;
    await until(`tick ${end}`, async () => (await this.shownTick()) >= end);
  }

  async pause() {
    await this.button("Pause");
    await this.see("paused", "#moment");
  }
}
