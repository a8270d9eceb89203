<script lang="ts">
  let { label, checked, onchange }: { label: string; checked: boolean; onchange: (on: boolean) => unknown } = $props();
</script>

<button type="button" role="switch" aria-label={label} aria-checked={checked} onclick={() => onchange(!checked)}>
</button>

<style>
  button {
    flex: none;
    width: 38px;
    height: 24px;
    padding: 3px;
    border-radius: 12px;
    background: var(--line-strong);
  }
  button::before {
    display: block;
    width: 18px;
    height: 18px;
    border-radius: 50%;
    background: var(--surface);
    content: '';
    transition: margin 0.12s;
  }
  :global([data-theme='dark']) [aria-checked='false']::before {
    background: var(--muted);
  }
  [aria-checked='true'] {
    background: var(--accent);
  }
  [aria-checked='true']::before {
    margin-left: 14px;
  }
</style>
