/** The seam beneath a queue pair: whatever implements these two halves can carry the verbs. */
import type { Packet } from '../wire/packet.ts';
import type { FoldedTaker } from '../wire/stencil.ts';
import type { Adapter } from './adapter.ts';
import type { Endpoint } from './endpoint.ts';
import type { SendWork, Work } from './work.ts';

interface Half extends Partial<FoldedTaker> {
  /** The PSN that it will next send, or expects next. */
  readonly psn?: number;
  /** What last kept its work from finishing, in plain words. */
  readonly obstacle: string | null;
  /** Takes ownership of a packet for this queue pair. A half that is fed some other way leaves this out. */
  receive?(packet: Packet): void;
}

/** Carries out the send queue's work, and reports each request through `Endpoint.sendDone`, in order. */
export interface Requester extends Half {
  /** The payload of its SENDs and WRITEs that has been acknowledged in order, where it keeps count. */
  readonly acknowledgedBytes?: number;
  /** It must not touch the request's memory before `work.readyAtPs`. */
  post(work: SendWork): void;
  /** While draining, messages already begun are finished and no new one starts. */
  setDraining(draining: boolean): void;
  /** Stops for good, and returns the unfinished work in order. */
  close(): SendWork[];
}

/** Carries out a peer's requests. */
export interface Responder extends Half {
  /** Stops for good, and returns the receive requests that it has taken and not finished. */
  close(): Work[];
}

/** Makes the halves of a queue pair: the responder on the step to RTR, and the requester on the step to RTS. */
export interface Transport {
  responder(adapter: Adapter, endpoint: Endpoint, firstPsn: number): Responder;
  requester(adapter: Adapter, endpoint: Endpoint, firstPsn: number): Requester;
  /** Why it cannot carry a request that the queue pair's service allows, or null. */
  whyNot?(operation: SendWork['operation'], immediate: boolean, sges: number): string | null;
}
