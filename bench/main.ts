// npm run bench [-- SECTION...]. docs/performance.md has the method.
import { cpus, loadavg } from 'node:os';
import { lackOf } from '../validation/outside-data.ts';
import { reportCCompile } from './c-compile.ts';
import { reportChecks } from './checks.ts';
import { reportClass } from './class.ts';
import { reportCollectives } from './collectives.ts';
import { reportDesigns } from './design-search.ts';
import { reportFigureRuns } from './figure-runs.ts';
import { reportFigures } from './figures.ts';
import { compareFirefox } from './firefox.ts';
import { reportGpudirect } from './gpudirect.ts';
import { reportLabs } from './labs.ts';
import { comparePeers, compareRecording } from './peers.ts';
import { reportFatTree, reportLongFlows } from './scale.ts';
import { reportTabMemory } from './tab-memory.ts';
import { compareWorker } from './worker.ts';
import { SPEED } from './workloads.ts';

const REPEATS = 5;

const onSpeedData = (section: (repeats: number) => unknown) => (): unknown => {
  const lack = lackOf(SPEED);
  return lack === null ? section(REPEATS) : console.log(`Skipped: ${lack}.`);
};

const SECTIONS = new Map<string, () => unknown>([
  ['peers', onSpeedData(comparePeers)],
  ['recording', onSpeedData(compareRecording)],
  ['scale', () => [8, 16].map(reportFatTree)],
  ['length', reportLongFlows],
  ['worker', onSpeedData(compareWorker)],
  ['labs', reportLabs],
  ['checks', reportChecks],
  ['figures', reportFigures],
  ['figure-runs', reportFigureRuns],
  ['class', reportClass],
  ['c-compile', reportCCompile],
  ['tab-memory', reportTabMemory],
  ['firefox', compareFirefox],
  ['collectives', reportCollectives],
  ['gpudirect', reportGpudirect],
  ['designs', reportDesigns],
  ['huge', () => reportFatTree(32)],
]);
const USUAL = ['peers', 'recording', 'scale', 'length'];

const names = process.argv.length > 2 ? process.argv.slice(2) : USUAL;
const unknown = names.find((name) => !SECTIONS.has(name));
if (unknown !== undefined) {
  console.error(`There is no section ${JSON.stringify(unknown)}. There are ${[...SECTIONS.keys()].join(', ')}.`);
  process.exit(2);
}
console.log(`Node ${process.versions.node}, ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}. Median (range).`);
for (const name of names) {
  console.log(`\n[${name}]`);
  await SECTIONS.get(name)?.();
}
