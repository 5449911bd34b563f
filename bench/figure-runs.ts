/** The CPU time of each figure's `run` alone. It needs no site and no browser, and other work disturbs it less. */
import { join } from 'node:path';
import { build } from 'esbuild';
import { carriedMoves } from '../components/figure-frame/carried-moves.ts';
import { type Controls, resolveParams, toQuery } from '../components/figure-frame/params.ts';
import { computeResult, type Parts, type RunModule } from '../components/figure-frame/result.ts';
import type { FigureSpec, Params } from '../components/figure-kit/figure.ts';
import { corners, FIGURES, type Times, tabulate } from './figure-moves.ts';

/** Of this thread alone: in a browser, the compiler and the collector work beside it. */
function cpuMs(work: () => unknown): number {
  const began = process.threadCpuUsage();
  work();
  const { user, system } = process.threadCpuUsage(began);
  return (user + system) / 1000;
}

/** As one module with an engine of its own, so that no figure is warmed, or slowed, by those before it. */
async function load(id: string): Promise<RunModule & { spec: FigureSpec }> {
  const contents = "export { default as spec } from './figure.ts'; export { run } from './run.ts';";
  const stdin = { contents, resolveDir: join(FIGURES, id) };
  const { outputFiles } = await build({ stdin, bundle: true, minify: true, write: false, format: 'esm' });
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0]?.text ?? '')}`);
}

async function timeRuns(id: string): Promise<Times> {
  const figure = await load(id);
  const { seed = 1 } = figure.spec;
  const controls: Controls = figure.spec.controls ?? {};
  const { params: defaults } = resolveParams(controls, []);
  const parts: Parts = {};
  const carried = new Set([toQuery(defaults)]);
  const buildMs = cpuMs(() => {
    computeResult(figure, defaults, seed, parts);
    const moves = carriedMoves(controls, defaults, (setting) => computeResult(figure, setting, seed, { ...parts }));
    for (const { params } of moves) carried.add(toQuery(params));
  });
  const runMs = (setting: Params): number => cpuMs(() => computeResult(figure, setting, seed, { ...parts }));
  const inWorker = corners(controls).filter((setting) => !carried.has(toQuery(setting)));
  return [buildMs, inWorker.length > 0 ? Math.max(...inWorker.map(runMs)) : null];
}

export async function reportFigureRuns(): Promise<void> {
  console.log(`CPU milliseconds.
Build: the defaults, cold, and every move that the page carries.
Worker: after those, the slowest combination of the controls' ends that the page does not carry.`);
  const rows = await tabulate({ Build: null, Worker: 'The slowest run that is left to the worker' }, timeRuns);
  const buildMs = rows.reduce((sum, [ms]) => sum + (ms ?? 0), 0);
  console.log(`\nThe build's runs take ${(buildMs / 1000).toFixed(1)} s in all.`);
}
