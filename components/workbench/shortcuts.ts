import type { Bench } from './bench.ts';

const APPLE = /Mac|iPhone|iPad/.test(navigator.userAgent);

/** As shown on a button, and as `aria-keyshortcuts` spells it. */
export const SHORTCUTS = {
  run: APPLE ? ['⌘↵', 'Meta+Enter'] : ['Ctrl+↵', 'Control+Enter'],
  check: APPLE ? ['⇧⌘↵', 'Meta+Shift+Enter'] : ['Ctrl+Shift+↵', 'Control+Shift+Enter'],
  stop: APPLE ? ['⌘.', 'Meta+.'] : ['Ctrl+.', 'Control+.'],
} as const;

/** A run clears the results and the views. Focus left there would be lost, and with it the shortcut for Stop. */
function start(action: 'run' | 'check', key: KeyboardEvent, bench: Bench): void {
  const cleared = (key.target as Element).closest('.lr-results, .lr-trace, .lr-inspector');
  cleared?.closest('.lr-workbench')?.querySelector<HTMLElement>(`[data-action="${action}"]`)?.focus();
  void bench[action]();
}

/** Listen in the capture phase: Monaco has its own uses for these keys. */
export function onShortcut(key: KeyboardEvent, bench: Bench): void {
  if (!(key.ctrlKey || key.metaKey) || key.altKey) return;
  if (key.key === 'Enter') {
    if (!key.repeat) start(key.shiftKey ? 'check' : 'run', key, bench);
  } else if (key.key === '.' && bench.runner.isBusy.value) bench.runner.stop();
  else if (key.key === 's') void bench.saved?.save();
  else return;
  key.preventDefault();
  key.stopPropagation();
}
