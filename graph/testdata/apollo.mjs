// Reads a server through Apollo's cache, and holds each answer to what the server itself says.
// Usage: node apollo.mjs URL, where URL is the /graphql of an empty server.
import assert from "node:assert/strict";
import { ApolloClient, HttpLink, InMemoryCache, gql } from "@apollo/client";

const link = new HttpLink({ uri: process.argv[2] });
const uncached = new ApolloClient({ link, cache: new InMemoryCache(), defaultOptions: { query: { fetchPolicy: "no-cache" } } });

// Two nodes whose fields, groups and documents have the same ids and nothing else in common.
for (const node of ["first", "second"]) {
  /** @param {string} value */
  const documents = (value) => ({
    records: [
      { id: "d1", tags: ["scan"], values: { [node]: { [node]: "right" } } },
      { id: "d2", tags: [node], values: { [node]: { [node]: value } } },
    ],
  });
  await uncached.mutate({
    mutation: gql`mutation ($node: String!, $truth: RecordsInput, $predictions: RecordsInput!) {
      evaluate(node: $node, annotations: $truth, predictions: $predictions) { number } }`,
    variables: { node, truth: documents("right"), predictions: documents("wrong") },
  });
}

/**
 * @param {InMemoryCache} cache
 * @param {{field: string, group: string, document: string}} ids the names that the query selects
 */
async function check(cache, ids) {
  const query = gql`{ extractNodes { items { id name
    definition { taxonomy { groups { ${ids.group} path fields { ${ids.field} path } } } }
    dataset { documents { items { ${ids.document} tags values } } }
    run {
      id score documentCount
      scans: narrow(tags: ["scan"]) { id score documentCount both: narrow(documentIds: ["d2"]) { id score documentCount } }
      second: narrow(documentIds: ["d2"]) { id score documentCount }
    } } } }`;
  const client = new ApolloClient({ link, cache });
  const { data } = await uncached.query({ query });
  await client.query({ query });
  assert.deepEqual(client.readQuery({ query }), data);
  const { run } = /** @type {any} */ (data).extractNodes.items[0];
  assert.deepEqual([run.score, run.scans.score, run.second.score, run.scans.both.score], [50, 100, 0, null]);
}

await check(new InMemoryCache(), { field: "fieldId", group: "groupId", document: "documentId" });

// Queries that still select the deprecated ids need these policies.
const byParent = { keyFields: /** @type {false} */ (false) };
await check(new InMemoryCache({ typePolicies: { Field: byParent, Group: byParent, Document: byParent } }), { field: "id", group: "id", document: "id" });
