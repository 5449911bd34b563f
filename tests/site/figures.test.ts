import { buildSync } from 'esbuild';
import { describe, expect, test, vi } from 'vitest';
import { carriedMoves } from '../../components/figure-frame/carried-moves.ts';
import { figureIds, loadFigure } from '../../components/figure-frame/catalog.ts';
import { neighbours, resolveParams, toQuery, withinTwoMoves } from '../../components/figure-frame/params.ts';
import { computeResult, numberAt } from '../../components/figure-frame/result.ts';
import { range } from '../../components/figure-kit/figure.ts';
import { formatValue, unitOfName } from '../../components/figure-kit/units.ts';
import { Random } from '../../engine/core/random.ts';

function allMoved(id) {
  const { controls, params } = loadFigure(id).data;
  const moved = { ...params };
  for (const name in controls) moved[name] = neighbours({ [name]: controls[name] }, params)[0]?.[name] ?? params[name];
  return moved;
}

const viewOf = (id) => `components/figures/${id}/view.tsx`;
const { inputs } = buildSync({
  entryPoints: figureIds().map(viewOf),
  bundle: true,
  splitting: true,
  format: 'esm',
  outdir: 'unused',
  write: false,
  metafile: true,
  packages: 'external',
}).metafile;

/** The view, and everything that it imports, however indirectly. */
function filesOfView(id) {
  const files = new Set([viewOf(id)]);
  for (const file of files) for (const { path, external } of inputs[file].imports) if (!external) files.add(path);
  return [...files];
}

describe.each(figureIds())('figure %s', (id) => {
  test('gives the same result when run again, and keeps with `once` only what no control affects', async () => {
    const { seed } = loadFigure(id).data;
    const moved = allMoved(id);
    const module = await import(`../../components/figures/${id}/run.ts`);
    expect(computeResult(module, moved, seed)).toEqual(loadFigure(id, moved).data.result);
  });

  test('describes itself at its defaults, and with every control moved', () => {
    for (const given of [{}, allMoved(id)]) {
      const { data, view } = loadFigure(id, given);
      expect(view.describe(data.result, data.params)).not.toMatch(/^$|undefined|NaN|\[object/);
    }
  });

  test('has a view that does not bring in its simulation', () => {
    const simulation = /\/run\.ts$|^engine\/(?!core\/|wire\/)/;
    expect(filesOfView(id).filter((path) => simulation.test(path))).toEqual([]);
  });
});

test("an author's mistake names the figure and what it offers", () => {
  expect(() => loadFigure('incats')).toThrow(/Figure "incats".*There are: .*incast/);
  expect(() => loadFigure('incast', { senders: 9 })).toThrow('"senders" cannot be "9"; it takes 1, 2, 3, 4, 5.');
  expect(() => loadFigure('incast', { constructor: 1 })).toThrow('no control "constructor"; this figure has senders.');
});

test('values of every kind of control survive an address', () => {
  const controls = {
    loss: { kind: 'slider', label: '', values: range(0, 0.5, 0.1), default: 0 },
    path: { kind: 'choice', label: '', options: { a: 'A', 'b&c': 'B' }, default: 'a' },
    pfc: { kind: 'toggle', label: '', default: true },
  } as const;
  const params = { loss: 0.3, path: 'b&c', pfc: false };
  expect(resolveParams(controls, new URLSearchParams(toQuery(params)))).toEqual({ params, problems: [] });
});

test.each([
  [{ a: [1, Number.NaN] }, 'result.a.1 is NaN'],
  [{ a: new Map() }, 'result.a is a Map'],
  [{ a: new Uint8Array(1) }, 'result.a is a Uint8Array'],
  [undefined, 'returned nothing'],
])('a result that JSON would change is refused (%#)', (result, message) => {
  expect(() => computeResult({ run: () => result }, {}, 1)).toThrow(message);
});

test('a part is computed once, and a run that changes its copy spoils no other', () => {
  const compute = vi.fn(() => [1]);
  const module = { run: ({ n }, _seed, once) => once('constructor', compute).fill(n, 0, n - 1) };
  const parts = {};
  expect([2, 1].map((n) => computeResult(module, { n }, 1, parts))).toEqual([[2], [1]]);
  expect(compute).toHaveBeenCalledOnce();
});

test('a part that JSON would change is refused by name', () => {
  const run = (_params, _seed, once) => once('sizes', () => new Set([1])).size;
  expect(() => computeResult({ run }, {}, 1)).toThrow('once("sizes") must return plain JSON, but part is a Set.');
});

test('the neighbours of a setting differ from it in one control, and the nearest come first', () => {
  const controls = {
    n: { kind: 'slider', label: '', values: [1, 2, 4, 8], default: 2 },
    path: { kind: 'choice', label: '', options: { a: 'A', b: 'B', c: 'C' }, default: 'a' },
  } as const;
  const names = neighbours(controls, { n: 2, path: 'a' }).map(({ n, path }) => `${n}${path}`);
  expect(names).toEqual(['1a', '4a', '2b', '2c', '8a']);
  const further = withinTwoMoves(controls, { n: 2, path: 'a' }).map(({ n, path }) => `${n}${path}`);
  expect(further).toEqual([...names, '1b', '1c', '4b', '4c', '8b', '8c']);
});

test('a page carries every first move, or the nearest when results are large', () => {
  const controls = { n: { kind: 'slider', label: '', values: [1, 2, 3, 4, 5, 6, 7], default: 2 } } as const;
  const random = new Random('results');
  const carried = (result) => carriedMoves(controls, { n: 2 }, result).map(({ params }) => params.n);
  expect(carried(() => 'x'.repeat(12_000))).toEqual([1, 3, 4, 5, 6, 7]);
  expect(carried(() => 'x'.repeat(40_000))).toEqual([1, 3, 4]);
  expect(carried(() => Buffer.from(random.bytes(4000)).toString('base64'))).toEqual([1, 3, 4]);
});

test('a page carries second moves after the first, but only so many', () => {
  const slider = (last) => ({ kind: 'slider', label: '', values: range(1, last), default: 1 });
  const carried = (lastA, lastB) =>
    carriedMoves({ a: slider(lastA), b: slider(lastB) }, { a: 1, b: 1 }, () => 0).map(({ params }) => params);
  expect(carried(2, 4).map(({ a, b }) => `${a}${b}`)).toEqual(['21', '12', '13', '14', '22', '23', '24']);
  expect(carried(20, 20)).toHaveLength(80);
  expect(carried(100, 2).map(({ a, b }) => a === 1 || b === 1)).toEqual(Array(100).fill(true));
});

test('a number is found by its path, and a wrong path lists what is there', () => {
  const result = { flows: [{ finishPs: 7, lostPs: null }] };
  expect(numberAt(result, 'flows.0.finishPs')).toBe(7);
  expect(() => numberAt(result, 'flows.0.endPs')).toThrow('no "endPs". At that place it has finishPs, lostPs.');
  expect(() => numberAt(result, 'flows.0.lostPs')).toThrow('is not a number');
});

test.each([
  ['delayPs', 2_316_000, '2.32 µs'],
  ['goodputBps', 92.6e9, '92.6 Gb/s'],
  ['queueBytes', 65_536, '64 KiB'],
  ['bytes', 1500, '1,500 B'],
  ['bytes', 4096, '4 KiB'],
  ['bytes', 0, '0 B'],
  ['busyFraction', 0.926, '92.6%'],
  ['costRatio', 3.456, '3.46×'],
  ['steps', 65_536, '65,536'],
  ['cores', 12.345, '12.3'],
  ['flows.0.finishesPs.1', 2_316_000, '2.32 µs'],
  ['pfc.sentBps.VS', 6.36e9, '6.36 Gb/s'],
  ['byBytes.small.delayPs', 2_316_000, '2.32 µs'],
])('%s of %d reads "%s"', (name, value, text) => {
  expect(formatValue(value, unitOfName(name))).toBe(text.replace(' ', '\u00a0'));
});
