<script lang="ts">
  import { call, openLink } from '../bridge';
  import { Badge, Button, common, Job, Notice, type Tone } from '../kit';
  import type { McpState, McpStatus } from '../protocol';
  import Connection from '../settings/Connection.svelte';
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
  const controls = $derived({
    edit: { label: t.edit(name), run: onedit },
    remove: { label: t.remove(name), warning: t.removeText, run: () => call('remove_mcp_server', { name }) },
    turn: {
      label: t.use(name),
      on: !settings.disabled,
      run: (on: boolean) => app.set(['mcp', 'servers', name, 'disabled'], on ? null : true),
    },
  });
  const badge = $derived({ words: stateNames[condition.kind], tone: TONES[condition.kind] });
</script>

<Connection {name} {badge} {job} {controls} data-server={name} data-state={condition.kind}>
  {#snippet summary()}<p class="muted clip target" title={targetOf(settings)}>{targetOf(settings)}</p>{/snippet}
  {#snippet nextStep()}
    {#if condition.kind === 'needs_sign_in'}
      <Button small kind="primary" busy={job.busy} onclick={signIn}>{t.signIn}</Button>
    {:else if condition.kind === 'signing_in'}
      <Button small onclick={signIn}>{t.signInAgain}</Button>
    {:else if condition.kind === 'idle'}
      <Button small onclick={check}>{t.check}</Button>
    {:else if condition.kind === 'running' && server.signed_in}
      <Button small onclick={signOut}>{t.signOut}</Button>
    {/if}
  {/snippet}
  {#if condition.kind === 'failed'}
    <Notice tone="danger">
      <p class="lines">{condition.message}</p>
      {#snippet actions()}<Button small onclick={check}>{common.retry}</Button>{/snippet}
    </Notice>
  {/if}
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
</Connection>

<style>
  .target,
  code {
    font: 12px/1.8 var(--mono);
  }
  code {
    margin-right: 6px;
  }
  ul {
    margin-top: 6px;
  }
  li {
    min-height: 28px;
    overflow-wrap: anywhere;
  }
</style>
