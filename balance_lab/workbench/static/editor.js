// CodeMirror, which can show an error under its line.

import * as cm from "../lib/codemirror/index.js";
import { h, problem } from "./dom.js";
import { isDark, onTheme } from "./theme.js";

const LANGUAGES = { toml: "TOML", sql: "PostgreSQL", py: "Python", gd: "Python" };

class ErrorNote extends cm.WidgetType {
  constructor(error) {
    super();
    this.error = error;
  }

  toDOM() {
    return h("div.error-note", {}, problem({ message: this.error.message, hint: this.error.hint }));
  }
}

const setError = cm.StateEffect.define();
const lineOf = (doc, number) => doc.line(Math.min(Math.max(number ?? 1, 1), doc.lines));

const errorField = cm.StateField.define({
  create: () => cm.Decoration.none,
  update(marks, change) {
    const effect = change.effects.find((one) => one.is(setError));
    if (!effect) return marks.map(change.changes);
    if (!effect.value) return cm.Decoration.none;
    const line = lineOf(change.newDoc, effect.value.line);
    const note = cm.Decoration.widget({ widget: new ErrorNote(effect.value), block: true, side: 1 });
    return cm.Decoration.set([cm.Decoration.line({ class: "has-error" }).range(line.from), note.range(line.to)], true);
  },
  provide: (field) => cm.EditorView.decorations.from(field),
});

// `keys` has an action for each shortcut, such as "Mod-s".
export function makeEditor(parent, label, { onChange = () => {}, keys = {} }) {
  const [language, theme] = [new cm.Compartment(), new cm.Compartment()];
  const colours = () => (isDark() ? cm.themes.githubDark : cm.themes.githubLight);
  const bindings = Object.entries(keys).map(([key, action]) => ({ key, run: () => (action(), true) }));
  const view = new cm.EditorView({ parent });
  onTheme(() => view.dispatch({ effects: theme.reconfigure(colours()) }));
  return {
    text: () => view.state.doc.toString(),
    async open(doc, suffix) {
      const extensions = [
        cm.Prec.highest(cm.keymap.of(bindings)),
        cm.basicSetup,
        cm.EditorView.lineWrapping,
        cm.EditorView.contentAttributes.of({ "aria-label": label }),
        cm.EditorView.updateListener.of((update) => update.docChanged && onChange()),
        cm.indentUnit.of(suffix === "gd" ? "\t" : "    "),
        errorField,
        language.of([]),
        theme.of(colours()),
      ];
      view.setState(cm.EditorState.create({ doc, extensions }));
      const support = await cm.languages.find((one) => one.name === LANGUAGES[suffix])?.load();
      view.dispatch({ effects: language.reconfigure(support ?? []) });
    },
    showError(error, { scroll = false } = {}) {
      const place = error && scroll ? lineOf(view.state.doc, error.line).from : null;
      const scrolling = place === null ? [] : [cm.EditorView.scrollIntoView(place, { y: "center" })];
      view.dispatch({ effects: [setError.of(error), ...scrolling] });
    },
  };
}
