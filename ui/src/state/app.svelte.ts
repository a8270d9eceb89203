// What the engine has said, kept current by its events. Nothing here decides anything.
import { SvelteMap, SvelteSet } from 'svelte/reactivity';
import { call } from '../bridge';
import { attempt, feedback } from '../kit/feedback.svelte';
import type { Card, Conversation, Event, Member, Overview, Prompt, Settings, Spend, Team } from '../protocol';
import { Stream } from './stream';

const CONVERSATIONS_PER_PAGE = 100;

export const isOpen = ({ status }: Card) => status === 'queued' || status === 'working' || status === 'waiting';

class App {
  // These three are set by `load`, before anything that reads them is shown.
  settings = $state.raw<Settings>()!;
  team = $state.raw<Team>()!;
  today = $state.raw<Spend>()!;
  hasModel = $state(false);
  /** False during the first frame, which leaves out whatever typing does not need. */
  isAttached = $state(false);
  hasOlderConversations = $state(false);
  prompts = $state.raw<Prompt[]>([]);
  readonly conversations = new SvelteMap<string, Conversation>();
  readonly cards = new SvelteMap<string, Card>();
  /** The cards that have not ended, apart from the rest so that counting them stays cheap. */
  readonly openCards = new SvelteMap<string, Card>();
  /** The reviewer's ticket for each ticket that has one. */
  readonly reviews = new SvelteMap<string, string>();
  readonly turns = new SvelteSet<string>();
  /** By ticket, or by conversation for the assistant's own reply. */
  readonly streams = new SvelteMap<string, Stream>();

  load(overview: Overview) {
    for (const known of [this.conversations, this.cards, this.openCards, this.reviews, this.turns, this.streams]) {
      known.clear();
    }
    this.settings = overview.settings;
    this.team = overview.team;
    this.today = overview.today;
    this.hasModel = overview.has_model;
    this.prompts = overview.prompts;
    this.#addConversations(overview.conversations);
    this.addCards(overview.open_cards);
    for (const conversation of overview.turns) this.turns.add(conversation);
  }

  async loadOlderConversations() {
    const before = Math.min(...[...this.conversations.values()].map(({ updated_at }) => updated_at));
    this.#addConversations(await call('conversations', { before }));
  }

  #addConversations(page: Conversation[]) {
    for (const conversation of page) this.conversations.set(conversation.conversation, conversation);
    this.hasOlderConversations = page.length >= CONVERSATIONS_PER_PAGE;
  }

  /** Adds cards that were read. One that is already here came by event, and may be newer. */
  addCards(cards: Card[]) {
    for (const card of cards) if (!this.cards.has(card.ticket)) this.#setCard(card);
  }

  #setCard(card: Card) {
    this.cards.set(card.ticket, card);
    if (isOpen(card)) this.openCards.set(card.ticket, card);
    else this.openCards.delete(card.ticket);
    if (card.reviews && (this.cards.get(this.reviews.get(card.reviews) ?? '')?.number ?? 0) <= card.number) {
      this.reviews.set(card.reviews, card.ticket);
    }
    if (card.status !== 'working') this.streams.delete(card.ticket);
  }

  member(id: string | null): Member | undefined {
    const { assistant, reviewer, roles } = this.team;
    return [assistant, reviewer, ...roles].find((member) => member.id === id);
  }

  /** Sets one value, such as `['budget', 'daily_usd']`. `null` brings its default back. */
  async set(path: string[], value: unknown) {
    this.settings = await call('set_setting', { path, value: value as never });
  }

  apply(event: Event) {
    switch (event.type) {
      case 'delta': {
        const key = event.ticket ?? event.conversation;
        if (event.fresh || !this.streams.has(key)) this.streams.set(key, new Stream());
        return this.streams.get(key)?.append(event.text);
      }
      case 'reply':
        return void this.streams.delete(event.conversation);
      case 'turn':
        this.streams.delete(event.conversation);
        return void (event.active ? this.turns.add(event.conversation) : this.turns.delete(event.conversation));
      case 'ticket':
      case 'card':
        return this.#setCard(event);
      case 'prompt':
        if (!this.prompts.some(({ prompt }) => prompt === event.prompt)) this.prompts = [...this.prompts, event];
        return;
      case 'prompt_closed':
        this.prompts = this.prompts.filter(({ prompt }) => prompt !== event.prompt);
        return;
      case 'conversation':
        return void this.conversations.set(event.conversation, event);
      case 'conversation_deleted':
        return this.#forget(event.conversation);
      case 'spend': {
        const conversation = this.conversations.get(event.conversation);
        if (conversation) this.conversations.set(event.conversation, { ...conversation, spend: event.total });
        this.today = event.today;
        return;
      }
      case 'changed':
        if (event.topic === 'settings') void attempt(call('settings').then((settings) => (this.settings = settings)));
        if (event.topic === 'team') void attempt(call('team').then((team) => (this.team = team)));
        return;
      case 'error':
        feedback.failure = { code: event.code, message: event.message };
    }
  }

  #forget(conversation: string) {
    this.conversations.delete(conversation);
    this.turns.delete(conversation);
    this.streams.delete(conversation);
    this.prompts = this.prompts.filter((prompt) => prompt.conversation !== conversation);
    for (const card of this.cards.values()) {
      if (card.conversation !== conversation) continue;
      for (const map of [this.cards, this.openCards, this.reviews, this.streams]) map.delete(card.ticket);
    }
  }
}

export const app = new App();
