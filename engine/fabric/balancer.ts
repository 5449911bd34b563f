/** How a switch chooses among equal-cost ports. */
import { checkWhole } from '../core/checks.ts';
import type { Random } from '../core/random.ts';
import type { Simulation } from '../core/simulation.ts';
import { CNP } from '../wire/opcodes.ts';
import type { Packet } from '../wire/packet.ts';
import type { SwitchPort } from './switch-port.ts';

export type BalancingSpec =
  { kind: 'ecmp' } | { kind: 'flowlet'; gapPs: number } | { kind: 'spray' } | { kind: 'adaptive' };

export interface Balancer {
  /** Returns one of `choices`: the indexes of two or more ports. */
  choose(packet: Packet, choices: readonly number[]): number;
}

export function flowHash(salt: number, { descriptors, descriptor }: Packet): number {
  return descriptors.flowHash(descriptor, salt);
}

/** What a responder sends back stays on its hashed path, because a requester relies on the order of its answers. */
export function mayMove({ opcode }: Packet): boolean {
  return opcode === null || !(opcode.response || opcode === CNP);
}

const FLOWLET_ENTRIES = 4096;

/** A flow that has been silent for longer than the gap draws a new port. Flows that share an entry move together. */
class Flowlets implements Balancer {
  private readonly sim: Simulation;
  private readonly random: Random;
  private readonly salt: number;
  private readonly gapPs: number;
  private readonly lastSeenPs = new Float64Array(FLOWLET_ENTRIES).fill(Number.NEGATIVE_INFINITY);
  private readonly draws = new Int32Array(FLOWLET_ENTRIES);

  constructor(sim: Simulation, random: Random, gapPs: number) {
    checkWhole('balancing.gapPs', gapPs, 0);
    this.sim = sim;
    this.random = random;
    this.salt = random.word() >>> 2;
    this.gapPs = gapPs;
  }

  choose(packet: Packet, choices: readonly number[]): number {
    const { nowPs } = this.sim;
    const entry = flowHash(this.salt, packet) % FLOWLET_ENTRIES;
    if (nowPs - (this.lastSeenPs[entry] as number) > this.gapPs) this.draws[entry] = this.random.word() >>> 2;
    this.lastSeenPs[entry] = nowPs;
    return choices[(this.draws[entry] as number) % choices.length] as number;
  }
}

/** Each packet draws a port. */
class Spray implements Balancer {
  private readonly random: Random;

  constructor(random: Random) {
    this.random = random;
  }

  choose(_packet: Packet, choices: readonly number[]): number {
    return this.random.pick(choices);
  }
}

/** Each packet takes the port with the shortest queue at its priority. It knows nothing of the switches beyond. */
class Adaptive implements Balancer {
  private readonly random: Random;
  private readonly ports: readonly SwitchPort[];

  constructor(random: Random, ports: readonly SwitchPort[]) {
    this.random = random;
    this.ports = ports;
  }

  choose({ priority }: Packet, choices: readonly number[]): number {
    let best = choices[0] as number;
    let least = Number.POSITIVE_INFINITY;
    let ties = 0;
    for (let at = 0; at < choices.length; at++) {
      const index = choices[at] as number;
      const { port } = this.ports[index] as SwitchPort;
      if (!port.isUp) continue;
      // Of two ports with empty queues, one that can send at once is the better.
      const load = port.countersOf(priority).bytes + (port.isSending || port.isPaused(priority) ? 1 : 0);
      if (load > least) continue;
      ties = load < least ? 1 : ties + 1;
      least = load;
      if (ties === 1 || this.random.chance(1, ties)) best = index;
    }
    return best;
  }
}

/** Null for ECMP, which is what a switch does without a balancer. */
export function balancerOf(
  sim: Simulation,
  switchName: string,
  ports: readonly SwitchPort[],
  spec: BalancingSpec = { kind: 'ecmp' },
): Balancer | null {
  if (spec.kind === 'ecmp') return null;
  const random = sim.random(`balancing/${switchName}`);
  if (spec.kind === 'flowlet') return new Flowlets(sim, random, spec.gapPs);
  if (spec.kind === 'spray') return new Spray(random);
  if (spec.kind === 'adaptive') return new Adaptive(random, ports);
  const { kind } = spec as { kind: unknown };
  throw new RangeError(`balancing.kind is ${JSON.stringify(kind)}, but must be ecmp, flowlet, spray or adaptive.`);
}
