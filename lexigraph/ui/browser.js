// What Streamlit has no setting for: links that keep the session, a Back button that works, and the graph's frame.
(() => {
  if (window.lexigraphIsReady) return;
  window.lexigraphIsReady = true;
  const staysInTab = (click) => !(click.ctrlKey || click.metaKey || click.shiftKey);

  // To change the page, Streamlit adds two entries to the history: this page without its word, then the next one.
  // So each thing that the user does gets one entry, and a second one takes its place.
  const addEntry = history.pushState.bind(history);
  let hasEntry = false;
  history.pushState = (...entry) => {
    if (hasEntry) history.replaceState(...entry);
    else addEntry(...entry);
    hasEntry = true;
  };
  for (const name of ["click", "input", "keydown"]) addEventListener(name, () => (hasEntry = false), true);
  // After Back, a late answer for the page that was left must not add an entry.
  addEventListener("popstate", () => (hasEntry = true), true);

  // Until Back is answered, Streamlit overwrites the current entry. So the next page gets its own before that can happen.
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[data-testid$=Link]");
    if (link && staysInTab(event) && link.pathname !== location.pathname) history.pushState({}, "", location.href);
  }, true);

  // A plain link would load the app afresh, and lose all that was typed. Streamlit follows the history instead.
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a.lx-link");
    if (!link || !staysInTab(event)) return;
    event.preventDefault();
    history.pushState({}, "", link.href);
    dispatchEvent(new PopStateEvent("popstate"));
    document.querySelector("[data-testid=stMain]").scrollTo(0, 0);
  });

  // The search box rewrites the current address as one types, so each new search first gets an entry of its own.
  const PAUSE_BETWEEN_SEARCHES_MS = 2000;
  let last = null;
  const isInSearchBox = (event) => event.target.matches?.(".st-key-word input");
  document.addEventListener("input", (event) => {
    if (!isInSearchBox(event)) return;
    const text = event.target.value;
    const goesOn = last && (text.startsWith(last.text) || last.text.startsWith(text));
    if (!goesOn || Date.now() - last.time > PAUSE_BETWEEN_SEARCHES_MS) history.pushState({}, "", location.href);
    last = { text, time: Date.now() };
  }, true);
  document.addEventListener("keydown", (event) => {
    if (isInSearchBox(event) && event.key === "Enter") last = null;
  }, true);

  // A cited sentence comes into view once, when it first appears. The keyboard goes on from there.
  let shown = null;
  new MutationObserver(() => {
    const cited = document.querySelector("[data-stale=false] .lx-cited");
    if (!location.search.includes("at=")) shown = null;
    else if (cited && shown !== location.href + cited.textContent) {
      shown = location.href + cited.textContent;
      cited.scrollIntoView({ block: "center" });
      cited.focus({ preventScroll: true });
    }
  }).observe(document.body, { subtree: true, childList: true, attributeFilter: ["data-stale"] });

  // The graph component lays a side panel and buttons over its drawing, and cannot turn them off.
  const FRAME_STYLE = `
    #infopanel { display: none; }
    #container { border: none; }
    #cy { width: calc(100% - 2.6rem); height: calc(100% - 3.2rem); top: 2.6rem; margin-left: 0.3rem; }`;
  const restyle = (frame) => {
    if (!frame.matches?.("iframe[title*=cytoscape]") || !frame.contentDocument?.head) return;
    const style = frame.contentDocument.createElement("style");
    style.textContent = FRAME_STYLE;
    frame.contentDocument.head.append(style);
  };
  document.addEventListener("load", (event) => restyle(event.target), true);
  document.querySelectorAll("iframe").forEach(restyle);
})();
