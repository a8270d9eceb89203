<script lang="ts" generics="T extends string">
  type Props = {
    /** Not needed inside a Field. */
    label?: string;
    value: T;
    /** Each is `[value, words]`. */
    options: (readonly [T, string])[];
    onchange: (value: T) => unknown;
  };
  let { label, value, options, onchange }: Props = $props();
</script>

<select class="input" aria-label={label} {value} onchange={(event) => onchange(event.currentTarget.value as T)}>
  {#each options as [option, words] (option)}<option value={option}>{words}</option>{/each}
</select>
