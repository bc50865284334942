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

ReactDOM.createRoot(document.getElementById("playground")).render(
  React.createElement(GraphiQL, {
    fetcher,
    defaultTabs: linked ? [linked, ...tabs] : tabs,
    defaultEditorToolsVisibility: linked?.variables ? "variables" : false,
    ...linked,
  }),
);
