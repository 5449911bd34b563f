import { type Call, inOrder } from './call.ts';
import { OverflowHeap } from './overflow-heap.ts';

const TICK_BITS = 10;
const TICK_PS = 1 << TICK_BITS;
const SLOTS = 1 << 14;
const WORDS = SLOTS >> 5;
const SPAN_PS = SLOTS * TICK_PS;
const NEVER = Number.POSITIVE_INFINITY;

/**
 * Orders calls by time, with ties in insertion order.
 *
 * Each slot holds the events of one tick of about 1 ns, newest first, and is sorted only when the wheel turns to it. The
 * slots cover the next 16.8 µs, which is where all the short waits fall. Later events wait in a heap, and move to
 * the wheel as soon as the horizon reaches them, so always before anything else can be inserted at their time.
 */
export class TimingWheel {
  /** When the current tick began. It is never after the simulation's clock while an event runs. */
  tickStartPs = Number.NaN;
  /** No event is due before this, and one is due within a tick of it. */
  quietUntilPs = NEVER;
  /** The same, for the events that are not in `due`. */
  private nextTickPs = NEVER;
  /** What is left of the current tick, in order. `take` its first, and `turn` when it is empty. */
  due: Call | null = null;
  private slot = 0;
  /** How many slots hold events. */
  private inSlots = 0;
  /** The last event put straight into `due`, while it is still there. */
  private lastAdded: Call | null = null;
  private readonly slots: (Call | null)[] = new Array(SLOTS).fill(null);
  /** One bit for each slot that holds an event. */
  private readonly occupied = new Int32Array(WORDS);
  private readonly overflow = new OverflowHeap<Call>();

  constructor() {
    // As in `Agenda`.
    this.tickStartPs = 0;
  }

  /** `timePs` must be whole, and not before the last event taken. */
  add(timePs: number, event: Call): void {
    const aheadPs = timePs - this.tickStartPs;
    if (aheadPs < TICK_PS) {
      this.addToDue(aheadPs | 0, event);
      if (timePs < this.quietUntilPs) this.quietUntilPs = timePs;
      return;
    }
    if (aheadPs < SPAN_PS) this.place(aheadPs | 0, event);
    else this.overflow.push(timePs, event);
    const tickPs = timePs - (aheadPs & (TICK_PS - 1));
    if (tickPs < this.nextTickPs) this.nextTickPs = tickPs;
    if (tickPs < this.quietUntilPs) this.quietUntilPs = tickPs;
  }

  /** Removes the first event of the current tick. */
  take(event: Call): void {
    const { later } = event;
    this.due = later;
    this.quietUntilPs = later === null ? this.nextTickPs : this.tickStartPs + later.phasePs;
    if (event === this.lastAdded) this.lastAdded = null;
  }

  /** With nothing `due`: moves on to the tick at `quietUntilPs`, which then becomes the time of its first event. */
  turn(): Call {
    const { overflow, nextTickPs: startPs } = this;
    const slot = (this.slot + ((startPs - this.tickStartPs) >> TICK_BITS)) & (SLOTS - 1);
    this.tickStartPs = startPs;
    this.slot = slot;
    if (overflow.firstTimePs < startPs + SPAN_PS) this.admitOverflow();
    const newest = this.slots[slot] as Call;
    const first = newest.later === null ? newest : inOrder(newest);
    this.slots[slot] = null;
    (this.occupied[slot >> 5] as number) &= ~(1 << (slot & 31));
    this.inSlots--;
    this.due = first;
    this.quietUntilPs = startPs + first.phasePs;
    this.nextTickPs =
      this.inSlots === 0
        ? Math.floor(overflow.firstTimePs / TICK_PS) * TICK_PS
        : startPs + this.ticksToNext() * TICK_PS;
    return first;
  }

  private place(aheadPs: number, event: Call): void {
    const slot = (this.slot + (aheadPs >> TICK_BITS)) & (SLOTS - 1);
    const newest = this.slots[slot] as Call | null;
    event.phasePs = aheadPs & (TICK_PS - 1);
    event.later = newest;
    this.slots[slot] = event;
    if (newest !== null) return;
    (this.occupied[slot >> 5] as number) |= 1 << (slot & 31);
    this.inSlots++;
  }

  private addToDue(phasePs: number, event: Call): void {
    let previous: Call | null = null;
    let next = this.due;
    // Many events may be due at one time, so each search resumes where the last one ended.
    const { lastAdded } = this;
    if (lastAdded !== null && lastAdded.phasePs <= phasePs) {
      previous = lastAdded;
      next = lastAdded.later;
    }
    while (next !== null && next.phasePs <= phasePs) {
      previous = next;
      next = next.later;
    }
    event.phasePs = phasePs;
    event.later = next;
    if (previous === null) this.due = event;
    else previous.later = event;
    this.lastAdded = event;
  }

  private admitOverflow(): void {
    const { overflow, tickStartPs } = this;
    while (overflow.firstTimePs < tickStartPs + SPAN_PS) {
      this.place((overflow.firstTimePs - tickStartPs) | 0, overflow.pop());
    }
  }

  private ticksToNext(): number {
    const { slot, occupied } = this;
    let word = slot >> 5;
    let bits = (occupied[word] as number) & (-1 << (slot & 31));
    while (bits === 0) {
      word = (word + 1) & (WORDS - 1);
      bits = occupied[word] as number;
    }
    return ((word << 5) + 31 - Math.clz32(bits & -bits) - slot) & (SLOTS - 1);
  }
}
