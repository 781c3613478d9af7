/** The Node half of `javascript.py`: times a package's bot on each group of views from stdin. */

import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const { loadBot } = await import(pathToFileURL(`${process.argv[2]}/index.js`));

const results = [];
for (const views of await json(process.stdin)) {
  const [{ game, rules, pieces, face_up: stacks }, started] = [views[0], performance.now()];
  const bot = await loadBot({ game, rules, players: (pieces ?? stacks).length });
  const loading = performance.now() - started;
  const moves = views.map((view) => {
    const asked = performance.now();
    bot.act(view);
    return performance.now() - asked;
  });
  results.push({ loading, moves });
}
console.log(JSON.stringify(results));
