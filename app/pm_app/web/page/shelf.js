/** Imported bot files, kept by name in IndexedDB so that a reload can resume a match with them. */

const STORE = "bots";
const PATIENCE = 3000;

/** @returns {Promise<IDBDatabase>} */
function open() {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open("pm-env", 1);
    request.onupgradeneeded = () => request.result.createObjectStore(STORE, { keyPath: "name" });
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
    setTimeout(() => reject(new Error("the browser did not answer")), PATIENCE);
  });
}

/**
 * @template T @param {IDBTransactionMode} mode @param {(store: IDBObjectStore) => IDBRequest<T>} ask
 * @returns {Promise<T>}
 */
async function transact(mode, ask) {
  const database = await open();
  return new Promise((resolve, reject) => {
    const transaction = database.transaction(STORE, mode);
    const request = ask(transaction.objectStore(STORE));
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
    database.close();
  });
}

/** @returns {Promise<{name: string, bytes: Uint8Array}[]>} */
export const shelved = () => transact("readonly", (store) => store.getAll());

/** @param {string} name @param {Uint8Array} bytes */
export const shelve = (name, bytes) => transact("readwrite", (store) => store.put({ name, bytes }));

/** @param {string} name */
export const unshelve = (name) => transact("readwrite", (store) => store.delete(name));
