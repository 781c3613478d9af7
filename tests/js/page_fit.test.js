import assert from "node:assert/strict";
import { test } from "node:test";
import { control, leave, playOn, setUp, yourTurn } from "./browser.js";
import { GREEDY, PERSON, deal, loadRules, open } from "./site.js";

/** What is left of laptops, tablets and phones, both ways up, inside a browser's own bars. */
const SIZES = [
  "1366x625",
  "1024x690",
  "768x950",
  "390x664",
  "375x553",
  "360x640",
  "844x390",
  "667x375",
];
const NAMES = ["Alexandria Montgomery", "Alexandria Montmorency"];

/** What of `selector` is off the screen or under something else. It runs in the page. */
function outOfView(selector) {
  scrollTo(0, 0);
  const elements = [...document.querySelectorAll(selector)];
  const hidden = elements.filter((element) => {
    const { left, top, right, bottom, width, height } = element.getBoundingClientRect();
    const inside = left > -1 && top > -1 && right < innerWidth + 1 && bottom < innerHeight + 1;
    const above = document.elementFromPoint(left + width / 2, top + height / 2);
    const reached = element.contains(above) || above?.contains(element);
    return !(inside && reached && Math.min(width, height) >= 16);
  });
  if (elements.length === 0) return [`nothing is ${selector}`];
  return hidden.map((element) => `${element.className}: ${element.textContent}`);
}

async function assertInView(page, ...selectors) {
  const faults = [];
  for (const size of SIZES) {
    const [width, height] = size.split("x").map(Number);
    await page.setViewportSize({ width, height });
    for (const selector of selectors) {
      faults.push(...(await page.evaluate(outOfView, selector)).map((it) => `${size} ${it}`));
    }
    const wide = await page.evaluate(() => document.documentElement.scrollWidth > innerWidth);
    if (wide) faults.push(`${size} scrolls sideways`);
  }
  assert.deepEqual(faults, []);
}

test("Plus & Minus for four: the way in, the hand, the pieces and the way on", async () => {
  const page = await open();
  await setUp(page, {
    seats: [PERSON, PERSON, GREEDY, GREEDY],
    names: NAMES,
    choices: ["length-1"],
  });
  await assertInView(page, '[data-key="start"]');
  await deal(page);
  await assertInView(page, '[data-key="reveal"]');
  await playOn(page, 1);
  await assertInView(page, ".hand .card", ".moving .track", ".prompt");
  await playOn(page, 13);
  await assertInView(page, ".hand .card", ".choice", ".moving .track");
  await playOn(page);
  await assertInView(page, ".sheet h2", '[data-key="again"]');
  await leave(page);
});

test("Number Stacks for six: the pile, the card, every place and the way on", async () => {
  const page = await open();
  await loadRules(page, "Short", 'variant = "factors"\nmax_moves = 60');
  await deal(page, { seats: [PERSON, PERSON, ...Array(4).fill(GREEDY)], names: NAMES });
  await assertInView(page, '[data-key="turn-over"]');
  await control(page, "turn-over").click();
  await yourTurn(page);
  await assertInView(page, ".lifted", '[data-key^="to-"]', ".prompt");
  await playOn(page);
  await assertInView(page, ".sheet h2", '[data-key="again"]');
  await leave(page);
});
