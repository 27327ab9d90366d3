// Names and keyboard access that Material's own markup lacks.

document.querySelector(".md-path")?.setAttribute("aria-label", "Breadcrumbs");

function label() {
  document.querySelectorAll(".md-code__nav").forEach((nav) => nav.setAttribute("role", "none"));
  for (const box of document.querySelectorAll(".md-typeset__scrollwrap, .md-typeset pre > code, .tw-figure")) {
    if (box.scrollWidth > box.clientWidth) box.tabIndex = 0;
  }
}

label();
addEventListener("load", label);
