// Feishu's official SDK as a client of the stand-in, so that Retinue and the stand-in do not merely agree with each other.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import * as lark from '@larksuiteoapi/node-sdk';
import { APP_ID, SECRET, standInFeishu } from '../support/feishu.mjs';
import { startRetinue, until } from '../support/retinue.mjs';

process.env.no_proxy = process.env.npm_config_no_proxy = '127.0.0.1';
const feishu = await standInFeishu();
after(() => feishu.close());
const options = { appId: APP_ID, appSecret: SECRET, domain: feishu.url, loggerLevel: lark.LoggerLevel.error };

test('the SDK connects, pings, joins a long event, acknowledges it and connects again', async (t) => {
  const [events, socket] = [[], new lark.WSClient(options)];
  t.after(() => socket.close({ force: true }));
  const eventDispatcher = new lark.EventDispatcher(options).register({
    'im.message.receive_v1': (event) => void events.push(event),
  });
  await socket.start({ eventDispatcher });
  await until('a ping', () => feishu.pings);
  const { event } = feishu.say('oc_team', 'ou_alice', `@Helper ${'长'.repeat(5000)}`);
  await until('the acknowledgement', () => feishu.unacknowledged.size === 0);
  assert.deepEqual([events[0].message, events[0].sender], JSON.parse(JSON.stringify([event.message, event.sender])));
  feishu.hangUp();
  feishu.say('oc_team', 'ou_alice', 'Again');
  await until('the second event', () => events.length === 2);
});

test('the SDK makes the same requests as Retinue does', async (t) => {
  const retinue = await startRetinue(() => 'Hello.', { feishu: feishu.settings() });
  t.after(() => retinue.close());
  const sdksConnection = feishu.traffic.find(({ request }) => request.path === '/callback/ws/endpoint');
  const { event } = feishu.say('oc_team', 'ou_alice', '@Helper hi');
  await until('one reply', () => feishu.sent.length === 1);
  feishu.say('oc_direct', 'ou_alice', 'Hi');
  await until('two replies', () => feishu.sent.length === 2);
  await retinue.kill();
  const retinues = feishu.traffic.splice(0);

  const { message } = new lark.Client(options).im;
  const content = JSON.stringify({ zh_cn: { content: [[{ tag: 'md', text: 'Hello.' }]] } });
  const data = (index) => ({ msg_type: 'post', content, uuid: feishu.sent[index].uuid });
  const answers = [
    await message.reply({
      path: { message_id: event.message.message_id },
      data: { ...data(0), reply_in_thread: true },
    }),
    await message.create({ params: { receive_id_type: 'chat_id' }, data: { ...data(1), receive_id: 'oc_direct' } }),
  ];
  assert.deepEqual(
    answers.map(({ data }) => data.message_id),
    feishu.sent.map(({ message_id }) => message_id),
  );
  const shape = ({ request: { method, path, query, body, headers } }) => [
    method,
    path,
    query,
    body,
    headers.authorization,
  ];
  assert.equal(feishu.traffic.length, 3);
  for (const exchange of [sdksConnection, ...feishu.traffic]) {
    assert.deepEqual(
      shape(retinues.findLast(({ request }) => request.path === exchange.request.path)),
      shape(exchange),
    );
  }
});
