// The server: requests to it, and its state, which every panel follows.

const PAUSE_MS = 40; // between looks at the state, while news comes thick
const RETRY_MS = 2000;

export class Refusal extends Error {
  constructor(detail) {
    super(detail.message);
    this.detail = detail;
  }
}

const GONE = {
  message: "The workbench's server has stopped",
  hint: "Start it again with `balance_lab serve`, and use the new link. Your pending edits are kept.",
};

async function send(name, query, options) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  const response = await fetch(`api/${name}?${new URLSearchParams(given)}`, options).catch(() => null);
  const answer = await response?.json().catch(() => undefined);
  if (answer === undefined) throw new Refusal(GONE);
  if (!response.ok) throw new Refusal(answer.error);
  return answer;
}

export const get = (name, query = {}, options = {}) => send(name, query, options);
export const post = (name, body = {}) => send(name, {}, { method: "POST", body: JSON.stringify(body) });
export const upload = (name, file) => send(name, { name: file.name }, { method: "POST", body: file });

export let state = null;
const watchers = new Set();

// Calls `show` now and whenever what `pick` takes from the state changes. Gives a way to stop.
export function watch(pick, show) {
  let last = {};
  const look = () => {
    const picked = pick(state);
    const text = JSON.stringify(picked);
    if (text === last) return;
    last = text;
    Promise.resolve().then(() => show(picked)); // so that one panel's fault stops no other
  };
  watchers.add(look);
  look();
  return () => watchers.delete(look);
}

// Of answers that may come out of order, only that to the latest question is given.
export function latestOnly() {
  let asked = 0;
  return async (promise) => {
    const own = ++asked;
    await Promise.allSettled([promise]);
    return own === asked ? promise : new Promise(() => {});
  };
}

const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));
const shownAgain = () =>
  new Promise((resume) => document.addEventListener("visibilitychange", resume, { once: true }));

export async function follow(onFirst, onConnection) {
  for (;;) {
    const isFirst = !state;
    try {
      state = await get("state", { seen: state?.version });
    } catch (error) {
      onConnection(error.detail);
      await pause(RETRY_MS);
      continue;
    }
    onConnection(null);
    if (isFirst) onFirst();
    watchers.forEach((look) => look());
    // A browser has only six connections to a server, so a hidden tab holds none.
    await (document.hidden ? shownAgain() : pause(PAUSE_MS));
  }
}
