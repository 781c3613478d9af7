/** Driving the browser edition in a real Chromium. */

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";

export const PHONE = { viewport: { width: 390, height: 780 }, hasTouch: true };
export const DESKTOP = { viewport: { width: 1280, height: 800 } };
// Painting is most of what a test costs.
const SMALL = { viewport: { width: 520, height: 700 } };

export function launch() {
  return chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
  });
}

function spacePresses() {
  let delay = 0;
  for (const type of ["pointerdown", "keydown"]) {
    const date = (event) =>
      Object.defineProperty(event, "timeStamp", { value: event.timeStamp + (delay += 1000) });
    addEventListener(type, date, { capture: true });
  }
}

/**
 * A page with storage of its own, and the same deals every time. `page.faults` collects its errors,
 * and any request that leaves its own server. Tests press faster than people do, so each press is
 * dated a second after the last, unless the page is `hurried`.
 */
export async function visit(browser, url, settings = {}) {
  const { storage = {}, before, seed = 1, hurried = false, ...screen } = settings;
  const context = await browser.newContext({ ...SMALL, reducedMotion: "reduce", ...screen });
  context.setDefaultTimeout(60_000);
  await context.addInitScript(
    ([stored, state]) => {
      Math.random = () => (state = (state * 48271) % 2147483647) / 2147483647;
      if (location.protocol !== "http:" || localStorage.length > 0) return;
      for (const [key, value] of Object.entries(stored)) localStorage.setItem(key, value);
    },
    [storage, seed],
  );
  if (!hurried) await context.addInitScript(spacePresses);
  if (before) await context.addInitScript(before);
  const page = await context.newPage();
  page.faults = [];
  page.on("pageerror", (error) => page.faults.push(error.stack));
  page.on("console", (it) => it.type() === "error" && page.faults.push(it.text()));
  page.on("request", (request) => {
    if (new URL(request.url()).origin !== new URL(url).origin) page.faults.push(request.url());
  });
  await page.goto(url);
  return page;
}

export async function leave(page) {
  await page.context().close();
  assert.deepEqual(page.faults, []);
}

/** The page carries what is under a host-wide key over to its own site. */
export function options(changes = {}) {
  const saved = { format: "pm-env options", format_version: 2, sound: false, pace: "instant" };
  // With its lights on, Number Stacks marks a right place as the next thing to press.
  const usual = { judge_moves: false, light_places: true };
  return { "pm-env.options": JSON.stringify({ ...saved, ...usual, ...changes }) };
}

export const control = (page, key) => page.locator(`[data-key="${key}"]`);

export const stored = (page, name) =>
  page.evaluate((name) => {
    const key = `pm-env:${new URL(".", location.href).pathname}${name}`;
    return JSON.parse(localStorage.getItem(key) ?? sessionStorage.getItem(key));
  }, name);

/** Put something in the site's storage, behind the page's back. */
export const store = (page, name, data) =>
  page.evaluate(
    ([name, text]) =>
      localStorage.setItem(`pm-env:${new URL(".", location.href).pathname}${name}`, text),
    [name, JSON.stringify(data)],
  );

/** Fill in the first screen. `seats` are options' values, such as "person" or "easy champion". */
export async function setUp(page, { game, variant, seats, names = [], choices = [] }) {
  if (game) await control(page, `games-${game}`).check();
  if (variant) await control(page, "variant").selectOption(variant);
  if (seats && (await page.locator(".seats li").count()) !== seats.length) {
    await control(page, `players-${seats.length}`).check();
  }
  for (const [place, seat] of (seats ?? []).entries()) {
    await control(page, `seat-${place}`).selectOption(seat);
  }
  for (const [place, name] of names.entries()) await control(page, `name-${place}`).fill(name);
  for (const key of choices) await control(page, key).check();
}

export const yourTurn = (page) => page.locator(".prompt.yours, .cover, .sheet").waitFor();

/**
 * Press whatever the page offers next, until the score sheet shows, a computer is stuck or `presses` run out. It runs
 * inside the page, because a round trip for each of a match's hundreds of presses is slow.
 */
export function playOn(page, presses = Infinity) {
  return page.evaluate(async (left) => {
    for (;;) {
      if (document.querySelector(".sheet, .stalled")) return;
      if (document.querySelector(".prompt.yours, .cover")) {
        if (left-- <= 0) return;
        document.querySelector("[data-next]").click();
      } else {
        await new Promise((resolve) => setTimeout(resolve, 5));
      }
    }
  }, presses);
}

/** No accessibility fault that a machine can find, and nothing off the side of the screen. */
export async function audit(page) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const faults = await page.evaluate(async () => {
    const { violations } = await window.axe.run({ resultTypes: ["violations"], preload: false });
    const found = violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`));
    const { scrollWidth, clientWidth } = document.documentElement;
    return scrollWidth > clientWidth ? [...found, `${scrollWidth} pixels wide`] : found;
  });
  assert.deepEqual(faults, []);
}

const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".wasm": "application/wasm",
  ".css": "text/css",
  ".svg": "image/svg+xml",
};

/** A plain static host on loopback. `requested` lists the paths that it was asked for. */
export async function host(folder, headers = {}) {
  const requested = [];
  const server = createServer(async ({ url }, response) => {
    const path = url.replace(/\?.*/, "").replace(/\/$/, "/index.html");
    const body = await readFile(join(folder, path)).catch(() => null);
    const type = TYPES[extname(path)] ?? "application/octet-stream";
    requested.push(path);
    const status = body ? 200 : path === "/favicon.ico" ? 204 : 404;
    response.writeHead(status, { ...headers, "Content-Type": type }).end(body);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return { url: `http://127.0.0.1:${server.address().port}/`, requested };
}
