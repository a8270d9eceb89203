// The conversation on screen, and what is typed but not yet sent in each.
import { SvelteMap, SvelteSet } from 'svelte/reactivity';
import { call } from '../bridge';
import { attempt } from '../kit/feedback.svelte';
import type { Event, Line, Mode } from '../protocol';
import { app } from './app.svelte';
import { navigation } from './navigation.svelte';

class Draft {
  text = $state('');
  attachments = $state.raw<string[]>([]);
  // The choices of a chat that does not exist until its first message.
  folders = $state.raw<string[]>([]);
  mode = $state<Mode | null>(null);
}

export function mergeLines(lines: Line[], more: Line[]): Line[] {
  const all = [...lines, ...more].sort((a, b) => a.line - b.line);
  return all.filter(({ line }, index) => line !== all[index + 1]?.line);
}

class Chat {
  /** `null` for a new chat. */
  id = $state<string | null>(null);
  lines = $state.raw<Line[]>([]);
  hasEarlier = $state(false);
  loading = $state(false);
  draft = $state.raw(new Draft());
  /** The card or line that should scroll itself into view. */
  sought = $state<string | number | null>(null);
  /** Whether earlier lines are being paged in to find it. */
  seeking = $state(false);
  readonly expanded = new SvelteSet<string>();
  readonly unread = new SvelteSet<string>();
  readonly #drafts = new SvelteMap<string | null, Draft>();

  conversation = $derived(app.conversations.get(this.id ?? ''));
  folders = $derived(this.conversation?.folders ?? this.draft.folders);
  mode = $derived(this.conversation?.mode ?? this.draft.mode ?? app.settings.permissions.mode);

  /** Shows a conversation, or with `null` a new chat. `at` is a ticket's id or a line's number to go to. */
  async open(id: string | null, at?: string | number) {
    navigation.go('chat');
    if (id) this.unread.delete(id);
    if (id !== this.id) {
      this.#switchTo(id);
      await this.reload();
    }
    if (at === undefined) return;
    this.seeking = true;
    while (this.id === id && this.hasEarlier && !this.#shows(at)) if (!(await this.loadEarlier())) break;
    if (typeof at === 'string') this.expanded.add(at);
    this.sought = at;
  }

  #switchTo(id: string | null) {
    this.#drafts.set(this.id, this.draft);
    this.draft = this.#drafts.get(id) ?? new Draft();
    this.id = id;
    this.lines = [];
    this.hasEarlier = false;
    this.loading = false;
  }

  #shows(at: string | number) {
    if (typeof at === 'number') return (this.lines[0]?.line ?? Infinity) <= at;
    const ticket = app.cards.get(at)?.reviews ?? at;
    return this.lines.some(({ kind, tickets }) => kind === 'plan' && tickets.includes(ticket));
  }

  reload() {
    this.lines = [];
    return this.#read(null);
  }

  loadEarlier() {
    return this.#read(this.lines[0]?.line ?? null);
  }

  async #read(before: number | null): Promise<boolean> {
    const conversation = this.id;
    if (!conversation) return false;
    this.loading = true;
    const page = await attempt(call('page', { conversation, before }));
    while (page && !app.conversations.has(conversation) && app.hasOlderConversations)
      await app.loadOlderConversations();
    if (conversation !== this.id) return false;
    this.loading = false;
    if (!page) return false;
    app.addCards(page.cards);
    this.lines = mergeLines(this.lines, page.lines);
    this.hasEarlier = page.has_earlier;
    return true;
  }

  /** Sends the draft. The box is emptied at once, and filled again if the message was not stored. */
  async send() {
    const { draft } = this;
    const { text, attachments } = draft;
    if (!text.trim() && !attachments.length) return;
    [draft.text, draft.attachments] = ['', []];
    try {
      await call('send', { conversation: this.id ?? (await this.#create(draft)), text: text.trim(), attachments });
    } catch (error) {
      [draft.text, draft.attachments] = [text + draft.text, [...attachments, ...draft.attachments]];
      throw error;
    }
  }

  #creating: Promise<string> | null = null;

  /** Messages sent in quick succession share one new conversation. */
  #create(draft: Draft): Promise<string> {
    const create = async () => {
      const { folders, mode } = draft;
      let made = await call('new_conversation', { folder: folders[0], mode });
      if (folders.length > 1) made = await call('update_conversation', { conversation: made.conversation, folders });
      app.conversations.set(made.conversation, made);
      this.#drafts.delete(null);
      if (this.draft === draft) this.id = made.conversation;
      return made.conversation;
    };
    return (this.#creating ??= create().finally(() => (this.#creating = null)));
  }

  async choose(choice: { folders: string[] } | { mode: Mode }) {
    if (!this.id) return void Object.assign(this.draft, choice);
    app.conversations.set(this.id, await call('update_conversation', { conversation: this.id, ...choice }));
  }

  attach(paths: string[]) {
    const { attachments } = this.draft;
    this.draft.attachments = [...attachments, ...paths.filter((path) => !attachments.includes(path))];
  }

  apply(event: Event) {
    if (event.type === 'conversation_deleted') {
      if (event.conversation === this.id) this.#switchTo(null);
      this.#drafts.delete(event.conversation);
    }
    if (event.type !== 'line' && event.type !== 'reply') return;
    if (event.conversation === this.id) this.lines = mergeLines(this.lines, [event]);
    else if (event.type === 'reply') this.unread.add(event.conversation);
  }
}

export const chat = new Chat();
