// Pages through a long list. Past the first page it keeps to one tick, or a running game would
// change the list from one page to the next.

import { h } from "./dom.js";
import { choices, page } from "./state.js";

export class Pager {
  limit = 100;
  offset = 0;
  #tick = 0;
  #subject = "";

  /**
   * The arguments for the page that is wanted. A new subject starts from the first.
   * @param {number} tick
   * @param {unknown[]} subject All that decides what is listed.
   */
  request(tick, subject) {
    const key = JSON.stringify([choices.tick, subject]);
    if (key !== this.#subject) this.offset = 0;
    this.#subject = key;
    if (this.offset === 0) this.#tick = tick;
    return { tick: this.#tick, offset: this.offset, limit: this.limit };
  }

  /** @param {boolean} hasMore */
  buttons(hasMore) {
    const turn = (/** @type {number} */ pages) => () => {
      this.offset = Math.max(this.offset + pages * this.limit, 0);
      page.refresh();
    };
    return [
      h("button", { disabled: this.offset === 0, onclick: turn(-1) }, "Previous"),
      h("button", { disabled: !hasMore, onclick: turn(1) }, "Next"),
    ];
  }
}
