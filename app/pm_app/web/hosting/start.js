/**
 * What an exported site runs beside the page. A cache may have handed out an earlier export's
 * `index.html`, so this asks the host which export is the latest, and goes there. It runs even when
 * that earlier export's files have gone. Once the page is the latest, it is stored for offline use.
 */

(async () => {
  const edition = document.currentScript?.dataset.edition;
  // No cache has seen this address.
  const { default: latest } = await import(`./latest.js?${Date.now()}`);
  const address = new URL(location.href);
  if (latest === edition) {
    await navigator.serviceWorker?.register(`offline.js?${edition}`);
  } else if (address.searchParams.get("edition") !== latest) {
    address.searchParams.set("edition", latest);
    location.replace(address);
  }
})().catch(() => {
  // With no connection or no service workers, the page still plays.
});
