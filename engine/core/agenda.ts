import { Call, type Handler } from './call.ts';
import { Pipe, type Table } from './pipe.ts';
import { LAST_TIME_PS } from './time.ts';
import { TimingWheel } from './timing-wheel.ts';

/** Something that lasts as long as its simulation and has very many events, as a port does. Each carries one integer. */
export interface Target {
  /** `number` is the one by which it was reached. */
  fire(argument: number, number: number): void;
}

/** Why a run returned. */
export type RunEnd = 'idle' | 'halted' | 'time' | 'events';

const NEVER = Number.POSITIVE_INFINITY;
/** Together these keep every time in a pipe a small integer. */
const LONGEST_DELAY_PS = 2 ** 28;
const EPOCH_PS = 2 ** 29;
/** Calls are numbered in 30 bits. */
const LAST_CALL = 2 ** 30 - 1;
/** V8 compiles a loop best if it is entered again and again. */
const EVENTS_AT_A_TIME = 1000;

/**
 * A clock and its pending events, which happen in order of time, with ties in the order in which they were scheduled.
 *
 * Nearly all the events of a network have one of four delays: the time of a full frame or of an ACK, with or without
 * a link's delay. Four pipes hold those, and a pipe that has emptied may be given to another delay. Every other event
 * is a call, in the timing wheel.
 */
export class Agenda {
  nowPs = Number.NaN;
  eventCount = 0;
  private stopAtCount = 0;
  private halted = false;
  /** Times in pipes count from the epoch. */
  private epochPs = Number.NaN;
  private sinceEpochPs = 0;
  /** By delay, the longest first: of two events that are due together, that one was scheduled first. */
  private pipeA = new Pipe();
  private pipeB = new Pipe();
  private pipeC = new Pipe();
  private pipeD = new Pipe();
  private readonly targets: Target[] = [];
  private favourite: Target | null = null;
  private readonly wheel = new TimingWheel();
  private nextCall = 0;
  private freeCall: Call | null = null;
  private readonly fire = (target: number, argument: number): void => {
    if (target < 0) (this.favourite as Target).fire(argument, ~target);
    else (this.targets[target] as Target).fire(argument, target);
  };

  constructor() {
    // They begin as NaN so that V8 stores them as doubles from the start, and the object never changes its shape.
    this.nowPs = this.epochPs = 0;
  }

  schedule<Owner, Argument>(timePs: number, handler: Handler<Owner, Argument>, owner: Owner, argument: Argument): void {
    if (!(timePs >= this.nowPs && timePs <= LAST_TIME_PS)) this.refuse(timePs);
    const call = this.freeCall === null ? new Call() : this.freeCall;
    this.freeCall = call.later;
    call.number = this.nextCall;
    call.handler = handler as Handler<unknown, unknown>;
    call.owner = owner;
    call.argument = argument;
    this.nextCall = (this.nextCall + 1) & LAST_CALL;
    this.wheel.add(Math.ceil(timePs), call);
  }

  /** Returns the number by which `fireIn` knows it. */
  register(target: Target): number {
    return this.targets.push(target) - 1;
  }

  /** The first target to ask has all the negative numbers, and is given their complements. Returns whether it is that one. */
  favour(target: Target): boolean {
    this.favourite ??= target;
    return this.favourite === target;
  }

  /** At the last whole picosecond that is not after `timePs`, or now. */
  fireAt(timePs: number, target: number, argument: number): void {
    this.schedule(Math.max(this.nowPs, Math.floor(timePs)), this.fire, target, argument);
  }

  /** For a delay that many events have. It must be whole, and not negative. */
  fireIn(delayPs: number, target: number, argument: number): void {
    let pipe = this.pipeA;
    if (pipe.delayPs !== delayPs) pipe = this.pipeB;
    if (pipe.delayPs !== delayPs) pipe = this.pipeC;
    if (pipe.delayPs !== delayPs) pipe = this.pipeD;
    if (pipe.delayPs === delayPs) pipe.push(this.sinceEpochPs + pipe.delayPs, this.nextCall, target, argument);
    else this.fireWithoutPipe(delayPs, target, argument);
  }

  /** Has the table read ahead of the events whose arguments are places in it. This changes only their speed. */
  prefetchFrom(table: Table): void {
    for (const pipe of this.pipes) pipe.table = table;
  }

  /** Makes the run under way return after the current event. */
  halt(): void {
    this.halted = true;
    this.stopAtCount = 0;
  }

  /** No event is due before this, and one is due within about a nanosecond of it. */
  protected get quietUntilPs(): number {
    const { pipeA, pipeB, pipeC, pipeD } = this;
    const duePs = Math.min(pipeA.duePs, pipeB.duePs, pipeC.duePs, pipeD.duePs);
    return Math.min(this.wheel.quietUntilPs, duePs > EPOCH_PS + LONGEST_DELAY_PS ? NEVER : this.epochPs + duePs);
  }

  /** No event may be due before the new time. */
  protected setClock(timePs: number): void {
    this.nowPs = timePs;
    if (timePs - this.epochPs > EPOCH_PS) this.beginEpoch();
    this.sinceEpochPs = (timePs - this.epochPs) | 0;
  }

  protected dispatch(untilPs: number, maxEvents: number): RunEnd {
    this.halted = false;
    while (!this.halted) {
      if (this.eventCount >= maxEvents) return 'events';
      this.stopAtCount = this.eventCount + (Math.ceil(Math.min(maxEvents - this.eventCount, EVENTS_AT_A_TIME)) | 0);
      const end = this.dispatchSome(untilPs);
      if (end !== null) return end;
    }
    return 'halted';
  }

  /** Every event passes through this loop, so it calls as little as it can. */
  private dispatchSome(untilPs: number): RunEnd | null {
    const limitPs = +untilPs;
    while (this.eventCount < this.stopAtCount) {
      const { wheel, pipeB, pipeC, pipeD } = this;
      let pipe = this.pipeA;
      if (pipeB.duePs < pipe.duePs) pipe = pipeB;
      if (pipeC.duePs < pipe.duePs) pipe = pipeC;
      if (pipeD.duePs < pipe.duePs) pipe = pipeD;
      const { duePs } = pipe;
      const timePs = duePs > EPOCH_PS + LONGEST_DELAY_PS ? NEVER : this.epochPs + duePs;
      if (timePs < wheel.quietUntilPs || (timePs === wheel.quietUntilPs && this.winsTie(pipe))) {
        if (timePs > limitPs) return 'time';
        const { target, argument } = pipe;
        this.nowPs = timePs;
        this.sinceEpochPs = duePs;
        this.eventCount++;
        pipe.shift();
        if (duePs > EPOCH_PS) this.beginEpoch();
        if (target < 0) (this.favourite as Target).fire(argument, ~target);
        else (this.targets[target] as Target).fire(argument, target);
      } else if (wheel.quietUntilPs > limitPs) {
        return wheel.quietUntilPs === NEVER ? 'idle' : 'time';
      } else if (wheel.due === null) {
        const call = wheel.turn();
        if (wheel.quietUntilPs < timePs && wheel.quietUntilPs <= limitPs) this.makeCall(call);
      } else {
        this.makeCall(wheel.due);
      }
    }
    return null;
  }

  /** Whether a pipe's first event was scheduled before the call that is due with it. */
  private winsTie(pipe: Pipe): boolean {
    const { due } = this.wheel;
    return due !== null && (pipe.nextCall - due.number) << 2 <= 0;
  }

  private makeCall(call: Call): void {
    const { handler, owner, argument } = call;
    this.setClock(this.wheel.quietUntilPs);
    this.eventCount++;
    this.wheel.take(call);
    call.later = this.freeCall;
    this.freeCall = call;
    (handler as Handler<unknown, unknown>)(owner, argument);
  }

  private get pipes(): Pipe[] {
    return [this.pipeA, this.pipeB, this.pipeC, this.pipeD];
  }

  private fireWithoutPipe(delayPs: number, target: number, argument: number): void {
    const { pipeA, pipeB, pipeC, pipeD } = this;
    const spare = pipeD.isEmpty ? pipeD : pipeC.isEmpty ? pipeC : pipeB.isEmpty ? pipeB : pipeA;
    if (!spare.isEmpty || delayPs > LONGEST_DELAY_PS || delayPs !== (delayPs | 0)) {
      this.fireAt(this.nowPs + delayPs, target, argument);
      return;
    }
    spare.delayPs = delayPs | 0;
    spare.push(this.sinceEpochPs + spare.delayPs, this.nextCall, target, argument);
    this.sortPipes();
  }

  /** One pipe at most is out of place. */
  private sortPipes(): void {
    for (let pass = 0; pass < 3; pass++) {
      const { pipeA, pipeB, pipeC, pipeD } = this;
      if (pipeA.delayPs < pipeB.delayPs) {
        this.pipeA = pipeB;
        this.pipeB = pipeA;
      } else if (pipeB.delayPs < pipeC.delayPs) {
        this.pipeB = pipeC;
        this.pipeC = pipeB;
      } else if (pipeC.delayPs < pipeD.delayPs) {
        this.pipeC = pipeD;
        this.pipeD = pipeC;
      } else return;
    }
  }

  private beginEpoch(): void {
    const epochPs = Math.floor(this.nowPs);
    for (const pipe of this.pipes) pipe.rebase(epochPs - this.epochPs);
    this.epochPs = epochPs;
    this.sinceEpochPs = 0;
  }

  private refuse(timePs: number): never {
    throw new RangeError(`Cannot schedule an event at ${timePs} ps: the clock reads ${this.nowPs} ps.`);
  }
}
