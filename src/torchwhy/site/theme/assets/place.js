// Brings the reader back to their place in a page that a script draws, after Back or a reload.

import { recall, remember } from "./lookup/memory.js";

const name = () => `place ${location.pathname}${location.search}`;
const isReturn = ["back_forward", "reload"].includes(performance.getEntriesByType("navigation")[0]?.type);

const foldsIn = (parent) => [...parent.querySelectorAll("details")].filter((fold) => fold.parentElement.closest("details") === parent.closest("details"));
const stateOf = (parent) => foldsIn(parent).map((fold) => fold.open && stateOf(fold));

function reopen(parent, state, filled) {
  return Promise.all(foldsIn(parent).map(async (fold, index) => {
    fold.open = Boolean(state[index]);
    if (!fold.open) return;
    await filled(fold);
    await reopen(fold, state[index], filled);
  }));
}

/** When the page is left, keeps its scrolling, the open folds in `root`, and what `more()` gives. */
export function keepPlace(root, more = () => ({})) {
  addEventListener("pagehide", () => remember(name(), { top: scrollY, folds: stateOf(root), ...more() }));
}

/** Returns what was kept, or null if the reader is not coming back. */
export const keptPlace = () => (isReturn ? recall(name()) : null);

/** `filled(fold)` settles once an opened fold has its content. */
export async function returnTo({ top, folds }, root, filled = () => {}) {
  await reopen(root, folds, filled);
  scrollTo(0, top);
}
