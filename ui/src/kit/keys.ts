type Key = Pick<KeyboardEvent, 'key' | 'keyCode' | 'isComposing' | 'shiftKey'>;

/** WebKit delivers the key that confirms an IME candidate after composition has ended, with key code 229. */
export const belongsToIme = (event: Key) => event.isComposing || event.keyCode === 229;

export const isSubmit = (event: Key) => event.key === 'Enter' && !event.shiftKey && !belongsToIme(event);

/** A `keydown` handler for a text field that Enter submits. */
export const onEnter = (submit: () => void) => (event: KeyboardEvent) => {
  if (!isSubmit(event)) return;
  event.preventDefault();
  submit();
};

/** How to write a shortcut on this platform. */
export const shortcut = (key: string) => (navigator.userAgent.includes('Mac OS') ? `⌘${key}` : `Ctrl+${key}`);
