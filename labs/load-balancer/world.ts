import { NS, type Run, US } from 'linerate/lab';
import type { Random } from '../../engine/core/random.ts';
import { GBPS } from '../../engine/core/time.ts';
import type { BufferSpec } from '../../engine/fabric/buffer.ts';
import type { Switch } from '../../engine/fabric/switch.ts';
import type { Cluster } from '../../engine/scenario/cluster.ts';
import { adjusted } from '../../engine/scenario/presets.ts';
import { ScenarioRun } from '../../engine/scenario/run-scenario.ts';
import type { Tasks } from '../../engine/scenario/scenario.ts';
import { TaskRun } from '../../engine/scenario/task-run.ts';
import { type RackSpec, SHALLOW_100G, twoRacks } from '../../engine/scenario/two-racks.ts';
import { StudentBalancer, uplinkOf } from './balancer.ts';

const UPLINKS = 4;
const SLOW_BPS = 25 * GBPS;
const PATIENCE_PS = 8 * US;
/** 262 µs. */
const ACK_TIMEOUT_CODE = 6;
/** Of each uplink's cable, in an order that the seed picks: 10 to 190 metres. */
const CABLES_PS = [50 * NS, 350 * NS, 650 * NS, 950 * NS];

export interface Plan {
  hosts: number;
  /** Which leaf has a slow link to one of the spines. The student's is leaf 0. */
  slowAt?: 0 | 1;
  anyOrder?: boolean;
  traffic(racks: RackSpec, random: Random): Tasks;
}

export interface World {
  cluster: Cluster;
  balancer: StudentBalancer;
  tasks: TaskRun;
  /** The uplink whose path is slow, if one is. */
  slow: number | null;
  /** What each uplink has sent so far. */
  sentBytes(): number[];
}

/** A pause lasts until two thirds of what caused it have gone, so that a paused flow falls silent for microseconds. */
function labBuffer(): BufferSpec {
  const buffer = SHALLOW_100G.switch.buffer as Required<BufferSpec>;
  return { ...buffer, lossless: { ...buffer.lossless, resumeGapBytes: 56_000, headroomBytes: 80_000 } };
}

export function build(run: Run, name: string, { hosts, slowAt, anyOrder = false, traffic }: Plan): World {
  const random = run.sim.random(`load-balancer/${name}`);
  const cablesPs = random.shuffled(CABLES_PS);
  const slow = slowAt === undefined ? null : random.between(0, UPLINKS - 1);
  const racks: RackSpec = {
    hosts,
    spines: UPLINKS,
    linkOf: (leaf, spine) => ({
      ...(leaf === 0 && { delayPs: cablesPs[spine] as number }),
      ...(leaf === slowAt && spine === slow && { rateBps: SLOW_BPS }),
    }),
  };
  const hardware = adjusted(SHALLOW_100G, {
    switch: { buffer: labBuffer() },
    nic: anyOrder ? { outOfOrder: { patiencePs: PATIENCE_PS } } : {},
  });
  const { cluster } = new ScenarioRun(twoRacks(hardware, racks), run.sim);
  const leaf = cluster.switches[0] as Switch;
  const ports = leaf.switchPorts.slice(hosts);
  const balancer = new StudentBalancer(run, ports, { anyOrder, slow });
  leaf.forwarding.setBalancer(balancer);
  const tasks = new TaskRun(cluster, traffic(racks, random), {
    attributes: { timeout: ACK_TIMEOUT_CODE },
    whenDone: () => run.sim.halt(),
  });

  const linesOf = (field: 'sentBytes' | 'queuedBytes'): Record<string, () => number> =>
    Object.fromEntries(ports.map((port, index) => [`Uplink ${index}`, () => uplinkOf(port)[field]]));
  run.plot({ title: 'Sent', unit: 'rate', everyPs: 4 * US, lines: linesOf('sentBytes'), ofByteCounters: true });
  run.plot({ title: 'Queued', unit: 'bytes', everyPs: US, lines: linesOf('queuedBytes') });
  run.plot({ title: 'Packets sent again', unit: 'count', everyPs: US, lines: { 'So far': () => balancer.repeats } });
  return { cluster, balancer, tasks, slow, sentBytes: () => ports.map((port) => uplinkOf(port).sentBytes) };
}
