import { call } from '../bridge';
import type { Failure, ModelChoice, Preset, ProviderSettings } from '../protocol';
import { app } from '../state/app.svelte';
import { t } from './strings';

export const keyName = (provider: string) => `provider:${provider}`;

export function presetOf(provider: string, presets: Preset[] = []): Preset | undefined {
  const name = app.settings.models.providers[provider]?.preset ?? provider;
  return presets.find(({ id }) => id === name);
}

/** A service with no preset goes by its address. */
export function providerName(provider: string, presets?: Preset[]): string {
  if (provider === 'builtin') return t.builtin;
  const host = hostOf(app.settings.models.providers[provider]?.base_url ?? '');
  return presetOf(provider, presets)?.name ?? (idOf(host) === provider ? host : provider);
}

export const hostOf = (address: string) => address.replace(/^\s*\w+:\/\/(.*@)?/, '').replace(/[/?#\s].*/, '');
export const idOf = (host: string) => host.replace(/[^\w-]+/g, '-');

/** Sets a provider up and proves it with one real call. If that fails, its settings are put back. */
export async function connectProvider(
  provider: string,
  settings: ProviderSettings,
  name: string,
): Promise<ModelChoice> {
  const path = ['models', 'providers', provider];
  const before = app.settings.models.providers[provider];
  await app.set(path, withoutBlanks(settings));
  try {
    const model = name || (await call('list_models', { provider }))[0];
    if (!model) throw { code: 'refused', message: t.noModels } satisfies Failure;
    await call('test_model', { choice: { provider, model } });
    return { provider, model };
  } catch (error) {
    await app.set(path, before ? withoutBlanks(before) : null);
    throw error;
  }
}

export async function removeProvider(provider: string) {
  const { default: main, roles } = app.settings.models;
  for (const [role, choice] of Object.entries(roles)) {
    if (choice?.provider === provider) await app.set(['models', 'roles', role], null);
  }
  if (main?.provider === provider) await app.set(['models', 'default'], null);
  await app.set(['models', 'providers', provider], null);
  await call('set_key', { name: keyName(provider), key: null });
}

const withoutBlanks = (settings: ProviderSettings) =>
  Object.fromEntries(Object.entries(settings).filter(([, value]) => value));
