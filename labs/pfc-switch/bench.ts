import { type EventKind, NS, type Run, type TraceEvent } from 'linerate/lab';
import { formatCount } from '../../engine/core/format.ts';
import { type Process, spawn, until } from '../../engine/core/process.ts';
import type { Random } from '../../engine/core/random.ts';
import type { Simulation } from '../../engine/core/simulation.ts';
import { Account } from '../../engine/fabric/account.ts';
import { SharedBuffer } from '../../engine/fabric/buffer.ts';
import { type Control, loadControl, PLACE, type Settings } from './control.ts';
import type { Frame, Placement } from './given';

/** One call to the student. The counts are as the rules see them: before an arrival, and after a departure. */
export type Step = {
  event: 'arrival' | 'departure' | 'timer';
  inPort: number | null;
  outPort: number | null;
  priority: number | null;
  bytes: number | null;
  /** What counts against the frame's threshold. */
  heldBytes: number | null;
  /** Null for a lossy frame. */
  headroomBytes: number | null;
  thresholdBytes: number | null;
  freeBytes: number;
  placement: Placement | null;
  /** "pause 1/3, resume 2/3": the pauses that began and ended, by port and priority. */
  pfc: string | null;
};

export const STEP: EventKind<Step> = {
  name: 'switch.step',
  sentence({ event, inPort, outPort, priority, bytes, placement, pfc }): string {
    const frame = `A frame of ${formatCount(bytes ?? 0)} bytes at priority ${priority}, from port ${inPort} to port ${outPort},`;
    const what = { arrival: `${frame} arrives: ${placement}.`, departure: `${frame} leaves.`, timer: 'A timer fires.' };
    return pfc === null ? what[event] : `${what[event]} PFC: ${pfc}.`;
  },
};

export type PfcFields = { port: number; priority: number; quanta: number };
export type PfcEvent = TraceEvent<PfcFields>;

export const PFC_SENT: EventKind<PfcFields> = {
  name: 'switch.pfc',
  sentence: ({ port, priority, quanta }) =>
    `Port ${port} sends a PFC frame for priority ${priority}, with ${formatCount(quanta)} quanta.`,
};

const STEP_PS = 100 * NS;

export interface Script {
  /** Its thresholds have `alpha`. */
  isDynamic?: boolean;
  settings(random: Random): Settings;
  play(bench: Bench, random: Random): Process;
}

/** An open loop: frames come and go as a script says, whatever the student pauses. The books follow the student's answers. */
export class Bench {
  readonly settings: Settings;
  readonly buffer: SharedBuffer;
  private readonly sim: Simulation;
  private readonly control: Control;
  private readonly accounts = new Map<string, Account>();
  private waiting: Frame[] = [];
  private readonly paused = new Set<string>();
  private changes: string[] = [];
  private changeCause: number | null = null;

  constructor(run: Run, name: string, script: Script) {
    const random = run.sim.random(`script/${name}`);
    this.sim = run.sim;
    this.settings = script.settings(random);
    this.buffer = new SharedBuffer({ sharedBytes: this.settings.poolBytes, lossy: this.settings.lossyThreshold });
    this.control = loadControl(run, this.settings, {
      sendPfc: (port, priority, quanta) => this.notePfc(port, priority, quanta),
      afterTimer: () => this.changes.length > 0 && this.record('timer', null, null),
    });
    spawn(this.sim, script.play(this, random));
  }

  get freeBytes(): number {
    return this.buffer.sharedBytes - this.buffer.usedBytes;
  }

  account(port: number, priority: number): Account {
    const { losslessPriorities, losslessThreshold: threshold, resumeGapBytes, ports } = this.settings;
    const profile = { reservedBytes: 0, threshold, resumeGapBytes, headroomBytes: ports[port]?.headroomBytes ?? 0 };
    const key = `${port}/${priority}`;
    const account = this.accounts.get(key) ?? new Account(losslessPriorities.includes(priority) ? profile : null);
    this.accounts.set(key, account);
    return account;
  }

  *wait(forPs: number): Process {
    yield until(this.sim, this.sim.nowPs + forPs);
  }

  *arrive(frame: Frame): Process<Placement> {
    yield* this.wait(STEP_PS);
    const placement = this.control.onArrival(frame);
    this.record('arrival', frame, placement);
    this.buffer.admission = { place: () => placement };
    if (this.buffer.admit(this.account(frame.inPort, frame.priority), 0, frame.bytes)) this.waiting.push(frame);
    return placement;
  }

  /** Lets the oldest frames for a port leave. */
  *depart(outPort: number, count = Number.POSITIVE_INFINITY): Process {
    for (const frame of this.waiting.filter((each) => each.outPort === outPort).slice(0, count)) {
      yield* this.wait(STEP_PS);
      this.waiting = this.waiting.filter((each) => each !== frame);
      this.buffer.release(this.account(frame.inPort, frame.priority), frame.bytes);
      this.control.onDeparture(frame);
      this.record('departure', frame, null);
    }
  }

  private notePfc(port: number, priority: number, quanta: number): void {
    const key = `${port}/${priority}`;
    const event = this.sim.trace.emit(PFC_SENT, PLACE, this.control.cause(), { port, priority, quanta });
    if (quanta > 0 === this.paused.has(key)) return;
    if (quanta > 0) this.paused.add(key);
    else this.paused.delete(key);
    this.changes.push(`${quanta > 0 ? 'pause' : 'resume'} ${key}`);
    this.changeCause = event;
  }

  private books(frame: Frame | null): Pick<Step, 'heldBytes' | 'headroomBytes' | 'thresholdBytes'> {
    if (frame === null) return { heldBytes: null, headroomBytes: null, thresholdBytes: null };
    const { profile, bytes, headroomBytes } = this.account(frame.inPort, frame.priority);
    const thresholdBytes = this.buffer.limitBytes(profile?.threshold ?? this.buffer.lossy);
    if (profile !== null) return { heldBytes: bytes, headroomBytes, thresholdBytes };
    const queue = this.waiting.filter((each) => each.outPort === frame.outPort && each.priority === frame.priority);
    return { heldBytes: queue.reduce((sum, each) => sum + each.bytes, 0), headroomBytes: null, thresholdBytes };
  }

  private record(event: Step['event'], frame: Frame | null, placement: Placement | null): void {
    this.sim.trace.emit(STEP, PLACE, this.changeCause ?? this.control.cause(), {
      event,
      ...(frame ?? { inPort: null, outPort: null, priority: null, bytes: null }),
      ...this.books(frame),
      freeBytes: this.freeBytes,
      placement,
      pfc: this.changes.sort().join(', ') || null,
    });
    this.changes = [];
    this.changeCause = null;
  }
}
