<!-- A button that opens a menu. With children it shows them; without, only its icon. -->
<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import type { Snippet } from 'svelte';
  import Button from './Button.svelte';
  import type { Icon, MenuItem } from './types';

  let { label, icon, items, children }: { label: string; icon: Icon; items: MenuItem[]; children?: Snippet } = $props();
  let anchor = $state.raw<HTMLElement | null>(null);
  let shown = $state.raw<HTMLElement>();
  const GAP = 6;

  function close() {
    const opener = anchor;
    anchor = null;
    opener?.focus();
  }

  function place(menu: HTMLElement) {
    if (!anchor) return;
    const { left, top, bottom } = anchor.getBoundingClientRect();
    const { offsetWidth: width, offsetHeight: height } = menu;
    menu.style.left = `${Math.max(GAP, Math.min(left, innerWidth - width - GAP))}px`;
    menu.style.top = `${bottom + height + 2 * GAP < innerHeight ? bottom + GAP : Math.max(GAP, top - height - GAP)}px`;
    (menu.querySelector<HTMLElement>('[aria-checked=true]') ?? menu.querySelector('button'))?.focus();
  }

  /** A shortcut can take the keyboard elsewhere. */
  function onfocusout({ currentTarget, relatedTarget }: FocusEvent & { currentTarget: HTMLElement }) {
    if (relatedTarget instanceof Node && !currentTarget.contains(relatedTarget)) anchor = null;
  }

  function onkeydown(event: KeyboardEvent & { currentTarget: HTMLElement }) {
    const buttons = [...event.currentTarget.querySelectorAll('button')];
    const at = buttons.findIndex((button) => button === document.activeElement);
    const next = { ArrowDown: (at + 1) % buttons.length, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
    if (next !== undefined) buttons.at(next)?.focus();
    else if (event.key === 'Escape' || event.key === 'Tab') close();
    else return;
    event.preventDefault();
    event.stopPropagation();
  }
</script>

<svelte:window onresize={() => shown && place(shown)} />

<Button
  kind="quiet"
  small
  {icon}
  {label}
  {children}
  aria-haspopup="menu"
  aria-expanded={anchor !== null}
  onclick={(event) => (anchor = event.currentTarget)}
/>
{#if anchor}
  <div class="backdrop" role="presentation" onclick={close}></div>
  <div
    class="menu box"
    role="menu"
    aria-label={label}
    tabindex="-1"
    {onkeydown}
    {onfocusout}
    bind:this={shown}
    {@attach place}
  >
    {#each items as item, index (index)}
      <button
        role={item.checked === undefined ? 'menuitem' : 'menuitemradio'}
        aria-checked={item.checked}
        class={{ danger: item.danger }}
        onclick={() => {
          close();
          item.run();
        }}
      >
        {#if item.icon}<item.icon size={15} aria-hidden="true" />{/if}
        <span class="grow">
          {item.label}
          {#if item.hint}<span class="hint muted">{item.hint}</span>{/if}
        </span>
        {#if item.checked}<Check size={15} aria-hidden="true" />{/if}
      </button>
    {/each}
  </div>
{/if}

<style>
  .backdrop,
  .menu {
    position: fixed;
    z-index: 30;
  }
  .backdrop {
    inset: 0;
  }
  .menu {
    width: max-content;
    min-width: 180px;
    max-width: 340px;
    max-height: calc(100vh - 12px);
    padding: 5px;
    overflow-y: auto;
    border-radius: 12px;
    box-shadow: var(--shadow-large);
  }
  button {
    display: flex;
    gap: 10px;
    width: 100%;
    padding: 6px 9px;
    border-radius: 7px;
    outline-offset: -2px;
    font-size: 13.5px;
    overflow-wrap: anywhere;
  }
  button :global(svg) {
    margin-top: 3px;
  }
  button:hover,
  button:focus-visible {
    background: var(--hover);
  }
  .danger {
    color: var(--danger);
  }
  .hint {
    display: block;
    font-size: 12px;
  }
</style>
