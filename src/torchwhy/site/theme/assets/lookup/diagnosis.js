// On an answer's page, repeats what the lookup said of the reader's error, at their cause.

import { button, element, note, quoted, withCode } from "./elements.js";
import { forgetHere, matchesHere, onHandover } from "./handover.js";
import { causeList } from "./results.js";

/** What may be said of the section that the banner stands in. */
function standing(match, anchor) {
  if (!anchor) return [];
  if (anchor === match.anchor && match.has_evidence) return [note("This section is its likeliest cause.")];
  return match.causes.length ? [note("This section is one of its possible causes.")] : [];
}

function show() {
  document.querySelector(".tw-banner")?.remove();
  const opened = location.hash.slice(1);
  const own = matchesHere();
  const match = own.find(({ anchor }) => anchor === opened) ?? own[0];
  if (!match) return;
  const wanted = match.causes.some(({ anchor }) => anchor === opened) ? opened : match.anchor;
  const heading = wanted ? document.getElementById(wanted) : null;
  const anchor = heading ? wanted : "";
  const banner = element("div", "tw-found tw-banner", element("p", "tw-verdict", "What you looked up"));
  if (match.error) banner.append(quoted(match.error));
  if (match.diagnosis) banner.append(element("p", "tw-diagnosis", ...withCode(match.diagnosis)));
  const others = match.causes.filter((cause) => cause.anchor !== anchor);
  banner.append(
    ...standing(match, anchor),
    ...causeList(anchor ? "If it is not your case:" : "Which of these is your case?", match, others),
    button("Dismiss", () => { forgetHere(); banner.remove(); }),
  );
  (heading ?? document.querySelector("article h1")).after(banner);
  if (heading && anchor === opened) heading.scrollIntoView(); // it may have moved with the banner
}

show();
onHandover(show);
addEventListener("hashchange", show);
addEventListener("pageshow", (event) => event.persisted && show());
