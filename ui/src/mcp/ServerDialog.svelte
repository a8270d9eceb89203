<!-- Adds servers from pasted JSON, or adds or edits one in a form. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { call } from '../bridge';
  import { attempt, Button, common, Field, FormDialog, Job, Notice } from '../kit';
  import type { McpStatus } from '../protocol';
  import { isAddress, pairsOf, serverFrom, targetOf } from './form';
  import { t } from './strings';

  type Props = { pasting?: boolean; server?: McpStatus; onclose: () => void };
  let { pasting, server, onclose }: Props = $props();
  const EXAMPLE = '{\n  "mcpServers": {\n    "notes": { "command": "npx", "args": ["-y", "…"] }\n  }\n}';

  const earlier = untrack(() => server?.settings ?? {});
  let name = $state(untrack(() => server?.name ?? ''));
  let target = $state(targetOf(earlier));
  let pairs = $state(pairsOf(earlier));
  let json = $state('');
  let lacksStore = $state(false);
  const job = new Job();

  async function save(this_run_only: boolean) {
    const settings = serverFrom(earlier, target, pairs);
    if (typeof settings === 'number') {
      job.failure = { code: 'refused', message: t.badLine(settings) };
      return;
    }
    lacksStore = false;
    await job.run(async () => {
      const text = pasting ? json : JSON.stringify({ mcpServers: { [name]: settings } });
      const names = await call('add_mcp_servers', { json: text, replace: Boolean(server), this_run_only });
      for (const name of names) void attempt(call('check_mcp_server', { name }));
      onclose();
    });
    if (job.failure?.code === 'no_keyring') [lacksStore, job.failure] = [true, null];
  }
</script>

<FormDialog
  title={server ? t.edit(server.name) : pasting ? t.paste : t.add}
  action={server ? common.save : common.add}
  wide
  {job}
  onsubmit={() => save(false)}
  {onclose}
>
  {#if pasting}
    <Field label={t.json}>
      <textarea class="input code" rows="10" required spellcheck="false" placeholder={EXAMPLE} bind:value={json}
      ></textarea>
    </Field>
  {:else}
    {#if !server}<Field label={t.name}><input class="input" required maxlength="64" bind:value={name} /></Field>{/if}
    <Field label={t.target}>
      <input
        class="input code"
        required
        spellcheck="false"
        placeholder="npx -y …   |   https://…/mcp"
        bind:value={target}
      />
    </Field>
    <Field label={isAddress(target) ? t.headers : t.env} hint={t.pairsHint}>
      <textarea class="input code" rows="3" spellcheck="false" bind:value={pairs}></textarea>
    </Field>
  {/if}
  <p class="muted small">{t.trust}</p>
  {#if lacksStore}
    <Notice tone="attention" alert>
      {t.noKeyring}
      {#snippet actions()}<Button small onclick={() => save(true)}>{t.thisRunOnly}</Button>{/snippet}
    </Notice>
  {/if}
</FormDialog>

<style>
  .code {
    font: 12.5px/1.5 var(--mono);
  }
</style>
