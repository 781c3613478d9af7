/** Where a bot runs: in a Worker, or else on the caller's own thread. */
/* global Worker */

import { answerer } from "./answers.js";

/** @import { Reply, Request } from "./answers.js" */

/**
 * It takes one request at a time.
 * @typedef {{isWorker: boolean, ask: (request: Request) => Promise<Reply>, close: () => void}} Thread
 */

/** @returns {Promise<Thread>} */
async function workerThread() {
  // Bundlers and our linker know a Worker by this very spelling.
  const worker = new Worker(new URL("./main.js", import.meta.url), { type: "module" });
  const nextReply = () =>
    new Promise((resolve, reject) => {
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = (event) => {
        event.preventDefault();
        reject(new Error(`the bot's Worker failed: ${event.message}`));
      };
    });
  await nextReply().catch((error) => {
    worker.terminate();
    throw error;
  });
  return {
    isWorker: true,
    ask(request) {
      worker.postMessage(request);
      return nextReply();
    },
    close: () => worker.terminate(),
  };
}

/** @returns {Thread} */
function ownThread() {
  const answer = answerer();
  let closed = false;
  return {
    isWorker: false,
    async ask(request) {
      // The page gets a turn first, in which it can show that the bot is thinking.
      await new Promise((resolve) => setTimeout(resolve));
      return closed ? {} : answer(request);
    },
    close: () => void (closed = true),
  };
}

/** Node has no Worker of this kind, and `file://` or a page's policy may forbid one. */
export const startThread = () => workerThread().catch(ownThread);
