/** How long a student waits for Check on each lab's solution: from the click to the paint, in Chromium, on dist/. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { findLab, type LabFolder, labFolders } from '../course/lab-folders.ts';
import { preview } from '../course/preview.ts';
import { launchChromium } from './chromium.ts';
import { median } from './timing.ts';

const REPEATS = Number(process.env.LINERATE_REPEATS ?? 3);
/** For the editor to load, and for a student's pause between an edit and its Check. */
const LOADING_MS = 2500;
const PAUSE_MS = 1000;

/** Runs in the page, and gives seconds. */
const TIME_CHECK = `new Promise((resolve) => {
  const status = document.querySelector('.lr-results .lr-status');
  const startMs = performance.now();
  let hasBegun = false;
  const observer = new MutationObserver(() => {
    const isBusy = status.textContent.startsWith('Checking');
    hasBegun ||= isBusy;
    if (isBusy || !hasBegun) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve((performance.now() - startMs) / 1000)));
  });
  observer.observe(status, { subtree: true, childList: true, characterData: true });
  document.querySelector('[data-action=check]').click();
})`;

async function timeChecks(page: Page, siteUrl: string, { id, path }: LabFolder): Promise<number[]> {
  const name = existsSync(join(path, 'solution.ts')) ? 'solution.ts' : 'solution.sh';
  const solution = readFileSync(join(path, name), 'utf8');
  await page.goto(`${siteUrl}labs/${id}/`);
  const seconds: number[] = [];
  while (seconds.length <= REPEATS) {
    // Each Check has a new text, as after an edit, so that no translation is reused.
    const buffer = Buffer.from(solution + '\n'.repeat(seconds.length));
    await page.getByRole('button', { name: 'History', exact: true }).click();
    await page.getByLabel('Open a file').setInputFiles({ name, mimeType: 'text/plain', buffer });
    await page.waitForTimeout(seconds.length === 0 ? LOADING_MS : PAUSE_MS);
    seconds.push(await page.evaluate<number>(TIME_CHECK));
  }
  const [, score, maxScore] = /([\d.]+) (?:of|\/) ([\d.]+)/.exec(await page.locator('.lr-results').innerText()) ?? [];
  if (score === undefined || score !== maxScore) throw new Error(`The solution of ${id} gets ${score} of ${maxScore}.`);
  return seconds;
}

/** All of the book's labs, or those that LABS=dcqcn,pfc-switch names. */
export async function reportChecks(): Promise<void> {
  const server = await preview({ port: 0 });
  const browser = await launchChromium(['--disable-gpu']);
  const [firsts, laters]: [number[], number[]] = [[], []];
  const show = (name: string, first: number, later: number): void =>
    console.log(`  ${name}: ${first.toFixed(2)}, ${later.toFixed(2)}`);
  const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;
  try {
    console.log(`Seconds for Check in Chromium ${browser.version()}: the first, and the median of ${REPEATS} more.`);
    for (const folder of process.env.LABS?.split(',').map(findLab) ?? labFolders()) {
      const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
      const [first = 0, ...later] = await timeChecks(page, server.url, folder);
      await page.context().close();
      firsts.push(first);
      laters.push(median(later));
      show(folder.id, first, median(later));
    }
    show('Mean', mean(firsts), mean(laters));
  } finally {
    await Promise.all([browser.close(), server.close()]);
  }
}
