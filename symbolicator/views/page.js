"use strict";

/* global descendant, showFlameGraph */

/** @type {Map<Element, FlameGraph>} */
const flameGraphs = new Map();

/** Shows the view that the address names. Its flame graph is drawn now that it has a size. */
function showView() {
  const views = Array.from(document.querySelectorAll("section"));
  const shown = views.find((view) => `#${view.id}` === location.hash) || views[0];
  for (const view of views) {
    view.hidden = view !== shown;
    descendant(document, `nav a[href="#${view.id}"]`).classList.toggle("current", view === shown);
  }
  for (const holder of shown.querySelectorAll(".graph")) {
    const graph = flameGraphs.get(holder);
    if (graph) {
      graph.draw();
    } else {
      flameGraphs.set(holder, showFlameGraph(holder, descendant(holder, "svg"), 6));
    }
  }
  window.scrollTo(0, 0);
}

window.addEventListener("hashchange", showView);
showView();

// A long name takes one line until it is clicked.
document.addEventListener("click", (event) => {
  const name = /** @type {Element} */ (event.target).closest("td.name");
  if (name) {
    name.classList.add("whole");
  }
});
