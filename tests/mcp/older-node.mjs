// Lets the conformance suite load on Node 20, which lacks fs.globSync. No client scenario calls it.
import fs from 'node:fs';
import { register } from 'node:module';
import { isMainThread } from 'node:worker_threads';

const standIn = `data:text/javascript,export * from 'node:fs'; export { default } from 'node:fs'; export const globSync = undefined;`;

export function resolve(specifier, context, next) {
  const isSuite = context.parentURL?.includes('/conformance/dist/');
  return isSuite && specifier === 'fs' ? { url: standIn, shortCircuit: true } : next(specifier, context);
}

if (isMainThread && !('globSync' in fs)) register(import.meta.url);
