// The page "What changed between releases": choose two, and read what differs.
// site/changes.py works that out for every pair; this only fetches and draws it.

import { button, element, link, withCode } from "../lookup/elements.js";
import { keepPlace, keptPlace, returnTo } from "../place.js";
import { addressOf, changeBox, gist } from "./change.js";
import { chosen, onChoice, releases } from "./choice.js";
import "./chooser.js";
import { fetched } from "./fetching.js";
import "./fixes.js";

// A longer section starts as a list, which can be skimmed.
const MOST_OPEN_ANSWERS = 5;
const OPEN_EFFECTS = ["stops", "result"];

const root = document.getElementById("tw-changes");
const upgrades = document.getElementById("tw-upgrades");
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const hint = (...children) => element("p", "tw-hint", ...children);

const menus = ["from", "to"].map((name) => (
  Object.assign(element("select", "", ...[...releases].reverse().map((release) => new Option(release))), { name })));
const status = element("p", "tw-compared");
const report = element("div", "");
status.setAttribute("role", "status");
// The function that makes each fold's content.
const fillers = new WeakMap();

/** Returns a pair's file, with each snippet and its outputs in place of its key. */
async function load(...sides) {
  const [index, pair, ...outputs] = await Promise.all(["index", sides.join("-"), ...sides].map((name) => fetched(`${name}.json`)));
  const snippets = index.answers.flatMap((answer) => Array.from({ length: answer.snippets }, (_, place) => ({ answer, number: place + 1 })));
  function changeOf(key, effect) {
    const versions = index.differing[key].packages.flatMap((name) => pair.versions[name] ?? []);
    return { ...snippets[key], ...index.differing[key], key, effect, versions, runs: outputs.map((side) => side[key]) };
  }
  return {
    sides,
    setting: pair.setting,
    sections: pair.sections.map(({ effect, title, keys }) => ({ effect, title, changes: keys.map((key) => changeOf(key, effect)) })),
    uncompared: pair.uncompared.map(({ reason, keys }) => [reason, keys.map((key) => snippets[key])]),
    total: snippets.length,
  };
}

function byAnswer(snippets) {
  const groups = new Map();
  for (const snippet of snippets) groups.set(snippet.answer, [...(groups.get(snippet.answer) ?? []), snippet]);
  return [...groups.values()];
}

/** Its content is made when it is first opened. If that fails, the next opening tries again. */
function folded(className, summary, content) {
  const body = element("div", "");
  const details = element("details", `tw-fold ${className}`, element("summary", "", ...summary), body);
  let making;
  function fill() {
    if (making) return making;
    body.replaceChildren(hint("Loading…"));
    making = Promise.resolve().then(content).then((made) => body.replaceChildren(...made), () => {
      making = undefined;
      body.replaceChildren(hint("This could not be loaded. Close it and open it to try again."));
    });
    return making;
  }
  fillers.set(details, fill);
  details.addEventListener("toggle", () => details.open && fill());
  return details;
}

function answerFold(changes, sides) {
  const summary = [element("strong", "", ...withCode(changes[0].answer.title)), " ", element("small", "", counted(changes.length, "snippet"))];
  // A snippet that only follows a broken one says nothing of its own.
  const telling = changes.find(({ runs }) => runs.every(({ note, error }) => error || !note)) ?? changes[0];
  gist(telling).forEach((line, place) => {
    const where = `${sides[place]}${telling.simulated ? ", simulated CUDA" : ""}`;
    if (line) summary.push(element("span", "tw-gist", element("b", "", `${where} `), line));
  });
  return folded("tw-changed-answer", summary, async () => {
    const code = await fetched("code.json");
    return changes.map((change) => changeBox(change, sides, code[change.key]));
  });
}

function sectionOf({ effect, title, changes }, sides) {
  const groups = byAnswer(changes);
  const size = `${counted(changes.length, "snippet")} in ${counted(groups.length, "answer")}`;
  const content = () => {
    const folds = groups.map((group) => answerFold(group, sides));
    const toggle = button("", () => setOpen(toggle.textContent === "Open all"));
    const label = () => { toggle.textContent = folds.every((fold) => fold.open) ? "Close all" : "Open all"; };
    function setOpen(open) {
      for (const fold of folds) fold.open = open;
      label();
    }
    for (const fold of folds) fold.addEventListener("toggle", label);
    setOpen(OPEN_EFFECTS.includes(effect) && groups.length <= MOST_OPEN_ANSWERS);
    return [hint(effect === "wording" ? "" : `${size}. `, toggle), ...folds];
  };
  const heading = Object.assign(element("h2", "", title), { id: effect });
  return element("section", "", heading, ...(effect === "wording" ? [folded("", [size], content)] : content()));
}

function uncomparedSection(groups) {
  const listed = (snippets) => byAnswer(snippets).map((own) => (
    element("li", "", link("", addressOf(own[0]), ...withCode(own[0].answer.title)), ` (${counted(own.length, "snippet")})`)));
  const folds = groups.map(([label, snippets]) => folded("", [`${label} (${snippets.length})`], () => [element("ul", "", ...listed(snippets))]));
  return element("section", "", Object.assign(element("h2", "", "Not compared"), { id: "not-compared" }), ...folds);
}

function draw({ sides, setting, sections, uncompared, total }) {
  const changed = sections.reduce((sum, { changes }) => sum + changes.length, 0);
  const missing = uncompared.reduce((sum, [, snippets]) => sum + snippets.length, 0);
  const entry = (id, title, count) => element("li", "", link("", `#${id}`, `${title} `, element("strong", "", count.toLocaleString("en"))));
  const contents = sections.map(({ effect, title, changes }) => entry(effect, title, changes.length));
  if (missing) contents.push(entry("not-compared", "Not compared", missing));
  status.textContent = `From ${sides[0]} to ${sides[1]}: ${counted(changed, "change")} in the ${counted(total - missing, "snippet")} that could be compared.`;
  report.replaceChildren(
    hint(setting),
    element("ul", "tw-contents", ...contents),
    ...sections.map((section) => sectionOf(section, sides)),
    ...(missing ? [uncomparedSection(uncompared)] : []),
  );
}

const addressed = () => menus.map(({ name }) => new URLSearchParams(location.search).get(name));

function usualPair() {
  const { current, usual } = root.dataset;
  const before = releases[releases.indexOf(current) - 1] ?? usual;
  return [chosen() === current ? before : chosen() || usual, current];
}

/** `place` is where the reader was, if they have come back. */
async function show(pair, place) {
  const [from, to] = pair;
  menus.forEach((menu, side) => { menu.value = pair[side]; });
  // A reload keeps its anchor; a new pair has none.
  const anchor = addressed().every((name, side) => [null, pair[side]].includes(name)) ? location.hash : "";
  history.replaceState(null, "", `?from=${from}&to=${to}${anchor}`);
  report.replaceChildren();
  status.textContent = from === to ? "Choose two different releases." : "Comparing…";
  if (from === to) return;
  const found = await load(from, to).catch(() => null);
  if (menus.some((menu, side) => menu.value !== pair[side])) return; // a later pair is being shown
  upgrades.hidden = Boolean(found);
  if (!found) {
    status.replaceChildren("The comparison could not be loaded. ", button("Try again", () => show(pair)));
    return;
  }
  draw(found);
  if (place) await returnTo(place, report, (fold) => fillers.get(fold)?.());
  else document.getElementById(anchor.slice(1))?.scrollIntoView();
}

const asked = addressed();
const unknown = asked.filter((name) => name !== null && !releases.includes(name));
const complaint = unknown.length ? hint(`The address names a release that was not run: ${unknown.join(", ")}.`) : "";
root.append(element("div", "tw-pickers", element("label", "", "From ", menus[0]), element("label", "", "to ", menus[1])), complaint, status, report);
upgrades.hidden = true;
root.addEventListener("change", () => {
  if (complaint) complaint.remove();
  show(menus.map((menu) => menu.value));
});
onChoice(() => show(usualPair()));
show(usualPair().map((usual, side) => (releases.includes(asked[side]) ? asked[side] : usual)), keptPlace());
keepPlace(report);
