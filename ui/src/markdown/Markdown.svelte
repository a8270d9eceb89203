<script lang="ts">
  import type { Mark } from './marks';
  import { parse } from './parse';
  import { render } from './render';

  let { text, marks }: { text: string; marks?: Mark[] } = $props();
  // Derived, so that a card which changes in some other way does not parse its report again.
  const source = $derived(text);
  const blocks = $derived(parse(source));
</script>

<div class="prose" {@attach (node) => node.replaceChildren(render(blocks, marks))}></div>
