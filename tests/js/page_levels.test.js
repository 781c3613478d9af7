import assert from "node:assert/strict";
import { basename } from "node:path";
import { test } from "node:test";
import { leave, playOn } from "./browser.js";
import { PERSON, deal, open, textOf } from "./site.js";

const { CHAMPION_MODULE, CLASSIC_MODULE } = process.env;
const MODULES = { Easy: CLASSIC_MODULE, Classic: CLASSIC_MODULE, Champion: CHAMPION_MODULE };

for (const [label, module] of Object.entries(MODULES)) {
  test(`${label} plays with its own network alone`, async () => {
    const [page, fetched] = [await open(), []];
    page.on("request", (it) => it.url().includes("/bots/") && fetched.push(basename(it.url())));
    await deal(page, { seats: [PERSON, `${label.toLowerCase()} champion`] });
    await playOn(page, 4);
    assert.equal(await textOf(page, ".level"), label);
    assert.deepEqual(fetched, [module]);
    await leave(page);
  });
}
