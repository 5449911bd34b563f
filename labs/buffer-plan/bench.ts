import { NS, type Simulation, US } from 'linerate/lab';
import { type Process, until } from '../../engine/core/process.ts';
import { GBPS } from '../../engine/core/time.ts';
import type { Account } from '../../engine/fabric/account.ts';
import type { Switch, SwitchSpec } from '../../engine/fabric/switch.ts';
import type { Tester } from '../../engine/fabric/tester.ts';
import { type BenchPort, testBench } from '../../engine/scenario/test-bench.ts';
import type { Design } from './design.ts';
import type { Port, PortPlan } from './given';

export const LOSSLESS = 3;
export const LOSSY = 0;
export const FRAME_BYTES = 1518;
const NS_PER_METRE = 5;

/** One port of the switch, and the tester at the other end of its cable. */
export interface Station {
  port: Port;
  tester: Tester;
  account: Account;
}

function benchPort({ name, rateGbps, metres, mtuBytes, responseNs }: Port): BenchPort {
  const link = { rateBps: rateGbps * GBPS, delayPs: NS_PER_METRE * metres * NS, mtuBytes };
  return { name, link, responsePs: responseNs * NS };
}

/** A copy of the student's switch, with a tester on each of these ports. */
export class Bench {
  readonly hub: Switch;
  readonly stations: Station[];
  private readonly sim: Simulation;

  constructor(sim: Simulation, { site, plan, poolBytes }: Design) {
    const common = { threshold: { alpha: plan.alpha }, resumeGapBytes: site.resumeGapBytes };
    const lossless = { ...common, reservedBytes: 0, headroomBytes: 0 };
    const spec: SwitchSpec = {
      latencyPs: site.switchLatencyNs * NS,
      queueBytes: 0,
      qos: { trust: 'dscp', pfc: { priorities: [LOSSLESS] } },
      buffer: { sharedBytes: poolBytes, lossy: { alpha: plan.lossyAlpha }, lossless },
    };
    const { hub, testers } = testBench(sim, spec, site.ports.map(benchPort));
    this.sim = sim;
    this.hub = hub;
    this.stations = site.ports.map((port, index) => {
      const account = hub.switchPorts[index]?.accounts[LOSSLESS] as Account;
      account.profile = { ...common, ...(plan.ports[index] as PortPlan) };
      return { port, tester: testers[index] as Tester, account };
    });
  }

  *wait(forPs: number): Process {
    yield until(this.sim, this.sim.nowPs + forPs);
  }

  /** Sends lossless frames to a dead port until the switch pauses them, or can hold none. */
  *jam({ tester }: Station, dead: Station): Process {
    const { far } = tester.port;
    tester.send({ to: dead.tester, priority: LOSSLESS, frameBytes: FRAME_BYTES });
    while (!far.pfc?.isAsking(LOSSLESS) && !far.priorities[LOSSLESS]?.ingressDiscards) yield* this.wait(US);
    tester.stop();
  }

  /** Sends lossy frames to a dead port until its queue refuses one. */
  *flood({ tester }: Station, dead: Station): Process {
    tester.send({ to: dead.tester, priority: LOSSY, frameBytes: FRAME_BYTES });
    while (dead.tester.port.far.counters.discards === 0) yield* this.wait(US);
    tester.stop();
    // What is still on its way is dropped too, before the next step begins.
    yield* this.wait(2 * US);
  }
}
