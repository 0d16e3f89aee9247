// Recent events, and the chains of their causes.

import { get } from "./api.js";
import { counted, faint, grouped, h, table } from "./dom.js";
import { Pager } from "./pager.js";
import { adjust, choices, game, itemsOf, navigate, toggled, withLinks } from "./state.js";
import { showTick } from "./timebar.js";

/**
 * @typedef {{id: string, cause: string | null, tick: number, sender: number, type: string, value: string, causes?: GameEvent[]}} GameEvent
 * @typedef {{name: string, kept: number, left_out: number}} EventType
 * @typedef {{events: GameEvent[], total?: number, types?: EventType[], tick: number, offset: number, event: string}} Events
 */

const pager = new Pager();

/** @type {{subject: string, data: Events} | undefined} */
let latest;

/** @param {number} tick */
function tickLink(tick) {
  const kept = game.status.ticks.find((each) => each > tick);
  return h(
    "button.link",
    {
      title: "Show the first kept tick after it",
      disabled: kept === undefined,
      onclick: () => showTick(kept ?? tick),
    },
    grouped(tick),
  );
}

/**
 * @param {GameEvent[]} events
 * @param {Map<string, GameEvent>} known
 */
function eventTable(events, known) {
  const link = (/** @type {GameEvent} */ { id, type, value }) =>
    h(
      "button.link",
      { title: `Show the causes and effects of ${value}`, onclick: () => navigate({ event: id }) },
      type,
    );
  const rows = events.map((event) => {
    const cause = known.get(event.cause ?? "");
    const cells = [
      tickLink(event.tick),
      [link(event), event.sender > 0 && faint(` from peer ${event.sender}`)],
      h("span.mono", {}, withLinks(event.value)),
      cause ? [link(cause), faint(` at ${grouped(cause.tick)}`)] : event.cause && faint("not kept"),
    ];
    return { key: event.id, className: event.id === choices.event ? "chosen" : "", cells };
  });
  return h("div", { id: "events" }, table([{ numbers: "Tick" }, "Event", "Value", "Cause"], rows));
}

/** @param {EventType} type */
function typeChip({ name, kept, left_out: leftOut }) {
  const isShown = !itemsOf(choices.hidden_events).includes(name);
  const onclick = () => navigate({ hidden_events: toggled(choices.hidden_events, name) });
  return h(
    "button.chip",
    {
      key: name,
      ariaPressed: String(isShown),
      title: isShown ? "Hide this type" : "Show this type",
      onclick,
    },
    `${name} ${grouped(kept)}`,
    leftOut > 0 && faint(` of ${grouped(kept + leftOut)}`),
  );
}

/** @type {import("./state.js").Part<Events>} */
export const eventsView = {
  async load({ tick, paused }) {
    const { event, event_search: search, hidden_events: without } = choices;
    const request = pager.request(tick, [event, search, without]);
    const subject = JSON.stringify([choices, request.offset]);
    // The rows hold still under the mouse.
    if (paused || latest?.subject !== subject || !document.querySelector("#events:hover")) {
      const answer = await get("events", { ...request, event, search, without });
      latest = { subject, data: { ...request, event, ...answer } };
    }
    return latest.data;
  },

  render({ events, total = 0, types = [], tick, offset, event }) {
    if (!game.status.live) return "Only a running game has events to show.";
    const known = new Map(
      events
        .flatMap((each) => [...(each.causes ?? []).slice().reverse(), each])
        .map((each) => [each.id, each]),
    );
    const paging = pager.buttons(offset + events.length < total);
    if (event) {
      return [
        h(
          "div.bar.wraps",
          {},
          h("button", { onclick: () => navigate({ event: "" }) }, "All events"),
          total > events.length && paging,
          faint(
            total > 0
              ? "The marked event, with its causes above and its effects below."
              : `That event is not among those kept from before tick ${grouped(tick)}.`,
          ),
        ),
        eventTable(
          [...known.values()].sort((a, b) => a.tick - b.tick),
          known,
        ),
      ];
    }
    const range =
      events.length < total
        ? `${grouped(offset + 1)} to ${grouped(offset + events.length)} of `
        : "";
    const oninput = (/** @type {any} */ typed) => adjust({ event_search: typed.target.value });
    return [
      h(
        "div.bar",
        {},
        h("input", {
          type: "search",
          ariaLabel: "Search events",
          placeholder: "Type, value or handle",
          value: choices.event_search,
          oninput,
        }),
        paging,
      ),
      h("div.bar.wraps", {}, types.map(typeChip)),
      faint(
        types.length > 0
          ? `${range}${counted(total, "event")} from before tick ${grouped(tick)}, newest first. Of each type, the last 1,000 are kept, and 32 from one tick.`
          : `No event from before tick ${grouped(tick)} is kept. They are kept from when the page was opened.`,
      ),
      events.length > 0 && eventTable([...events].reverse(), known),
    ];
  },
};
