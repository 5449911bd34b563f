import type { Descriptor, Descriptors } from '../wire/descriptors.ts';
import type { SharedBuffer, Threshold } from './buffer.ts';
import type { Port } from './port.ts';
import type { Switch } from './switch.ts';
import type { SwitchPort } from './switch-port.ts';

/** What a switch does with the like packets that come by one port, worked out once. The busiest fields are first. */
export class Step {
  /** It is out of date unless this is the registers'. */
  generation = 0;
  /** Rows of the registers. */
  account = 0;
  queue = 0;
  to = 0;
  frameBytes = 0;
  durationPs = 0;
  /** The event of the packet's arrival at the next node: its delay, its target, and a bit for its argument. */
  delayPs = 0;
  nextTarget = 0;
  nextBit = 0;
  /** Whether a packet that is not queued can pass with its descriptor untouched. */
  isSilent = false;
  declare buffer: SharedBuffer;
  /** Null for a lossy priority. */
  declare threshold: Threshold | null;
  /** Its place in the pool if it is a stencil's, and otherwise the complement of its slot. */
  declare readonly place: number;
  declare priority: number;
  /** The row and the index of `input`. */
  declare from: number;
  declare ingress: number;
  declare input: Port;
  declare output: SwitchPort;
  /** For whole packets: what theirs have in common, besides `frameBytes`. */
  declare private dst: number;
  declare private src: number;
  declare private udpPorts: number;
  declare private ipClass: number;
  /** Another of its stencil's steps. */
  declare sibling: Step | null;

  constructor(place: number, input: Port) {
    const hub = input.node as Switch;
    this.buffer = hub.buffer;
    this.threshold = null;
    this.place = place;
    this.priority = 0;
    this.from = input.row;
    this.ingress = input.index;
    this.input = input;
    this.output = hub.switchPorts[input.index] as SwitchPort;
    this.dst = this.src = this.udpPorts = this.ipClass = 0;
    this.sibling = null;
  }

  /** Whether it was given to whole packets like this one, at the port with this row. */
  isFor(descriptors: Descriptors, descriptor: Descriptor, from: number): boolean {
    return (
      this.from === from &&
      this.frameBytes === descriptors.frameBytes(descriptor) &&
      this.dst === descriptors.dst(descriptor) &&
      this.src === descriptors.src(descriptor) &&
      this.udpPorts === descriptors.ports(descriptor) &&
      this.ipClass === descriptors.ipClass(descriptor)
    );
  }

  /** It is then out of date. */
  giveTo(descriptors: Descriptors, descriptor: Descriptor, input: Port): void {
    this.generation = 0;
    this.from = input.row;
    this.ingress = input.index;
    this.input = input;
    this.frameBytes = descriptors.frameBytes(descriptor);
    this.dst = descriptors.dst(descriptor);
    this.src = descriptors.src(descriptor);
    this.udpPorts = descriptors.ports(descriptor);
    this.ipClass = descriptors.ipClass(descriptor);
  }

  /** Its packets are the switch's to deal with: no frame fits row zero. */
  leadNowhere(frameBytes: number): void {
    this.account = this.queue = 0;
    this.frameBytes = frameBytes;
  }

  /** Works out the rest, for a frame that is to leave by a port of the same switch. */
  leadTo(port: Port, priority: number, frameBytes: number): void {
    const hub = port.node as Switch;
    const { account } = this.input.countersOf(priority);
    this.account = account.row;
    this.queue = port.countersOf(priority).row;
    this.to = port.row;
    this.frameBytes = frameBytes;
    this.durationPs = port.frameDurationPs(frameBytes);
    this.delayPs = this.durationPs + port.flightPs;
    this.nextTarget = port.farId;
    this.nextBit = 0;
    // A NIC or another switch works out a packet's priority afresh. Other nodes read it.
    this.isSilent = this.place >= 0 && (port.far.terminal !== null || port.far.hub !== null);
    this.buffer = hub.buffer;
    this.threshold = account.profile?.threshold ?? null;
    this.priority = priority;
    this.output = hub.switchPorts[port.index] as SwitchPort;
  }
}
