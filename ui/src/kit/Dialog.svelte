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
  <div class="stack">
    <h2 {id} class="display">{title}</h2>
    {@render children()}
    {#if actions}<div class="row actions">{@render actions()}</div>{/if}
  </div>
  <div class="close"><Button kind="quiet" small icon={X} label={common.close} onclick={onclose} /></div>
</dialog>

<style>
  dialog {
    width: 460px;
    padding: 22px;
    color: inherit;
    box-shadow: var(--shadow-large);
    overflow-wrap: anywhere;
  }
  .wide {
    width: 760px;
  }
  dialog::backdrop {
    background: #0c100e70;
  }
  h2 {
    padding-right: 28px;
    font-size: 22px;
  }
  .actions {
    justify-content: end;
    margin-top: 6px;
  }
  .close {
    position: absolute;
    top: 18px;
    right: 16px;
  }
</style>
