import type { Locator, Page } from '@playwright/test';
import { run } from '../../components/figures/incast/run.ts';
import { describe } from '../../components/figures/incast/view.tsx';
import { GUIDE, wake } from './built-site.ts';
import { expect, test } from './fixtures.ts';

const EAGERLY = { intervals: [0] };

const wordsOf = (figure: Locator) => figure.locator('.figure-tools p');
const timeOf = (figure: Locator) => figure.locator('.figure-clock .figure-value');
const expectedWords = (senders: number) => describe(run({ senders }, 1), { senders });

/** From here on, the page's time passes only by `page.clock.runFor`. The clock must have been installed. */
const holdTime = (page: Page) => page.clock.pauseAt(Date.now() + 3_600_000);

const CARRIED = /(<live-figure[^>]*data-figure="incast".*?<script[^>]*>)(.*?)(?=<\/script>)/s;

/** Serves a page as if the incast's results were so large that it carried only the nearest two. */
async function carryFewResults(page: Page, path: string) {
  await page.route(`**/${path}`, async (route) => {
    const response = await route.fetch();
    const body = (await response.text()).replace(CARRIED, (_, tags, json) => {
      const carried = JSON.parse(json);
      return tags + JSON.stringify({ ...carried, nearby: carried.nearby.slice(0, 2) });
    });
    await route.fulfill({ response, body });
  });
}

async function openWithFewResults(page: Page): Promise<Locator> {
  await carryFewResults(page, 'figures/incast/');
  await page.goto('figures/incast/');
  return wake(page.locator('live-figure'));
}

test('a figure loads its view when scrolled to, and the engine only when the reader points at it', async ({
  page,
  context,
}) => {
  const scripts: string[] = [];
  context.on('request', (request) => scripts.push(request.url()));
  const fetched = (pattern: RegExp) => scripts.filter((url) => pattern.test(url)).length;
  await page.setViewportSize({ width: 1440, height: 300 });
  await carryFewResults(page, GUIDE);
  await page.goto(GUIDE, { waitUntil: 'networkidle' });
  const figure = page.locator('#figure-incast');
  await expect(figure.locator('.figure-stage')).toHaveAttribute('data-alive', 'false');
  expect(fetched(/\/(view|mount)[.-]/)).toBe(0);

  await wake(figure);
  expect([fetched(/\/view[.-]/), fetched(/\/run[.-]/), page.workers().length]).toEqual([1, 0, 0]);
  await expect(wordsOf(figure)).toHaveText(expectedWords(3));

  await figure.getByRole('slider', { name: 'Senders' }).hover();
  await expect.poll(() => fetched(/\/run[.-]/)).toBeGreaterThan(0);
  await figure.getByRole('slider', { name: 'Senders' }).press('End');
  await expect(wordsOf(figure)).toHaveText(expectedWords(5));
  expect(page.workers()).toHaveLength(1);
});

test('a still figure has no script and no controls', async ({ page }) => {
  await page.goto(GUIDE);
  await expect(page.locator('#figure-bth').getByRole('img')).toHaveAccessibleName(/Destination QP \(24 bits\)/);
  await expect(page.locator('#figure-bth').locator('live-figure, script, input, button')).toHaveCount(0);
});

test('after a flurry of changes, the figure shows the last', async ({ page }) => {
  const figure = await openWithFewResults(page);
  for (const key of ['End', 'Home', 'End', 'ArrowLeft'])
    await figure.getByRole('slider', { name: 'Senders' }).press(key);
  await wake(figure);
  await expect(wordsOf(figure)).toHaveText(expectedWords(4));
});

test('a first step needs no engine, and settings that were run ahead need no run', async ({ page, context }) => {
  await page.addInitScript(() => {
    const send = Worker.prototype.postMessage;
    window.asked = [];
    Worker.prototype.postMessage = function (request) {
      window.asked.push(request.params.senders);
      send.call(this, request);
    };
  });
  const asked = () => page.evaluate(() => window.asked);
  const { promise: released, resolve: release } = Promise.withResolvers();
  await context.route(/run-worker/, (route) => released.then(() => route.continue()));
  const figure = await openWithFewResults(page);
  const slider = figure.getByRole('slider', { name: 'Senders' });
  await slider.press('ArrowRight');
  await expect(wordsOf(figure)).toHaveText(expectedWords(4));

  release();
  await expect.poll(asked).toEqual([1, 5]);
  await slider.press('Home');
  await expect(wordsOf(figure)).toHaveText(expectedWords(1));
  expect(await asked()).toEqual([1, 5]);
});

test('a figure says that it is simulating for as long as it waits for a run', async ({ page, context }) => {
  const { promise: released, resolve: release } = Promise.withResolvers();
  await context.route(/run-worker/, (route) => released.then(() => route.continue()));
  const figure = await openWithFewResults(page);
  const badge = () =>
    figure.locator('.figure-stage').evaluate((stage) => {
      const { content, visibility } = getComputedStyle(stage, '::after');
      return visibility === 'visible' ? content : 'none';
    });
  await figure.getByRole('slider', { name: 'Senders' }).press('End');
  await expect.poll(badge).toBe('"Simulating…"');
  release();
  await expect(wordsOf(figure)).toHaveText(expectedWords(5));
  expect(await badge()).toBe('none');
});

test('a failed run is reported, and the next one recovers', async ({ page, context }) => {
  const figure = await openWithFewResults(page);
  await context.route(/run-worker/, (route) => route.abort());
  await figure.getByRole('slider', { name: 'Senders' }).press('End');
  await expect(figure.getByRole('alert')).toContainText('could not be updated');
  await context.unroute(/run-worker/);
  await figure.getByRole('slider', { name: 'Senders' }).press('Home');
  await expect(wordsOf(figure)).toHaveText(expectedWords(1));
  await expect(figure.getByRole('alert')).toBeEmpty();
});

test("the full-screen view takes the reader's settings, and keeps them in its address", async ({ page }) => {
  await page.goto(GUIDE);
  const figure = await wake(page.locator('#figure-incast'));
  await figure.getByRole('slider', { name: 'Senders' }).press('End');
  await figure.getByRole('link', { name: 'Full screen' }).click();
  await expect(page).toHaveURL('figures/incast/?senders=5');
  await expect(wordsOf(page.locator('live-figure'))).toHaveText(expectedWords(5));
  await page.getByRole('slider', { name: 'Senders' }).press('ArrowLeft');
  await expect(page).toHaveURL('figures/incast/?senders=4');
});

test('a bad value in a link is named, as text, and the default is shown', async ({ page }) => {
  await page.goto('figures/incast/?senders=<b>9</b>');
  const figure = await wake(page.locator('live-figure'));
  await expect(figure.getByRole('alert')).toContainText('"senders" cannot be "<b>9</b>"; it takes 1, 2, 3, 4, 5.');
  await expect(wordsOf(figure)).toHaveText(expectedWords(3));
});

test('the clock resets, steps, scrubs, plays and pauses', async ({ page }) => {
  await page.clock.install();
  await page.goto('figures/incast/');
  const figure = await wake(page.locator('live-figure'));
  const press = (name: string) => figure.getByRole('button', { name, exact: true }).click();
  await press('Reset');
  await expect(figure.getByText('0 dropped', { exact: true })).toBeVisible();
  for (const name of ['Step forward', 'Step forward', 'Step back']) await press(name);
  await expect(timeOf(figure)).toHaveText('750 ns');
  await figure.getByRole('slider', { name: 'Simulated time' }).press('End');
  await expect(figure.getByText(`${run({ senders: 3 }, 1).drops} dropped`, { exact: true })).toBeVisible();
  await holdTime(page);
  await press('Play');
  await expect
    .poll(() => page.clock.runFor(100).then(() => timeOf(figure).textContent()), EAGERLY)
    .toMatch(/^1\.\d+\sµs/);
  await press('Pause');
  await page.clock.runFor(200);
  const paused = await timeOf(figure).textContent();
  await page.clock.runFor(1000);
  expect(await timeOf(figure).textContent()).toBe(paused);
});

test("the front page's simulation plays by itself, and stops off screen", async ({ page }) => {
  await page.setViewportSize({ width: 1440, height: 600 });
  await page.goto('./');
  const time = timeOf(await wake(page.locator('live-figure')));
  await expect(time).not.toHaveText(await time.textContent());
  await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
  const isStill = async () => {
    const before = await time.textContent();
    await page.waitForTimeout(500);
    return before === (await time.textContent());
  };
  await expect.poll(isStill).toBe(true);
  await page.evaluate(() => scrollTo(0, 0));
  await expect.poll(isStill).toBe(false);
});

test('with reduced motion nothing plays unasked, and playing jumps by steps', async ({ page }) => {
  await page.emulateMedia({ reducedMotion: 'reduce' });
  await page.clock.install();
  await page.goto('./');
  const figure = await wake(page.locator('live-figure'));
  await expect(figure.getByRole('button', { name: 'Play' })).toBeVisible();
  await figure.getByRole('button', { name: 'Reset' }).click();
  await holdTime(page);
  await figure.getByRole('button', { name: 'Play' }).click();
  await expect
    .poll(() => page.clock.runFor(400).then(() => timeOf(figure).textContent()), EAGERLY)
    .not.toMatch(/^0\sns/);
  await expect(timeOf(figure)).toHaveText('750 ns');
});
