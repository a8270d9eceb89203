import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { after, test } from 'node:test';
import { delegate, gate, KEY, openWindow, report, tool, until } from './support/window.mjs';

const PAGE = `<title>Harbour’s new quay opens in spring</title><article>
<p>The harbour authority said on Monday that the new quay will open in spring, after four years of building and two
changes of contractor. Ships of up to three hundred metres will be able to berth there at any tide.</p>
<p>The quay cost 40 million euros, a fifth more than planned. It will employ 320 people once the second crane has
arrived, according to the authority’s director.</p>
<p>Fishing crews, who lose their moorings on the north wall, have been promised new ones by the end of next year.</p>`;
const REPORT = `The new quay opens in spring [S1: "the new quay will open in spring"].

- **Cost.** It came to €40 million [S1: "The quay cost 40 million euros, a fifth more than planned"].
- **Jobs.** It brings 230 jobs [S1: "It will employ 230 people once the second crane has arrived"].
- **Trade.** Freight should double [S7: "freight will double"].`;

const searches = [];
const site = createServer(({ url, headers }, response) => {
  if (url === '/quay') return response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(PAGE);
  searches.push([url.split('/')[1], headers['x-tavily-access-mode'] ?? headers['x-subscription-token']]);
  if (headers['x-subscription-token'] === 'wrong') return response.writeHead(401).end();
  response.end(JSON.stringify({ results: [{ title: 'Quay', url: `${base}/quay`, content: 'A quay opens.' }] }));
});
await once(site.listen(0, '127.0.0.1'), 'listening');
const base = `http://127.0.0.1:${site.address().port}`;
const urls = ['wikipedia', 'tavily_trial', 'tavily', 'brave', 'bocha'].map((name) => `${name} = "${base}/${name}"`);

const offered = gate();
const window = await openWindow({
  config: `[web]\nallow_hosts = ["127.0.0.1"]\n[web.search_urls]\n${urls.join('\n')}\n`,
  script(request) {
    if (request.isAssistant) {
      return request.turn === 0 ? delegate({ task: 'Find out about the new quay', role: 'researcher' }) : 'Noted.';
    }
    if (request.brief.includes('Audit this')) return report('**Confidence: low.** Two of four claims are unsupported.');
    const steps = [[offered, tool('web_search', { query: 'quay' })], tool('fetch', { url: `${base}/quay` })];
    return steps[request.turn] ?? report(REPORT);
  },
});
after(async () => {
  await window.close();
  site.close();
});

const RESEARCHER = 'article[data-role=researcher]';

async function look(name) {
  assert.deepEqual(await window.accessibilityFaults(), []);
  if (process.env.SCREENSHOTS) await window.screenshot(`${process.env.SCREENSHOTS}/${name}.png`);
}

test('the first research offers a search service, and its search waits for the choice', async () => {
  await window.say('What is going on with the new quay?');
  await window.find(RESEARCHER, 'Where should research look?');
  await look('search-offer');
  await window.press('Use my own key');
  await window.find(`${RESEARCHER} input[type=password]`);
  await window.find(RESEARCHER, 'kept only until you quit');
  await look('search-offer-key');
  offered.open();
  await window.find(RESEARCHER, 'Search the web for');
  assert.deepEqual(searches, []);

  await window.press('Try Tavily free');
  await window.find(`${RESEARCHER}[data-status=done]`);
  assert.deepEqual(searches, [['tavily_trial', 'keyless']]);
  assert.equal(await window.has('main', 'Where should research look?'), false);
});

test('each citation shows whether it was verified, and opens its passage highlighted', async () => {
  await window.call('settle');
  await window.gone('#streaming');
  await window.click(`${RESEARCHER} button[aria-expanded]`);
  await window.find('button.mark');
  const signs = await window.run(() => [...document.querySelectorAll('button.mark')].map(({ title }) => title[0]));
  assert.deepEqual(signs, ['✓', '✓', '✗', '✗']);
  await window.find(RESEARCHER, 'Searched: Tavily');
  await window.run(() => document.querySelector('button.mark').scrollIntoView({ block: 'start' }));
  await look('cited-report');

  await window.click('button.mark', '2');
  await window.find('dialog', 'These words are in the source');
  assert.equal(await window.text('dialog mark'), 'The quay cost 40 million euros, a fifth more than planned');
  await look('citation-verified');
  await window.press('Next citation');
  await window.find('dialog', 'These words are not in the source');
  assert.equal(await window.text('dialog mark'), 'It will employ 320 people once the second crane has arrived');
  await look('citation-changed');
  await window.press('Next citation');
  await window.find('dialog', 'This source was never read');
  assert.equal(await window.has('dialog blockquote'), false);
  await window.keys(KEY.escape);
  await window.gone('dialog');
});

test('a service is used only once its key has worked, and private sites can be listed', async () => {
  const web = async () => (await window.call('settings')).web;
  await window.press('Settings');
  await window.press('Web search', 'main');
  await window.choose('Search with', 'Brave Search');
  await window.find('main', 'kept only until you quit');
  await window.fill('API key', 'wrong');
  await window.press('Check and use');
  await window.find('[role=alert]', 'did not accept the key');
  assert.equal((await web()).search, 'tavily_trial');
  await window.fill('API key', `right${KEY.enter}`);
  await window.find('main', 'In use');
  assert.deepEqual([(await web()).search, searches.at(-1)], ['brave', ['brave', 'right']]);

  await window.fill('Site to allow', `wiki.local${KEY.enter}`);
  await window.find('button', 'Remove wiki.local');
  await window.gone('.top[role=status] p');
  await look('search-settings');
  await window.press('Remove 127.0.0.1');
  await until('the list to change', async () => (await web()).allow_hosts.join() === 'wiki.local');
});
