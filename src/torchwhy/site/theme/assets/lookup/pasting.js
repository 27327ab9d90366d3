// What a paste does to a box. It never removes what the reader typed.

import { EXCEPTION } from "./constants.js";

// Laying out megabytes would freeze the page, so a box shows only the end of a longer paste.
const LONGEST_SHOWN = 20000;
const ERROR_LINE = new RegExp(`${EXCEPTION}|error: |Warning: `);

const isBlock = (text) => text.trim().includes("\n") || ERROR_LINE.test(text);

export class Pasting {
  /** The paste that the next one may replace, as far as it is shown. */
  last = "";
  /** What a long paste has above its shown part, which starts with `before`. */
  #unshown = { text: "", before: "" };

  constructor(box) {
    this.box = box;
    box.addEventListener("paste", (event) => this.#take(event));
  }

  /** Returns all of the box's text, with the part that is not shown. */
  text() {
    const { text, before } = this.#unshown;
    return this.box.value.replace(before, () => text + before);
  }

  /** Puts text in place of all that the box holds, as if it were pasted. */
  set(text) {
    this.box.value = this.last = text;
    this.#unshown = { text: "", before: "" };
  }

  /** Selects what the paste replaces, or puts the caret where it belongs. */
  #aim(text) {
    const { box, last } = this;
    if (box.selectionStart !== box.selectionEnd) return;
    const at = last ? box.value.lastIndexOf(last) : -1;
    // Once the reader has typed, they are writing a post, and only an error replaces an error.
    const isReplaced = box.value.trim() === last.trim() || (ERROR_LINE.test(text) && ERROR_LINE.test(last));
    if (at >= 0 && isReplaced) box.setSelectionRange(at, at + (box.value.endsWith(last) ? last : last.trimEnd()).length);
    else if (isBlock(text)) {
      const lineEnd = ERROR_LINE.test(text) ? -1 : box.value.indexOf("\n", box.selectionEnd);
      box.selectionStart = lineEnd < 0 ? box.value.length : lineEnd;
      // Unlike a change of the value, this command can be undone.
      if (/[^\n]$/.test(box.value.slice(0, box.selectionStart))) document.execCommand("insertText", false, "\n");
    }
  }

  #take(event) {
    const { box } = this;
    const text = event.clipboardData.getData("text").replace(/\r\n?/g, "\n");
    if (!text.trim()) return;
    this.#aim(text);
    const shown = text.slice(-LONGEST_SHOWN);
    const others = box.value.slice(0, box.selectionStart) + box.value.slice(box.selectionEnd);
    if (!others.includes(this.#unshown.before)) this.#unshown = { text: "", before: "" };
    // An error stays the one to replace when code or a word is pasted beside it.
    if (!(ERROR_LINE.test(this.last) && others.includes(this.last))) this.last = shown;
    if (shown === text) return;
    event.preventDefault();
    box.setRangeText(shown, box.selectionStart, box.selectionEnd, "end");
    this.#unshown = { text: text.slice(0, -LONGEST_SHOWN), before: shown.slice(0, 200) };
    box.dispatchEvent(new InputEvent("input", { inputType: "insertFromPaste" }));
  }
}
