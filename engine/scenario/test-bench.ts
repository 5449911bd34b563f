import type { Simulation } from '../core/simulation.ts';
import { Network } from '../fabric/network.ts';
import type { LinkSpec } from '../fabric/port.ts';
import { ALL_PRIORITIES } from '../fabric/priorities.ts';
import { computeRoutes } from '../fabric/routing.ts';
import { Switch, type SwitchSpec } from '../fabric/switch.ts';
import { Tester } from '../fabric/tester.ts';

export interface BenchPort {
  name: string;
  link: LinkSpec;
  /** How long its tester takes to act on a pause. */
  responsePs: number;
}

export interface TestBench {
  hub: Switch;
  /** Tester `i` is on the switch's `ports[i]`. */
  testers: Tester[];
}

/** One switch, named "switch", with a tester on each port. Several benches may share a simulation. */
export function testBench(sim: Simulation, spec: SwitchSpec, ports: readonly BenchPort[]): TestBench {
  const network = new Network(sim);
  const hub = new Switch(network, 'switch', spec);
  const lossless = spec.qos?.pfc?.priorities ?? [];
  const testers = ports.map(({ name, link, responsePs }) => {
    const tester = new Tester(network, name, { latencyPs: responsePs, lossless });
    network.connect(tester, hub, link);
    return tester;
  });
  computeRoutes(network);
  return { hub, testers };
}

/** Makes the switch send a tester nothing more, at any priority, so that whatever is for it piles up. */
export function shutOutput(tester: Tester): void {
  for (const priority of ALL_PRIORITIES) tester.port.far.setPaused(priority, true);
}
