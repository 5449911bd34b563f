/** Whether a tab's memory grows with the number of runs, in Chromium, on the site in dist/. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { findLab } from '../course/lab-folders.ts';
import { preview } from '../course/preview.ts';
import { launchChromium } from './chromium.ts';

const LAB = process.env.LAB ?? 'first-send';
const WARM_UP_RUNS = 10;
const RUNS = 50;
const RUNS_BETWEEN_READINGS = 10;

/** Only a page that is isolated from other origins may measure its memory. */
const ISOLATION = { 'cross-origin-opener-policy': 'same-origin', 'cross-origin-embedder-policy': 'require-corp' };

/** Goes before the simulator's script, since the browser's measurement leaves out WebAssembly's memories. */
const WATCH_MEMORIES = `{
  const made = [];
  WebAssembly.Memory = class extends WebAssembly.Memory {
    constructor(size) { super(size); made.push(new WeakRef(this)); }
  };
  self.wasmBytes = () => made.reduce((sum, memory) => sum + (memory.deref()?.buffer.byteLength ?? 0), 0);
}`;

interface Measurement {
  breakdown: { bytes: number; attribution: { url: string }[] }[];
}

/** After a collection. It counts each realm's heap and buffers, and the sandbox's memories that are still alive. */
async function megabytes(page: Page): Promise<Record<string, number>> {
  const { breakdown }: Measurement = await page.evaluate('performance.measureUserAgentSpecificMemory()');
  const simulators = page.workers().filter((worker) => worker.url().includes('grader.worker'));
  let wasm = 0;
  for (const simulator of simulators) wasm += await simulator.evaluate<number>('wasmBytes()');
  const bytes = { page: 0, simulator: 0, wasm, editor: 0, all: wasm };
  for (const part of breakdown) {
    const url = part.attribution[0]?.url ?? '';
    bytes[url.includes('grader.worker') ? 'simulator' : url.includes('.worker') ? 'editor' : 'page'] += part.bytes;
    bytes.all += part.bytes;
  }
  return Object.fromEntries(Object.entries(bytes).map(([name, count]) => [name, Math.round(count / 1e5) / 10]));
}

/** As a student would: an edit, and then Run and Check in turn. */
async function editAndRun(page: Page, count: number): Promise<void> {
  await page.locator('.lr-editor').click();
  await page.keyboard.press('ControlOrMeta+End');
  await page.keyboard.insertText(`// ${count}\n`);
  await page.getByRole('button', { name: count % 2 ? 'Run' : 'Check', exact: true }).click();
  await page.locator('.lr-status', { hasText: 'Finished' }).waitFor();
}

async function readings(page: Page, siteUrl: string): Promise<Record<string, object>> {
  page.setDefaultTimeout(120_000);
  await page.context().route(`${siteUrl}**`, async (route) => {
    const response = await route.fetch();
    const isSimulator = response.url().includes('grader.worker');
    const body = isSimulator ? WATCH_MEMORIES + (await response.text()) : await response.body();
    await route.fulfill({ response, body, headers: { ...response.headers(), ...ISOLATION } });
  });
  await page.goto(`${siteUrl}labs/${LAB}/`);
  await page.getByRole('button', { name: 'History' }).click();
  await page.getByLabel('Open a file').setInputFiles({
    name: `${LAB}.ts`,
    mimeType: 'text/plain',
    buffer: readFileSync(join(findLab(LAB).path, 'solution.ts')),
  });
  await page.locator('.monaco-editor .view-line').first().waitFor();

  const rows: Record<string, object> = {};
  for (let count = 1; count <= WARM_UP_RUNS + RUNS; count++) {
    await editAndRun(page, count);
    if (count % RUNS_BETWEEN_READINGS === 0) rows[`${count} runs`] = await megabytes(page);
  }
  return rows;
}

export async function reportTabMemory(): Promise<void> {
  const server = await preview({ port: 0 });
  // Otherwise a measurement waits for the next collection that happens by itself.
  const browser = await launchChromium(['--enable-blink-features=ForceEagerMeasureMemory', '--disable-gpu']);
  try {
    console.log(`Megabytes in one tab of ${LAB} and its workers, in Chromium ${browser.version()}.`);
    console.table(await readings(await browser.newPage({ viewport: { width: 1440, height: 900 } }), server.url));
  } finally {
    await Promise.all([browser.close(), server.close()]);
  }
}
