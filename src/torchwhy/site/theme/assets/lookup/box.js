// A box to type or paste in, with its results. The home page, the 404 page and the dialog each have one.

import { element, link, siteUrl } from "./elements.js";
import { forgetAll, handOver } from "./handover.js";
import { lookUp, preload } from "./lookup.js";
import { recall, remember } from "./memory.js";
import { sectionsWith } from "./pages.js";
import { Pasting } from "./pasting.js";
import { render, renderNote, renderSections, summary } from "./results.js";

const MAX_CHARACTERS = 50_000_000;
// A lookup that takes less shows no note, which would flicker with every key.
const PATIENCE_MS = 150;

export class Box {
  /** Settles when the results of the box's text are shown. */
  shown = Promise.resolve();
  #latest = 0;
  #found = null;

  /** `root` holds the field, its Clear button and its panel. `isKept`: through Back and reloads. */
  constructor(root, { isKept }) {
    this.field = root.querySelector("textarea");
    this.panel = root.querySelector(".tw-found");
    this.clear = root.querySelector(".tw-clear");
    this.isKept = isKept;
    this.pasting = new Pasting(this.field);
    // A screen reader hears one line, and not every result after every key.
    this.status = element("div", "tw-unseen");
    this.status.setAttribute("role", "status");
    this.panel.before(this.status);
    this.field.addEventListener("focus", preload);
    this.field.addEventListener("input", () => this.update());
    this.clear.addEventListener("click", () => {
      this.fill("");
      forgetAll();
      this.field.focus();
    });
    handOver(this.panel, () => this.#found.matches);
  }

  fill(text) {
    this.pasting.set(text);
    this.field.scrollTop = this.field.scrollHeight; // a traceback's error is at its end
    return this.update();
  }

  update() {
    this.clear.hidden = !this.field.value;
    this.shown = this.#show(this.pasting.text());
    return this.shown;
  }

  /** Shows what the box held when the page was left, or looks up what it holds already. */
  restore() {
    const kept = this.isKept && !this.field.value && recall(this.field.id);
    if (kept) {
      this.field.value = kept.text;
      this.field.scrollTop = this.field.scrollHeight;
      this.pasting.last = kept.last;
      this.clear.hidden = false;
      this.#draw(kept.found);
    } else if (this.field.value && !this.#latest && !this.#found) this.update();
  }

  #keep(value) {
    if (this.isKept) remember(this.field.id, value);
  }

  #note(state, ...content) {
    renderNote(this.panel, state, ...content);
    this.status.textContent = this.panel.textContent;
  }

  #draw(found) {
    this.#found = found;
    render(this.panel, found);
    this.status.textContent = summary(found);
  }

  async #show(text) {
    const turn = ++this.#latest;
    const isLatest = () => turn === this.#latest;
    this.#keep(null);
    if (!text.trim()) return this.#note("empty");
    if (text.length > MAX_CHARACTERS) {
      return this.#note("empty", `That is over the limit of ${MAX_CHARACTERS / 1e6} MB. Paste the log's end.`);
    }
    const waiting = setTimeout(() => isLatest() && this.#note("loading", "Looking it up…"), PATIENCE_MS);
    try {
      const found = await lookUp(this.field.id, text);
      clearTimeout(waiting);
      if (!isLatest()) return;
      this.#draw(found);
      this.#keep({ text: this.field.value, last: this.pasting.last, found });
      const sections = found.confident || found.error ? [] : await sectionsWith(text);
      if (!isLatest() || !sections.length) return;
      renderSections(this.panel, sections);
      this.status.append(" Other pages have these words.");
    } catch (error) {
      clearTimeout(waiting);
      console.error(error);
      if (!isLatest()) return;
      this.#note(
        "failed", "The lookup could not be loaded. It needs a connection, and a browser with WebAssembly. ",
        link("", siteUrl("errors/"), "Filter the error messages"), " instead.",
      );
    }
  }
}
