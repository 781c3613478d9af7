/**
 * Starts an exported site. A cache may have handed out an earlier export's `index.html`, so this
 * asks the host which export is the latest, and goes there. It runs even when that earlier export's
 * files have gone. Once the page is the latest, it is stored for offline use.
 */

(async () => {
  /** How long the page waits for the host's answer, in milliseconds. */
  const PATIENCE = 3000;
  const edition = document.currentScript?.dataset.edition;

  async function leaveIfOutdated() {
    // No cache has seen this address.
    const { default: latest } = await import(`./latest.js?${Date.now()}`);
    const address = new URL(location.href);
    if (latest === edition) {
      navigator.serviceWorker?.register(`offline.js?${edition}`).catch(() => {});
      return false;
    }
    if (address.searchParams.get("edition") === latest) return false;
    address.searchParams.set("edition", latest);
    location.replace(address);
    return true;
  }

  // An earlier export would put its own bots in the saved match. With no connection, it still plays.
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE));
  const leaving = await Promise.race([leaveIfOutdated().catch(() => false), late]);
  if (!leaving) await import(`./${edition}/page/main.js`);
})();
