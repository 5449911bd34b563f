import { UNREAD } from '../core/pipe.ts';
import type { Descriptor, Descriptors } from '../wire/descriptors.ts';

/** The cells of a port's own row. Readers copy these names to constants of their own, which V8 folds into its code. */
export const PORT = {
  /** When the last frame that it began to send will have left. */
  FREE_AT_PS: 0,
  /** 1 while an event will tell it that the link is free, or it is choosing a packet. */
  IS_BUSY: 1,
  /** The priorities whose queues are not empty. */
  WAITING_MASK: 2,
  /** The row of the queue to which the fast path last added. */
  RECENT_QUEUE: 3,
  /** No packet is marked as it joins, or as it leaves, a queue that is this short. */
  JOINS_UNMARKED_BYTES: 4,
  LEAVES_UNMARKED_BYTES: 5,
} as const;

/** The row of what one port brings in at one priority. */
export const ACCOUNT = {
  HELD_BYTES: 0,
  PEAK_HELD_BYTES: 1,
  HEADROOM_BYTES: 2,
  RESERVED_BYTES: 3,
  /** The fast path's share of the counters. */
  RECEIVED_PACKETS: 4,
  RECEIVED_BYTES: 5,
  /** The longest frame that the fast path may take: none, while anything about the port is unusual. */
  TAKES_UP_TO: 6,
} as const;

/** The same for what it sends. */
export const QUEUE = {
  QUEUE_BYTES: 0,
  PEAK_QUEUE_BYTES: 1,
  HEAD: 2,
  TAIL: 3,
  SENT_PACKETS: 4,
  SENT_BYTES: 5,
  SENDS_UP_TO: 6,
} as const;

/** The argument of a port's event is the descriptor of a frame that arrives, unless it has one of these bits. */
export const EVENT = {
  /** The rest, if anything, is the frame that is likely to leave next. */
  LINK_FREE: 1,
  /** The frame arrives at a `Step`, which does not read its descriptor. */
  BY_STEP: UNREAD,
} as const;

const { QUEUE_BYTES, PEAK_QUEUE_BYTES, HEAD, TAIL } = QUEUE;
const NONE = 0;
const ROW_CELLS = 8;

/**
 * The numbers that each packet changes in a network's ports, packed as a switch chip packs them, so that a large fabric
 * fits in a processor's cache. `Port`, `PriorityCounters` and `Account` give them names. Only `FastPath` does without.
 */
export class Registers {
  /** The NaN makes V8 store every cell as a double from the start. The first row is nobody's. */
  readonly cells = [Number.NaN, 0, 0, 0, 0, 0, 0, 0];
  /** How many times `noteChange` has been called, plus one. */
  generation = 1;

  /** Puts every `Step` out of date. Call it on changing a route, a rate, a classifier or a profile. */
  noteChange(): void {
    this.generation++;
  }

  /** Returns the place of a new row of zeros. A cell's place is its row's, or-ed with its name. */
  addRow(): number {
    return this.cells.push(0, 0, 0, 0, 0, 0, 0, 0) - ROW_CELLS;
  }

  /** Adds a packet to a queue, which is linked through the descriptors. */
  append(descriptors: Descriptors, queue: number, descriptor: Descriptor, frameBytes: number): void {
    const { cells } = this;
    const tail = (cells[queue | TAIL] as number) | 0;
    const bytes = (cells[queue | QUEUE_BYTES] as number) + frameBytes;
    if (tail === NONE) cells[queue | HEAD] = descriptor;
    else descriptors.setNext(tail, descriptor);
    cells[queue | TAIL] = descriptor;
    cells[queue | QUEUE_BYTES] = bytes;
    if (bytes > (cells[queue | PEAK_QUEUE_BYTES] as number)) cells[queue | PEAK_QUEUE_BYTES] = bytes;
  }

  /** Takes `head` out of the queue in which it is first, and returns the new first. */
  remove(descriptors: Descriptors, queue: number, head: Descriptor): Descriptor {
    const { cells } = this;
    const next = head === cells[queue | TAIL] ? NONE : descriptors.next(head);
    (cells[queue | QUEUE_BYTES] as number) -= descriptors.frameBytes(head);
    cells[queue | HEAD] = next;
    if (next === NONE) cells[queue | TAIL] = NONE;
    return next;
  }
}
