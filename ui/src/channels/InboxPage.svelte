<script lang="ts">
  import Inbox from '@lucide/svelte/icons/inbox';
  import { call } from '../bridge';
  import { Button, Empty, FailureNotice, local, Page, Query, Tabs } from '../kit';
  import { app } from '../state/app.svelte';
  import { navigation } from '../state/navigation.svelte';
  import InboxEntry from './InboxEntry.svelte';
  import { t } from './strings';

  const PAGE = 50;
  let shown = $state<'forHer' | 'everything'>('forHer');
  let before = $state<number>();
  const messages = new Query(() => call('inbox', { all: shown === 'everything', before }), 'channels');
  const { github, feishu } = $derived(app.settings.channels);
</script>

<Page title={t.inbox} intro={t.intro(local(app.team.assistant.name))}>
  {#snippet actions()}<Button onclick={() => navigation.go('settings', 'channels')}>{t.setUp}</Button>{/snippet}
  <Tabs
    label={t.show}
    value={shown}
    options={[
      ['forHer', t.forHer],
      ['everything', t.everything],
    ]}
    onchange={(part) => ([shown, before] = [part, undefined])}
  />
  <FailureNotice failure={messages.failure} onretry={messages.reload} />
  {#if messages.value}
    {#each messages.value as message (message.message)}
      <InboxEntry {message} />
    {:else}
      <div class="box">
        <Empty icon={Inbox} title={t.empty}>
          {github.repositories.length || feishu.app_id ? t.emptyHint : t.notConnected}
        </Empty>
      </div>
    {/each}
    <div class="row">
      {#if before}<Button onclick={() => (before = undefined)}>{t.newest}</Button>{/if}
      {#if messages.value.length === PAGE}
        <Button onclick={() => (before = messages.value?.at(-1)?.message)}>{t.older}</Button>
      {/if}
    </div>
  {/if}
</Page>
