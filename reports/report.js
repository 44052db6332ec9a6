// Filters, search and links for the HTML pages, which are whole without them.
// The address holds the view, as #ITEM?outcome=fail&text=paging, so it can be reloaded and shared.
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
  const search = /** @type {HTMLInputElement} */ (form.elements.namedItem("text"));
  const evidence = /** @type {HTMLInputElement | null} */ (form.elements.namedItem("evidence"));
  const selects = [...form.querySelectorAll("select")];
  const fields = [search, ...selects];
  /** The id of the open item. */
  let current = "";

  const items = all(".item").map((element) => {
    // An item also answers to what its group says of it, such as the reason it was not tested.
    const group = element.closest("#untested .group, .rule");
    const heading = group ? `${group.id} ${group.firstElementChild?.textContent}` : "";
    return { element, text: `${element.textContent} ${heading}`.toLowerCase() };
  });
  const boxes = all(".listing, .group").map((box) => ({
    box,
    members: all(".item", box),
    count: box.firstElementChild?.querySelector(".count"),
  }));
  let filters = "";

  function apply() {
    const now = fields.map((field) => field.value).join("\n").trimEnd();
    if (now === filters) return;
    filters = now;
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const facets = selects.filter((select) => select.value);
    const filtering = words.length + facets.length > 0;
    for (const { element, text } of items) {
      const fits = facets.every(({ name, value }) => element.dataset[name]?.split("|").includes(value));
      element.hidden = !(fits && words.every((word) => text.includes(word)));
    }
    for (const { box, members, count } of boxes) {
      const left = members.filter((member) => !member.hidden).length;
      if (count) count.textContent = filtering ? `${left} of ${members.length}` : `${members.length}`;
      for (const empty of all(":scope > .empty", box)) empty.hidden = left > 0;
      if (box instanceof HTMLDetailsElement) Object.assign(box, { hidden: left === 0, open: filtering });
    }
    const left = items.filter(({ element }) => !element.hidden).length;
    shown.value = filtering ? `Filtered: ${left} of ${items.length} items shown` : "";
  }

  function address() {
    const query = new URLSearchParams(fields.filter((it) => it.value).map((it) => [it.name, it.value]));
    if (evidence?.checked) query.set("evidence", "1");
    return `#${current}${query.toString() && "?"}${query}`;
  }

  /** @param {string} id */
  function select(id) {
    current = id;
    for (const old of all(".current")) old.classList.remove("current");
    document.getElementById(id)?.classList.add("current");
  }

  const save = () => history.replaceState(null, "", address());

  function clear() {
    for (const field of fields) field.value = "";
    apply();
  }

  /**
   * A link must reach its item even when a filter or a closed group hides it.
   * @param {string} id
   */
  function reveal(id) {
    const item = document.getElementById(id);
    select(item ? id : "");
    if (!item) return;
    if (item.closest("[hidden]")) clear();
    for (let at = item.closest("details"); at; at = at.parentElement?.closest("details") ?? null) at.open = true;
    // The keyboard goes on from the item, as it does after a plain link.
    const start = item instanceof HTMLDetailsElement ? all("summary", item)[0] : item;
    if (start.tabIndex < 0) start.tabIndex = -1;
    start.focus({ preventScroll: true });
    item.scrollIntoView();
  }

  function load() {
    const [id, ...rest] = location.hash.slice(1).split("?");
    const query = new URLSearchParams(rest.join("?"));
    for (const field of fields) field.value = query.get(field.name) ?? "";
    // A value that this page does not offer counts as "All".
    for (const select of selects) if (select.selectedIndex < 0) select.value = "";
    if (evidence) evidence.checked = query.get("evidence") === "1";
    apply();
    reveal(id);
  }

  function changed() {
    apply();
    if (document.getElementById(current)?.closest("[hidden]")) select("");
    save();
  }

  /** @param {Event} event */
  function reset(event) {
    event.preventDefault();
    clear();
    save();
  }

  form.addEventListener("input", changed);
  form.addEventListener("reset", reset);
  form.addEventListener("submit", (event) => event.preventDefault());
  window.addEventListener("hashchange", load);
  document.addEventListener("click", (event) => {
    if (!(event.target instanceof Element) || event.ctrlKey || event.metaKey || event.shiftKey) return;
    const href = event.target.closest("a")?.getAttribute("href");
    const folder = event.target.closest("summary")?.parentElement;
    if (href?.startsWith("#") && !href.includes("?")) {
      // Left to the browser, the link would drop the filters.
      event.preventDefault();
      history.pushState(null, "", location.href);
      reveal(href.slice(1));
      save();
    } else if (folder instanceof HTMLDetailsElement) {
      // It opens or closes only after this event.
      const item = folder.id ? folder : folder.closest(".item");
      if (item && !folder.open) select(item.id);
      else if (folder.id === current) select("");
      save();
    }
  });
  document.addEventListener("keydown", (event) => {
    const inForm = event.target instanceof Node && form.contains(event.target);
    if (event.key === "Escape" && inForm) reset(event);
    if (event.key === "/" && !inForm && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      search.focus();
    }
  });

  // Paper cannot be unfolded, and not every browser lets a style sheet open a details element.
  window.addEventListener("beforeprint", () => {
    const closed = all(`${evidence?.checked ? "details" : ":is(#causes .cause, #notes)"}:not([open])`);
    const toggle = () => closed.forEach((details) => details.toggleAttribute("open"));
    toggle();
    window.addEventListener("afterprint", toggle, { once: true });
  });

  form.hidden = false;
  // The browser would put back a position that belongs to other folds.
  if (location.hash) history.scrollRestoration = "manual";
  load();
})();
