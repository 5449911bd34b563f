import type { Descriptor, Descriptors } from '../wire/descriptors.ts';
import type { PacketPool } from '../wire/packet-pool.ts';
import type { Stencil } from '../wire/stencil.ts';
import type { Port } from './port.ts';
import { EVENT, type Registers } from './registers.ts';
import { Step } from './step.ts';
import type { Switch } from './switch.ts';

/** Rows are eight cells apart. */
const ROW_BITS = 3;

/**
 * The fast path's flow cache. A stencil has a step for each port at which its packets arrive, and each step names the
 * next, so that a folded packet is neither classified nor routed. A whole packet has a spare step worked out afresh.
 */
export class Steps {
  /** By place in the pool. */
  private readonly steps: (Step | null)[] = [];
  declare private readonly descriptors: Descriptors;
  declare private readonly registers: Registers;
  declare private readonly pool: PacketPool;
  /** By row, with gaps. */
  private readonly ports: (Port | null)[] = [];
  private spare: Step | null = null;

  constructor(pool: PacketPool, registers: Registers) {
    this.descriptors = pool.descriptors;
    this.registers = registers;
    this.pool = pool;
    pool.onPlaceTaken = (place): void => {
      this.steps[place] = null;
    };
  }

  add(port: Port): void {
    while (this.ports.length < port.row >> ROW_BITS) this.ports.push(null);
    this.ports.push(port);
  }

  portAt(row: number): Port {
    return this.ports[row >> ROW_BITS] as Port;
  }

  at(place: number): Step {
    return this.steps[place] as Step;
  }

  /** For a packet that arrives at the port with this row. It may be out of date. */
  ofArrival(descriptor: Descriptor, from: number): Step {
    const subject = this.descriptors.subject(descriptor);
    const step = subject < 0 ? (this.steps[~subject] as Step | null) : null;
    return step !== null && step.from === from ? step : this.lookUp(descriptor, this.portAt(from));
  }

  /** For the first packet in a queue of the port with row `to`. */
  ofDeparture(descriptor: Descriptor, to: number, queue: number): Step {
    const { descriptors } = this;
    const subject = descriptors.subject(descriptor);
    const step = subject < 0 ? (this.steps[~subject] as Step | null) : null;
    const isCurrent = step !== null && step.generation === this.registers.generation;
    if (isCurrent && step.queue === queue && step.ingress === descriptors.ingress(descriptor)) return step;
    return this.spareTo(descriptor, this.portAt(to));
  }

  /** Brings a step up to date, or returns false if the switch must look at the packet itself. */
  plan(step: Step, descriptor: Descriptor): boolean {
    const { descriptors } = this;
    const hub = step.input.node as Switch;
    const priority = descriptors.isPfc(descriptor) ? -1 : hub.classifier.classifyIfPlain(descriptors, descriptor);
    const to = priority < 0 ? null : hub.foresee(descriptor);
    if (to === null) return false;
    step.leadTo(to, priority, descriptors.frameBytes(descriptor));
    step.generation = this.registers.generation;
    if (step.place >= 0 && to.farId < 0) {
      step.nextTarget = ~this.lookUp(descriptor, to.far).place;
      step.nextBit = EVENT.BY_STEP;
    }
    return true;
  }

  private lookUp(descriptor: Descriptor, input: Port): Step {
    const stencil = this.pool.stencilOf(descriptor);
    if (stencil === null) return this.spareAt(input);
    this.steps[stencil.place] ??= new Step(stencil.place, input);
    let step = this.at(stencil.place);
    while (step.input !== input) {
      step.sibling ??= this.another(stencil, input);
      step = step.sibling;
    }
    return step;
  }

  private another(stencil: Stencil, input: Port): Step {
    const step = new Step(this.pool.placeFor(stencil), input);
    this.steps[step.place] = step;
    return step;
  }

  private spareAt(input: Port): Step {
    this.spare ??= new Step(-1, input);
    this.spare.moveTo(input);
    return this.spare;
  }

  private spareTo(descriptor: Descriptor, to: Port): Step {
    const { descriptors } = this;
    const step = this.spareAt(to.node.ports[descriptors.ingress(descriptor)] as Port);
    step.leadTo(to, descriptors.priority(descriptor), descriptors.frameBytes(descriptor));
    return step;
  }
}
