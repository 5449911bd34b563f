import { checkBetween } from '../core/checks.ts';
import { ALL_PRIORITIES, highestOf, maskOf, PRIORITIES } from './priorities.ts';

export interface SchedulerSpec {
  /** These go before all others, the highest first. */
  strict?: readonly number[];
  /** The others share what is left in these proportions, by bytes. A priority that is not named has a weight of 1. */
  weights?: Readonly<Record<number, number>>;
}

export function checkScheduling({ strict = [], weights = {} }: SchedulerSpec = {}): void {
  maskOf('strict', strict);
  maskOf('weights', Object.keys(weights).map(Number));
  for (const priority of ALL_PRIORITIES)
    checkBetween(`The weight of priority ${priority}`, weights[priority] ?? 1, 1, 100);
}

/** What the lightest of the priorities that are ready may send in one round. */
const ROUND_BYTES = 1500;

/**
 * Chooses which priority a port serves next: strict priority, and then deficit round robin. A priority pays for a
 * packet after it has gone, and may run into debt, because a NIC does not know a packet's size until it has made it.
 */
export class Scheduler {
  readonly spec: SchedulerSpec;
  private readonly strictMask: number;
  private readonly weights: number[];
  private readonly creditBytes = ALL_PRIORITIES.map(() => 0);
  private turn = 0;
  /** A priority that had the link to itself took nothing from another, and owes nothing. */
  private contested = false;

  constructor({ strict = [], weights = {} }: SchedulerSpec = {}) {
    this.spec = { strict, weights };
    checkScheduling(this.spec);
    this.strictMask = maskOf('strict', strict);
    this.weights = ALL_PRIORITIES.map((priority) => weights[priority] ?? 1);
  }

  /** `readyMask` has a bit for each priority that could send, and is not empty. */
  choose(readyMask: number): number {
    const strict = readyMask & this.strictMask;
    this.contested = strict === 0 && (readyMask & (readyMask - 1)) !== 0;
    if (!this.contested) return highestOf(strict || readyMask);
    const { creditBytes } = this;
    while ((readyMask & (1 << this.turn)) === 0 || (creditBytes[this.turn] as number) <= 0) {
      // Credit that was not used is not saved up.
      creditBytes[this.turn] = Math.min(0, creditBytes[this.turn] as number);
      this.turn = (this.turn + 1) % PRIORITIES;
      if (readyMask & (1 << this.turn)) (creditBytes[this.turn] as number) += this.roundBytes(readyMask);
    }
    return this.turn;
  }

  /** The priority last chosen has sent a frame. */
  charge(frameBytes: number): void {
    if (this.contested) (this.creditBytes[this.turn] as number) -= frameBytes;
  }

  /** What the priority whose turn it is may send. Idle priorities do not count, or they would coarsen the turns. */
  private roundBytes(readyMask: number): number {
    const { weights } = this;
    const own = weights[this.turn] as number;
    let lightest = own;
    for (let priority = 0; priority < PRIORITIES; priority++) {
      if (readyMask & (1 << priority)) lightest = Math.min(lightest, weights[priority] as number);
    }
    return Math.round((ROUND_BYTES * own) / lightest);
  }
}
