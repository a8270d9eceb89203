<script lang="ts">
  import { LongList } from '../kit';
  import type { FileChange } from '../protocol';
  import { app } from '../state/app.svelte';
  import ChangeRow from './ChangeRow.svelte';

  /** With `unfolded`, the differences of a short list show at once. */
  type Props = { changes: FileChange[]; conversation: string; unfolded?: boolean };
  let { changes, conversation, unfolded }: Props = $props();
  const folders = $derived(app.conversations.get(conversation)?.folders ?? []);
</script>

<div>
  <LongList items={changes}>
    {#snippet item(change)}<ChangeRow {change} {folders} unfolded={unfolded && changes.length <= 3} />{/snippet}
  </LongList>
</div>
