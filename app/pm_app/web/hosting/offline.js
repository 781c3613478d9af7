/**
 * An exported site's service worker. It stores one whole export, and answers from that when the host
 * does not. The export puts `EDITION`, its folder, and `FILES`, what is in it, before this text.
 */
/* global EDITION, FILES */

const SCOPE = self.registration.scope;
const PREFIX = `pm-env ${SCOPE} `;
/** The files whose addresses stay the same from one export to the next. The page is stored last. */
const ENTRANCES = ["start.js", "latest.js", "index.html"];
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

const ownCaches = async () => (await caches.keys()).filter((name) => name.startsWith(PREFIX));

/** The names of the caches that hold a whole export, oldest first. */
async function wholeExports() {
  const names = await ownCaches();
  const pages = await Promise.all(
    names.map((cacheName) => caches.match("index.html", { cacheName })),
  );
  return names.filter((_, index) => pages[index]);
}

/** A failure leaves the last export in use. After a success that stays too, for tabs that run it. */
async function store() {
  const cache = await caches.open(`${PREFIX}${EDITION} ${Date.now()}`);
  try {
    await cache.addAll(FILES);
    for (const name of ENTRANCES) await storeEntrance(cache, name);
  } finally {
    const kept = (await wholeExports()).slice(-2);
    for (const name of await ownCaches()) if (!kept.includes(name)) await caches.delete(name);
  }
}

async function hostFirst(request, name) {
  // The next export's worker may have stored it, and be waiting for this one's tabs to close.
  const cacheName = (await wholeExports()).at(-1);
  const stored = cacheName && (await caches.match(name, { cacheName }));
  const asked = fetch(request.url, { cache: "no-cache", redirect: "manual" });
  if (!stored) return asked;
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE));
  const answer = await Promise.race([asked.catch(() => null), late]);
  return answer && answer.status < 500 ? answer : stored;
}

async function storedFirst(request) {
  return (await caches.match(request, { ignoreSearch: true, ignoreVary: true })) ?? fetch(request);
}

// No skipWaiting: Chromium may then change workers under a page that is loading, which never loads.
self.addEventListener("install", (event) => event.waitUntil(store()));
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));
self.addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.method !== "GET" || !request.url.startsWith(SCOPE)) return;
  const name = request.url.slice(SCOPE.length).replace(/[?#].*/, "") || "index.html";
  if (ENTRANCES.includes(name)) event.respondWith(hostFirst(request, name));
  else if (name.startsWith("edition-")) event.respondWith(storedFirst(request));
});
