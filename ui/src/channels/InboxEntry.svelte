<!-- One message: what it said, what was decided and why, and what went back. -->
<script lang="ts">
  import ExternalLink from '@lucide/svelte/icons/external-link';
  import { call, openLink } from '../bridge';
  import CardLink from '../cards/CardLink.svelte';
  import { attempt, Badge, Button, confirm, FailureNotice, format, Job } from '../kit';
  import type { Tone } from '../kit/types';
  import type { Decision, InboxMessage } from '../protocol';
  import { app } from '../state/app.svelte';
  import { chat } from '../state/chat.svelte';
  import { includesName } from './draft';
  import SentReply from './SentReply.svelte';
  import { channelNames, decisionHints, decisionNames, t } from './strings';

  let { message }: { message: InboxMessage } = $props();
  const TONES: Partial<Record<Decision, Tone>> = {
    accepted: 'good',
    answered: 'good',
    routed: 'good',
    stranger: 'attention',
    failed: 'danger',
  };
  const ACTED_ON: Decision[] = ['pending', 'accepted', 'routed'];

  const { channel, author, decision, thread, subscribed, conversation, url } = $derived(message);
  const { allow } = $derived(app.settings.channels[channel].access);
  const isAllowed = $derived(includesName(allow, author));
  const place = $derived(channel === 'github' ? `${message.thread_key} · ${message.title}` : channelNames.feishu);
  // An issue's text starts with its title, which is already shown.
  const words = $derived(message.text.replace(message.title && `${message.title}\n\n`, ''));
  const job = new Job();
  const reevaluate = () => job.run(() => call('reevaluate', { message: message.message }));
  const subscribe = () => job.run(() => call('subscribe_thread', { thread, subscribed: !subscribed }));

  async function allowAuthor() {
    if (await confirm({ title: t.allowTitle(author), text: t.allowText, action: t.allowAction })) {
      await job.run(() => app.set(['channels', channel, 'access', 'allow'], [...allow, author]));
    }
  }
</script>

<article class="box stack" data-decision={decision} aria-label={`${author}, ${place}`}>
  <div class="row">
    <strong class="clip">{author}</strong>
    <span class="grow clip muted small" title={place}>{place}</span>
    <span class="when muted small">{format.dateTime(message.at)}</span>
    {#if url}
      <Button
        small
        kind="quiet"
        icon={ExternalLink}
        label={t.openThere(channelNames[channel])}
        onclick={() => attempt(openLink(url))}
      />
    {/if}
  </div>
  <p class="words">{words}</p>
  <div class="row wrap">
    <Badge tone={TONES[decision]}>{decisionNames[decision]}</Badge>
    <span class="why muted small">{message.reason ?? decisionHints[decision]}</span>
    {#each message.tickets as ticket (ticket)}<CardLink {ticket} />{/each}
  </div>
  {#each message.replies as reply (reply.line)}<SentReply {reply} />{/each}
  <FailureNotice failure={job.failure} />
  <div class="row wrap">
    {#if conversation}
      <Button small onclick={() => chat.open(conversation, message.line ?? undefined)}>{t.openChat}</Button>
    {/if}
    {#if decision === 'stranger' && !isAllowed}
      <Button small onclick={allowAuthor}>{t.allow}</Button>
    {:else if isAllowed && subscribed && !ACTED_ON.includes(decision)}
      <Button small onclick={reevaluate}>{t.reevaluate}</Button>
    {/if}
    <span class="grow"></span>
    <Button small kind="quiet" onclick={subscribe}>{subscribed ? t.unsubscribe : t.subscribe}</Button>
  </div>
</article>

<style>
  article {
    gap: 10px;
    padding: 12px 16px;
  }
  strong {
    max-width: 40%;
    font-weight: 580;
  }
  .when {
    white-space: nowrap;
  }
  .why {
    flex: 1 1 200px;
    overflow-wrap: anywhere;
  }
  .words {
    display: -webkit-box;
    overflow: hidden;
    overflow-wrap: anywhere;
    white-space: pre-wrap;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 5;
    line-clamp: 5;
  }
</style>
