// @ts-check

/** @typedef {(request: {query: string, operationName?: string}, options: unknown) => unknown} Fetcher */

/**
 * The parts of React and GraphiQL that this page uses. Their scripts put them on the window.
 * @typedef {object} Libraries
 * @property {{createElement(component: unknown, props: object): unknown}} React
 * @property {{createRoot(container: Element | null): {render(element: unknown): void}}} ReactDOM
 * @property {{createFetcher(options: object): Fetcher}} GraphiQL
 */
const { React, ReactDOM, GraphiQL } = /** @type {Libraries} */ (/** @type {unknown} */ (window));

const link = new URLSearchParams(location.search);
const query = link.get("query");
const linked = query === null ? undefined : { query, variables: link.get("variables") ?? "" };

// The way back leads to the page that opened the playground, if that was one of the dashboard's.
const from = new URL(document.referrer || "/", location.href);
if (from.origin === location.origin && !["/playground", "/login"].includes(from.pathname)) {
  document.getElementById("back")?.setAttribute("href", from.href);
}

// Each example begins with a comment, after an empty line.
const examples = await (await fetch("/playground/examples.graphql")).text();
const tabs = examples.split(/\n\n(?=#)/).map((example) => ({ query: example }));

const send = GraphiQL.createFetcher({
  url: "/graphql",
  subscriptionUrl: `${location.origin.replace(/^http/, "ws")}/graphql`,
  enableIncrementalDelivery: false,
});

/**
 * For a moment after a change of tabs, GraphiQL still names the operation of the last one.
 * @type {Fetcher}
 */
const fetcher = (request, options) => {
  const named = new RegExp(`(query|mutation|subscription)\\s+${request.operationName}\\b`).test(request.query);
  return send({ ...request, operationName: named ? request.operationName : undefined }, options);
};

// GraphiQL's editors have no names, and its tabs hide their buttons from screen readers.
new MutationObserver(() => {
  for (const box of document.querySelectorAll(".CodeMirror textarea")) box.ariaLabel ??= box.closest("section")?.ariaLabel ?? "Editor";
  for (const pane of document.querySelectorAll(".CodeMirror-scroll")) pane.setAttribute("tabindex", "0");
  for (const tab of document.querySelectorAll(".graphiql-tabs, .graphiql-tab")) {
    tab.removeAttribute("role");
    tab.removeAttribute("aria-selected");
  }
}).observe(document.body, { subtree: true, childList: true, attributeFilter: ["aria-selected"] });

ReactDOM.createRoot(document.getElementById("playground")).render(
  React.createElement(GraphiQL, {
    fetcher,
    forcedTheme: document.documentElement.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"),
    defaultTabs: linked ? [linked, ...tabs] : tabs,
    defaultEditorToolsVisibility: linked?.variables ? "variables" : false,
    ...linked,
  }),
);
