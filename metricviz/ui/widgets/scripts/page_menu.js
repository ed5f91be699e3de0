// What Streamlit leaves undone around the pages, for an app whose address holds the view.

const part = (name) => `[data-testid="${name}"]`;

/** Streamlit turns a page through other addresses, which are no steps to go Back to. */
function skipPassingAddresses(query) {
  if (!location.search) history.replaceState({}, "", `?${query}`);
  let stepsLeft = Infinity;
  const allowFor = ({ target, type, isTrusted }) => {
    if (type === "click" && !isTrusted) return; // the drawer is closed by a click of our own
    stepsLeft = target.closest?.('a[data-testid$="NavLink"]') ? 1 : Infinity;
  };
  for (const type of ["pointerdown", "click", "keydown", "change", "drop", "popstate"]) {
    window.addEventListener(type, allowFor, true);
  }
  const push = history.pushState.bind(history);
  history.pushState = (...step) =>
    location.search && stepsLeft-- > 0 ? push(...step) : history.replaceState(...step);
}

/** So that a page opened in a new tab has the same table. */
function carryQuery(pageFields) {
  for (const type of ["pointerover", "pointerdown", "focusin"]) {
    document.addEventListener(type, ({ target }) => {
      const link = target.closest?.('a[data-testid^="stTopNav"], a[data-testid^="stSidebarNav"]');
      if (!link) return;
      const query = new URLSearchParams(location.search);
      for (const name of pageFields) query.delete(name);
      link.search = String(query) || "v=1"; // no query at all would mean the default table
    });
  }
}

/** Streamlit stores a chosen theme under the path at which the tab was loaded, and no other. */
function shareTheme(pages) {
  const keyOf = (page, base) => `stActiveTheme-${new URL(page, base).pathname}-v2`;
  const loaded = performance.getEntriesByType("navigation")[0].name;
  const share = () => {
    const theme = localStorage.getItem(keyOf(loaded, loaded));
    if (theme) for (const page of pages) localStorage.setItem(keyOf(`./${page}`, loaded), theme);
  };
  for (const type of ["click", "keyup"]) document.addEventListener(type, () => setTimeout(share));
}

/** On a phone the pages are listed in a drawer, which Streamlit leaves open over the chosen page. */
function closeDrawerAfterChoice() {
  document.addEventListener("click", ({ target }) => {
    if (!target.closest(part("stSidebarNavLink"))) return;
    document.querySelector(`${part("stSidebarCollapseButton")} button`)?.click();
  });
}

/** A control whose choices change is replaced by a new one, which takes over the focus. */
function keepFocus() {
  let last = null;
  document.addEventListener("pointerdown", () => {
    last = null;
  });
  document.addEventListener("focusin", ({ target }) => {
    last = target;
  });
  new MutationObserver(() => {
    if (!last?.ariaLabel || last.isConnected || document.activeElement !== document.body) return;
    const heir = `${last.tagName}[aria-label="${CSS.escape(last.ariaLabel)}"]`;
    document.querySelector(heir)?.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });
}

/** Streamlit makes a chart that takes clicks pan under a finger, which should scroll the page. */
function scrollOverCharts() {
  const keepFromPlotly = (event) => event.target.closest?.(".draglayer") && event.stopPropagation();
  document.addEventListener("touchstart", keepFromPlotly, true);
}

export default function mendOnce({ data: { query, pages, own } }) {
  if (document.hasPageMenu) return;
  document.hasPageMenu = true;
  skipPassingAddresses(query);
  carryQuery(own);
  shareTheme(pages);
  closeDrawerAfterChoice();
  keepFocus();
  scrollOverCharts();
}
