import type { Target } from '../core/agenda.ts';
import type { Simulation } from '../core/simulation.ts';
import type { Trace } from '../core/trace.ts';
import type { Descriptor, Descriptors } from '../wire/descriptors.ts';
import type { Network } from './network.ts';
import type { Port } from './port.ts';
import { ACCOUNT, EVENT, PORT, QUEUE, type Registers } from './registers.ts';
import type { Step } from './step.ts';
import { Steps } from './steps.ts';

const { FREE_AT_PS, IS_BUSY, WAITING_MASK, RECENT_QUEUE, JOINS_UNMARKED_BYTES, LEAVES_UNMARKED_BYTES } = PORT;
const { HELD_BYTES, PEAK_HELD_BYTES, HEADROOM_BYTES, RESERVED_BYTES } = ACCOUNT;
const { RECEIVED_PACKETS, RECEIVED_BYTES, TAKES_UP_TO } = ACCOUNT;
const { QUEUE_BYTES, PEAK_QUEUE_BYTES, HEAD, SENT_PACKETS, SENT_BYTES, SENDS_UP_TO } = QUEUE;
const { LINK_FREE, BY_STEP } = EVENT;
const NONE = 0;

/**
 * What a switch's rules come to for a packet that meets nothing unusual: no limit, pause, fault or competing priority.
 * It works on the registers alone, for speed, and leaves whatever is in doubt to `Switch`. It adds no rule and changes
 * no result, so you need not read it to learn what the switch does.
 */
export class FastPath implements Target {
  declare private readonly steps: Steps;
  declare private readonly registers: Registers;
  declare private readonly descriptors: Descriptors;
  declare private readonly sim: Simulation;
  declare private readonly trace: Trace;

  constructor({ sim, pool, registers }: Network) {
    this.steps = new Steps(pool, registers);
    this.registers = registers;
    this.descriptors = pool.descriptors;
    this.sim = sim;
    this.trace = sim.trace;
  }

  /** From now on, the port's events come here first. Only one of a simulation's networks can have this. */
  adopt(port: Port): void {
    if (!this.sim.favour(this)) return;
    this.steps.add(port);
    port.id = ~port.row;
  }

  /** `number` is a step's place if the argument says so, and otherwise a port's row. */
  fire(argument: number, number: number): void {
    if ((argument & BY_STEP) !== 0) this.arrive(argument ^ BY_STEP, this.steps.at(number));
    else if ((argument & LINK_FREE) !== 0) this.sendNext(number);
    else this.arriveAtPort(argument, number);
  }

  private arriveAtPort(descriptor: Descriptor, port: number): void {
    const step = this.trace.followsPackets ? null : this.steps.ofArrival(descriptor, port);
    if (step === null) this.steps.portAt(port).fire(descriptor);
    else this.arrive(descriptor, step);
  }

  /** Stands for `Transceiver.receive` and `Switch.forward`. */
  private arrive(descriptor: Descriptor, step: Step): void {
    const { registers } = this;
    if (step.generation !== registers.generation) this.steps.plan(step, descriptor);
    if (this.trace.followsPackets || !this.hasPlenty(step)) {
      step.input.fire(descriptor);
      return;
    }
    const { cells } = registers;
    const { account, queue, to, frameBytes } = step;
    const heldBytes = (cells[account | HELD_BYTES] as number) + frameBytes;
    (cells[account | RECEIVED_PACKETS] as number)++;
    (cells[account | RECEIVED_BYTES] as number) += frameBytes;
    if (heldBytes > (cells[account | PEAK_HELD_BYTES] as number)) cells[account | PEAK_HELD_BYTES] = heldBytes;
    const isIdle = this.sim.nowPs >= (cells[to | FREE_AT_PS] as number) && cells[to | IS_BUSY] === 0;
    if (isIdle) {
      if (!step.isSilent) this.noteCrossing(descriptor, step);
      if (frameBytes > (cells[queue | PEAK_QUEUE_BYTES] as number)) cells[queue | PEAK_QUEUE_BYTES] = frameBytes;
      this.transmit(descriptor, step);
    } else {
      const sharedBytes = heldBytes - (cells[account | RESERVED_BYTES] as number);
      cells[account | HELD_BYTES] = heldBytes;
      if (sharedBytes > 0) step.buffer.usedBytes += Math.min(sharedBytes, frameBytes);
      this.enqueue(descriptor, step);
    }
  }

  /** True only if both ports would pass the frame, and `BY_THRESHOLD` would put it in the pool and pause nobody. */
  private hasPlenty({ account, queue, frameBytes, buffer, threshold }: Step): boolean {
    const { cells } = this.registers;
    const sharedBytes =
      (cells[account | HELD_BYTES] as number) + frameBytes - (cells[account | RESERVED_BYTES] as number);
    const limitedBytes = threshold === null ? (cells[queue | QUEUE_BYTES] as number) + frameBytes : sharedBytes;
    return (
      frameBytes <= (cells[account | TAKES_UP_TO] as number) &&
      frameBytes <= (cells[queue | SENDS_UP_TO] as number) &&
      cells[account | HEADROOM_BYTES] === 0 &&
      buffer.hasBuiltInRules &&
      buffer.usedBytes + frameBytes <= buffer.sharedBytes &&
      (limitedBytes < buffer.limitBytes(threshold === null ? buffer.lossy : threshold, frameBytes) || sharedBytes <= 0)
    );
  }

  /** What a packet that is not queued keeps of the switch. */
  private noteCrossing(descriptor: Descriptor, step: Step): void {
    this.descriptors.setArrival(descriptor, step.ingress, step.priority);
    if (this.descriptors.hasTelemetry(descriptor)) step.output.stamp(descriptor, 0);
  }

  /** Stands for `SwitchPort.enqueue` and `Transceiver.kick`. */
  private enqueue(descriptor: Descriptor, step: Step): void {
    const { registers, descriptors, sim } = this;
    const { cells } = registers;
    const { to, queue, priority } = step;
    descriptors.setArrival(descriptor, step.ingress, priority);
    this.steps.remember(descriptor, step);
    const queueBytes = cells[queue | QUEUE_BYTES] as number;
    if (queueBytes > (cells[to | JOINS_UNMARKED_BYTES] as number)) {
      step.output.considerMark(descriptor, priority, queueBytes);
    }
    registers.append(descriptors, queue, descriptor, step.frameBytes);
    (cells[to | WAITING_MASK] as number) |= 1 << priority;
    cells[to | RECENT_QUEUE] = queue;
    if (cells[to | IS_BUSY] !== 0) return;
    cells[to | IS_BUSY] = 1;
    sim.fireAt(cells[to | FREE_AT_PS] as number, ~to, LINK_FREE);
  }

  /** Stands for `Transceiver.kick`, `SwitchPort.takeNext` and `Switch.free`. */
  private sendNext(port: number): void {
    const { descriptors, registers, steps } = this;
    const { cells } = registers;
    const queue = (cells[port | RECENT_QUEUE] as number) | 0;
    const descriptor = (cells[queue | HEAD] as number) | 0;
    const step = descriptor === NONE || this.trace.followsPackets ? null : steps.ofDeparture(descriptor, port, queue);
    if (
      step === null ||
      cells[port | WAITING_MASK] !== 1 << step.priority ||
      this.sim.nowPs < (cells[port | FREE_AT_PS] as number) ||
      step.frameBytes > (cells[queue | SENDS_UP_TO] as number) ||
      cells[step.account | TAKES_UP_TO] === 0 ||
      (cells[step.account | HEADROOM_BYTES] as number) > 0
    ) {
      steps.portAt(port).fire(LINK_FREE);
      return;
    }
    const { account, frameBytes } = step;
    const next = registers.remove(descriptors, queue, descriptor);
    if (next === NONE) cells[port | WAITING_MASK] = cells[port | IS_BUSY] = 0;
    const sharedBytes = (cells[account | HELD_BYTES] as number) - (cells[account | RESERVED_BYTES] as number);
    (cells[account | HELD_BYTES] as number) -= frameBytes;
    if (sharedBytes > 0) step.buffer.usedBytes -= Math.min(sharedBytes, frameBytes);
    const queueBytes = cells[queue | QUEUE_BYTES] as number;
    if (queueBytes > (cells[port | LEAVES_UNMARKED_BYTES] as number)) {
      step.output.considerMark(descriptor, step.priority, queueBytes);
    }
    if (descriptors.hasTelemetry(descriptor)) step.output.stamp(descriptor, queueBytes);
    this.transmit(descriptor, step);
    if (next !== NONE) this.sim.fireIn(step.durationPs, ~port, next | LINK_FREE);
  }

  /** Stands for `Transceiver.transmit`. */
  private transmit(descriptor: Descriptor, step: Step): void {
    const { sim } = this;
    const { cells } = this.registers;
    const { queue } = step;
    cells[step.to | FREE_AT_PS] = sim.nowPs + step.durationPs;
    (cells[queue | SENT_PACKETS] as number)++;
    (cells[queue | SENT_BYTES] as number) += step.frameBytes;
    sim.fireIn(step.delayPs, step.nextTarget, descriptor | step.nextBit);
  }
}
