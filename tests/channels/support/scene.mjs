import assert from 'node:assert/strict';
import { standInGithub } from './github.mjs';
import { delegate, gate, startRetinue, until } from './retinue.mjs';

/** An assistant who opens `task` for a message with "please", and passes each result on as it is. */
export function delegating(task) {
  return ({ last, afterTool }) => {
    if (afterTool) return 'On it.';
    const results = [...last.matchAll(/<result[^>]*status="(?!aborted)[^>]*>\n(.*?)\n<\/result>/gs)];
    if (results.length) return results.map(([, text]) => text.split('\n').at(-1)).join('\n');
    return /please/i.test(last) ? ['Let me see.', delegate({ background: true, ...task })] : 'Hello.';
  };
}

/** One script for both, in which no result can overtake her answer to her own delegation. */
export function team(assistant, worker) {
  let handover;
  return (request) => {
    if (!request.isAssistant) {
      const reply = worker(request);
      return handover && !reply.status ? [handover, reply].flat() : reply;
    }
    handover?.open();
    const reply = assistant(request);
    handover = [reply].flat().some(({ name }) => name === 'delegate') ? gate() : undefined;
    return reply;
  };
}

/** Retinue on a GitHub of its own, for one test. */
export async function onGithub(t, { assistant, worker, account, settings }) {
  const github = await standInGithub({ account });
  t.after(() => github.close());
  const retinue = await startRetinue(team(assistant, worker), { github: github.settings(settings) });
  t.after(() => retinue.close());
  return { github, retinue, posted: (number, expected) => arrive(() => github.replies(number), expected) };
}

/** Waits for as many replies as expected, and compares them. */
export async function arrive(replies, expected) {
  await until(`the replies ${JSON.stringify(expected)}`, () => replies().length >= expected.length);
  assert.deepEqual(replies(), expected);
}
