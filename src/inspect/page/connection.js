// Whether the game is answering. It is asked apart from all else, so that a slow query does not
// look like a stopped game.

import { ConnectionError, get, token } from "./api.js";
import { page } from "./state.js";

const patienceSeconds = 2;

/** Why what is shown is stale, or empty. */
export let staleBecause = "";

/** @param {string} reason */
function report(reason) {
  if (reason === staleBecause) return;
  staleBecause = reason;
  page.render();
  if (!reason) page.refresh();
}

async function ping() {
  // A debugger stops the server's threads too, and the connection then waits.
  const timer = setTimeout(
    report,
    1000 * patienceSeconds,
    "The game is not answering. It may be stopped at a breakpoint.",
  );
  try {
    const seconds = (await get("ping")).since_update;
    sessionStorage.token = token;
    report(
      seconds < patienceSeconds
        ? ""
        : `The game has not called Inspector::update for ${Math.round(seconds)} s. It may be stopped at a breakpoint, or in a long tick.`,
    );
  } catch (error) {
    if (!(error instanceof ConnectionError) || error.status === 0) report("The game has ended.");
    else if (sessionStorage.token === token)
      report("The game has been restarted. Open the new address that it printed.");
    else
      report(
        "This is not the address of the running game. Open the one that it printed, which has a new token for each run.",
      );
  } finally {
    clearTimeout(timer);
  }
}

export async function watchConnection() {
  for (;;) {
    if (!document.hidden) await ping();
    await new Promise((resolve) => setTimeout(resolve, 500));
  }
}
