/**
 * The error rate that the page's coach finds in each level, beside what that level really loses.
 *
 *     pm-env export champion --format site --out site
 *     node benchmarks/coach.js site [DECISIONS] [GAMES]
 *
 * Each level plays the first game of a two-player match against `champion`. One decision, taken at
 * random, is judged from each of the first DECISIONS games.
 */

import { readdirSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [site, decisions = 150, games = 2000] = process.argv.slice(2);
const files = readdirSync(site, { recursive: true });
const load = (path) => import(pathToFileURL(`${site}/${files.find((it) => it.endsWith(path))}`));

const { loadBot, newMatch } = await load("lib/index.js");
const { loadExported } = await load("lib/catalogue.js");
const { generator, randomBelow } = await load("lib/chance.js");
const { BOTS } = await load("lib/exported.js");
const { ascending, mean } = await load("lib/lists.js");
const { judge } = await load("page/coach/judge.js");

const SEED = 2026;
const setting = { game: "plus_minus", players: 2 };
const network = await loadExported(
  BOTS[0].networks.find(
    ({ game, players, levels }) =>
      game === setting.game && players === setting.players && levels.includes("champion"),
  ),
);
const champion = await loadBot("champion", setting);

/** A mean with its 95% interval. */
function interval(numbers) {
  const middle = mean(numbers);
  const error = Math.sqrt(mean(numbers.map((it) => (it - middle) ** 2)) / (numbers.length - 1));
  return `${middle.toFixed(1)} ± ${(1.96 * error).toFixed(1)}`;
}

/** Seat 0's decisions in one game, and its lead at the end. */
function play(bot, seed) {
  const [match, choices] = [newMatch({ ...setting, seed, version: 1 }), []];
  for (let ended = false; !ended;) {
    const view = match.view();
    const move = (view.seat === 0 ? bot : champion).act(view);
    if (view.seat === 0 && match.legalMoves().length > 1) choices.push({ view, move });
    ended = match.play(move);
  }
  return { choices, lead: match.totals[0] - match.totals[1] };
}

for (const level of ["champion", "medium", "easy"]) {
  const [bot, random] = [await loadBot(level, { ...setting, seed: SEED }), generator(SEED)];
  const played = Array.from({ length: games }, (_, number) => play(bot, SEED + number));
  const verdicts = played.slice(0, decisions).map(({ choices }) => {
    const [{ view, move }, began] = [
      choices[randomBelow(random, choices.length)],
      process.cpuUsage(),
    ];
    return { ...judge(network, view, move), milliseconds: process.cpuUsage(began).user / 1000 };
  });
  const perGame = mean(played.map(({ choices }) => choices.length));
  const times = ascending(verdicts.map(({ milliseconds }) => milliseconds));
  console.log(
    `${level}: error rate ${interval(verdicts.map(({ lost }) => lost))},`,
    `really lost a decision ${interval(played.map(({ lead }) => -lead / perGame))},`,
    `median processor time for a verdict ${Math.round(times[times.length >> 1])} ms`,
  );
}
