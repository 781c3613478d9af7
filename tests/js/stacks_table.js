/** Number Stacks at a chosen position, for the suites that test its table. */

import { control, options, stored } from "./browser.js";
import { open } from "./site.js";

export const [CLEVER, SILLY] = ["greedy", "random"].map((bot) => ({ bot, level: "champion" }));

/** The page with a match under way, and no lights unless `chosen` has them. */
export function openAt({ rules, position, computers, names, moves = [], chosen, ...settings }) {
  const replay = {
    format: "pm-env replay",
    format_version: 1,
    game: "stacks",
    players: computers.length,
    rules,
    names: names ?? ["Zoë", "Ada", "Basil"].slice(0, computers.length),
    games: [{ position, moves }],
  };
  const match = { format: "pm-env match", format_version: 1, id: "x", sheets_seen: 0 };
  const storage = {
    ...options({ light_places: false, ...chosen }),
    "pm-env.match": JSON.stringify({ ...match, computers, replay }),
  };
  return open({ storage, ...settings });
}

export const movesMade = async (page) => (await stored(page, "match")).replay.games[0].moves;

/** Press these in turn, whether or not they are marked as usable. */
export async function press(page, ...keys) {
  for (const key of keys) await control(page, key).click({ force: true });
}

export async function middleOf(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

/** The value on top of each centre stack, or 0. */
export const centreTops = (page) =>
  page
    .locator(".centre .tile:last-child")
    .evaluateAll((tops) => tops.map((top) => Number(top.ariaLabel)));
