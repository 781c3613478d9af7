/** What a bot's Worker runs. Its first message says that it has started. */

import { answerer } from "./answers.js";

const answer = answerer();
globalThis.onmessage = async (/** @type {MessageEvent} */ { data }) =>
  globalThis.postMessage(await answer(data));
globalThis.postMessage({});
