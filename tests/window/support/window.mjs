// The real window, with a home of its own, as a person would use it.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { startDriver, until } from './driver.mjs';
import { scriptedModel } from './model.mjs';

export { until };
export * from './model.mjs';

export const KEY = {
  enter: '\uE007',
  tab: '\uE004',
  escape: '\uE00C',
  shift: '\uE008',
  control: '\uE009',
  down: '\uE015',
};

const INHERITED = ['DISPLAY', 'XAUTHORITY', 'RETINUE_UI', 'WEBKIT_DISABLE_COMPOSITING_MODE'];
const ELEMENT = 'element-6066-11e4-a52e-4f735466cecf';
const IN_FLUX = /stale|no such element|intercepted|interactable/;
export const DESKTOP = resolve(
  process.env.RETINUE_DESKTOP ?? `${process.env.CARGO_TARGET_DIR ?? 'target'}/debug/retinue-desktop`,
);

/**
 * Opens the window. Close it with `after(() => window.close())`.
 * - `script`: the model's replies (see model.mjs). With `firstRun` the window is not told of that model.
 * - `config`: the text of config.toml. `files`: what is in `window.folder`, by name. `env`: more variables.
 * - `programs`: scripts to put first on the PATH, by name.
 */
export async function openWindow({
  script = () => 'Hello.',
  firstRun = false,
  config = '',
  files = {},
  programs = {},
  binary = DESKTOP,
  env = {},
} = {}) {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'retinue-window-')));
  const [home, folder, bin] = ['retinue', 'Projects', 'bin'].map((name) => join(scratch, name));
  for (const directory of [home, folder, bin]) mkdirSync(directory);
  writeFileSync(join(home, 'config.toml'), config);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  for (const [name, text] of Object.entries(programs)) writeFileSync(join(bin, name), text, { mode: 0o755 });
  const model = await scriptedModel(script);
  const window = new Window({ binary, scratch, home, folder, model });
  window.env = {
    ...Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])),
    PATH: `${bin}:${process.env.PATH}`,
    LANG: 'C.UTF-8',
    NO_AT_BRIDGE: '1',
    HOME: scratch,
    RETINUE_HOME: home,
    ...(firstRun ? {} : { RETINUE_BASE_URL: model.url, RETINUE_MODEL: 'scripted', RETINUE_API_KEY: 'test' }),
    ...env,
  };
  await window.start().catch(async (error) => {
    await window.close();
    throw error;
  });
  return window;
}

/** Runs in the page. The smallest visible match whose words or name are, or else hold, the text. */
function locate(selector, text) {
  const names = (node) => [node.ariaLabel ?? '', node.innerText ?? '', node.labels?.[0]?.innerText ?? ''];
  const visible = [...document.querySelectorAll(selector)].filter((node) => node.getClientRects().length);
  if (text === null) return visible[0];
  const named = (test) => visible.findLast((node) => names(node).some(test));
  return named((name) => name.trim() === text) ?? named((name) => name.includes(text));
}

/** Runs in the page. The driver clicks a point, so if the layout shifts first, the click is swallowed and noted. */
function takeAim(node) {
  if (node.matches(':disabled, [aria-disabled]')) return;
  node.scrollIntoView({ block: 'nearest' });
  let hasMissed = false;
  function guard(event) {
    hasMissed = !event.composedPath().includes(node);
    if (!hasMissed) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }
  addEventListener('click', guard, { capture: true, once: true });
  globalThis.endAim = () => (removeEventListener('click', guard, { capture: true }), hasMissed);
  return node;
}

class Window {
  constructor(parts) {
    Object.assign(this, parts);
  }

  async start() {
    this.driver = await startDriver(this.binary, this.scratch, this.env);
    await this.find('main');
    // The first frame has the message box alone.
    await until('the whole window', () => this.run(() => !document.querySelector('nav:not(:has(*))')));
  }

  /** Kills the process, as a power cut would, and opens the window again on the same home. */
  async restart() {
    await this.driver.kill();
    await this.start();
  }

  async close() {
    await this.driver?.kill();
    this.model.close();
    rmSync(this.scratch, { recursive: true, force: true, maxRetries: 5 });
  }

  /** A file under the scratch home directory, or nothing while it does not exist. */
  read(name) {
    const path = join(this.scratch, name);
    return existsSync(path) ? readFileSync(path, 'utf8') : '';
  }

  /** Runs a function in the page, and gives what it returns or resolves to. */
  async run(fn, ...args) {
    const script = `const done = arguments[arguments.length - 1];
      Promise.resolve().then(() => (${fn})(...[...arguments].slice(0, -1)))
        .then((value) => done({ value }), (error) => done({ failed: error?.message ?? String(error) }));`;
    const { value, failed } = await this.driver.post('/execute/async', { script, args });
    if (failed) throw new Error(failed);
    return value;
  }

  /** Sends a command straight to the engine, to set a scene or check a result. */
  call(type, args = {}) {
    return this.run((command) => globalThis.__TAURI_INTERNALS__.invoke('call', { command }), { type, ...args });
  }

  /**
   * Runs `use` in the page on an element, or gives nothing if there is none. An element that left the page could not
   * be passed back, so finding and using it are one script.
   */
  #with(selector, text, use, ...args) {
    const script = `(selector, text, ...args) => {
      const node = (${locate})(selector, text);
      return node && (${use})(node, ...args);
    }`;
    return this.run(script, selector, text, ...args);
  }

  /** As `until`, for work on an element that the page may replace or cover meanwhile. */
  #until(what, work) {
    const check = () => work().catch((error) => (IN_FLUX.test(error.code) ? false : Promise.reject(error)));
    return until(what, check).catch(async (error) => {
      throw new Error(`${error.message}. The window says:\n${await this.run(() => document.body.innerText)}`);
    });
  }

  /** Waits for an element, and if `text` is given for one with those words or that name. */
  find(selector, text = null) {
    return this.#until(`${selector} ${text ?? ''}`, () => this.run(locate, selector, text));
  }

  async has(selector, text = null) {
    return Boolean(await this.#with(selector, text, () => true));
  }

  gone(selector, text = null) {
    return this.#until(`${selector} ${text ?? ''} to go`, async () => !(await this.has(selector, text)));
  }

  async text(selector) {
    const [text] = await this.#until(selector, () =>
      this.#with(selector, null, (node) => [node.value || node.innerText]),
    );
    return text;
  }

  /** Clicks an element, once it is there and takes clicks. */
  click(selector, text = null) {
    return this.#until(`a click on ${selector} ${text ?? ''}`, async () => {
      let hasMissed;
      try {
        const element = await this.#with(selector, text, takeAim);
        if (!element) return false;
        await this.driver.post(`/element/${element[ELEMENT]}/click`);
      } finally {
        hasMissed = await this.run(() => globalThis.endAim?.());
      }
      return !hasMissed;
    });
  }

  #type(selector, label, prepare, text) {
    return this.#until(`${selector} ${label ?? ''}`, async () => {
      const field = await this.#with(selector, label, prepare);
      if (field) await this.driver.post(`/element/${field[ELEMENT]}/value`, { text });
      return field;
    });
  }

  /** Clicks the button with these words, optionally inside a selector. */
  press(words, within = '') {
    return this.click(`${within} :is(button, summary)`, words);
  }

  /** Replaces the text of the field with this label. */
  fill(label, text) {
    return this.#type('input, textarea', label, (node) => (node.focus(), node.select(), node), text);
  }

  /** Chooses from the select with this label. */
  async choose(label, option) {
    const pick = (select, words) => {
      const wanted = [...select.options].find(({ text }) => text === words);
      if (wanted) select.value = wanted.value;
      return wanted && select.dispatchEvent(new Event('change', { bubbles: true }));
    };
    await this.#until(`the option ${option}`, () => this.#with('select', label, pick, option));
  }

  /** Types wherever the focus is, with `modifier` held. */
  async keys(text, modifier) {
    const strokes = [...text].flatMap((value) => ['keyDown', 'keyUp'].map((type) => ({ type, value })));
    const held = (type) => (modifier ? [{ type, value: modifier }] : []);
    const actions = [...held('keyDown'), ...strokes, ...held('keyUp')];
    await this.driver.post('/actions', { actions: [{ type: 'key', id: 'keyboard', actions }] });
  }

  /** Sends a message from the composer. */
  say(text) {
    return this.#type('#composer', null, (node) => node, text + KEY.enter);
  }

  /** Opens a new chat on `window.folder`. The system's folder picker is out of the driver's reach. */
  async chatInFolder(mode = 'ask') {
    const { conversation } = await this.call('new_conversation', { folder: this.folder, mode });
    await this.call('update_conversation', { conversation, title: conversation });
    await this.press(conversation, 'nav');
    await this.find('header h1', conversation);
    return conversation;
  }

  async resize(width, height) {
    await this.driver.post('/window/rect', { width, height });
    await until('the new size', () => this.run((width) => innerWidth === width, width));
  }

  async screenshot(path) {
    if (this.env.WEBKIT_DISABLE_COMPOSITING_MODE) throw new Error('To take screenshots in a test, set SCREENSHOTS.');
    await this.run(async () => {
      await document.fonts.ready;
      for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
    });
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, Buffer.from(await this.driver.get('/screenshot'), 'base64'));
  }

  /** What axe finds wrong with the screen, one line for each element. */
  async accessibilityFaults() {
    if (!(await this.run(() => 'axe' in globalThis))) {
      const script = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');
      await this.driver.post('/execute/sync', { script, args: [] });
    }
    return this.run(async () => {
      const { violations } = await globalThis.axe.run({ resultTypes: ['violations'], preload: false });
      return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
    });
  }
}
