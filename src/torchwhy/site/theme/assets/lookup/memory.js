// Keeps a lookup for this tab, through Back and reloads. It is never in an address or a request.

// Several sites may share an origin, each under its own path.
export const keyOf = (name) => `torchwhy ${new URL("../../", import.meta.url).pathname} ${name}`;

/** `null` forgets. Where storage is off or full, the lookup works and is only not kept. */
export function remember(name, value) {
  try {
    sessionStorage.removeItem(keyOf(name));
    if (value !== null) sessionStorage.setItem(keyOf(name), JSON.stringify(value));
  } catch {
    // nothing is kept
  }
}

export function recall(name) {
  try {
    return JSON.parse(sessionStorage.getItem(keyOf(name)));
  } catch {
    return null;
  }
}
