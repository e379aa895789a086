// Choosing files: by walking the folders of this machine, or by dropping a copy.

import { retry } from "./answers.js";
import { call, upload } from "./api.js";
import { button, h, icon, iconButton } from "./dom.js";
import { dialog, toast } from "./popups.js";
import { change, goTo, noteFile, refresh, save, state } from "./store.js";

/** @typedef {{name: string, path: string, size: number | null}} Listed */
/** @typedef {(place: string) => Promise<unknown>} Taker */

/** @type {string | null} */
let lastFolder = null;

/** @param {number} bytes */
function sizeOf(bytes) {
  const [unit, name] = bytes >= 1e9 ? [1e9, "GB"] : bytes >= 1e6 ? [1e6, "MB"] : [1e3, "kB"];
  return `${Math.max(1, Math.round(bytes / unit))} ${name}`;
}

/**
 * The folders and files at a place that the user can walk from, or type.
 * @param {(path: string) => void} pick
 * @param {(error: Error) => void} fail
 */
function browser(pick, fail) {
  const path = h("input", { "aria-label": "Folder, file or address", spellcheck: "false" });
  const list = h("div", { class: "listing", role: "group", "aria-label": "Files" });
  let [folder, parent] = ["", ""];
  const item = (/** @type {Listed} */ { name, path: own, size }) => {
    const onclick = () => (size === null ? visit(own).catch(fail) : pick(own));
    const parts = [icon(size === null ? "folder" : "file"), h("span", {}, name)];
    return h(
      "button",
      { type: "button", onclick },
      parts,
      size !== null && h("small", {}, sizeOf(size)),
    );
  };
  const visit = async (/** @type {string | null} */ wanted) => {
    const found = await call("folder", { path: wanted });
    const hadFocus = list.matches(":focus-within");
    [folder, parent, lastFolder, path.value] = [found.path, found.parent, found.path, found.path];
    const more = found.n_more
      ? `${found.n_more} more. Type the name above.`
      : "This folder is empty.";
    list.replaceChildren(...found.entries.map(item));
    if (found.n_more || !found.entries.length) list.append(h("p", "quiet", more));
    if (hadFocus) list.querySelector("button")?.focus();
  };
  path.addEventListener("keydown", ({ key }) => {
    if (key === "Enter") visit(path.value).catch(() => pick(path.value));
  });
  list.addEventListener("keydown", (event) => {
    const from = /** @type {Element} */ (event.target);
    const to = { ArrowDown: from.nextElementSibling, ArrowUp: from.previousElementSibling }[
      event.key
    ];
    if (!(to instanceof HTMLElement)) return;
    event.preventDefault();
    to.focus();
  });
  visit(lastFolder ?? state.standing.folder ?? null).catch(() => visit(null).catch(fail));
  const up = iconButton("up", "Up one folder", () => visit(parent).catch(fail));
  const home = button("Home", () => visit("~").catch(fail));
  return { parts: [h("div", "row", up, path, home), list], folder: () => folder };
}

function complaints() {
  const line = h("p", { class: "complaint", role: "alert" });
  return { line, fail: (/** @type {Error} */ error) => line.replaceChildren(error.message) };
}

/**
 * @param {string} title
 * @param {Taker} take
 */
export function chooseFile(title, take) {
  dialog(title, (close) => {
    const { line, fail } = complaints();
    const pick = (/** @type {string} */ place) => take(place).then(close, fail);
    const input = h("input", { type: "file", hidden: true });
    input.addEventListener(
      "change",
      () => input.files?.[0] && copied(input.files[0]).then(pick, fail),
    );
    const copy = button("Upload a copy instead…", () => input.click(), { class: "link" });
    return [browser(pick, fail).parts, line, h("footer", {}, copy, input)];
  });
}

export function saveProjectAs() {
  dialog("Save the project as", (close) => {
    const { line, fail } = complaints();
    const value = `${state.project.title.replace(/[\\/:*?"<>|]/g, " ")}.statwright`;
    const name = h("input", { "aria-label": "File name", value, autofocus: true });
    const { parts, folder } = browser(() => name.focus(), fail);
    const submit = async () => {
      await save();
      state.standing = await call("save_as", {
        desk: state.desk,
        folder: folder(),
        name: name.value,
      });
      close();
      refresh();
      toast(`Each change is now saved in ${state.standing.path}.`);
    };
    name.addEventListener("keydown", ({ key }) => key === "Enter" && submit().catch(fail));
    const saving = button("Save", () => submit().catch(fail), { class: "button primary" });
    return [parts, line, h("footer", {}, name, saving)];
  });
}

/** @param {File} file */
export async function copied(file) {
  const notice = toast(`Copying ${file.name}…`, { stays: true });
  return upload(file).finally(notice.close);
}

/** @param {string | null} place */
export async function openPlace(place, afresh = false) {
  await goTo(await call("open", { place, afresh }));
}

/** @param {string} given */
async function chosen(given) {
  const { place, name, stamps } = await call("choose", { desk: state.desk, place: given });
  if (stamps[place] === "missing") throw new Error(`There is no file ${given}.`);
  state.standing = { ...state.standing, stamps };
  return { place, name };
}

/**
 * Put a file among the project's, and give its name there.
 * @param {string} given
 * @returns {Promise<string>}
 */
export async function addFile(given) {
  const { place, name } = await chosen(given);
  const files = new Map(Object.entries(state.project.files));
  let free = name;
  for (let n = 2; files.has(free) && files.get(free)?.place !== place; n += 1)
    free = `${name} (${n})`;
  noteFile(free, { place, sha256: "" });
  return free;
}

/** @param {string} given */
export async function replaceData(given) {
  const data = await addFile(given);
  change("replacing the data", (project) => Object.assign(project, { data }));
}

/**
 * A file has moved. Its checksum stays, which tells whether this is the same one.
 * @param {string} name
 * @param {string} given
 */
export async function relocate(name, given) {
  noteFile(name, { ...state.project.files[name], place: (await chosen(given)).place });
}

/** @param {string} place */
export async function allow(place) {
  const { stamps } = await call("allow", { desk: state.desk, place });
  state.standing = { ...state.standing, stamps };
  retry();
}

/** @param {(file: File) => unknown} take */
export function acceptDrops(take) {
  const { classList } = document.body;
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    classList.add("dropping");
  });
  addEventListener("dragleave", (event) => event.relatedTarget || classList.remove("dropping"));
  addEventListener("drop", (event) => {
    event.preventDefault();
    classList.remove("dropping");
    if (event.dataTransfer?.files.length) take(event.dataTransfer.files[0]);
  });
}
