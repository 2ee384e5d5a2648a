// <code-editor>: shows CodeMirror, once it has loaded, instead of the textarea inside it.
// The textarea remains the field that Python reads and renders.

export class CodeEditor extends HTMLElement {
  /** @type {import("./codemirror.js").Editor | undefined} */
  #editor;

  get #field() {
    return /** @type {HTMLTextAreaElement} */ (this.querySelector("textarea"));
  }

  async connectedCallback() {
    const loaded = await import("./codemirror.js").catch(() => {}); // falls back to the textarea
    if (!loaded || this.shadowRoot) return;
    const hadFocus = this.contains(document.activeElement);
    this.#editor = new loaded.Editor(this.attachShadow({ mode: "open" }), {
      onChange: (text) => {
        this.#field.value = text;
        this.#field.dispatchEvent(new Event("input", { bubbles: true }));
      },
      onRun: () => document.getElementById(this.dataset.run ?? "")?.click(),
    });
    this.syncFromField();
    if (hadFocus) this.#editor.view.focus();
  }

  /** Copies the textarea's rendered value and error line to CodeMirror. */
  syncFromField() {
    const { name, value, ariaLabel } = this.#field;
    this.#editor?.setDocument(
      `${name} ${ariaLabel}`,
      ariaLabel ?? "",
      value,
      Number(this.dataset.line),
    );
  }
}

customElements.define("code-editor", CodeEditor);
