// The reader's release: chosen once, and kept in this browser.

import { keyOf } from "../lookup/memory.js";

const KEY = keyOf("release");
const listeners = [];

/** Oldest first. Empty on a site without history. */
export const releases = document.getElementById("tw-releases")?.dataset.releases.split(" ") ?? [];

function stored(otherwise) {
  try {
    const name = localStorage.getItem(KEY);
    return releases.includes(name) ? name : "";
  } catch {
    return otherwise;
  }
}

let current = stored("");

/** "" if there is none. */
export const chosen = () => current;

export function onChoice(listener) {
  listeners.push(listener);
}

function announce(name) {
  if (name === current) return;
  current = name;
  for (const listener of listeners) listener(name);
}

/** "" forgets. Where storage is off or full, the choice holds until the page is left. */
export function choose(name) {
  try {
    if (name) localStorage.setItem(KEY, name);
    else localStorage.removeItem(KEY);
  } catch {
    // nothing is kept
  }
  announce(name);
}

// It may have been chosen in another tab, or on the page that Back has just left.
addEventListener("storage", (event) => [KEY, null].includes(event.key) && announce(stored(current)));
addEventListener("pageshow", (event) => event.persisted && announce(stored(current)));
