// CodeMirror, set up for Python in the site's colours. Only a page that shows code loads it.

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import {
  bracketMatching,
  HighlightStyle,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import { Compartment, EditorState } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const highlightStyle = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--purple)" },
  {
    tag: [tags.function(tags.definition(tags.variableName)), tags.className],
    color: "var(--blue)",
  },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--orange)" },
  { tag: tags.string, color: "var(--green)" },
  { tag: tags.comment, color: "var(--muted)" },
]);

const theme = EditorView.theme({
  "&": { height: "100%" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { font: "inherit" },
  ".cm-content": { caretColor: "var(--ink)" },
  ".cm-gutters": { border: "0", background: "var(--sunken)", color: "var(--muted)" },
  ".error-line": {
    background: "color-mix(in srgb, var(--red) 8%, transparent)",
    boxShadow: "inset 3px 0 var(--red)",
  },
});

/** Indents a wrapped line's continuation, so that Python's block structure stays visible. */
const hangingIndents = EditorView.decorations.compute(["doc"], ({ doc }) => {
  const lines = Array.from({ length: doc.lines }, (_, n) => doc.line(n + 1));
  return Decoration.set(
    lines.map(({ text, from }) => {
      const indent = Math.min(text.search(/[^ ]|$/), 12) + 2;
      const style = `padding-left: calc(${indent}ch + 6px); text-indent: -${indent}ch`;
      return Decoration.line({ attributes: { style } }).range(from);
    }),
  );
});

export class Editor {
  #documentId = "";
  #errorLine = 0;
  #errorMarks = new Compartment();
  #extensions;

  /**
   * @param {ShadowRoot} root
   * @param {{onChange: (text: string) => void, onRun: () => void}} listeners
   */
  constructor(root, { onChange, onRun }) {
    const runCode = () => {
      onRun();
      return true;
    };
    this.#extensions = [
      ...[
        pythonLanguage,
        syntaxHighlighting(highlightStyle),
        theme,
        lineNumbers(),
        bracketMatching(),
      ],
      ...[EditorView.lineWrapping, hangingIndents],
      ...[history(), indentUnit.of("    "), indentOnInput(), this.#errorMarks.of([])],
      keymap.of([
        { key: "Mod-Enter", run: runCode },
        indentWithTab,
        ...defaultKeymap,
        ...historyKeymap,
      ]),
      EditorView.updateListener.of(({ docChanged, state, transactions }) => {
        const isFromPython = transactions.every((transaction) => transaction.isUserEvent("render"));
        if (docChanged && !isFromPython) onChange(state.doc.toString());
      }),
    ];
    this.view = new EditorView({ root, parent: root });
  }

  /**
   * @param {string} documentId Each document has its own undo history, which includes Reset.
   * @param {string} label
   * @param {string} text
   * @param {number} line The number of the line to mark as an error, or 0.
   */
  setDocument(documentId, label, text, line) {
    const { view } = this;
    if (documentId !== this.#documentId) {
      const attributes = EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" });
      view.setState(EditorState.create({ doc: text, extensions: [this.#extensions, attributes] }));
      [this.#documentId, this.#errorLine] = [documentId, 0];
    } else if (text !== view.state.doc.toString()) {
      const changes = { from: 0, to: view.state.doc.length, insert: text };
      view.dispatch({ changes, userEvent: "render" });
    }
    if (line === this.#errorLine) return;
    this.#errorLine = line;
    const marks = EditorView.decorations.compute(["doc"], ({ doc }) =>
      line && line <= doc.lines
        ? Decoration.set(Decoration.line({ class: "error-line" }).range(doc.line(line).from))
        : Decoration.none,
    );
    const { doc } = view.state;
    const scrollEffects = line
      ? [EditorView.scrollIntoView(doc.line(Math.min(line, doc.lines)).from)]
      : [];
    view.dispatch({ effects: [this.#errorMarks.reconfigure(marks), ...scrollEffects] });
  }
}
