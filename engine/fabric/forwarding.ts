import type { Descriptor } from '../wire/descriptors.ts';
import { type Balancer, mayMove } from './balancer.ts';
import type { Network } from './network.ts';

const NO_ROUTE: readonly number[] = [];

/** An Ethernet switch's routes, and its choice among those of equal cost. A port is given by its index. */
export class Forwarding {
  /** By destination id: the ports on a shortest path. */
  private routes: (readonly number[] | undefined)[] = [];
  declare private rule: Balancer | null;
  declare private readonly salt: number;
  declare private readonly network: Network;

  constructor(network: Network, switchName: string, balancer: Balancer | null) {
    this.rule = balancer;
    this.salt = network.sim.random(`ecmp/${switchName}`).word() >>> 2;
    this.network = network;
  }

  /** Chooses by another rule. Null leaves every packet to ECMP. */
  setBalancer(balancer: Balancer | null): void {
    this.rule = balancer;
    this.network.registers.noteChange();
  }

  portsTo(dst: number): readonly number[] {
    return (dst < 0 ? undefined : this.routes[dst]) ?? NO_ROUTE;
  }

  setRoute(dst: number, ports: readonly number[]): void {
    this.routes[dst] = ports;
    this.network.registers.noteChange();
  }

  clear(): void {
    this.routes = this.network.nodes.map(() => NO_ROUTE);
    this.network.registers.noteChange();
  }

  /** The port by which a packet is to leave, or -1 if it has no route. */
  choose(descriptor: Descriptor): number {
    const { pool } = this.network;
    const ports = this.portsTo(pool.descriptors.dst(descriptor));
    if (ports.length < 2) return ports.length === 0 ? -1 : (ports[0] as number);
    if (this.rule !== null) {
      const packet = pool.packetOf(descriptor);
      if (mayMove(packet)) return this.rule.choose(packet, ports);
    }
    return ports[pool.descriptors.flowHash(descriptor, this.salt) % ports.length] as number;
  }

  /** The same for the whole of a packet's flow, or -1 if a balancer may move it. */
  foresee(descriptor: Descriptor): number {
    const isSure = this.rule === null || this.portsTo(this.network.pool.descriptors.dst(descriptor)).length === 1;
    return isSure ? this.choose(descriptor) : -1;
  }
}
