<!-- A scrolling page under a large title. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { holdFocus } from './focus';

  type Props = { title: string; intro?: string; wide?: boolean; actions?: Snippet; children: Snippet };
  let { title, intro, wide, actions, children }: Props = $props();

  /** The keyboard comes along from the sidebar, whose chats would all lie between. */
  function arrive(heading: HTMLElement) {
    if (!document.activeElement?.closest('main')) heading.focus();
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard must be able to scroll it) -->
<div class="page" role="group" aria-label={title} tabindex="0" {@attach holdFocus}>
  <div class={['column stack', { wide }]}>
    <div class="row">
      <div class="grow">
        <h1 class="display" tabindex="-1" {@attach arrive}>{title}</h1>
        {#if intro}<p class="muted">{intro}</p>{/if}
      </div>
      {@render actions?.()}
    </div>
    {@render children()}
  </div>
</div>

<style>
  .page {
    position: relative;
    flex: 1;
    min-width: 0;
    min-height: 0;
    padding: 20px clamp(16px, 3vw, 36px) 48px;
    overflow-y: scroll;
    outline-offset: -2px;
  }
  .column {
    gap: 26px;
    max-width: 700px;
    margin: 0 auto;
  }
  .wide {
    max-width: 940px;
  }
  p {
    margin-top: 4px;
  }
  @media (max-height: 620px) {
    .page {
      padding-top: 8px;
    }
    .column {
      gap: 16px;
    }
    h1 {
      font-size: 24px;
    }
  }
</style>
