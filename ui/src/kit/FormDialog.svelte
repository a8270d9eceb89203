<!-- A dialog whose fields are one form. Enter or its main button submits it, and a failure shows under the fields. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import Button from './Button.svelte';
  import Dialog from './Dialog.svelte';
  import FailureNotice from './FailureNotice.svelte';
  import type { Job } from './feedback.svelte';
  import { common } from './strings';

  type Props = {
    title: string;
    wide?: boolean;
    /** The main button's words. */
    action?: string;
    ready?: boolean;
    /** Set when there is nothing left to cancel. */
    final?: boolean;
    job?: Job;
    onsubmit: () => unknown;
    onclose: () => void;
    children: Snippet;
    /** Stands opposite the buttons. */
    aside?: Snippet;
  };
  let { title, wide, action, ready = true, final, job, onsubmit, onclose, children, aside }: Props = $props();
  const form = $props.id();
</script>

<Dialog {title} {wide} {onclose}>
  <form id={form} class="stack" onsubmit={(event) => (event.preventDefault(), onsubmit())}>
    {@render children()}
    <FailureNotice failure={job?.failure} />
  </form>
  {#snippet actions()}
    <div class="row grow">{@render aside?.()}</div>
    {#if !final}<Button onclick={onclose}>{common.cancel}</Button>{/if}
    <Button type="submit" {form} kind="primary" busy={job?.busy} disabled={!ready}>{action ?? common.save}</Button>
  {/snippet}
</Dialog>
