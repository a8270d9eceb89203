// The two ways in, alike to their users. `job` runs one task of a scripted team, and `call` one command.
// Each gives the milliseconds that it took.
import { once } from 'node:events';
import { createInterface } from 'node:readline';

import { delegate, openWindow, report, scriptedModel } from '../../window/support/window.mjs';
import { place, retinue, rpc, UNCAPPED } from '../program.mjs';

const SETTINGS = `${UNCAPPED}ticket_tokens = 1_000_000_000_000\n`;

/** The assistant hands over `team.job`, whose specialist takes its `steps`. A translation gives each word a capital. */
function scriptedTeam() {
  const team = {
    script({ isAssistant, body, brief, last, turn }) {
      const { role, steps = [], text = 'Done.', files } = team.job ?? {};
      if (!body.tools) return last.slice(last.indexOf('<seg')).replace(/ [a-z](?!d=)/g, (first) => first.toUpperCase());
      if (isAssistant) return team.job && !turn ? delegate({ role, task: 'Do the job' }) : 'Finished.';
      if (brief.includes('Audit this')) return report('**Confidence: high.**');
      team.result = last;
      return steps[turn] ?? report(text, { files });
    },
    /** A tool that refuses would be quick. */
    check({ steps }) {
      const failed = steps.find(({ failed }) => failed);
      if (failed || steps.length < team.job.steps.flat().length) throw new Error(`${failed?.tool}: ${team.result}`);
    },
  };
  return team;
}

async function timed(work) {
  const began = performance.now();
  const value = await work();
  return { value, ms: performance.now() - began };
}

/** A job or an undo is a whole command, start and end included. The first `call` starts `retinue serve`. */
export async function commandLine(config, env) {
  const [team, where] = [scriptedTeam(), { ...place(SETTINGS + config), env }];
  const model = await scriptedModel(team.script);
  let server, engine, ticket;

  async function command(...words) {
    const child = retinue(where, model, words, ['ignore', 'pipe', 'pipe']);
    const ending = [child.stdout.toArray(), child.stderr.toArray(), once(child, 'exit')];
    const [output, errors, [code]] = await Promise.all(ending);
    if (code) throw new Error(`${words[0]}: ${errors.join('')}`);
    return output.join('');
  }

  return {
    folder: where.folder,
    async job(job) {
      team.job = job;
      const time = await timed(() => command('ask', 'Go', '--folder', '.', '--mode', 'auto'));
      ({ ticket } = JSON.parse(await command('tickets', '--json')).findLast(({ role }) => role === job.role));
      const reader = rpc(where, model);
      team.check(await reader.call('card', { ticket }));
      await reader.stop();
      return time;
    },
    undo: () => timed(() => command('undo', ticket)),
    async call(type, args) {
      if (!server) {
        server = retinue(where, model, ['serve'], ['ignore', 'pipe', 'ignore']);
        await once(createInterface(server.stdout), 'line');
        await (engine = rpc(where, model)).call('overview');
      }
      return timed(() => engine.call(type, args));
    },
    async close() {
      await engine?.stop();
      if (server?.kill()) await once(server, 'exit');
      model.close();
    },
  };
}

/** Runs in the page. From Enter until her last reply is drawn, and the finished card is open at its report. */
async function sendAndOpen() {
  const shown = (find) =>
    new Promise((resolve) => {
      const look = () => find() && (observer.disconnect(), resolve(find()));
      const observer = new MutationObserver(look);
      observer.observe(document.body, { subtree: true, childList: true, attributes: true, characterData: true });
      look();
    });
  const composer = document.getElementById('composer');
  composer.value = 'Go';
  composer.dispatchEvent(new Event('input', { bubbles: true }));
  const began = performance.now();
  composer.dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter', bubbles: true }));
  await shown(() => [...document.querySelectorAll('.line')].some((line) => line.textContent.includes('Finished.')));
  const card = await shown(() => document.querySelector('article[data-status=done]'));
  card.querySelector('.summary').click();
  await shown(() => card.querySelector('.report .prose'));
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return { ms: performance.now() - began, value: card.id.replace('at-', '') };
}

/** Runs in the page. */
async function invoke(command) {
  const began = performance.now();
  const value = await globalThis.__TAURI_INTERNALS__.invoke('call', { command });
  return { ms: performance.now() - began, value: Array.isArray(value) ? value.slice(0, 10) : value };
}

/** The window is open already, and each job has a new chat. */
export async function desktop(config, env) {
  const team = scriptedTeam();
  const window = await openWindow({ script: team.script, config: SETTINGS + config, env });
  const call = (type, args) => window.run(invoke, { type, ...args });
  let ticket;
  return {
    folder: window.folder,
    async job(job) {
      team.job = job;
      await window.chatInFolder('auto');
      const { ms, value } = await window.run(sendAndOpen);
      ticket = value;
      team.check((await call('card', { ticket })).value);
      return { ms };
    },
    undo: () => call('undo', { ticket }),
    call,
    close: () => window.close(),
  };
}
