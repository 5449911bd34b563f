import type { Random } from '../../../engine/core/random.ts';
import { SECOND, US } from '../../../engine/core/time.ts';
import type { Port } from '../../../engine/fabric/port.ts';
import type { PriorityCounters } from '../../../engine/fabric/priority-counters.ts';
import { Switch } from '../../../engine/fabric/switch.ts';
import { ROCE_PRIORITY } from '../../../engine/scenario/lossless.ts';
import type { Fabric } from '../../../shell/lossless-fabric.ts';

const DAY_PS = 86_400 * SECOND;

function countersOf({ priorities }: Port, priority: number): PriorityCounters {
  return priorities[priority] as PriorityCounters;
}

/** The two ends of a link agree on what has crossed it. */
function addTraffic(from: Port, priority: number, packets: number, random: Random): void {
  const bytes = packets * random.between(600, 4000);
  for (const counters of [from, countersOf(from, priority)]) counters.countSent(bytes, packets);
  for (const counters of [from.far, countersOf(from.far, priority)]) counters.countReceived(bytes, packets);
}

function addPauses(from: Port, random: Random): void {
  const pauses = random.between(1000, 900_000);
  const pausedPs = pauses * random.between(2, 20) * US;
  Object.assign(countersOf(from, ROCE_PRIORITY), { pausesSent: pauses, askedPs: pausedPs });
  Object.assign(countersOf(from.far, ROCE_PRIORITY), { pausesReceived: pauses, pausesEnded: pauses, pausedPs });
}

function addDrops(port: Port, random: Random): void {
  const drops = random.between(1, 9000);
  if (random.chance(1, 2)) {
    countersOf(port, ROCE_PRIORITY).ingressDiscards = drops;
    return;
  }
  port.counters.discards = drops;
  Object.assign(countersOf(port, 0), { egressDiscards: drops, egressDiscardBytes: 1500 * drops });
}

/** Weeks of traffic, pauses and a few drops, so that only a counter that moves is evidence. */
export function addPast({ cluster, switches }: Fabric, random: Random): void {
  const bootedAtPs = -random.between(20, 60) * DAY_PS;
  for (const machine of switches) machine.bootedAtPs = bootedAtPs;
  for (const port of cluster.network.nodes.flatMap(({ ports }) => ports)) {
    addTraffic(port, 0, random.between(1_000_000, 9_000_000), random);
    addTraffic(port, ROCE_PRIORITY, random.between(200_000_000, 900_000_000), random);
    if (port.node instanceof Switch || random.chance(1, 2)) addPauses(port, random);
    if (port.node instanceof Switch && random.chance(1, 3)) addDrops(port, random);
  }
}
