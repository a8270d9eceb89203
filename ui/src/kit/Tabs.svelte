<!-- Switches between the parts of a page. -->
<script lang="ts" generics="T extends string">
  type Props = { label: string; value: T; options: (readonly [T, string])[]; onchange: (value: T) => unknown };
  let { label, value, options, onchange }: Props = $props();
</script>

<div class="row" role="group" aria-label={label}>
  {#each options as [option, words] (option)}
    <button type="button" aria-pressed={option === value} onclick={() => onchange(option)}>{words}</button>
  {/each}
</div>

<style>
  div {
    gap: 22px;
    border-bottom: 1px solid var(--line);
  }
  button {
    margin-bottom: -1px;
    padding: 0 1px 8px;
    border-bottom: 2px solid transparent;
    color: var(--muted);
    font-weight: 520;
  }
  button:hover,
  button[aria-pressed='true'] {
    color: var(--ink);
  }
  button[aria-pressed='true'] {
    border-color: var(--accent);
  }
</style>
