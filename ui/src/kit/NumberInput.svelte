<!-- A number that is saved when the field is left, or on Enter. -->
<script lang="ts">
  import { parseNumber } from './format';
  import { common } from './strings';

  type Props = {
    label: string;
    value: number;
    min?: number;
    unit?: string;
    whole?: boolean;
    onchange: (value: number) => unknown;
  };
  let { label, value, min = 0, unit, whole, onchange }: Props = $props();
  const id = $props.id();
  let invalid = $state(false);

  function commit(text: string) {
    const number = parseNumber(text);
    invalid = number === null || number < min;
    if (number !== null && !invalid) onchange(whole ? Math.round(number) : number);
  }
</script>

<div class="row">
  <input
    class="input numeric"
    inputmode="decimal"
    aria-label={label}
    aria-invalid={invalid}
    aria-describedby={invalid ? id : undefined}
    value={value.toLocaleString('en', { maximumFractionDigits: 6 })}
    onchange={(event) => commit(event.currentTarget.value)}
    {@attach (input) => input.setCustomValidity(invalid ? common.numberNeeded(min) : '')}
  />
  <span class="muted small">{unit}</span>
</div>
{#if invalid}<p {id} class="small" role="alert">{common.numberNeeded(min)}</p>{/if}

<style>
  input {
    width: 120px;
    text-align: right;
  }
  span {
    width: 52px;
  }
  p {
    max-width: 180px;
    color: var(--danger);
  }
</style>
