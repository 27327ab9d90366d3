// Shows what the lookup found.

import { PYTORCH } from "./constants.js";
import { button, element, link, note, quoted, siteUrl, withCode } from "./elements.js";

const MENTIONS = {
  exception: "Earlier in the log, and not what ended the program: ",
  warning: "A warning in the log: ",
  failure: "Another failure, which has no answer here: ",
};

const addressOf = ({ url }, anchor) => siteUrl(anchor ? `${url}#${anchor}` : url);
const verdict = (text) => element("p", "tw-verdict", text);

const otherCauses = ({ causes, anchor }) => causes.filter((cause) => cause.anchor !== anchor);

export function causeList(label, match, causes) {
  const items = causes.map((each) => element("li", "", link("", addressOf(match, each.anchor), ...withCode(each.title))));
  return items.length ? [note(label), element("ul", "tw-causes", ...items)] : [];
}

function relatedCard(match) {
  const title = element("strong", "", ...withCode(match.title));
  return link("tw-match", addressOf(match), title, element("span", "", ...withCode(match.description)));
}

/** A line that is too long breaks after a bracket, and hangs by its own indent. */
function editLine(line) {
  const pieces = `${line}\n`.split(/(?<=\()(?!\))/).flatMap((piece, place) => (place ? [element("wbr", ""), piece] : [piece]));
  const made = element({ "+": "ins", "-": "del" }[line[0]] ?? "span", "", ...pieces);
  made.style.setProperty("--indent", line.slice(1).search(/\S|$/));
  return made;
}

function fixLabel({ mended_program: isEdit, fix_is_run: isRun, causes, error }) {
  if (isEdit) return `The fix, in a small example${isRun ? "" : " that we have not run"} (- remove, + add):`;
  if (!isRun) return "The fix (we have not run it):";
  return causes.length || error ? "The fix, in a small example:" : "In a small example:";
}

function answerCard(match, isOneOfSeveral) {
  const chosen = match.causes.find(({ anchor }) => anchor === match.anchor);
  const others = otherCauses(match);
  const opening = link("tw-match tw-sure", addressOf(match, match.anchor), element("strong", "", ...withCode(match.heading)));
  if (isOneOfSeveral && match.error) opening.append(quoted(match.error));
  if (match.diagnosis) opening.append(element("span", "tw-diagnosis", ...withCode(match.diagnosis)));
  opening.append(element("span", "", ...withCode(match.description)));
  if (chosen) {
    opening.append(element("span", "tw-cause", match.has_evidence ? "The likeliest cause: " : "One possible cause: ", ...withCode(chosen.title)));
  }
  const card = element("div", "tw-answer", opening);
  if (match.fix) {
    const code = element("pre", "tw-found-fix", ...(match.mended_program ? match.fix.split("\n").map(editLine) : [match.fix]));
    code.tabIndex = 0;
    card.append(note(fixLabel(match)), code);
  }
  card.append(...causeList(chosen || match.fix ? "Other causes:" : "Which of these is your case?", match, others));
  return card;
}

function noAnswer({ error, owner }) {
  if (!error) {
    return [
      verdict("No answer: there is no error here, and no question that we know."),
      note("If the program failed, paste the end of its output. If this is a question, try other words, or the name of the function."),
    ];
  }
  const advice = owner === PYTORCH ? "Search PyTorch's forum and issues for the message."
    : owner ? `Search the documentation and issues of ${owner} for the message.`
      : "Start at the last line of your own code that the traceback names.";
  const whose = owner ? `It seems to come from ${owner}.` : "Nothing in it shows that it comes from PyTorch.";
  return [verdict("No answer for this:"), quoted(error), note(`${whose} ${advice}`)];
}

/** No link carries the paste: the reader copies what they choose to take along. */
function nextSteps({ error }) {
  const { form } = document.getElementById("tw-lookup").dataset;
  const steps = [
    link("", siteUrl("errors/"), "Filter the error messages"),
    link("", "https://discuss.pytorch.org/search", "Search PyTorch's forum"),
    form ? link("tw-missing", form, "Ask for the missing answer")
      : link("tw-missing", siteUrl("manual/lookup/#no-answer"), "What else to try"),
  ];
  if (error && navigator.clipboard) {
    const copy = button("Copy the error's line", async () => {
      await navigator.clipboard.writeText(error);
      copy.textContent = "Copied";
    });
    steps.unshift(copy);
  }
  return element("p", "tw-note tw-steps", ...steps);
}

export function renderNote(panel, state, ...content) {
  panel.dataset.outcome = state;
  panel.replaceChildren(...(content.length ? [note(...content)] : []));
}

export function render(panel, found) {
  const sure = found.matches.filter((match) => match.exact);
  const related = found.matches.filter((match) => !match.exact).map(relatedCard);
  // A name that was typed alone may have a diagnosis, though no page is sure to fit.
  const known = found.matches.filter((match) => match.diagnosis).map((match) => element("p", "tw-diagnosis", match.diagnosis));
  const cards = sure.map((match) => answerCard(match, sure.length > 1));
  const parts = {
    answer: () => [verdict("Answer"), ...cards, ...(related.length ? [note("Related:"), ...related] : [])],
    related: () => [...known, verdict("No answer is sure to fit. These pages are related:"), ...related, nextSteps(found)],
    none: () => [element("div", "tw-none", ...noAnswer(found), nextSteps(found))],
  }[found.outcome]();
  const mentions = found.mentions.map(({ kind, error, match }) => (
    note(MENTIONS[kind], match ? link("", addressOf(match), ...withCode(match.title)) : quoted(error))));
  panel.dataset.outcome = found.outcome;
  panel.replaceChildren(...parts, ...mentions);
}

/** Adds sections of the manual and the walkthroughs. They lead if no answer is near, or if the text names one. */
export function renderSections(panel, sections) {
  const cards = sections.map((section) => {
    const page = section.heading === section.title ? [] : [element("span", "", section.title)];
    return link("tw-section", addressOf(section, section.anchor), element("strong", "", section.heading), ...page);
  });
  if (panel.dataset.outcome === "none" || sections[0].isNamed) panel.prepend(verdict("Pages that have these words:"), ...cards);
  else panel.querySelector(".tw-steps").before(note("Other pages that have these words:"), ...cards);
}

/** Returns the outcome in one line, for a screen reader. */
export function summary({ outcome, matches }) {
  if (outcome === "answer") return `Answer: ${matches[0].heading} ${matches[0].diagnosis}`.replaceAll("`", "");
  return outcome === "related" ? `No answer is sure to fit. Related pages: ${matches.length}.` : "No answer.";
}
