import assert from "node:assert/strict";
import { cpSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { after, test } from "node:test";
import { build } from "vite";
import { host, launch, leave, visit } from "./browser.js";
import { VIEW, library } from "./package_tools.js";

const STRICT = {
  "Content-Security-Policy": "default-src 'none'; script-src 'self'; img-src 'self'",
};

const folder = dirname(process.env.PACKAGE);
const browser = await launch();
after(() => browser.close());

const ask = (entry) => `import { loadBot, loadBotInWorker } from "${entry}";
  const rank = async () => (await loadBot({ players: 2 })).rank(${JSON.stringify(VIEW)});`;

/** A page that shows the bot's answer from its own thread, from its own Worker's and from ours. */
function writePage(root, entry) {
  writeFileSync(`${root}/index.html`, '<script type="module" src="./main.js"></script>');
  writeFileSync(`${root}/worker.js`, `${ask(entry)} rank().then(postMessage);`);
  writeFileSync(
    `${root}/main.js`,
    `${ask(entry)}
    const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
    worker.onmessage = async ({ data }) => {
      const ours = await loadBotInWorker({ players: 2 });
      const third = ours.inWorker ? await ours.rank(${JSON.stringify(VIEW)}) : [];
      document.body.append(JSON.stringify([await rank(), data, third]));
    };`,
  );
}

async function checkAnswers(root) {
  const { url, requested } = await host(root, STRICT);
  const page = await visit(browser, url);
  const expected = (await library.loadBot()).rank(VIEW).map(({ move }) => move);
  const answers = JSON.parse(await page.getByText("probability").textContent());
  assert.deepEqual(
    answers.map((ranking) => ranking.map(({ move }) => move)),
    [expected, expected, expected],
  );
  await leave(page);
  return requested;
}

test("a page and a Worker load only the network that they need", async () => {
  writePage(folder, "./exported/index.js");
  const networks = new Set((await checkAnswers(folder)).filter((path) => path.includes("/bots/")));
  assert.match([...networks].join(), /^\/exported\/bots\/plus_minus-2p-\w+\.js$/);
});

test("Vite builds it as an installed package, without a warning", async () => {
  const [root, warnings] = [`${folder}/vite`, []];
  cpSync(process.env.PACKAGE, `${root}/node_modules/pm-env-bot`, { recursive: true });
  writePage(root, "pm-env-bot");
  const note = (message) => warnings.push(message);
  const customLogger = { info() {}, warn: note, warnOnce: note, error: note };
  await build({ root, configFile: false, customLogger });
  assert.deepEqual(warnings, []);
  await checkAnswers(`${root}/dist`);
});

test("the example page plays a match", async () => {
  cpSync(new URL("../../examples/web", import.meta.url), `${folder}/example`, { recursive: true });
  cpSync(process.env.PACKAGE, `${folder}/example/exported`, { recursive: true });
  const page = await visit(browser, (await host(`${folder}/example`, STRICT)).url);
  await page.getByRole("button").first().waitFor();
  await page.evaluate(() => {
    while (document.querySelector("button")) document.querySelector("button").click();
  });
  assert.match(
    await page.getByRole("status").textContent(),
    /^Final score: you -?\d+, the bot -?\d+/,
  );
  await leave(page);
});
