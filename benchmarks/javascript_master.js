/**
 * The Node half of `javascript_master.py`: a program for the arena, which plays a package's master
 * and notes each move with a choice in a file of its own.
 */

import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const [folder, options] = process.argv.slice(2);
const { legalMoves, loadBot } = await import(pathToFileURL(`${folder}/index.js`));
const bot = await loadBot("master", JSON.parse(options));

// Each move has a seed of its own, so that Python can repeat any one of them.
let seed = Number(process.env.PM_ENV_SEED);
for await (const line of createInterface({ input: process.stdin })) {
  const [view, asked] = [JSON.parse(line), performance.now()];
  const move = bot.act(view, { seed: ++seed });
  const note = { view, move, seed, milliseconds: performance.now() - asked };
  if (legalMoves(view).length > 1) {
    appendFileSync(`${folder}/moves-${process.pid}.jsonl`, `${JSON.stringify(note)}\n`);
  }
  console.log(JSON.stringify(move));
}
