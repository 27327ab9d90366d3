// Carries a diagnosis from a result to the answer that it opens, in this tab or in a new one.
// A new tab starts with no session storage, so it asks the others. Nothing goes into an address.

import { siteUrl } from "./elements.js";
import { keyOf, recall, remember } from "./memory.js";

// How long after a click a new tab may be the one that the click opened.
const OFFER_MS = 120_000;
const pageOf = (address) => address.origin + address.pathname.replace(/index\.html$/, "");
const here = pageOf(location);
const listeners = [];
let offering;

/** `{ matches, at }` for each page that this tab has opened from a result. */
const handed = () => recall("matches") ?? {};

function keep(page, entry) {
  remember("matches", { ...handed(), [page]: entry });
}

export const staysInTab = (event) => event.type === "click" && !(event.ctrlKey || event.metaKey || event.shiftKey);
export const matchesHere = () => handed()[here]?.matches ?? [];
export const forgetHere = () => keep(here, undefined);
export const forgetAll = () => remember("matches", null);

function offer() {
  offering ??= new BroadcastChannel(keyOf("matches"));
  offering.onmessage = ({ data: { wanted } }) => {
    const entry = handed()[wanted];
    if (entry && Date.now() - entry.at < OFFER_MS) offering.postMessage({ page: wanted, entry });
  };
}

/** When a link in `panel` is opened, gives its page those of `matches()` that are about it. */
export function handOver(panel, matches) {
  for (const type of ["click", "auxclick", "contextmenu", "dragstart"]) {
    panel.addEventListener(type, (event) => {
      const link = event.target.closest?.(".tw-answer a, a.tw-match");
      if (!link) return;
      const page = pageOf(link);
      const own = matches().filter((match) => siteUrl(match.url) === page && match.exact && (match.error || match.diagnosis));
      keep(page, { matches: own, at: Date.now() });
      if (!staysInTab(event)) offer();
      // The address may not change at all. The timer lets the browser follow the link first.
      else if (page === here) for (const listener of listeners) setTimeout(listener);
    });
  }
}

/** Calls `listener` whenever this page is handed a diagnosis. */
export function onHandover(listener) {
  listeners.push(listener);
  if (handed()[here] || history.length > 1 || performance.getEntriesByType("navigation")[0]?.type !== "navigate") return;
  const asking = new BroadcastChannel(keyOf("matches"));
  asking.onmessage = ({ data: { page, entry } }) => {
    if (page !== here || entry.at < handed()[here]?.at) return;
    keep(here, entry);
    listener();
  };
  asking.postMessage({ wanted: here });
}
