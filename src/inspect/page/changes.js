// The differences between two ticks.

import { get } from "./api.js";
import { checkbox, counted, dropDown, faint, grouped, h, table } from "./dom.js";
import { Pager } from "./pager.js";
import { act, choices, entityLink, game, navigate } from "./state.js";

/**
 * @typedef {{id: string | null, path: string, left: string, right: string}} Difference
 * @typedef {{from: number, tick: number, offset: number, truncated: boolean, differences: Difference[]}} Differences
 */

const pager = new Pager();
let usualInterval = 15;

function filters() {
  const { ticks, history_every: every, read_only: readOnly } = game.status;
  const { from, changed_type: type, changed_id: id } = choices;
  if (every > 1) usualInterval = every;
  /** @type {[string, string][]} */
  const earlier = ticks.map((tick) => [String(tick), `from tick ${grouped(tick)}`]);
  return h(
    "div.bar.wraps",
    {},
    dropDown(
      { ariaLabel: "Tick to compare with", value: from },
      [["", "from the kept tick before"], ...earlier.reverse()],
      (chosen) => navigate({ from: chosen }),
    ),
    dropDown(
      { ariaLabel: "Type to compare", value: type },
      [
        ["", "all types"],
        ...game.types.components,
        ...game.types.relations,
        ...game.types.resources,
      ],
      (chosen) => navigate({ changed_type: chosen }),
    ),
    checkbox(
      `Only ${id || choices.id || "the selection"}`,
      id !== "",
      (only) => navigate({ changed_id: only ? choices.id : "" }),
      { disabled: !id && !choices.id },
    ),
    !readOnly &&
      checkbox("Keep every tick", every === 1, (all) =>
        act("history", { every: all ? 1 : usualInterval }),
      ),
  );
}

/** @type {import("./state.js").Part<Differences>} */
export const changesView = {
  async load({ tick, ticks }) {
    const { changed_type: type, changed_id: id } = choices;
    const request = pager.request(tick, [choices.from, type, id]);
    const before = ticks.filter((each) => each < request.tick).at(-1) ?? request.tick;
    const from = choices.from && ticks.includes(Number(choices.from)) ? choices.from : before;
    return { ...request, ...(await get("diff", { ...request, from, type, id })) };
  },

  render({ from, tick, offset, truncated, differences }) {
    const count =
      offset > 0 || truncated
        ? `Changes ${grouped(offset + 1)} to ${grouped(offset + differences.length)}`
        : counted(differences.length, "change");
    const rows = differences.map(({ id, path, left, right }) => ({
      cells: [
        id ? entityLink(id) : faint("resource"),
        path,
        h("span.mono.before", {}, left),
        h("span.mono.after", {}, right),
      ],
    }));
    return [
      filters(),
      h(
        "div.bar",
        {},
        pager.buttons(truncated),
        faint(
          `${count} from tick ${grouped(from)} to ${grouped(tick)}${truncated ? ". There are more" : ""}.`,
        ),
      ),
      table(["Entity", "Field", "Before", "After"], rows),
    ];
  },
};
