import { Fifo } from '../core/fifo.ts';
import { packetCount } from '../wire/opcodes.ts';
import { psnDistance } from '../wire/psn.ts';
import { fetches, type SendWork } from './work.ts';

/** A work request and the sequence numbers that it takes. A READ takes one for each packet of its response. */
export interface Message {
  readonly work: SendWork;
  readonly first: number;
  /** One past its last number. */
  readonly end: number;
  /** The payload of all the SENDs and WRITEs before it. */
  readonly bytesBefore: number;
  /** Whether it is a READ or an atomic. */
  readonly fetches: boolean;
  /** `Endpoint.revocations` when its keys last passed their check. */
  checkedAt: number;
  /** Whether its memory has contents. */
  backed: boolean;
}

/**
 * A requester's unfinished messages and its place among them. Sequence numbers here never wrap: a PSN is their low
 * 24 bits. Always `oldest <= next <= unsent`.
 */
export class SendWindow {
  /** The first number that has not been acknowledged. */
  declare oldest: number;
  /** The number to send next. */
  declare next: number;
  /** The first number that has never been sent. */
  declare unsent: number;
  /** READs and atomics asked for, since the last rewind, and not yet complete. */
  fetchesOut = 0;
  /** The messages that hold `oldest` and `next`. */
  head: Message | undefined = undefined;
  current: Message | undefined = undefined;
  private readonly messages = new Fifo<Message>();
  declare private unassigned: number;
  private addedBytes = 0;
  /** How many messages lie wholly before `next`. */
  private cursor = 0;
  /** Where `oldest` stood when the window failed or closed. */
  private stoppedAt: { message: Message | undefined; number: number } | null = null;

  constructor(firstPsn: number) {
    this.oldest = firstPsn;
    this.next = firstPsn;
    this.unsent = firstPsn;
    this.unassigned = firstPsn;
  }

  /** Whether any part of a message has ever been sent. */
  hasBegun(message: Message | undefined): boolean {
    return message !== undefined && message.first < this.unsent;
  }

  add(work: SendWork, mtuBytes: number): void {
    const first = this.unassigned;
    this.unassigned += packetCount(work.bytes, mtuBytes);
    const bytesBefore = this.addedBytes;
    if (!fetches(work)) this.addedBytes += work.bytes;
    this.messages.push({
      work,
      first,
      end: this.unassigned,
      bytesBefore,
      fetches: fetches(work),
      checkedAt: -1,
      backed: false,
    });
    this.moveCursor(this.cursor);
  }

  /** The payload of SENDs and WRITEs from `oldest` up to `next`. */
  bytesInFlight(mtuBytes: number): number {
    return this.bytesUpTo(this.current, this.next, mtuBytes) - this.bytesUpTo(this.head, this.oldest, mtuBytes);
  }

  /** The payload of SENDs and WRITEs before `oldest`. */
  acknowledgedBytes(mtuBytes: number): number {
    const { message, number } = this.stoppedAt ?? { message: this.head, number: this.oldest };
    return this.bytesUpTo(message, number, mtuBytes);
  }

  /** The message that holds a number from `oldest` up to `unsent`. */
  holding(number: number): Message {
    let low = 0;
    let high = this.messages.length - 1;
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.messages.at(middle) as Message).end <= number) low = middle + 1;
      else high = middle;
    }
    return this.messages.at(low) as Message;
  }

  /** The message that follows one of its own, if any does. */
  after({ end }: Message): Message | undefined {
    return end < this.unassigned && end >= this.oldest ? this.holding(end) : undefined;
  }

  /** The sequence number nearest to `oldest` that has this PSN. */
  unwrap(psn: number): number {
    return this.oldest + psnDistance(psn, this.oldest);
  }

  /** Whether a number is in flight, in a SEND or WRITE at the head that goes on after it. */
  isInsideHead(number: number): boolean {
    const { head } = this;
    return number >= this.oldest && number < this.next && head !== undefined && !head.fetches && number + 1 < head.end;
  }

  /** Notes that one packet of `message`, the current one, has gone. */
  sent(message: Message): void {
    this.next = message.fetches ? message.end : this.next + 1;
    if (this.next > this.unsent) this.unsent = this.next;
    if (this.next === message.end) this.moveCursor(this.cursor + 1);
    if (message.fetches) this.fetchesOut++;
  }

  /** Moves `oldest` towards `limit`, but no further than the end of the head message. Returns whether that is done. */
  advance(limit: number): boolean {
    const head = this.head as Message;
    this.oldest = Math.min(limit, head.end);
    if (this.next < this.oldest) this.next = this.oldest;
    if (this.oldest < head.end) return false;
    this.messages.shift();
    if (this.cursor > 0 && head.fetches) this.fetchesOut--;
    this.moveCursor(Math.max(0, this.cursor - 1));
    return true;
  }

  /** Go-back-N: everything from `oldest` on will be sent again. */
  rewind(): void {
    this.next = this.oldest;
    this.moveCursor(0);
    this.fetchesOut = 0;
  }

  /** Takes out the head message, which has failed. */
  removeHead(): SendWork {
    this.stoppedAt ??= { message: this.head, number: this.oldest };
    const { work } = this.messages.shift() as Message;
    this.moveCursor(this.cursor);
    return work;
  }

  /** Gives up every message, and returns their work in order. */
  abandon(): SendWork[] {
    this.stoppedAt ??= { message: this.head, number: this.oldest };
    this.oldest = this.unsent;
    const messages = this.messages.drain();
    this.rewind();
    return messages.map((message) => message.work);
  }

  /** Must follow every change to `messages`. */
  private moveCursor(cursor: number): void {
    this.cursor = cursor;
    this.head = this.messages.at(0);
    this.current = this.messages.at(cursor);
  }

  private bytesUpTo(message: Message | undefined, number: number, mtuBytes: number): number {
    if (message === undefined) return this.addedBytes;
    return message.bytesBefore + (message.fetches ? 0 : (number - message.first) * mtuBytes);
  }
}
