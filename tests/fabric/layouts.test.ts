import { expect, test } from 'vitest';
import { Simulation } from '../../engine/core/simulation.ts';
import { Switch } from '../../engine/fabric/switch.ts';
import {
  dumbbellLayout,
  fatTreeLayout,
  leafSpineLayout,
  railLayout,
  starLayout,
} from '../../engine/scenario/layouts.ts';
import { ROCE_100G } from '../../engine/scenario/presets.ts';
import { buildLayout } from '../../engine/scenario/topologies.ts';

/** For each host from h1 on: how many shortest paths lead to it from h0, and through how many switches. */
function pathsFromFirst(layout) {
  const [first, ...others] = buildLayout(new Simulation(1), ROCE_100G, layout).hosts;
  const lengths = (node, to) =>
    node instanceof Switch
      ? node.forwarding.portsTo(to).flatMap((out) => lengths(node.ports[out].peer, to).map((n) => n + 1))
      : [0];
  return others.map(({ nic }) => lengths(first.nic.port.peer, nic.id)).map((all) => `${all.length}x${all[0] ?? 0}`);
}

test.each([
  ['a star', starLayout({ hosts: 3 }), '1x1 1x1'],
  ['a dumbbell', dumbbellLayout({ left: 2, right: 1 }), '1x1 1x2'],
  ['a leaf-spine', leafSpineLayout({ leaves: 2, spines: 3, hostsPerLeaf: 2 }), '1x1 3x3 3x3'],
  ['rails', railLayout({ servers: 2, rails: 2, spines: 2 }), '2x3 1x1 2x3'],
  ['rails without spines', railLayout({ servers: 2, rails: 2, spines: 0 }), '0x0 1x1 0x0'],
  ['a fat tree', fatTreeLayout({ radix: 4 }), `1x1 2x3 2x3${' 4x5'.repeat(12)}`],
])('%s has its paths', (_name, layout, paths) => {
  expect(pathsFromFirst(layout).join(' ')).toBe(paths);
});

test('a size that makes no network is refused by name', () => {
  expect(() => leafSpineLayout({ leaves: 2, spines: 0, hostsPerLeaf: 2 })).toThrow('spines is 0');
  expect(() => fatTreeLayout({ radix: 5 })).toThrow('must be even');
});
