<!-- A titled box. Each child is padded, with a rule between them. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  type Props = { title: string; hint?: string; actions?: Snippet; children: Snippet };
  let { title, hint, actions, children }: Props = $props();
</script>

<section>
  <div class="row">
    <div class="grow">
      <h2>{title}</h2>
      {#if hint}<p class="muted small">{hint}</p>{/if}
    </div>
    {@render actions?.()}
  </div>
  <div class="box">{@render children()}</div>
</section>

<style>
  h2 {
    font-size: 14px;
    font-weight: 600;
  }
  .box {
    margin-top: 10px;
  }
  .box > :global(:not(dialog, .empty)) {
    padding: 13px 16px;
  }
  .box > :global(* + :not(dialog)) {
    border-top: 1px solid var(--line);
  }
</style>
