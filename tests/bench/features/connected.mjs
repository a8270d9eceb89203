// The features that reach a service. Each has a stand-in on loopback, which answers at once unless it is said to wait.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { SECRET, standInFeishu } from '../../channels/support/feishu.mjs';
import { standInGithub, TOKEN } from '../../channels/support/github.mjs';
import { tool } from '../../window/support/model.mjs';
import { picture, prices, silence, times, words } from '../inputs.mjs';
import { put } from '../program.mjs';

const VOICE_WAIT_MS = 200;

async function standIn(open, answer) {
  const server = createServer(async (request, response) => response.end(await answer(request, response)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  open.afterwards(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

export async function media(open, paragraphs) {
  const painting = JSON.stringify({ data: [{ b64_json: picture().toString('base64') }] });
  const base = await standIn(open, ({ url }) =>
    url.includes('speech') ? sleep(VOICE_WAIT_MS, silence(20)) : painting,
  );
  const service = `base_url = "${base}"\nmodel = "m"\n`;
  const { as, folder } = await open(`[media.images]\n${service}usd_per_image = 0.0\n`);
  const served = await open(`[media.speech]\n${service}usd_per_million_characters = 0.0\n`);
  const text = times(paragraphs, () => `${words(50)}.`).join('\n\n');
  await as('voice-artist').use('speak', { text, output: 'a.wav' }, "speak, the system's voice");
  await served.as('voice-artist').use('speak', { text, output: 'a.wav' }, `speak, a ${VOICE_WAIT_MS} ms service`);
  await as('illustrator').use('generate_image', { prompt: words(20), output: 'painted.png' });
  const dots = times(paragraphs * 100, (at) => `<circle cx="${(at * 37) % 800}" cy="${(at * 53) % 600}" r="9"/>`);
  put(join(folder, 'dots.svg'), `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 800 600">${dots.join('')}</svg>`);
  await as('illustrator').use('render_svg', { path: 'dots.svg', output: 'dots.png' });
}

/** Pages have five paragraphs for each source, and the report quotes each source five times. */
export async function research(open, sources) {
  const pages = times(sources, () => times(5 * sources, (at) => `${words(80)} cost ${1000 + at} euros.`));
  const base = await standIn(open, ({ url }, response) => {
    const page = pages[url.slice(1)];
    if (!page) return JSON.stringify({ results: [] });
    response.setHeader('content-type', 'text/html; charset=utf-8');
    return `<title>Page</title><nav><a href="/">Home</a></nav><article><p>${page.join('</p><p>')}</p></article>`;
  });
  const { as, folder } = await open(
    `[web]\nsearch = "searxng"\nallow_hosts = ["127.0.0.1"]\n[web.search_urls]\nsearxng = "${base}"\nwikipedia = "${base}"\n`,
  );
  const researcher = as('researcher');
  times(sources * 100, (at) => put(join(folder, `notes/${at}.txt`), words(300)));
  await researcher.use('web_search', { query: 'copper anchor' }, 'web_search, 100 files a source');
  await researcher.use('fetch', { url: `${base}/0` });
  const claim = (at) => (text) => `It came to ${text.split(' ').at(-2)} [${base}/${at}: "${text.slice(-90)}"].`;
  const text = pages.flatMap((page, at) => page.slice(-5).map(claim(at))).join('\n\n');
  const fetches = times(sources, (at) => tool('fetch', { url: `${base}/${at}` }));
  await researcher.job('fetch all, cite and audit', [fetches], text);
}

export async function mcp(open, calls) {
  const server = join(import.meta.dirname, '../../mcp/server.mjs');
  const args = JSON.stringify([server, '/dev/null', 'modern']);
  const { as } = await open(`[mcp.servers.notes]\ncommand = "${process.execPath}"\nargs = ${args}\n`);
  const echoes = times(calls, () => tool('mcp__notes__echo', { text: words(50) }));
  await as('writer').job('a new server, and its calls', [echoes]);
  await as('writer').job('the same again', [echoes]);
  await as('writer').use('mcp__notes__long', {}, 'one 125 KB result');
}

/** From the first message, each in a thread of its own, until the last reply is posted. */
export async function channels(open, count) {
  const [github, feishu] = [await standInGithub(), await standInFeishu()];
  open.afterwards(() => [github, feishu].forEach((server) => server.close()));
  const { quietly } = await open('', { RETINUE_KEY_CHANNEL_GITHUB: TOKEN, RETINUE_KEY_CHANNEL_FEISHU: SECRET });
  const until = async (isSo) => {
    while (!(await isSo())) await sleep(1);
  };
  for (const [name, server] of Object.entries({ github, feishu }))
    await quietly('set_setting', { path: ['channels', name], value: server.settings({ pace_seconds: 0.001 }) });
  await until(async () => (await quietly('channels')).every(({ state }) => state.kind === 'listening'));
  await open.time('Feishu', () => {
    times(count, () => feishu.say('oc_team', 'ou_alice', `@Helper ${words(20)}`));
    return until(() => feishu.sent.length === count);
  });
  await open.time('GitHub, polled every 50 ms', () => {
    const waiting = times(count, () => github.open('alice', words(4), `/retinue ${words(20)}`));
    return until(() => (github.replies(waiting.at(-1)).length && waiting.pop(), !waiting.length));
  });
}

export async function market(open, bars) {
  const rows = prices(bars)
    .split('\n')
    .slice(1)
    .map((row) => row.replace('T', ' ').split(','));
  const values = rows.map(([datetime, open, high, low, close, volume]) => ({
    datetime,
    open,
    high,
    low,
    close,
    volume,
  }));
  const base = await standIn(open, () => JSON.stringify({ values }));
  const { as } = await open(`[media.prices]\nbase_url = "${base}"\n`, { RETINUE_KEY_PRICES_TWELVEDATA: 'key' });
  await as('quant').use('get_prices', { symbol: 'ACME', interval: '1h' });
}
