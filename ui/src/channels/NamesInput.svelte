<!-- A list of names, typed on one line. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { Field } from '../kit';
  import { namesIn } from './draft';

  type Props = { names: string[]; label: string; hint: string; required?: boolean };
  let { names = $bindable(), label, hint, required }: Props = $props();
  let typed = $state(untrack(() => names.join(' ')));
</script>

<Field {label} {hint}>
  <input
    class="input"
    spellcheck="false"
    {required}
    bind:value={() => typed, (text) => ([typed, names] = [text, namesIn(text)])}
  />
</Field>
