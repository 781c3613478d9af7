/** All that release 0.1.0 left in a browser after some play, as recorded from its own page. */

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const samplePath = (name) => fileURLToPath(new URL(`../samples/${name}`, import.meta.url));

export const RELEASE = JSON.parse(readFileSync(samplePath("browser-0.1.0.json"), "utf8"));
export const SAMPLE_BOT = samplePath(RELEASE.bots[0].bytes);

/** Put it in the storage of a page's host. */
export function storeAsRelease(page) {
  const bots = RELEASE.bots.map((it) => ({
    ...it,
    bytes: [...readFileSync(samplePath(it.bytes))],
  }));
  const put = ([texts, bots]) =>
    new Promise((resolve, reject) => {
      Object.assign(localStorage, texts);
      const request = indexedDB.open("pm-env", 1);
      request.onupgradeneeded = () => {
        const store = request.result.createObjectStore("bots", { keyPath: "name" });
        for (const { name, bytes } of bots) store.put({ name, bytes: Uint8Array.from(bytes) });
      };
      request.onsuccess = () => resolve(request.result.close());
      request.onerror = () => reject(request.error);
    });
  return page.evaluate(put, [RELEASE.localStorage, bots]);
}
