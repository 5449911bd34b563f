import { GBPS, MS, NS, SECOND, US } from './time.ts';

type Scale = readonly [size: number, unit: string];

const TIME_SCALES: Scale[] = [
  [SECOND, 's'],
  [MS, 'ms'],
  [US, 'µs'],
  [NS, 'ns'],
];
const RATE_SCALES: Scale[] = [
  [1000 * GBPS, 'Tb/s'],
  [GBPS, 'Gb/s'],
  [1e6, 'Mb/s'],
  [1e3, 'kb/s'],
  [1, 'b/s'],
];

function scaled(value: number, scales: Scale[], digits: number): string {
  const rounded = Number(value.toPrecision(digits));
  const [size, unit] = scales.find(([size]) => Math.abs(rounded) >= size) ?? (scales.at(-1) as Scale);
  return `${Number((rounded / size).toPrecision(digits))} ${unit}`;
}

/** "2.316 µs" */
export function formatTime(timePs: number, digits = 4): string {
  return scaled(timePs, TIME_SCALES, digits);
}

/** "92.6 Gb/s" */
export function formatRate(rateBps: number, digits = 3): string {
  return scaled(rateBps, RATE_SCALES, digits);
}

/** "65,536", whatever the reader's locale: messages are part of a trace, and must not vary by machine. */
export function formatCount(count: number): string {
  if (count >= 0 && count < 1000) return String(count);
  return String(count).replace(/^-?\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ','));
}

/** "1 packet", "3 packets" */
export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** "0x1f" */
export function hex(value: number): string {
  return `0x${value.toString(16)}`;
}
