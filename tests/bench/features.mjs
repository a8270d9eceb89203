// Each feature on a small and a large input, through the command line and the window. Name parts to run only those.
//
//   RETINUE_DESKTOP=target/release/retinue-desktop tests/window/run tests/bench/features.mjs [PART]...
//
// With no display, `node tests/bench/features.mjs` times the command line alone.
import { tool } from '../window/support/model.mjs';
import { channels, market, mcp, media, research } from './features/connected.mjs';
import { commandLine, desktop } from './features/fronts.mjs';
import { batch, documents, files, personal, schedules, tables } from './features/local.mjs';

const PARTS = [
  [files, 'files', [20, 10_000]],
  [documents, 'pages', [2, 200]],
  [tables, 'rows', [200, 100_000]],
  [personal, 'events and memories', [20, 10_000]],
  [batch, 'items', [8, 1000]],
  [schedules, 'schedules', [1, 50]],
  [market, 'bars', [20, 5000]],
  [media, 'paragraphs', [1, 70]],
  [research, 'sources', [1, 30]],
  [mcp, 'calls', [1, 50]],
  [channels, 'messages', [1, 200]],
];

// A virtual display has no GPU, and compositing in software would be most of every figure.
process.env.WEBKIT_DISABLE_COMPOSITING_MODE = '1';

async function measure(part, size, start, timings) {
  const endings = [];
  const note = (label, { ms }) => timings.set(label, [...(timings.get(label) ?? []), ms.toFixed(0)]);

  async function open(config = '', env = {}) {
    const front = await start(config, env);
    endings.unshift(front.close);
    const as = (role) => {
      const job = async (label, steps, text, files) => note(label, await front.job({ role, steps, text, files }));
      const made = ({ output }) => output && [output];
      return { job, use: (name, args, label = name) => job(label, [tool(name, args)], undefined, made(args)) };
    };
    return {
      as,
      folder: front.folder,
      undo: async (label) => note(label, await front.undo()),
      call: async (type, args, label = type) => note(label, await front.call(type, args)),
      quietly: async (type, args) => (await front.call(type, args)).value,
    };
  }
  open.afterwards = (ending) => endings.push(ending);
  open.time = async (label, work) => {
    const began = performance.now();
    await work();
    note(label, { ms: performance.now() - began });
  };

  try {
    await part(open, size);
  } finally {
    for (const ending of endings) await ending();
  }
}

const [wanted, fronts] = [process.argv.slice(2), process.env.DISPLAY ? [commandLine, desktop] : [commandLine]];
for (const [part, unit, sizes] of PARTS.filter(([{ name }]) => !wanted.length || wanted.includes(name))) {
  const timings = new Map();
  for (const front of fronts) for (const size of sizes) await measure(part, size, front, timings);
  console.log(`\nms at ${sizes.join(' and ')} ${unit}: ${fronts.map(({ name }) => name).join(', then ')}`);
  for (const [label, each] of timings) console.log(label.padEnd(32) + each.map((ms) => ms.padStart(8)).join(''));
}
