import type { Descriptor, Descriptors } from '../wire/descriptors.ts';
import type { PacketPool } from '../wire/packet-pool.ts';
import type { Stencil } from '../wire/stencil.ts';
import type { Port } from './port.ts';
import { EVENT, type Registers } from './registers.ts';
import { Step } from './step.ts';
import type { Switch } from './switch.ts';

/** Rows are eight cells apart. */
const ROW_BITS = 3;
/** Slots for whole packets' steps: so many for each port, rounded up to a power of two. */
const SLOTS_PER_PORT = 16;

/**
 * The fast path's flow cache. A stencil has a step for each port at which its packets arrive, and each step names the
 * next, so that a folded packet is neither classified nor routed. Whole packets look for theirs in a hash table, at
 * each switch, and a flow that finds its slot taken takes it over.
 */
export class Steps {
  /** By place in the pool. */
  private readonly steps: (Step | null)[] = [];
  declare private readonly descriptors: Descriptors;
  declare private readonly registers: Registers;
  declare private readonly pool: PacketPool;
  /** By row, with gaps. */
  private readonly ports: (Port | null)[] = [];
  private readonly slots: (Step | null)[] = [null];
  private portCount = 0;
  /** For a departure whose step has been taken over, or was never known. */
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
    if (++this.portCount * SLOTS_PER_PORT <= this.slots.length) return;
    const length = 2 ** Math.ceil(Math.log2(this.portCount * SLOTS_PER_PORT));
    while (this.slots.length < length) this.slots.push(null);
  }

  portAt(row: number): Port {
    return this.ports[row >> ROW_BITS] as Port;
  }

  at(place: number): Step {
    return this.steps[place] as Step;
  }

  /** For a packet that arrives at the port with this row. It may be out of date. Null for a PFC frame. */
  ofArrival(descriptor: Descriptor, from: number): Step | null {
    const subject = this.descriptors.subject(descriptor);
    if (subject >= 0) return this.ofWhole(descriptor, from);
    const step = this.steps[~subject] as Step | null;
    return step !== null && step.from === from ? step : this.ofFolded(descriptor, this.portAt(from));
  }

  /** Lets `ofDeparture` find the step of a packet that is joining a queue. */
  remember(descriptor: Descriptor, { place }: Step): void {
    if (place >= 0) this.descriptors.setSubject(descriptor, ~place);
    else this.descriptors.setHint(descriptor, ~place);
  }

  /** For the first packet in a queue of the port with row `to`. Only what concerns its leaving is sure to be right. */
  ofDeparture(descriptor: Descriptor, to: number, queue: number): Step {
    const { descriptors, slots } = this;
    const subject = descriptors.subject(descriptor);
    const step = (
      subject < 0 ? this.steps[~subject] : slots[descriptors.hint(descriptor) & (slots.length - 1)]
    ) as Step | null;
    const isRight =
      step !== null &&
      step.generation === this.registers.generation &&
      step.queue === queue &&
      step.ingress === descriptors.ingress(descriptor) &&
      step.frameBytes === descriptors.frameBytes(descriptor);
    return isRight ? step : this.spareTo(descriptor, this.portAt(to));
  }

  /** Brings a step up to date. */
  plan(step: Step, descriptor: Descriptor): void {
    const { descriptors } = this;
    const hub = step.input.node as Switch;
    const priority = hub.classifier.classifyIfPlain(descriptors, descriptor);
    const to = priority < 0 ? null : hub.foresee(descriptor);
    if (to === null) step.leadNowhere(descriptors.frameBytes(descriptor));
    else step.leadTo(to, priority, descriptors.frameBytes(descriptor));
    step.generation = this.registers.generation;
    if (to !== null && to.farId < 0 && step.place >= 0) {
      step.nextTarget = ~this.ofFolded(descriptor, to.far).place;
      step.nextBit = EVENT.BY_STEP;
    }
  }

  private ofWhole(descriptor: Descriptor, from: number): Step | null {
    const { descriptors, slots } = this;
    if (descriptors.isPfc(descriptor)) return null;
    const slot =
      descriptors.flowHash(descriptor, (from << 8) ^ descriptors.frameBytes(descriptor)) & (slots.length - 1);
    slots[slot] ??= new Step(~slot, this.portAt(from));
    const step = slots[slot];
    if (!step.isFor(descriptors, descriptor, from)) step.giveTo(descriptors, descriptor, this.portAt(from));
    return step;
  }

  private ofFolded(descriptor: Descriptor, input: Port): Step {
    const stencil = this.pool.stencilOf(descriptor) as Stencil;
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

  private spareTo(descriptor: Descriptor, to: Port): Step {
    const { descriptors } = this;
    const input = to.node.ports[descriptors.ingress(descriptor)] as Port;
    this.spare ??= new Step(-1, input);
    this.spare.giveTo(descriptors, descriptor, input);
    this.spare.leadTo(to, descriptors.priority(descriptor), descriptors.frameBytes(descriptor));
    return this.spare;
  }
}
