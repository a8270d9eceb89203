// The only module that knows Tauri. Everything else sends commands and reads events.
import { Channel, invoke } from '@tauri-apps/api/core';
import { listen } from '@tauri-apps/api/event';
import type { Commands, Event, Failure } from './protocol';

type Args<T extends keyof Commands> = Commands[T]['args'];
type Needed<T extends keyof Commands> = Record<string, never> extends Args<T> ? [args?: Args<T>] : [args: Args<T>];

/** Sends a command to the engine. It rejects with a `Failure`. */
export function call<T extends keyof Commands>(type: T, ...[args]: Needed<T>): Promise<Commands[T]['reply']> {
  return invoke('call', { command: { ...args, type } });
}

export function asFailure(error: unknown): Failure {
  const isFailure = typeof error === 'object' && error !== null && 'code' in error && 'message' in error;
  return isFailure && !(error instanceof Error) ? (error as Failure) : { code: 'internal', message: String(error) };
}

/** Events come a frame's worth at a time. `null` says that the engine, which was another process's, has gone. */
export function subscribe(receive: (events: Event[] | null) => void): Promise<void> {
  return invoke('subscribe', { channel: new Channel(receive) });
}

export const openLink = (url: string) => invoke<void>('open_link', { url });
/** Opens a document or folder. Anything that could run is shown in its folder instead. */
export const openFile = (path: string) => invoke<void>('open_file', { path });
export const showInFolder = (path: string) => invoke<void>('show_in_folder', { path });
/** A system notification, unless the window is in front. */
export const notify = (title: string, body: string) => invoke<void>('notify', { title, body });
export const labelTray = (open: string, quit: string) => invoke<void>('label_tray', { open, quit });
export const setFrameTheme = (theme: 'light' | 'dark' | null) => invoke<void>('set_frame_theme', { theme });

const dialogs = () => import('@tauri-apps/plugin-dialog');
const filtersFor = (extensions?: string[]) => extensions && [{ name: extensions.join(', '), extensions }];

export const pickFolder = async () => (await dialogs()).open({ directory: true });
export const pickFiles = async () => (await (await dialogs()).open({ multiple: true })) ?? [];
export const pickFile = async (extensions?: string[]) => (await dialogs()).open({ filters: filtersFor(extensions) });
export const pickSavePath = async (name: string, extensions: string[]) =>
  (await dialogs()).save({ defaultPath: name, filters: filtersFor(extensions) });

/** Follows files that are dragged over the window. Returns how to stop. */
export function watchDrops(hover: (over: boolean) => void, drop: (paths: string[]) => void): () => void {
  const listeners = [
    listen('tauri://drag-enter', () => hover(true)),
    listen('tauri://drag-leave', () => hover(false)),
    listen<{ paths: string[] }>('tauri://drag-drop', ({ payload }) => {
      hover(false);
      drop(payload.paths);
    }),
  ];
  return () => listeners.forEach((listener) => void listener.then((stop) => stop()));
}
