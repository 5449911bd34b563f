import { NO_EVENT } from '../../core/trace.ts';
import type { Descriptor } from '../../wire/descriptors.ts';
import type { Packet } from '../../wire/packet.ts';
import type { Network, Node } from '../network.ts';
import { type LinkSpec, Port } from '../port.ts';
import { PORT_STATE } from '../port-state.ts';
import type { Agent } from './agent.ts';
import { BLOCK_BYTES, DATA_VLS } from './arbiter.ts';
import { PORT_STATE_CHANGED } from './events.ts';
import { blocksOf, type LaneOwner, Lanes } from './lanes.ts';
import { VL15 } from './smp.ts';

export interface InfinibandSpec {
  /** Each port's receive buffer, for each data lane. */
  laneBufferBytes: number;
  /** From a flow-control packet's arrival until the sender can use its credits. */
  creditLatencyPs: number;
  /** How long a node's management agent takes to answer one SMP. */
  agentPs: number;
}

/** A switch or a channel adapter. */
export interface IbNode extends Node, LaneOwner {
  readonly agent: Agent;
}

const STATE_NAMES = ['', 'Down', 'Init', 'Armed', 'Active'];
/** The symbols that start and end a packet. */
const DELIMITER_BYTES = 2;
const FLOW_CONTROL_BYTES = 6 + DELIMITER_BYTES;
/** The most that headers and CRCs add to a payload. */
const MAX_OVERHEAD_BYTES = 126;
const LARGEST_PACKET_BYTES = Math.ceil((4096 + MAX_OVERHEAD_BYTES) / BLOCK_BYTES) * BLOCK_BYTES;
/** A grant is the low 12 bits of a running count, so it can be at most half of their range ahead. */
export const MAX_LANE_BUFFER_BYTES = 2048 * BLOCK_BYTES;

/** One end of an InfiniBand link. Its MTU counts payload alone. It sends only what the other end has room for. */
export class IbPort extends Port {
  declare far: IbPort;
  /** As management counts them, from 1. */
  readonly number: number;
  readonly lanes: Lanes;
  /** A link that comes up reaches Init by itself. Only a subnet manager takes it further, by `setState`. */
  state: number = PORT_STATE.INIT;
  /** By service level. VL15 here means that the level is dropped. */
  slToVl: readonly number[] = Array.from({ length: 16 }, (_, sl) => sl % DATA_VLS);
  /** By data VL: the blocks in use in this end's receive buffer. */
  readonly heldBlocks = new Int32Array(DATA_VLS);
  /** Hears each grant as it becomes usable. Credits are too many to put in the trace. */
  onCredit: ((vl: number, blocks: number) => void) | null = null;
  private readonly owner: IbNode;
  private readonly creditFlightPs: number;

  constructor(network: Network, owner: IbNode, number: number, peer: Node, link: LinkSpec, spec: InfinibandSpec) {
    const { laneBufferBytes } = spec;
    if (!(laneBufferBytes >= LARGEST_PACKET_BYTES && laneBufferBytes <= MAX_LANE_BUFFER_BYTES)) {
      const range = `from ${LARGEST_PACKET_BYTES} (one packet) to ${MAX_LANE_BUFFER_BYTES}`;
      throw new RangeError(`laneBufferBytes is ${laneBufferBytes}, but must be ${range}.`);
    }
    const lanes = new Lanes(owner, network, laneBufferBytes, (packet) => this.durationPs(packet));
    super(network, lanes, peer, link);
    this.owner = owner;
    this.number = number;
    this.lanes = lanes;
    this.creditFlightPs = link.delayPs + spec.creditLatencyPs;
  }

  get stateName(): string {
    return STATE_NAMES[this.state] as string;
  }

  /** The largest payload that both ends allow, as an `enum ibv_mtu`. */
  get mtuCode(): number {
    const bytes = Math.min(this.mtuBytes, this.far.mtuBytes);
    return Math.min(5, Math.max(1, 24 - Math.clz32(bytes)));
  }

  setState(state: number, cause: number): void {
    if (state === this.state) return;
    const from = this.stateName;
    this.state = state;
    this.settleSending();
    this.sim.trace.emit(PORT_STATE_CHANGED, this.node.name, cause, { port: this.number, from, to: this.stateName });
    this.node.portChanged?.();
  }

  override kick(): void {
    this.owner.fillLanes();
    super.kick();
  }

  /** Frees space in this end's buffer at `timePs`, and then tells the other end. */
  free(vl: number, blocks: number, timePs: number): void {
    this.sim.schedule(timePs, IbPort.freed, this, blocks * DATA_VLS + vl);
  }

  protected override get isOpen(): boolean {
    return this.isUp && this.state === PORT_STATE.ACTIVE;
  }

  override frameDurationPs(frameBytes: number): number {
    return Math.round((frameBytes + DELIMITER_BYTES) * this.clock.psPerByte);
  }

  protected override frameBytesFor(mtuBytes: number): number {
    return mtuBytes + MAX_OVERHEAD_BYTES;
  }

  protected override whyNotSend(packet: Packet): string | null {
    const mayGo = this.state === PORT_STATE.ACTIVE || packet.vl === VL15;
    return super.whyNotSend(packet) ?? (mayGo ? null : this.whyInactive());
  }

  protected override accept(descriptor: Descriptor): void {
    const packet = this.pool.packetOf(descriptor);
    if (packet.vl === VL15) {
      this.owner.agent.receive(packet, this);
    } else if (this.state < PORT_STATE.ARMED) {
      this.far.lose(packet, this.node, this.whyInactive());
    } else {
      this.heldBlocks[packet.vl] = (this.heldBlocks[packet.vl] as number) + blocksOf(packet);
      packet.ingress = this.number;
      this.owner.receive(packet);
    }
  }

  /** Grants are running totals, which the two ends keep comparing, so a lost packet does not leak its credits. */
  protected override lose(packet: Packet, where: Node, reason: string): void {
    if (packet.vl !== VL15) this.far.advertise(blocksOf(packet) * DATA_VLS + packet.vl);
    super.lose(packet, where, reason);
  }

  protected override linkChanged(up: boolean): void {
    super.linkChanged(up);
    this.setState(up ? PORT_STATE.INIT : PORT_STATE.DOWN, NO_EVENT);
    this.owner.agent.subnet.linkChanged();
  }

  private whyInactive(): string {
    return `its port ${this.number} is in the ${this.stateName} state: no subnet manager has made it Active`;
  }

  /** A flow-control packet follows whatever is being sent. `grant` packs blocks and lane, so that nothing is allocated. */
  private advertise(grant: number): void {
    this.freeAtPs = Math.max(this.sim.nowPs, this.freeAtPs) + Math.round(FLOW_CONTROL_BYTES * this.clock.psPerByte);
    this.sim.schedule(this.freeAtPs + this.creditFlightPs, IbPort.credited, this.far, grant);
  }

  private static freed(port: IbPort, grant: number): void {
    const vl = grant % DATA_VLS;
    port.heldBlocks[vl] = (port.heldBlocks[vl] as number) - Math.floor(grant / DATA_VLS);
    port.advertise(grant);
  }

  private static credited(port: IbPort, grant: number): void {
    const vl = grant % DATA_VLS;
    const blocks = Math.floor(grant / DATA_VLS);
    port.lanes.grant(vl, blocks);
    port.onCredit?.(vl, blocks);
    if (port.lanes.hasPackets()) port.kick();
  }
}
