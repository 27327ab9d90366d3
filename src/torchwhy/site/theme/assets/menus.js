// The menus of a narrow screen: the site's drawer, and the list of a page's sections.

/** Material opens the drawer with a label, which the keyboard cannot reach. */
function connectDrawer(label, drawer) {
  const button = document.createElement("button");
  button.className = label.className;
  button.append(...label.children);
  button.setAttribute("aria-label", "Menu");
  button.dataset.opens = "drawer";
  label.replaceWith(button);
  const announce = () => button.setAttribute("aria-expanded", drawer.checked);
  announce();
  drawer.addEventListener("change", announce);
  button.addEventListener("click", () => {
    drawer.click();
    if (!drawer.checked) return;
    const list = document.querySelector(".md-nav--primary > .md-nav__list");
    const current = list.querySelector("[aria-current]") ?? list.querySelector("a");
    // scrollIntoView would also move the page behind the drawer.
    list.scrollTop += current.getBoundingClientRect().top - list.getBoundingClientRect().top - list.clientHeight / 2;
    current.focus({ preventScroll: true });
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || !drawer.checked) return;
    drawer.click();
    button.focus();
  });
}

function connectSections(details) {
  const summary = details.firstElementChild;
  addEventListener("click", (event) => {
    if (!summary.contains(event.target)) details.open = false;
  });
  details.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    details.open = false;
    summary.focus();
  });
}

connectDrawer(document.querySelector(".md-header__button[for=__drawer]"), document.getElementById("__drawer"));
document.querySelectorAll(".tw-sections").forEach(connectSections);
