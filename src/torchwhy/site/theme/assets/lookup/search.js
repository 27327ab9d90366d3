// Connects the header's dialog, and the page's own box if it has one.

import { Box } from "./box.js";
import { connectDialog } from "./dialog.js";
import { element, link, siteUrl } from "./elements.js";
import { pageNamed } from "./pages.js";

function connectPageBox(root, isKept) {
  const box = new Box(root, { isKept });
  // On a phone, the results may start below the screen.
  async function reveal(shown) {
    await shown;
    if (box.panel.getBoundingClientRect().top > innerHeight * 0.6) root.scrollIntoView();
  }
  box.field.addEventListener("input", (event) => event.inputType === "insertFromPaste" && reveal(box.shown));
  for (const example of root.querySelectorAll("[data-example]")) {
    example.addEventListener("click", () => reveal(box.fill(example.dataset.example)));
  }
  box.restore();
  return box;
}

/** Returns the names in this page's address, without the punctuation that a sentence left on a link. */
function namesInAddress() {
  const path = location.pathname.slice(new URL(siteUrl("")).pathname.length).replace(/%\w\w/g, " ").toLowerCase();
  const names = path.split("/").map((part) => part.replace(/\.[a-z]+\W*$/, "").match(/[a-z0-9]+/g)?.join("-"));
  return names.filter((name) => name && name !== "index");
}

/** Offers the page that a wrong address names, and looks up .../why-zero-grads/ as "why zero grads". */
async function suggest(root, box) {
  const names = namesInAddress();
  box.fill(names.at(-1)?.replaceAll("-", " ") ?? "");
  const page = await pageNamed(names);
  if (page) root.before(element("p", "tw-meant", "You may have meant: ", link("", siteUrl(page.url), page.title)));
}

connectDialog(document.querySelector(".tw-search"), document.getElementById("tw-open-search"));
const root = document.getElementById("tw-paste")?.parentElement;
if (root?.closest("#tw-not-found")) suggest(root, connectPageBox(root, false));
else if (root) connectPageBox(root, true);
