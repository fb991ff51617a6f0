// The plan's files, the bot and the model, with the plan's errors in place.

import { get, latestOnly, post, state, watch } from "./api.js";
import { button, detailOf, fill, h, primary, problem, setOptions, told } from "./dom.js";
import { makeEditor } from "./editor.js";

const CHECK_AFTER_MS = 350;

export function panel(section) {
  const files = h("select", { "aria-label": "File", onchange: told(() => open(files.value)) });
  const [box, status, elsewhere] = [h("div.editor"), h("span.note", { role: "status" }), h("div")];
  const [latestCheck, latestFile] = [latestOnly(), latestOnly()];
  let file, timer; // `file` has the name, and the text and seal of what was opened
  const draftKey = (name) => `draft ${state.game.root} ${name}`;
  const isChanged = () => editor.text() !== file.text;

  const check = told(async (options) => {
    const { error } = await latestCheck(post("check_plan", { name: file.name, text: editor.text() }));
    const isHere = error?.file === file.name;
    editor.showError(isHere ? error : null, options);
    fill(elsewhere, error && !isHere && problem(error));
    const verdict = !file.name.endsWith(".toml") ? "" : error ? `✕ There is an error${isHere ? ` at line ${error.line ?? 1}` : ""}.` : "✓ The plan is valid.";
    fill(status, isChanged() ? "Not saved. " : "", verdict);
  });

  function onChange() {
    saving.disabled = !isChanged();
    if (isChanged()) sessionStorage[draftKey(file.name)] = JSON.stringify({ ...file, draft: editor.text() });
    else sessionStorage.removeItem(draftKey(file.name));
    clearTimeout(timer);
    timer = setTimeout(check, CHECK_AFTER_MS);
  }

  async function open(name, { keepDraft = true } = {}) {
    const stored = keepDraft && sessionStorage[draftKey(name)];
    const { draft, ...opened } = stored ? JSON.parse(stored) : { name, ...(await latestFile(get("plan_file", { name }))) };
    file = opened;
    files.value = name;
    editor.open(draft ?? file.text, name.split(".").at(-1));
    onChange();
    clearTimeout(timer);
    await check({ scroll: true });
  }

  async function save() {
    const text = editor.text();
    try {
      Object.assign(file, await post("save_plan", { ...file, text }), { text });
      onChange();
    } catch (error) {
      clearTimeout(timer);
      fill(elsewhere, problem(detailOf(error)));
    }
  }

  const saving = primary("Save", save, { title: "Ctrl+S" });
  const editor = makeEditor(box, "The file's text", { onChange, keys: { "Mod-s": save } });
  fill(section, h("div.row", {}, files, saving, button("Reload", () => open(file.name, { keepDraft: false })), status), elsewhere, box);

  async function follow(wanted) {
    const names = await get("plan_files");
    setOptions(files, [...new Set([...names, file?.name, wanted].filter(Boolean))]);
    if (wanted || !file) return open(wanted ?? names[0]);
    if (!isChanged() && (await get("plan_file", { name: file.name })).seal !== file.seal && !isChanged()) await open(file.name);
  }
  watch((now) => now.revision, () => file && told(follow)());
  return follow;
}
