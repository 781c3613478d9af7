/** Where a search runs: in a Worker, or else on the caller's own thread. */

/** @import { Answer } from "./answers.js" */

/**
 * It takes one request at a time.
 * @typedef {{isWorker: boolean, ask: Answer, close: () => void}} Thread
 */

/** @param {() => Worker} start @returns {Promise<Thread>} */
async function workerThread(start) {
  const worker = start();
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

/** @param {Answer} answer @returns {Thread} */
function ownThread(answer) {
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

/**
 * Node has no Worker of this kind, and `file://` or a page's policy may forbid one.
 * @param {() => Worker} start @param {Answer} answer does that Worker's job without it
 */
export const startThread = (start, answer) => workerThread(start).catch(() => ownThread(answer));
