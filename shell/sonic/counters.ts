/** A switch's counters, in the groups that `sonic-clear` clears. As in SONiC, it only notes their values. */
import type { Port } from '../../engine/fabric/port.ts';
import type { PriorityCounter } from '../../engine/fabric/priority-counters.ts';
import { decodedBits } from '../fec.ts';
import type { SwitchMachine } from './switch-machine.ts';

type Read = (port: Port) => number[];

function byPriority(name: PriorityCounter): Read {
  return ({ priorities }) => priorities.map((counters) => counters[name]);
}

const GROUPS = {
  traffic: ({ counters: c }) => [c.receivedPackets, c.receivedBytes, c.sentPackets, c.sentBytes],
  errors: ({ counters, priorities }) => [
    counters.crcErrors,
    priorities.reduce((sum, { ingressDiscards }) => sum + ingressDiscards, 0),
    counters.oversize,
    counters.discards,
  ],
  fec(port): number[] {
    const { correctedCodewords, uncorrectableCodewords, symbolErrors } = port.fecCounters;
    return [correctedCodewords, uncorrectableCodewords, symbolErrors, decodedBits(port)];
  },
  pausesReceived: byPriority('pausesReceived'),
  pausesSent: byPriority('pausesSent'),
  queuePackets: byPriority('sentPackets'),
  queueBytes: byPriority('sentBytes'),
  queueDrops: byPriority('egressDiscards'),
  queueDropBytes: byPriority('egressDiscardBytes'),
  marks: byPriority('marked'),
  groupDrops: byPriority('ingressDiscards'),
} satisfies Record<string, Read>;

export type CounterGroup = keyof typeof GROUPS;

/** What a port has counted since the group was last cleared. */
export function counted({ cleared }: SwitchMachine, group: CounterGroup, port: Port): number[] {
  const before = cleared.get(group)?.rows[port.index];
  return GROUPS[group](port).map((count, column) => count - (before?.[column] ?? 0));
}

export function clearCounters({ cleared, node }: SwitchMachine, groups: CounterGroup[], atPs: number): void {
  for (const group of groups) cleared.set(group, { atPs, rows: node.ports.map(GROUPS[group]) });
}
