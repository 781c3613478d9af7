/** Real `pm-env` servers, and a bot for them that a test can hold up or break. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const PATIENCE = 60_000;

const PUPPET = `
import json, pathlib, time

def act(view):
    with open("views", "a") as views:
        print(json.dumps(view), file=views)
    while pathlib.Path("hold").exists():
        time.sleep(0.01)
    if pathlib.Path("crash").exists():
        raise ValueError("<img src=x onerror=go()>")
    import pm_agents
    return pm_agents.load("greedy", seed=0).act(view)
`;

/** Run a command that serves, until `stop` is called or the test ends. */
export async function start(test, words, { port = 0, cwd } = {}) {
  const server = spawn(process.env.PYTHON, ["-m", "pm_app", ...words, "--port", port], {
    cwd,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(server, "exit");
  const stop = () => (server.kill(), ended);
  test.after(stop);
  for await (const line of createInterface(server.stdout)) {
    const url = /http:\/\/127\.0\.0\.1:\d+\//.exec(line)?.[0];
    if (url) return { url, port: new URL(url).port, stop };
  }
  throw new Error("the server did not start");
}

export const playWeb = (test, bots, where) =>
  start(test, ["play", "--web", "--no-browser", ...bots], where);

/** A folder in which the bot "puppet:act" obeys the orders "hold" and "crash". */
export function puppet(test) {
  const cwd = mkdtempSync(join(process.env.OUT, "puppet-"));
  const file = (name) => join(cwd, name);
  writeFileSync(file("puppet.py"), PUPPET);
  const views = () =>
    existsSync(file("views")) ? readFileSync(file("views"), "utf8").split("\n").slice(0, -1) : [];
  const lift = (order) => rmSync(file(order), { force: true });
  test.after(() => lift("hold"));
  return {
    cwd,
    lift,
    order: (order) => writeFileSync(file(order), ""),
    views: () => views().map((line) => JSON.parse(line)),
    async asked(times) {
      const signal = AbortSignal.timeout(PATIENCE);
      while (views().length < times) await sleep(10, null, { signal });
    },
  };
}
