// @ts-check
// Holds the exchanges on stdin to GitHub's OpenAPI description and GraphQL schema, and prints each departure.
// A request must be whole. A response may leave fields out, but may have none that GitHub's lacks.
"use strict";
const fs = require("node:fs");
const path = require("node:path");
const { isDeepStrictEqual } = require("node:util");

const [openapiFile, schemaPackage] = process.argv.slice(2).map((file) => fs.realpathSync(file));
const graphql = require(require.resolve("graphql", { paths: [schemaPackage] }));
/** @param {string | number} file */
const readJSON = (file) => JSON.parse(fs.readFileSync(file, "utf8"));
const openapi = readJSON(openapiFile);
const schema = graphql.buildClientSchema(readJSON(path.join(schemaPackage, "schema.json")), { assumeValid: true });

/** @param {any} node @returns {any} */
const resolve = (node) => node?.$ref ? resolve(node.$ref.split("/").slice(1).reduce((/** @type {any} */ at, /** @type {string} */ key) => at[key], openapi)) : node;

/** @param {any} value @param {any} described @param {string} at @param {boolean} whole @returns {string[]} */
function departures(value, described, at, whole) {
  const { type, properties, required = [], items, anyOf, oneOf, enum: allowed } = resolve(described);
  const choices = (anyOf ?? oneOf)?.map((/** @type {any} */ choice) => departures(value, choice, at, whole));
  if (choices) return choices.find((/** @type {string[]} */ faults) => !faults.length) ?? choices[0];
  if (type !== (Array.isArray(value) ? "array" : Number.isInteger(value) ? "integer" : typeof value)) return [`${at} is no ${type}`];
  if (allowed && !allowed.includes(value)) return [`${at} is not one of ${allowed}`];
  if (type === "array") return value.flatMap((/** @type {any} */ item) => departures(item, items, `${at}[]`, whole));
  if (type !== "object") return [];
  return [
    ...required.filter((/** @type {string} */ name) => whole && !(name in value)).map((/** @type {string} */ name) => `${at} lacks ${name}`),
    ...Object.keys(value).flatMap((name) =>
      properties?.[name] ? departures(value[name], properties[name], `${at}.${name}`, whole) : [`${at}.${name} is not described`]),
  ];
}

/** @typedef {{Method: string, URL: string, Request: string, Response: string, Status: number}} Exchange */

/** @param {Exchange} exchange @returns {string[]} */
function checkREST({ Method, URL: address, Request, Response, Status }) {
  const url = new URL(address.replace("/api/v3", ""), "http://forge.example");
  const matches = (/** @type {string} */ route) => new RegExp(`^${route.replace("{ref}", ".+").replace(/\{.+?\}/g, "[^/]+")}$`).test(url.pathname);
  // A ref may hold slashes, so the route with the most segments is the one meant.
  const routes = Object.keys(openapi.paths).filter(matches).sort((a, b) => b.split("/").length - a.split("/").length);
  const operation = routes.map((route) => openapi.paths[route][Method.toLowerCase()]).find(Boolean);
  if (!operation) return ["no such operation"];
  const names = (operation.parameters ?? []).map((/** @type {any} */ parameter) => resolve(parameter).name);
  const faults = [...url.searchParams.keys()].filter((name) => !names.includes(name)).map((name) => `no parameter ${name}`);
  if (Request) faults.push(...departures(JSON.parse(Request), resolve(operation.requestBody).content["application/json"].schema, "request", true));
  const response = resolve(operation.responses[Status]);
  if (!response) return Status === 404 ? faults : [...faults, `no status ${Status}`];
  if (Response) faults.push(...departures(JSON.parse(Response), response.content["application/json"].schema, "response", false));
  return faults;
}

/** Runs the query over the mock's own answer, which must come out as it went in. @param {Exchange} exchange @returns {string[]} */
function checkGraphQL({ Request, Response }) {
  const { query, variables } = JSON.parse(Request);
  const { data } = JSON.parse(Response);
  const result = graphql.graphqlSync({ schema, source: query, variableValues: variables, rootValue: data });
  if (result.errors) return result.errors.map(String);
  return isDeepStrictEqual(JSON.parse(JSON.stringify(result.data)), data) ? [] : ["the answer is not the query's"];
}

for (const exchange of readJSON(0)) {
  for (const fault of (exchange.URL === "/api/graphql" ? checkGraphQL : checkREST)(exchange)) {
    console.log(`${exchange.Method} ${exchange.URL}: ${fault}`);
    process.exitCode = 1;
  }
}
