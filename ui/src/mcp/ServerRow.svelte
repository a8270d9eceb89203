<script lang="ts">
  import Pencil from '@lucide/svelte/icons/pencil';
  import Trash from '@lucide/svelte/icons/trash-2';
  import { call, openLink } from '../bridge';
  import { Badge, Button, common, confirm, FailureNotice, Job, Notice, Switch } from '../kit';
  import type { Tone } from '../kit/types';
  import type { McpState, McpStatus } from '../protocol';
  import { app } from '../state/app.svelte';
  import { targetOf } from './form';
  import { stateNames, t } from './strings';

  let { server, onedit }: { server: McpStatus; onedit: () => void } = $props();
  const TONES: Partial<Record<McpState['kind'], Tone>> = {
    running: 'good',
    needs_sign_in: 'attention',
    signing_in: 'attention',
    failed: 'danger',
  };

  const { name, settings, state: condition, tools } = $derived(server);
  const job = new Job();
  const check = () => job.run(() => call('check_mcp_server', { name }));
  const signIn = () => job.run(async () => openLink(await call('sign_in_mcp_server', { name })));
  const signOut = () =>
    job.run(() => call('sign_out_mcp_server', { name }).then(() => call('check_mcp_server', { name })));
  const turn = (on: boolean) => job.run(() => app.set(['mcp', 'servers', name, 'disabled'], on ? null : true));

  async function remove() {
    if (await confirm({ title: t.remove(name), text: t.removeText, action: common.remove })) {
      await job.run(() => call('remove_mcp_server', { name }));
    }
  }
</script>

<div class="stack" data-server={name} data-state={condition.kind}>
  <div class="row">
    <div class="grow">
      <div class="row wrap">
        <strong>{name}</strong>
        <Badge tone={TONES[condition.kind]}>{stateNames[condition.kind]}</Badge>
      </div>
      <p class="muted clip target" title={targetOf(settings)}>{targetOf(settings)}</p>
    </div>
    {#if condition.kind === 'needs_sign_in'}
      <Button small kind="primary" busy={job.busy} onclick={signIn}>{t.signIn}</Button>
    {:else if condition.kind === 'signing_in'}
      <Button small onclick={signIn}>{t.signInAgain}</Button>
    {:else if condition.kind === 'idle'}
      <Button small onclick={check}>{t.check}</Button>
    {:else if condition.kind === 'running' && server.signed_in}
      <Button small onclick={signOut}>{t.signOut}</Button>
    {/if}
    <Button small kind="quiet" icon={Pencil} label={t.edit(name)} onclick={onedit} />
    <Button small kind="quiet" icon={Trash} label={t.remove(name)} onclick={remove} />
    <Switch label={t.use(name)} checked={!settings.disabled} onchange={turn} />
  </div>
  {#if condition.kind === 'failed'}
    <Notice tone="danger">
      <p class="words">{condition.message}</p>
      {#snippet actions()}<Button small onclick={check}>{common.retry}</Button>{/snippet}
    </Notice>
  {/if}
  <FailureNotice failure={job.failure} />
  {#if tools.length && condition.kind !== 'off'}
    <details>
      <summary class="muted small">{t.tools(tools.length)}</summary>
      <ul>
        {#each tools as tool, index (index)}
          <li class="row">
            <span class="grow small"><code>{tool.name}</code> <span class="muted">{tool.description}</span></span>
            {#if tool.read_only}<Badge>{t.readOnly}</Badge>{/if}
          </li>
        {/each}
      </ul>
    </details>
  {/if}
</div>

<style>
  .stack {
    gap: 8px;
  }
  strong {
    font-weight: 580;
    overflow-wrap: anywhere;
  }
  .target,
  code {
    font: 12px/1.8 var(--mono);
  }
  code {
    margin-right: 6px;
  }
  .words {
    white-space: pre-wrap;
  }
  summary {
    width: fit-content;
    cursor: pointer;
  }
  ul {
    margin: 6px 0 0;
    padding: 0;
  }
  li {
    min-height: 28px;
    overflow-wrap: anywhere;
  }
</style>
