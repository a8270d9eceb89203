<!-- Offers a search service. Searches wait a little for the answer, and for as long as the person is busy with it. -->
<script lang="ts">
  import { call } from '../bridge';
  import { attempt, Button, Notice } from '../kit';
  import type { Card, SearchService } from '../protocol';
  import { app } from '../state/app.svelte';
  import ServiceForm from './ServiceForm.svelte';
  import { t } from './strings';

  let { card }: { card: Card } = $props();
  const RENEW_MS = 10_000;
  const LONGEST_SET_UP_MS = 180_000;

  let hasKey = $state(false);
  const hold = (hold: boolean) => void attempt(call('hold_search', { hold }));
  const choose = (service: SearchService) => attempt(app.set(['web', 'search'], service));
  const isWorking = $derived(card.status === 'working');

  // A task that was queued for long starts the wait afresh.
  $effect(() => (void isWorking, hold(!document.hidden)));
  $effect(() => () => hold(false));
  $effect(() => {
    if (!hasKey) return;
    const until = Date.now() + LONGEST_SET_UP_MS;
    const renew = () => Date.now() < until && hold(true);
    const timer = setInterval(renew, RENEW_MS);
    renew();
    return () => clearInterval(timer);
  });
</script>

<Notice tone="attention" title={t.offer}>
  <div class="stack">
    <p>{t.offerText}</p>
    <div class="row wrap">
      <Button small kind={hasKey ? 'normal' : 'primary'} onclick={() => choose('tavily_trial')}>{t.tryTavily}</Button>
      {#if !hasKey}<Button small onclick={() => (hasKey = true)}>{t.ownKey}</Button>{/if}
      <Button small onclick={() => choose('wikipedia')}>{t.wikipediaOnly}</Button>
    </div>
    {#if hasKey}<div class="box" {@attach (form) => form.querySelector('select')?.focus()}>
        <ServiceForm services={['tavily', 'brave', 'bocha', 'searxng']} />
      </div>{/if}
  </div>
</Notice>

<style>
  .box {
    padding: 14px;
  }
</style>
