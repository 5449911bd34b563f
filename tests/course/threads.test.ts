import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { withThreadGrader } from '../../course/thread-grader.ts';
import { scratchFile } from '../cli/run.ts';

test('an idle thread that has printed something neither shows it nor keeps the process alive', () => {
  const worker = scratchFile(
    `import { parentPort } from 'node:worker_threads';
     parentPort.on('message', () => { console.log('out'); console.warn('err'); setTimeout(() => parentPort.postMessage({}), 100); });`,
    'worker.mjs',
  );
  const main = scratchFile(
    `import { threadsOf } from '${pathToFileURL(resolve('course/thread-grader.ts'))}';
     const waiting = setInterval(() => {}, 1000);
     threadsOf(process.argv[2])(() => clearInterval(waiting)).post({});`,
    'main.mjs',
  );
  const { status, stdout, stderr } = spawnSync(process.execPath, [main, worker], { encoding: 'utf8', timeout: 30_000 });
  expect({ status, stdout, stderr }).toEqual({ status: 0, stdout: '', stderr: '' });
});

/** Answers a job with the id of its thread, unless the job is to hang. */
const answerer = () =>
  scratchFile(
    `import { parentPort, threadId } from 'node:worker_threads';
     parentPort.on('message', ({ hangs }) => hangs || parentPort.postMessage({ type: 'result', result: threadId }));`,
    'worker.mjs',
  );
const threadOf = (grader) => grader.submit({ type: 'describe' });

test('a thread that is handed back serves the next borrower of its module, and never two at once', async () => {
  const file = answerer();
  const first = await withThreadGrader(file, threadOf);
  expect(await withThreadGrader(answerer(), threadOf)).not.toBe(first);
  const [second, third] = await Promise.all([withThreadGrader(file, threadOf), withThreadGrader(file, threadOf)]);
  expect([second === first, third === first]).toEqual([true, false]);
});

test("a borrowed thread has its borrower's time limit, and one that is left busy is ended", async () => {
  const file = answerer();
  await withThreadGrader(file, threadOf);
  await expect(
    withThreadGrader(file, (grader) => grader.submit({ type: 'describe', hangs: true }), 10),
  ).rejects.toThrow('within 0.01 s');
  let abandoned: Promise<string>;
  const busy = await withThreadGrader(file, async (grader) => {
    const thread = await threadOf(grader);
    abandoned = grader.submit({ type: 'describe', hangs: true }).catch(({ reason }) => reason);
    return thread;
  });
  expect(await abandoned).toBe('stopped');
  expect(await withThreadGrader(file, threadOf)).not.toBe(busy);
});
