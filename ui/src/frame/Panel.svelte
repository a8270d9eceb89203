<!-- A panel beside the page, or over it in a narrow window. -->
<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import type { Snippet } from 'svelte';
  import { Button, common, holdFocus } from '../kit';
  import { app } from '../state/app.svelte';
  import { navigation } from '../state/navigation.svelte';

  type Props = { title: string; width: number; actions?: Snippet; children: Snippet };
  let { title, width, actions, children }: Props = $props();

  function enter(panel: HTMLElement) {
    const opener = document.activeElement;
    panel.focus();
    return () => {
      const lost = document.activeElement === document.body || panel.contains(document.activeElement);
      if (lost && opener instanceof HTMLElement) opener.focus();
    };
  }
</script>

<aside
  class={['box', { 'above-prompt': app.prompts.length }]}
  aria-label={title}
  tabindex="-1"
  style:width="{width}px"
  {@attach enter}
  {@attach holdFocus}
>
  <div class="row head">
    <h2 class="display grow">{title}</h2>
    {@render actions?.()}
    <Button kind="quiet" small icon={X} label={common.close} onclick={() => (navigation.panel = null)} />
  </div>
  <div class="body stack">{@render children()}</div>
</aside>

<style>
  aside {
    display: flex;
    flex: none;
    flex-direction: column;
    max-width: calc(100% - 24px);
    margin: 0 12px 12px 0;
    box-shadow: var(--shadow);
  }
  .head {
    padding: 12px 10px 6px 16px;
  }
  h2 {
    font-size: 20px;
  }
  .body {
    position: relative;
    flex: 1;
    min-height: 0;
    padding: 6px 16px 16px;
    overflow: hidden auto;
  }
  .body > :global(*) {
    flex-shrink: 0;
  }
  @media (max-width: 1100px) {
    aside {
      position: absolute;
      z-index: 10;
      inset: 0 0 0 auto;
      border-color: var(--line-strong);
      box-shadow: 0 0 0 4px var(--hover);
    }
    .above-prompt {
      margin-bottom: 84px;
    }
  }
</style>
