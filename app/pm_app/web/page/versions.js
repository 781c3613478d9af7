/** The house rules that the player has invented or loaded, kept by title. */

import { makeGame } from "../lib/registry.js";
import { anyTable, listOf, table, text } from "../lib/schema.js";
import { Stored } from "./storage.js";

/** @import { Game } from "../lib/game.js" */
/** @import { Json } from "../lib/schema.js" */
/** @typedef {{title: string, rules: Json}} Version Its rules name their `game`. */

export const MAX_TITLE = 100;

const readVersions = table({
  versions: listOf(table({ title: text(MAX_TITLE), rules: anyTable }), 10_000),
});
const stored = new Stored("versions", (data) => {
  const kept = readVersions(data, "");
  for (const { rules } of kept.versions) makeGame(undefined, 2, rules);
  return kept;
});

/** @returns {Version[]} */
export const keptVersions = () => stored.load()?.versions ?? [];

/** @param {(string | null)[]} titles those to drop @param {Version[]} added */
function change(titles, added) {
  stored.update((kept) => ({
    versions: [...(kept?.versions ?? []).filter((it) => !titles.includes(it.title)), ...added],
  }));
}

/** @param {Version} version @param {string | null} replaced the title that it had before */
export const keepVersion = (version, replaced) => change([version.title, replaced], [version]);

/** @param {string} title */
export const forgetVersion = (title) => change([title], []);
