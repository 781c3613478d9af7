/** What a position is worth to a seat, judged from its scores alone. */

import { SEARCH } from "../exported.js";

/** @import { State } from "../game.js" */

/** 1/k for each of the k highest totals, and 0 for the rest. @param {number[]} totals @param {number} seat */
export function winShare(totals, seat) {
  let winners = 0;
  for (let other = 0; other < totals.length; other++) {
    if (totals[other] > totals[seat]) return 0;
    if (totals[other] === totals[seat]) winners += 1;
  }
  return 1 / winners;
}

/**
 * Where a playout stopped. If its game has not ended, the present points stand in for the result.
 * @typedef {{state: State, points: number[], ended: boolean, spread: number}} Standing
 */

/**
 * A softmax of the totals, which sharpens as the games run out, and is exact at the end.
 * @param {Standing} standing @param {number} seat
 */
export function matchChance({ state: { totals, gamesLeft }, points, ended, spread }, seat) {
  if (ended && gamesLeft === 0) return winShare(totals, seat);
  const pending = ended ? 0 : 1;
  const scale = (spread / 2) * Math.sqrt(gamesLeft + pending / 2);
  let odds = 0;
  for (let other = 0; other < points.length; other++) {
    const lead = totals[other] - totals[seat] + pending * (points[other] - points[seat]);
    odds += Math.exp(lead / scale);
  }
  return 1 / odds;
}

/** This game's points, less the others' mean. @param {Standing} standing @param {number} seat */
export function margin({ points }, seat) {
  let lead = 0;
  for (let other = 0; other < points.length; other++) lead += points[seat] - points[other];
  return lead / (points.length - 1);
}

/** A blend of those two. @param {Standing} standing @param {number} seat @param {number} winWeight */
export function utility(standing, seat, winWeight) {
  const forMatch = winWeight * SEARCH.WIN_SCALE * matchChance(standing, seat);
  return forMatch + ((1 - winWeight) * margin(standing, seat)) / standing.spread;
}
