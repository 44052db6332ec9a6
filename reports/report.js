// Filters and search for the HTML report, which is whole without them.
(() => {
  "use strict";

  /**
   * @param {string} selector
   * @param {ParentNode} [root]
   */
  const all = (selector, root = document) =>
    /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);

  const form = /** @type {HTMLFormElement} */ (document.getElementById("filters"));
  const shown = /** @type {HTMLOutputElement} */ (document.getElementById("shown"));
  /** @param {string} name */
  const field = (name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));

  const items = all(".item").map((element) => {
    // An item also answers to the heading of its group, such as the reason it was not tested.
    const heading = element.closest("#untested .group")?.firstElementChild?.textContent ?? "";
    return { element, text: `${element.textContent} ${heading}`.toLowerCase() };
  });

  function apply() {
    const words = field("text").value.toLowerCase().split(/\s+/).filter(Boolean);
    const facets = ["outcome", "area", "level"].filter((name) => field(name).value);
    const filtering = words.length + facets.length > 0;
    for (const { element, text } of items) {
      const fits = facets.every((name) =>
        element.dataset[name]?.split("|").includes(field(name).value),
      );
      element.hidden = !(fits && words.every((word) => text.includes(word)));
    }
    for (const box of all(".listing, .group")) {
      const total = all(".item", box).length;
      const left = all(".item:not([hidden])", box).length;
      for (const count of all(":scope > :first-child > .count", box)) {
        count.textContent = filtering ? `${left} of ${total}` : `${total}`;
      }
      for (const empty of all(".empty", box)) empty.hidden = left > 0;
      if (box.matches(".group")) box.hidden = left === 0;
      if (box instanceof HTMLDetailsElement) box.open = filtering;
    }
    const left = items.filter(({ element }) => !element.hidden).length;
    shown.value = filtering ? `Filtered: ${left} of ${items.length} items shown` : "";
  }

  function clear() {
    for (const name of ["text", "outcome", "area", "level"]) field(name).value = "";
    apply();
  }

  /**
   * A link must reach its target even when a filter or a closed group hides it.
   * @param {string} hash
   */
  function reveal(hash) {
    const target = document.getElementById(hash.slice(1));
    if (target?.closest("[hidden]")) clear();
    target?.closest("details")?.setAttribute("open", "");
  }

  form.addEventListener("input", apply);
  form.addEventListener("reset", clear);
  form.addEventListener("submit", (event) => event.preventDefault());
  document.addEventListener("click", ({ target }) => {
    if (target instanceof HTMLAnchorElement) reveal(target.hash);
  });
  document.addEventListener("keydown", (event) => {
    const inForm = event.target instanceof Node && form.contains(event.target);
    if (event.key === "Escape" && inForm) clear();
    if (event.key === "/" && !inForm && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      field("text").focus();
    }
  });

  // Paper cannot be unfolded, and not every browser lets a style sheet open a details element.
  window.addEventListener("beforeprint", () => {
    const closed = all("details:not([open])");
    const toggle = () => closed.forEach((details) => details.toggleAttribute("open"));
    toggle();
    window.addEventListener("afterprint", toggle, { once: true });
  });

  form.hidden = false;
  reveal(location.hash);
})();
