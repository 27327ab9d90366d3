// The header's search: a box in a modal dialog, and its keys.

import { Box } from "./box.js";
import { staysInTab } from "./handover.js";

const isTyping = (target) => target.matches("input:not([type=checkbox], [type=radio]), textarea");

export function connectDialog(dialog, opener) {
  const box = new Box(dialog, { isKept: true });
  const { field, panel } = box;

  function open() {
    if (!dialog.open) dialog.showModal();
    box.restore();
    field.focus();
    field.select();
  }

  /** Moves the focus along the field and the results. */
  function step(by) {
    const stops = [field, ...panel.querySelectorAll("a, button, [tabindex]")];
    stops[Math.max(0, stops.indexOf(document.activeElement) + by)]?.focus();
  }

  /** Only an answer is opened unseen. Anything less is for the reader to choose. */
  async function enter() {
    const text = field.value;
    await box.shown;
    if (!dialog.open || field.value !== text) return;
    const sure = panel.querySelector(".tw-sure");
    if (sure) sure.click();
    else if (document.activeElement === field) step(1);
  }

  opener.addEventListener("click", open);
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || isTyping(event.target)) return;
    event.preventDefault();
    open();
  });
  dialog.addEventListener("keydown", (event) => {
    if (event.isComposing || event.shiftKey || event.altKey) return;
    const isInField = event.target === field;
    // In the field the arrows move the caret, until it is on the last line.
    const isOnLastLine = !field.value.slice(field.selectionEnd).trimEnd().includes("\n");
    if (event.key === "Enter" && isInField) enter();
    else if (event.key === "ArrowDown" && (!isInField || isOnLastLine)) step(1);
    else if (event.key === "ArrowUp" && !isInField) step(-1);
    else return;
    event.preventDefault();
  });
  // A link may lead to a section of the page behind the dialog.
  panel.addEventListener("click", (event) => event.target.closest("a") && staysInTab(event) && dialog.close());
  // Its content fills the dialog, so only the backdrop has the dialog itself as its target.
  dialog.addEventListener("mousedown", (event) => {
    if (event.target !== dialog) return;
    event.preventDefault();
    dialog.close();
  });
}
