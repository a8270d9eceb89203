<script lang="ts">
  import Field from './Field.svelte';
  import Notice from './Notice.svelte';
  import type { Secret } from './secret.svelte';
  import { common } from './strings';

  let { secret, label, hint }: { secret: Secret; label: string; hint?: string } = $props();
</script>

<Field {label} hint={secret.thisRunOnly ? undefined : hint}>
  <input
    class="input"
    type="password"
    autocomplete="off"
    placeholder={secret.stored ? common.keyStored : ''}
    bind:value={() => secret.typed, (typed) => (secret.typed = typed)}
  />
</Field>
{#if secret.thisRunOnly}
  <Notice tone="attention">{common.noKeyring(secret.variable)}</Notice>
{/if}
