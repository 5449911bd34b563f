/** The fields of an event's record. */
const DUE = 0;
const NEXT_CALL = 1;
const TARGET = 2;
const ARGUMENT = 3;
const FIELDS = 4;

/** The `duePs` of an empty pipe: the largest integer that browsers keep without a box. */
const NEVER = 2 ** 30 - 1;
/** The fields of the records that are prefetched together. */
const BATCH = 32 * FIELDS;

const SKIP = 2;
/** An argument with this bit is not read ahead. */
export const UNREAD = SKIP;

/** Whatever the arguments of events are places in. Its length must be a power of two. */
export interface Table {
  readonly words: Int32Array;
}

/**
 * Events that were all scheduled with one delay, such as the arrivals of full frames over links that are alike. They
 * fall due in the order in which they came, so a ring holds them and nothing is sorted. Its times count from an epoch.
 */
export class Pipe {
  /** When its first event is due. */
  duePs = NEVER;
  delayPs = -1;
  /** Where the first record is, and where the next will go. */
  private first = 0;
  private end = 0;
  private readonly ring = [0, 0, 0, 0, 0, 0, 0, 0];
  table: Table | null = null;
  /** Keeps the compiler from leaving out the reads of `prefetch`. */
  prefetched = 0;

  get isEmpty(): boolean {
    return this.duePs === NEVER;
  }

  /** Of the first event: the number of the next call to be scheduled after it, to settle a tie with one. */
  get nextCall(): number {
    return this.ring[this.first | NEXT_CALL] as number;
  }

  get target(): number {
    return this.ring[this.first | TARGET] as number;
  }

  get argument(): number {
    return this.ring[this.first | ARGUMENT] as number;
  }

  push(duePs: number, nextCall: number, target: number, argument: number): void {
    const { ring, end, first } = this;
    ring[end] = duePs;
    ring[end | NEXT_CALL] = nextCall;
    ring[end | TARGET] = target;
    ring[end | ARGUMENT] = argument;
    if (end === first) this.duePs = duePs;
    this.end = (end + FIELDS) & (ring.length - 1);
    if (this.end === first) this.grow();
  }

  shift(): void {
    const { ring } = this;
    const next = (this.first + FIELDS) & (ring.length - 1);
    this.duePs = next === this.end ? NEVER : (ring[next] as number);
    this.first = next;
    if ((next & (BATCH - 1)) === 0 && ring.length > 2 * BATCH) this.prefetch();
  }

  /** Moves the epoch later. */
  rebase(byPs: number): void {
    const { ring, end } = this;
    for (let at = this.first; at !== end; at = (at + FIELDS) & (ring.length - 1)) {
      ring[at | DUE] = ((ring[at | DUE] as number) - byPs) | 0;
    }
    if (!this.isEmpty) this.duePs = ring[this.first] as number;
  }

  /**
   * Reads the table at each argument in the next batch. The processor then fetches those lines from memory together,
   * where the events would each wait for their own.
   */
  private prefetch(): void {
    if (this.table === null) return;
    const { ring, first } = this;
    const { words } = this.table;
    const mask = words.length - 1;
    const end = (first + BATCH) | 0;
    let bits = 0;
    for (let at = first | ARGUMENT; at < end; at = (at + FIELDS) | 0) {
      const argument = ring[at] as number;
      // Place zero stands in for those that are not to be read: a branch would cost more.
      bits ^= words[argument & mask & (((argument & SKIP) - 1) >> 1)] as number;
    }
    this.prefetched = bits & 1;
  }

  /** Doubles a full ring. Its two halves are then alike, so the records run on from `first` without a break. */
  private grow(): void {
    const { ring } = this;
    const { length } = ring;
    for (let at = 0; at < length; at++) ring.push(ring[at] as number);
    this.end = this.first + length;
  }
}
