/**
 * An exported site's service worker. It stores one whole export, and answers from that when the host
 * does not. The export puts `EDITION`, its folder, and `FILES`, what is in it, before this text.
 */
/* global EDITION, FILES */

const SCOPE = self.registration.scope;
const PREFIX = `pm-env ${SCOPE} `;
const CACHE = PREFIX + EDITION;
/** The files whose addresses stay the same from one export to the next. */
const ENTRANCES = ["index.html", "start.js", "latest.js"];
/** How long the host has to answer, in milliseconds. */
const PATIENCE = 3000;

async function storeEntrance(cache, name) {
  const response = await fetch(`${name}?edition=${EDITION}`, { cache: "no-cache" });
  const text = await response.text();
  const current = name === "start.js" || text.includes(EDITION);
  if (!response.ok || !current) throw new Error(`the host's ${name} is from another export`);
  // A copy, since a browser will not open a page from a response that was redirected.
  await cache.put(name, new Response(text, { headers: response.headers }));
}

/** All of it or nothing, so that a failure leaves the last export in use. */
async function store() {
  const [stored, cache] = [await caches.has(CACHE), await caches.open(CACHE)];
  try {
    await cache.addAll(FILES);
    await Promise.all(ENTRANCES.map((name) => storeEntrance(cache, name)));
  } catch (error) {
    if (!stored) await caches.delete(CACHE);
    throw error;
  }
  await self.skipWaiting();
}

/** The export before this one stays, for tabs that still run it. */
async function tidy() {
  const earlier = (await caches.keys()).filter((it) => it.startsWith(PREFIX) && it !== CACHE);
  await Promise.all(earlier.slice(0, -1).map((name) => caches.delete(name)));
  await self.clients.claim();
}

async function hostFirst(request, name) {
  const stored = await caches.match(name, { cacheName: CACHE });
  const asked = fetch(request.url, { cache: "no-cache", redirect: "manual" });
  if (!stored) return asked;
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE));
  const answer = await Promise.race([asked.catch(() => null), late]);
  return answer && answer.status < 500 ? answer : stored;
}

async function storedFirst(request) {
  return (await caches.match(request, { ignoreSearch: true, ignoreVary: true })) ?? fetch(request);
}

self.addEventListener("install", (event) => event.waitUntil(store()));
self.addEventListener("activate", (event) => event.waitUntil(tidy()));
self.addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.method !== "GET" || !request.url.startsWith(SCOPE)) return;
  const name = request.url.slice(SCOPE.length).replace(/[?#].*/, "") || "index.html";
  if (ENTRANCES.includes(name)) event.respondWith(hostFirst(request, name));
  else if (name.startsWith("edition-")) event.respondWith(storedFirst(request));
});
