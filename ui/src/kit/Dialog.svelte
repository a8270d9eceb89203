<!-- A modal dialog, open for as long as it is rendered. Only for what the person asked to open: it takes the focus. -->
<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import type { Snippet } from 'svelte';
  import Button from './Button.svelte';
  import { common } from './strings';

  type Props = { title: string; wide?: boolean; onclose: () => void; children: Snippet; actions?: Snippet };
  let { title, wide, onclose, children, actions }: Props = $props();
  const id = $props.id();

  function show(dialog: HTMLDialogElement) {
    const opener = document.activeElement;
    dialog.showModal();
    return () => opener instanceof HTMLElement && opener.focus();
  }
</script>

<dialog class={['box', { wide }]} aria-labelledby={id} {onclose} {@attach show}>
  <h2 {id} class="display">{title}</h2>
  <div class="body stack">{@render children()}</div>
  {#if actions}<div class="row actions">{@render actions()}</div>{/if}
  <div class="close"><Button kind="quiet" small icon={X} label={common.close} onclick={onclose} /></div>
</dialog>

<style>
  dialog {
    flex-direction: column;
    width: 460px;
    padding: 22px 0 16px;
    color: inherit;
    box-shadow: var(--shadow-large);
    overflow-wrap: anywhere;
  }
  [open] {
    display: flex;
  }
  .wide {
    width: 760px;
  }
  dialog::backdrop {
    background: #0c100e70;
  }
  h2 {
    flex: none;
    padding: 0 50px 6px 22px;
    font-size: 22px;
  }
  /* Only this scrolls, so the title and the buttons stay in sight in a small window. */
  .body {
    position: relative;
    padding: 6px 22px;
    overflow-y: auto;
    scroll-padding: 6px;
  }
  .body > :global(*) {
    flex-shrink: 0;
  }
  .actions {
    flex: none;
    justify-content: end;
    padding: 12px 22px 4px;
  }
  .close {
    position: absolute;
    top: 18px;
    right: 16px;
  }
</style>
