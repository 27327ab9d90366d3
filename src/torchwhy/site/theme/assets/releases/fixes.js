// In the lookup's results, warns of a fix that does not work on the reader's release.
// It watches for their cards, so the lookup need know nothing of releases.

import { element, siteUrl } from "../lookup/elements.js";
import { chosen, onChoice } from "./choice.js";
import { fetched } from "./fetching.js";

// A view is what a snippet did on some releases. site/release_views.py words them.
export const viewOn = (views, release) => views?.find(({ on }) => on.includes(release));
export const warningBox = ({ kind, warning }, release) => element("div", `tw-warning tw-view-${kind}`, warning.replace("{}", release));

async function fill(place) {
  const release = chosen();
  const warnings = release ? await fetched(siteUrl("assets/releases/fixes.json")).catch(() => null) : null;
  if (release !== chosen()) return;
  const section = place.closest(".tw-answer").querySelector(".tw-sure").href.slice(siteUrl("").length);
  const view = viewOn(warnings?.[section], release);
  place.replaceChildren(...(view ? [warningBox(view, release)] : []));
}

function markNewFixes() {
  for (const code of document.querySelectorAll(":not(.tw-fix-warning) + .tw-found-fix")) {
    code.before(element("div", "tw-fix-warning"));
    fill(code.previousSibling);
  }
}

for (const box of document.querySelectorAll(".tw-paste")) {
  new MutationObserver(markNewFixes).observe(box, { childList: true, subtree: true });
}
markNewFixes();
onChoice(() => document.querySelectorAll(".tw-fix-warning").forEach(fill));
