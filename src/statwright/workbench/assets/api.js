// Requests to the server. Addresses are relative, and so carry the token.

/** @import {Job, Options, Outcome} from "./types.js" */

const UNREACHABLE =
  "The workbench has stopped. Start it again with the same command, and your project resumes.";

export class Refusal extends Error {
  /** @param {number} status 0 if the server gave no answer */
  constructor(message = UNREACHABLE, status = 0) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {string} path
 * @param {BodyInit} body
 * @param {AbortSignal} [signal]
 */
async function post(path, body, signal) {
  const reply = await fetch(`api/${path}`, { method: "POST", body, signal }).catch(() => null);
  if (!reply || reply.status === 403) throw new Refusal();
  if (reply.status === 413) throw new Refusal("That is more than the workbench takes.", 413);
  if (!reply.ok) throw new Refusal((await reply.json()).message, reply.status);
  return reply;
}

/**
 * @param {string} name
 * @param {Options} [given]
 */
export async function call(name, given = {}) {
  return (await post(name, JSON.stringify(given))).json();
}

/**
 * Keep a copy of a file, and give its path.
 * @param {File} file
 * @returns {Promise<string>}
 */
export async function upload(file) {
  const { largest_upload } = await call("start");
  if (file.size > largest_upload) {
    const limit = `A dropped file may be up to ${largest_upload / 1e9} GB`;
    throw new Refusal(`${limit}. Open ${file.name} with Browse, which makes no copy.`, 413);
  }
  return (await post(`upload?name=${encodeURIComponent(file.name)}`, file)).json();
}

/**
 * Have the worker do a job. Aborting the signal cancels it.
 * @template T
 * @param {string} desk
 * @param {Job<T>} asked
 * @param {AbortSignal} [signal]
 * @param {(progress: string) => void} [tell]
 * @returns {Promise<Outcome<T>>}
 */
export async function work(desk, { job, project, given }, signal, tell) {
  try {
    const body = JSON.stringify({ desk, job, project, arguments: given });
    const stream = /** @type {ReadableStream} */ ((await post("job", body, signal)).body);
    const reader = stream.pipeThrough(new TextDecoderStream()).getReader();
    let [rest, last] = ["", null];
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      const lines = (rest + read.value).split("\n");
      rest = lines.pop() ?? "";
      for (const reply of lines.map((line) => JSON.parse(line))) {
        if ("progress" in reply) tell?.(reply.progress);
        else last = reply;
      }
    }
    if (!last) throw new Refusal();
    return last;
  } catch (error) {
    if (signal?.aborted) return { is_cancelled: true };
    const message = error instanceof Refusal ? error.message : UNREACHABLE;
    return { error: { message, may_pass: true } };
  }
}
