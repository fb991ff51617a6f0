// Opening a game, an example or an archive.

import { get, post, state, upload } from "./api.js";
import { button, counted, detailOf, filePicker, fill, go, h, labelled, problem } from "./dom.js";

// A card whose failures are told inside it.
function card(title, text, build) {
  const failure = h("div");
  const attempt = async (action) => {
    fill(failure);
    await action().catch((error) => fill(failure, problem(detailOf(error))));
  };
  return h("div.card", {}, h("h3", {}, title), h("p.note", {}, text), build(attempt), failure);
}

async function open(route, values) {
  await post(route, values);
  if (state.game) go("numbers");
}

function folderForm(label, verb, action) {
  const folder = h("input.long", { required: true, spellcheck: "false", placeholder: "Paste its path" });
  const onsubmit = (event) => (event.preventDefault(), action(folder.value));
  return h("form.row.fields", { onsubmit }, labelled(label, folder), h("button.primary", {}, verb));
}

export async function panel(section) {
  const { home, examples } = await get("examples");
  const game = card("Your game", "Its numbers can be read and edited with no set-up.", (attempt) =>
    folderForm("The folder with project.godot or the plan", "Open", (folder) => attempt(() => open("open_game", { folder }))));
  const archive = card("An archive", "It goes into your copy of its game. None of its code runs until you choose Play.", (attempt) => {
    const next = h("div");
    const pick = (file) => attempt(async () => {
      fill(next);
      const { archive: name, files } = await upload("pick_archive", file);
      fill(next, h("details", {}, h("summary", {}, `${file.name} holds ${counted(files.length, "file")}`), h("ul", {}, files.map((one) => h("li", {}, one)))),
        folderForm("The game's folder", "Unpack", (folder) => attempt(() => open("open_archive", { archive: name, folder }))));
    });
    return [filePicker("Choose a .zip file", ".zip", pick), next];
  });
  const samples = card("An example", "You get a copy of your own to change.", (attempt) => {
    const folder = h("input.long", { value: home, spellcheck: "false" });
    const one = ({ name, summary }) =>
      button([h("b", {}, name), h("span", {}, summary)], () => attempt(() => open("open_example", { name, home: folder.value })), { kind: "example" });
    return [h("div.examples", {}, examples.map(one)), labelled("Copies go in", folder)];
  });
  fill(section, h("h2", {}, "Change a number of your game, and watch the verdicts move"), h("div.two", {}, game, archive), samples);
}
