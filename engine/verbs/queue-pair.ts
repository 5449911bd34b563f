import type { Receiver } from '../nic/nic.ts';
import type { ErrorEvent } from '../transport/endpoint.ts';
import { QpCongestion } from '../transport/qp-congestion.ts';
import type { Failure } from '../transport/status.ts';
import type { Requester, Responder, Transport } from '../transport/transport.ts';
import type { SendWork, Work } from '../transport/work.ts';
import type { Opcode, Service } from '../wire/opcodes.ts';
import type { Packet } from '../wire/packet.ts';
import type { FoldedTaker, Stencil } from '../wire/stencil.ts';
import type { CompletionQueue } from './completion-queue.ts';
import { nameOf, QPT } from './constants.ts';
import type { Device } from './device.ts';
import type { EventSource } from './event-queue.ts';
import { QP_STATE, type QpStateName } from './events.ts';
import { postSend } from './post-send.ts';
import type { ProtectionDomain } from './protection.ts';
import { type QpAttributes, type QpChange, zeroAttributes } from './qp-attributes.ts';
import { QpEndpoint } from './qp-endpoint.ts';
import { planStep } from './qp-step.ts';
import { invalid, type ListRefusal, Refusal } from './refusal.ts';
import { postEach, type RecvRequest, type SendRequest } from './requests.ts';
import type { SharedReceiveQueue } from './shared-receive-queue.ts';
import { WorkQueue } from './work-queue.ts';

/** `struct ibv_qp_cap` */
export interface QpCapacity {
  max_send_wr: number;
  max_recv_wr: number;
  max_send_sge: number;
  max_recv_sge: number;
  max_inline_data: number;
}

/** `struct ibv_qp_init_attr` */
export interface QpSpec {
  qp_type: number;
  send_cq: CompletionQueue;
  recv_cq: CompletionQueue;
  srq?: SharedReceiveQueue | null;
  cap: QpCapacity;
  sq_sig_all?: number;
}

/** A queue pair: the verbs' state machine, above the two halves of a transport. */
export class QueuePair implements Receiver, EventSource {
  declare readonly device: Device;
  declare readonly pd: ProtectionDomain;
  declare readonly number: number;
  declare readonly service: Service;
  declare readonly srq: SharedReceiveQueue | null;
  declare readonly cap: QpCapacity;
  declare readonly signalAll: boolean;
  declare readonly endpoint: QpEndpoint;
  /** Replace it before the step to RTR to put another transport beneath this queue pair. */
  declare transport: Transport;
  state: QpStateName = 'RESET';
  attributes: QpAttributes = zeroAttributes();
  declare sendQueue: WorkQueue;
  declare recvQueue: WorkQueue;
  requester: Requester | null = null;
  responder: Responder | null = null;
  /** The earliest time at which the NIC takes another request from the send queue. */
  nextFetchAtPs = 0;
  unacknowledged = 0;
  /** A packet has passed its checks since the last step, so a folded one need not be put to them. */
  private isOpen = false;
  /** The CPU's time at the end of the step to RTR, which may be ahead of the simulation's. */
  private receivesFromPs = 0;
  /** Where sending starts, or starts again after SQE. */
  private sendPsn = 0;
  /** The event that the program is owed on the first packet in RTR, or when SQD has drained. */
  private owed: 'COMM_EST' | 'SQ_DRAINED' | null = null;
  private flushed: Failure = { status: 'WR_FLUSH_ERR', why: '' };

  constructor(device: Device, pd: ProtectionDomain, number: number, spec: QpSpec) {
    this.device = device;
    this.pd = pd;
    this.number = number;
    this.service = nameOf(QPT, spec.qp_type) as Service;
    this.srq = spec.srq ?? null;
    this.cap = spec.cap;
    this.signalAll = Boolean(spec.sq_sig_all);
    this.endpoint = new QpEndpoint(this);
    this.transport = device.transports[this.service];
    this.sendQueue = new WorkQueue(this, 'send', spec.send_cq, 0);
    this.recvQueue = new WorkQueue(this, 'recv', spec.recv_cq, 0);
  }

  get label(): string {
    return `QP ${this.number}`;
  }

  /** What last kept its oldest send from finishing, in plain words. */
  get obstacle(): string | null {
    return this.requester?.obstacle ?? null;
  }

  /** A call that fails changes nothing. */
  modify(change: QpChange, mask: number): Refusal | null {
    this.device.command();
    const step = planStep(this, change, mask);
    if (step instanceof Refusal) return this.device.report('ibv_modify_qp', step);
    const { endpoint } = this;
    this.attributes = step.attributes;
    // The transport's halves hold the connection, so it changes in place.
    if (step.connection) endpoint.connection = Object.assign(endpoint.connection ?? step.connection, step.connection);
    if (step.to !== this.state) this.enter(step.to, step.notifyDrained);
    return null;
  }

  /** Goes from RESET or INIT straight to RTS, on a connection that something else has made, as iWARP's manager does. */
  establish(transport: Transport, attributes: Partial<QpAttributes>): void {
    this.transport = transport;
    this.attributes = { ...this.attributes, ...attributes };
    this.enter('RTR', false);
    this.enter('RTS', false);
  }

  postSend(requests: SendRequest | readonly SendRequest[]): ListRefusal | null {
    return postSend(this, requests);
  }

  postRecv(requests: RecvRequest | readonly RecvRequest[]): ListRefusal | null {
    return postEach(this.device, 'ibv_post_recv', requests, (request) => this.postOneRecv(request));
  }

  /** Takes a send request once its doorbell has rung. */
  submit(work: SendWork): void {
    if (this.requester) this.requester.post(work);
    else this.flush([work], []);
  }

  /** Drops all work without completing it, and leaves the completion queues. */
  dismantle(): void {
    this.stopSending();
    this.stopReceiving();
    this.sendQueue.dismantle();
    this.recvQueue.dismantle();
  }

  receive(packet: Packet): void {
    const { nic, asyncEvents } = this.device;
    const half = (packet.opcode as Opcode).response ? this.requester : this.responder;
    const reason = this.checkArrival(packet);
    if (reason !== null || !half?.receive) {
      nic.network.drop(packet, nic, reason ?? `its QP ${this.number} is in ${this.state}`);
      return;
    }
    this.isOpen = true;
    if (this.owed === 'COMM_EST') {
      this.owed = null;
      asyncEvents.raise('COMM_EST', this, packet.event);
    }
    this.endpoint.congestion?.arrived(packet);
    half.receive(packet);
  }

  takerOf({ isAck }: Stencil): FoldedTaker | null {
    const half = isAck ? this.requester : this.responder;
    return this.isOpen && half?.receiveFolded ? (half as FoldedTaker) : null;
  }

  notify(cause: number): boolean {
    this.endpoint.congestion?.pacer.notified(cause);
    return this.endpoint.congestion !== null;
  }

  drained(cause: number): void {
    if (this.owed !== 'SQ_DRAINED') return;
    this.owed = null;
    this.device.asyncEvents.raise('SQ_DRAINED', this, cause);
  }

  fail(cause: number, why: string, event?: ErrorEvent): void {
    if (this.state === 'ERR' || this.state === 'RESET') return;
    const failed = this.fallTo('ERR', cause, why);
    if (event) this.device.asyncEvents.raise(event, this, failed);
    this.flushAll(failed);
  }

  failSends(cause: number, why: string): void {
    this.fallTo('SQE', cause, why);
    this.flush(this.stopSending(), []);
  }

  private checkArrival(packet: Packet): string | null {
    const { service } = packet.opcode as Opcode;
    if (service !== this.service) return `its QP ${this.number} is of type ${this.service}, not ${service}`;
    if (this.device.sim.nowPs < this.receivesFromPs) return `its QP ${this.number} is not yet in RTR`;
    return this.device.addressing.checkPartition(packet, this.attributes.pkey_index);
  }

  private postOneRecv(request: RecvRequest): Refusal | null {
    const { cpu, spec } = this.device;
    cpu.charge('post', spec.postRecvPs);
    if (this.srq) return invalid('the QP takes its receives from an SRQ, so post them with ibv_post_srq_recv');
    if (this.state === 'RESET') return invalid('the QP is in RESET, and takes receives only from INIT on');
    const refusal = this.recvQueue.checkRoom(request.sg_list);
    if (refusal) return refusal;
    const work = this.recvQueue.enqueue(request, 'RECV', true);
    if (this.state === 'ERR') this.flush([], [work]);
    else this.endpoint.receives.push(work);
    return null;
  }

  /** A step that the program asked for. */
  private enter(to: QpStateName, notifyDrained: boolean): void {
    const { device, endpoint, transport, attributes, state: from } = this;
    const event = device.emit(QP_STATE, { qp: this.number, from, to, why: null });
    this.state = to;
    this.isOpen = false;
    this.owed = notifyDrained ? 'SQ_DRAINED' : null;
    if (to === 'RTR') {
      const { congestion } = device.nic.spec;
      if (congestion && endpoint.connection) {
        endpoint.congestion = new QpCongestion(device.nic, this.number, endpoint.connection, congestion);
      }
      this.responder = transport.responder(device.nic, endpoint, attributes.rq_psn);
      this.receivesFromPs = device.cpu.nowPs;
      if (this.service !== 'UD') this.owed = 'COMM_EST';
    } else if (to === 'RTS' || to === 'SQD') {
      this.requester?.setDraining(to === 'SQD');
      this.requester ??= transport.requester(device.nic, endpoint, from === 'SQE' ? this.sendPsn : attributes.sq_psn);
    } else if (to === 'ERR') {
      this.flushed = { status: 'WR_FLUSH_ERR', why: 'the QP is in ERR, because the program moved it there' };
      this.flushAll(event);
    } else if (to === 'RESET') {
      this.dismantle();
      this.attributes = zeroAttributes();
      endpoint.connection = null;
      this.sendQueue = new WorkQueue(this, 'send', this.sendQueue.cq, this.sendQueue.posted);
      this.recvQueue = new WorkQueue(this, 'recv', this.recvQueue.cq, this.recvQueue.posted);
    }
  }

  /** A step that an error forces. Returns its trace event. */
  private fallTo(to: 'SQE' | 'ERR', cause: number, why: string): number {
    const { sim, name } = this.device;
    const from = this.state;
    this.state = to;
    this.owed = null;
    this.flushed = { status: 'WR_FLUSH_ERR', why: `the QP is in ${to}, because ${why}` };
    return sim.trace.emit(QP_STATE, name, cause, { qp: this.number, from, to, why });
  }

  private stopSending(): SendWork[] {
    const { requester } = this;
    this.sendPsn = requester?.psn ?? 0;
    this.requester = null;
    return requester?.close() ?? [];
  }

  private stopReceiving(): Work[] {
    const { responder } = this;
    this.responder = null;
    this.endpoint.congestion?.close();
    this.endpoint.congestion = null;
    return [...(responder?.close() ?? []), ...this.endpoint.receives.drain()];
  }

  private flushAll(cause: number): void {
    this.flush(this.stopSending(), this.stopReceiving(), () => {
      if (this.srq) this.device.asyncEvents.raise('QP_LAST_WQE_REACHED', this, cause);
    });
  }

  /** At the time of the CPU, which may still be posting some of this work. */
  private flush(sends: SendWork[], receives: Work[], afterwards?: () => void): void {
    const { sendQueue, flushed, endpoint } = this;
    this.device.sim.at(this.device.cpu.nowPs, () => {
      if (!sendQueue.cq.queues.has(sendQueue)) return;
      for (const work of sends) endpoint.sendDone(work, work.event, flushed);
      for (const work of receives) endpoint.receiveDone(work, work.event, flushed);
      afterwards?.();
    });
  }
}
