import assert from "node:assert/strict";
import { test } from "node:test";
import { PHONE, control, leave, options, playOn, setHidden, stored } from "./browser.js";
import { PERSON, at, deal, open, textOf, textsOf } from "./site.js";

/** Real input, dated by the test so that a busy machine cannot stretch a double press. */
async function handOn(page) {
  const key = { key: "Enter", code: "Enter", windowsVirtualKeyCode: 13 };
  const session = await page.context().newCDPSession(page);
  let timestamp = Date.now() / 1000;
  async function burst(times, gap, method, events) {
    timestamp = Math.max(timestamp, Date.now() / 1000) + 1;
    for (let press = 0; press < times; press++, timestamp += gap) {
      for (const event of events) await session.send(method, { ...event, timestamp });
    }
  }
  return {
    /** Press Enter at this time by the page's clock. */
    async enterAt(time) {
      const timestamp = ((await page.evaluate(() => performance.timeOrigin)) + time) / 1000;
      for (const event of [{ type: "keyDown", text: "\r" }, { type: "keyUp" }]) {
        await session.send("Input.dispatchKeyEvent", { ...key, ...event, timestamp });
      }
    },
    async tap(locator, times = 1) {
      await locator.scrollIntoViewIfNeeded();
      const { x, y, width, height } = await locator.boundingBox();
      await burst(times, 0.2, "Input.dispatchTouchEvent", [
        { type: "touchStart", touchPoints: [{ x: x + width / 2, y: y + height / 2 }] },
        { type: "touchEnd", touchPoints: [] },
      ]);
    },
    enter(times = 1) {
      return burst(times, 0.2, "Input.dispatchKeyEvent", [
        { ...key, type: "keyDown", text: "\r" },
        { ...key, type: "keyUp" },
      ]);
    },
    holdEnter() {
      const down = { ...key, type: "keyDown", text: "\r" };
      const repeats = Array(8).fill({ ...down, autoRepeat: true });
      return burst(1, 0, "Input.dispatchKeyEvent", [down, ...repeats, { ...key, type: "keyUp" }]);
    },
  };
}

const movesMade = async (page) => (await stored(page, "match")).replay.games[0].moves.length;
const count = (page, selector) => page.locator(selector).count();
const next = (page) => page.locator("[data-next]").first();

test("no double press or held key gets past the cover, or past the result", async () => {
  const page = await open({ hurried: true, ...PHONE });
  const hand = await handOn(page);
  await deal(page, { variant: "mini", seats: [PERSON, PERSON] });
  const ways = [() => hand.enter(2), () => hand.holdEnter(), () => hand.tap(next(page), 3)];
  for (const [made, press] of ways.entries()) {
    await press();
    assert.deepEqual([await count(page, ".cover"), await count(page, ".chosen")], [0, 0]);
    await press();
    assert.deepEqual([await count(page, ".hand .chosen"), await movesMade(page)], [1, made]);
    await press();
    assert.deepEqual([await count(page, ".cover"), await movesMade(page)], [1, made + 1]);
  }
  const { id } = await stored(page, "match");
  while (!(await count(page, ".sheet"))) await hand.enter(2);
  assert.equal((await stored(page, "match")).id, id);
  await hand.enter();
  assert.notEqual((await stored(page, "match")).id, id);
  await leave(page);
});

test("a press that was on its way when the computer won does not start another game", async () => {
  const before = () =>
    new MutationObserver(() => {
      if (document.querySelector(".sheet")) window.ended ??= performance.now();
    }).observe(document, { childList: true, subtree: true });
  const rules = { highest: 2, sets: 1, giving: "none" };
  const seats = [{ bot: "greedy", level: "champion" }, null];
  const storage = { ...options(), ...at("stacks", rules, { face_down: [[1], [2]] }, seats) };
  const page = await open({ storage, hurried: true, before });
  const [hand, ended] = [await handOn(page), await page.waitForFunction("window.ended")];
  await hand.enterAt((await ended.jsonValue()) + 200);
  assert.equal((await stored(page, "match")).id, "x");
  await hand.enter();
  assert.notEqual((await stored(page, "match")).id, "x");
  await leave(page);
});

test("in Number Stacks, a double press does just what a single one does", async () => {
  const rules = { highest: 4, sets: 2, giving: "none", mistakes: true };
  const position = { face_down: [[4, 3, 2, 1], [4, 3, 2, 1]] }; // prettier-ignore
  const storage = { ...options(), ...at("stacks", rules, position, [null, null]) };
  const [histories, page] = [[], await open({ storage, hurried: true, ...PHONE })];
  const hand = await handOn(page);
  for (const press of [
    () => hand.enter(),
    () => hand.enter(2),
    () => hand.holdEnter(),
    () => hand.tap(next(page), 2),
  ]) {
    await page.evaluate(() => localStorage.clear());
    await page.reload();
    await next(page).waitFor();
    const history = [];
    while (history.length < 4) history.push(await press().then(() => movesMade(page)));
    histories.push(history);
  }
  assert.ok(histories[0].at(-1) >= 2);
  assert.deepEqual(histories, Array(4).fill(histories[0]));
  await leave(page);
});

test("a hand can be covered again, and leaves no trace in the log or a replay", async () => {
  const page = await open();
  await deal(page, { seats: [PERSON, PERSON], choices: ["length-3"] });
  const log = () => textsOf(page, "[role=log] p");
  await playOn(page, 2);
  assert.match((await log()).at(-1), /makes/);
  await control(page, "cover").click();
  assert.match((await log()).join("|"), /^Pass the device to Player \d\.$/);
  assert.equal(await count(page, ".hand"), 0);

  await playOn(page, 1);
  await control(page, "hint").click();
  await page.locator("[role=log] p", { hasText: "Hint:" }).waitFor({ state: "attached" });
  await page.click("#open-setup");
  await control(page, "resume").click();
  assert.match((await log()).join("|"), /^Pass the device to Player \d\.$/);

  await playOn(page, 3);
  assert.match((await log()).join("|"), /^Player \d: [^|]*\|Pass the device[^|]*$/);
  await playOn(page, 1);
  for (const hidden of [true, false]) await setHidden(page, hidden);
  assert.equal(await count(page, ".cover"), 1);

  await playOn(page);
  await control(page, "next-game").click();
  for (const [key, games] of Object.entries({ "save-finished": 1, "save-all": 2 })) {
    await control(page, "save").click();
    assert.match(await textOf(page, "#dialog-body"), /shows everyone’s hand/);
    const [file] = await Promise.all([page.waitForEvent("download"), control(page, key).click()]);
    const text = Buffer.concat(await (await file.createReadStream()).toArray());
    assert.equal(JSON.parse(text).games.length, games);
  }
  await leave(page);
});
