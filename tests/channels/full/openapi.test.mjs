// Holds all traffic between Retinue and the GitHub stand-in against GitHub's published description.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';

const description = createRequire(import.meta.url)('@octokit/openapi/generated/api.github.com.json');
const follow = (node) =>
  node?.$ref
    ? node.$ref
        .split('/')
        .slice(1)
        .reduce((at, name) => at[name], description)
    : node;
const [exact, coercing] = [false, true].map((coerceTypes) =>
  addFormats(new Ajv({ strict: false, logger: false, coerceTypes })),
);

/**
 * A described schema, as far as `value` goes into it. A field that is not described is a fault. Unless `whole`, one
 * that is left out is not, since the stand-in serves only what Retinue reads.
 */
function schemaFor(described, value, whole) {
  const schema = { ...follow(described) };
  for (const kind of ['oneOf', 'anyOf']) {
    if (schema[kind]) return { anyOf: schema[kind].map((option) => schemaFor(option, value, whole)) };
  }
  if (schema.items && Array.isArray(value))
    return { type: 'array', items: schemaFor(schema.items, Object.assign({}, ...value), whole) };
  if (!schema.properties) return schema;
  const present = Object.entries(schema.properties).filter(([name]) => value?.[name] !== undefined);
  const properties = Object.fromEntries(present.map(([name, it]) => [name, schemaFor(it, value[name], whole)]));
  return { type: 'object', properties, additionalProperties: false, required: (whole && schema.required) || [] };
}

function faultsOf({ request: { method, path, query, body }, reply }) {
  const matches = (template) =>
    new RegExp(`^${template.replace(/\{(owner|repo)\}/g, '[^/]+').replace(/\{.*?\}/g, '\\d+')}$`).test(path);
  const template = Object.keys(description.paths).find(matches);
  const operation = description.paths[template]?.[method.toLowerCase()];
  if (!operation) return { faults: [`${method} ${path} is not described`] };
  const faults = [];
  const check = (what, ajv, schema, value) =>
    ajv.validate(schema, value) || faults.push(`${operation.operationId} ${what}: ${ajv.errorsText()}`);
  for (const [name, value] of Object.entries(query)) {
    const parameter = operation.parameters.map(follow).find((it) => it.name === name && it.in === 'query');
    check(name, coercing, follow(parameter?.schema) ?? false, value);
  }
  const json = (part) => follow(part)?.content?.['application/json']?.schema;
  if (body) check('request', exact, schemaFor(json(operation.requestBody), body, true), body);
  // Any read can be answered 304, and the description lists that for only some.
  if (reply.status !== 304) {
    const schema = json(operation.responses[reply.status]);
    check(`answer ${reply.status}`, exact, schema ? schemaFor(schema, reply.body) : false, reply.body);
  }
  return { operation: operation.operationId, faults };
}

test('every request and answer is as GitHub describes it', (t) => {
  const scratch = mkdtempSync(join(tmpdir(), 'retinue-openapi-'));
  t.after(() => rmSync(scratch, { recursive: true }));
  const env = { ...process.env, GITHUB_TRAFFIC: join(scratch, 'traffic') };
  for (const name of ['github', 'pull-requests']) {
    execFileSync(process.execPath, [`${import.meta.dirname}/../${name}.test.mjs`], { env });
  }
  const exchanges = [...new Set(readFileSync(env.GITHUB_TRAFFIC, 'utf8').trim().split('\n'))].map((line) =>
    JSON.parse(line),
  );
  const results = exchanges.map(faultsOf);
  assert.deepEqual([...new Set(results.flatMap(({ faults }) => faults))], []);
  const operations = new Set(results.map(({ operation }) => operation));
  t.diagnostic(`${exchanges.length} distinct exchanges over ${[...operations]}`);
  assert.equal(operations.size, 13);
});

test('the check finds a wrong field, type, parameter and path', () => {
  const request = { method: 'GET', path: '/repos/acme/site/issues/comments', query: {} };
  const reply = { status: 200, body: [{ id: 1 }] };
  assert.deepEqual(faultsOf({ request, reply }).faults, []);
  for (const wrong of [
    { request, reply: { status: 200, body: [{ identifier: 1 }] } },
    { request, reply: { status: 200, body: [{ id: '1' }] } },
    { request: { ...request, query: { sort: 'newest' } }, reply },
    { request: { ...request, path: '/repos/acme/site/remarks' }, reply },
  ]) {
    assert.equal(faultsOf(wrong).faults.length, 1);
  }
});
