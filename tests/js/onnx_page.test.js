import assert from "node:assert/strict";
import { copyFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { host, launch, leave, visit } from "./browser.js";
import { assertSameRanking, readJson } from "./package_tools.js";

const folder = dirname(process.env.PACKAGE);
const RUNTIME = ["ort.wasm.bundle.min.mjs", "ort-wasm-simd-threaded.wasm"];

test("a page plays an ONNX file from its address", async (context) => {
  const [{ source, cases }] = readJson(process.env.CASES);
  copyFileSync(source, `${folder}/bot.onnx`);
  for (const name of RUNTIME) {
    const file = new URL(`../../node_modules/onnxruntime-web/dist/${name}`, import.meta.url);
    copyFileSync(file, `${folder}/${name}`);
  }
  writeFileSync(`${folder}/index.html`, "<!doctype html>");
  const browser = await launch();
  context.after(() => browser.close());
  const page = await visit(browser, (await host(folder)).url);
  const rankings = await page.evaluate(
    async ([runtime, views]) => {
      const [ort, { loadOnnxBot }] = [
        await import(`/${runtime}`),
        await import("/exported/index.js"),
      ];
      const bot = await loadOnnxBot("bot.onnx", { ort });
      return Promise.all(views.map((view) => bot.rank(view)));
    },
    [RUNTIME[0], cases.map(({ view }) => view)],
  );
  assert.equal(rankings.length, cases.length);
  for (const [index, ours] of rankings.entries()) assertSameRanking(ours, cases[index]);
  await leave(page);
});
