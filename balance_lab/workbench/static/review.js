// The pending edits and their diff, which is all that Apply writes.

import { get, post } from "./api.js";
import { button, counted, detailOf, dialog, fill, h, primary, problem, toast } from "./dom.js";

function diffOf(text) {
  const kind = (line) => (/^(\+\+\+|---|@@)/.test(line) ? "place" : { "+": "added", "-": "removed" }[line[0]] ?? "same");
  return h("pre.diff", {}, text.trimEnd().split("\n").map((line) => h(`span.${kind(line)}`, {}, `${line}\n`)));
}

export async function review() {
  const [body, failure] = [h("div"), h("div")];
  let seal;
  const then = (name, values) => async () => {
    await post(name, values);
    await load();
  };
  const apply = primary("Apply", async () => {
    try {
      const { files } = await post("apply", { seal });
      made.close();
      toast(`✓ Wrote ${files.length === 1 ? files[0] : counted(files.length, "file")}.`);
    } catch (error) {
      await load();
      fill(failure, problem(detailOf(error)));
    }
  });

  function row({ address, old, new: value, on_disk: onDisk }) {
    const discard = then("discard", { addresses: [address] });
    const actions = onDisk === undefined
      ? button("Discard", discard, { kind: "quiet" })
      : [h("b.conflict", {}, `! now ${onDisk} on disk `), button("Keep mine", then("keep_mine", { address })), button("Take the disk's", discard)];
    return h("tr", {}, h("td.long", {}, h("code", {}, address)), h("td.n", {}, `${old} → `, h("b", {}, value)), h("td.n", {}, actions));
  }

  async function load() {
    const found = await get("review").catch((error) => ({ error: detailOf(error) }));
    if (found.edits?.length === 0) return made.close();
    seal = found.seal;
    apply.disabled = !seal;
    fill(failure, found.error && problem(found.error));
    fill(body,
      found.edits && h("div.edits", {}, h("table.wide", {}, h("tbody", {}, found.edits.map(row)))),
      found.more > 0 && h("p.note", {}, `And ${found.more.toLocaleString("en")} more, which the diff shows.`),
      found.notes?.map((note) => h("p.warning", {}, note)),
      found.diff && [h("h3", {}, "What Apply writes"), diffOf(found.diff)],
      found.also && h("p", {}, found.also));
  }

  const footer = h("footer", {}, button("Discard all", then("discard")), h("span.spring"), button("Not yet", () => made.close()), apply);
  apply.disabled = true;
  const made = dialog("Review and apply", [failure, body], footer);
  await load();
}
