import { Fifo } from '../core/fifo.ts';
import type { Connection } from '../transport/connection.ts';
import type { Endpoint, ErrorEvent, RemoteAccess } from '../transport/endpoint.ts';
import type { QpCongestion } from '../transport/qp-congestion.ts';
import type { Failure } from '../transport/status.ts';
import type { Arrival, SendWork, Sge, Work } from '../transport/work.ts';
import type { Completion } from './completion-queue.ts';
import { ACCESS, GSI_QKEY, GSI_QP, mtuBytes } from './constants.ts';
import type { KeyTable } from './protection.ts';
import type { QueuePair } from './queue-pair.ts';
import type { WorkQueue } from './work-queue.ts';

const SEND_OPCODES = {
  send: 'SEND',
  write: 'RDMA_WRITE',
  read: 'RDMA_READ',
  'compare-swap': 'COMP_SWAP',
  'fetch-add': 'FETCH_ADD',
} as const;

const RIGHTS = { write: 'REMOTE_WRITE', read: 'REMOTE_READ', atomic: 'REMOTE_ATOMIC' } as const;

function completionOf(
  queue: WorkQueue,
  { index, wrId }: Work,
  event: number,
  opcode: Completion['opcode'],
  outcome: Failure | Omit<Arrival, 'operation'>,
): Completion {
  const failure = 'status' in outcome ? outcome : null;
  const result = 'status' in outcome ? null : outcome;
  return {
    queue,
    index,
    wrId,
    status: failure?.status ?? 'SUCCESS',
    opcode,
    bytes: result?.bytes ?? 0,
    immediate: result?.immediate ?? null,
    solicited: result?.solicited ?? false,
    source: result?.source ?? null,
    why: failure?.why ?? null,
    vendorError: failure?.vendorError ?? 0,
    event,
  };
}

/** A queue pair as its transport sees it: keys, receives and completions. */
export class QpEndpoint implements Endpoint {
  declare readonly number: number;
  connection: Connection | null = null;
  congestion: QpCongestion | null = null;
  /** Posted to the queue pair's own receive queue, and not yet taken. */
  readonly receives = new Fifo<Work>();
  declare private readonly qp: QueuePair;
  declare private readonly keys: KeyTable;

  constructor(qp: QueuePair) {
    this.number = qp.number;
    this.qp = qp;
    this.keys = qp.device.keys;
  }

  get mtuBytes(): number {
    return this.connection === null ? mtuBytes(this.qp.device.activeMtu) : this.connection.mtuBytes;
  }

  get qkey(): number {
    return this.number === GSI_QP ? GSI_QKEY : this.qp.attributes.qkey;
  }

  get revocations(): number {
    return this.keys.revocations;
  }

  checkLocal(sges: readonly Sge[], use: 'read' | 'write'): string | null {
    return this.keys.checkLocal(this.qp.pd, sges, use);
  }

  checkReceive({ sges }: Work): string | null {
    return this.keys.checkLocal((this.qp.srq ?? this.qp).pd, sges, 'write');
  }

  checkOperation(access: RemoteAccess): string | null {
    const { attributes, device } = this.qp;
    if (attributes.qp_access_flags & ACCESS[RIGHTS[access]]) return null;
    return `the qp_access_flags of QP ${this.number} on ${device.name} lack IBV_ACCESS_${RIGHTS[access]}`;
  }

  checkRemote(access: RemoteAccess, rkey: number, addr: number, bytes: number): string | null {
    return this.keys.check(this.qp.pd, 'rkey', rkey, addr, bytes, RIGHTS[access]);
  }

  takeReceive(): Work | undefined {
    const { srq, recvQueue, device } = this.qp;
    if (srq !== null) {
      const shared = srq.take();
      return shared && { ...shared, index: recvQueue.posted++ };
    }
    const work = this.receives.at(0);
    return work && work.readyAtPs <= device.sim.nowPs ? this.receives.shift() : undefined;
  }

  sendDone(work: SendWork, cause: number, failure: Failure | null): void {
    const { sendQueue } = this.qp;
    sendQueue.finished = work.index + 1;
    if (failure !== null) this.countSendError(failure);
    else if (!work.signaled) return;
    const outcome = failure ?? { bytes: work.bytes, immediate: null };
    sendQueue.cq.write(completionOf(sendQueue, work, cause, SEND_OPCODES[work.operation], outcome));
  }

  receiveDone(work: Work, cause: number, outcome: Arrival | Failure): void {
    const { recvQueue, device } = this.qp;
    recvQueue.finished = work.index + 1;
    if ('status' in outcome) {
      device.counters.resp_cqe_error++;
      if (outcome.status === 'WR_FLUSH_ERR') device.counters.resp_cqe_flush_error++;
      // The fault is in the receive request, so the trail leads to the call that posted it.
      recvQueue.cq.write(completionOf(recvQueue, work, work.event, 'RECV', outcome));
    } else {
      const opcode = outcome.operation === 'send' ? 'RECV' : 'RECV_RDMA_WITH_IMM';
      recvQueue.cq.write(completionOf(recvQueue, work, cause, opcode, outcome));
    }
  }

  drained(cause: number): void {
    this.qp.drained(cause);
  }

  fail(cause: number, why: string, event?: ErrorEvent): void {
    this.qp.fail(cause, why, event);
  }

  failSends(cause: number, why: string): void {
    this.qp.failSends(cause, why);
  }

  private countSendError({ status }: Failure): void {
    const { counters } = this.qp.device;
    counters.req_cqe_error++;
    if (status === 'WR_FLUSH_ERR') counters.req_cqe_flush_error++;
    else if (status === 'REM_INV_REQ_ERR') counters.req_remote_invalid_request++;
    else if (status === 'REM_ACCESS_ERR') counters.req_remote_access_errors++;
    else if (status === 'RETRY_EXC_ERR') counters.req_transport_retries_exceeded++;
    else if (status === 'RNR_RETRY_EXC_ERR') counters.req_rnr_retries_exceeded++;
  }
}
