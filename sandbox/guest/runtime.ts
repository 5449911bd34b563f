/** The guest's end of the marshaller: JSON, with `{$: tag}` objects for what JSON cannot hold. */
import { installGlobals, stack } from './globals.ts';
import { inspect, typeNames } from './inspect.ts';
import type { Exports, GuestLink, HostLink } from './links.ts';
import { installMeter } from './meter.ts';

interface Tagged {
  $: string;
  id: number;
  text: string;
  fields: object;
  entries: [string, unknown][];
}

interface Reply {
  value?: unknown;
  ticket?: number;
  error?: string;
}

const { parse, stringify } = JSON;
// Where cycles are counted, a Map, an iterator and a string's methods have prices, which marshalling must not run up.
const { apply } = Reflect;
const { includes } = String.prototype;
const handles: Record<number, object> = Object.create(null);
const handleIds = new WeakMap<object, number>();
const resolvers: Record<number, (value: unknown) => void> = Object.create(null);
let host: HostLink;

function tag(_key: string, value: unknown): unknown {
  if (typeof value === 'number') return Number.isFinite(value) ? value : { $: 'number', text: String(value) };
  if (typeof value === 'bigint') return { $: 'bigint', text: String(value) };
  if (typeof value === 'function') return { $: 'other', text: 'a function' };
  if (value === undefined) return { $: 'undefined' };
  if (typeof value !== 'object' || value === null) return value;
  if (handleIds.has(value)) return { $: 'handle', id: handleIds.get(value) };
  if (value instanceof Promise) return { $: 'other', text: 'a Promise (is an `await` missing?)' };
  if (value instanceof Uint8Array) return { $: 'bytes', id: host.putBytes(value.slice().buffer) };
  if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer || value instanceof Map || value instanceof Set) {
    return { $: 'other', text: `an object of type ${value.constructor.name}` };
  }
  return '$' in value ? { $: 'object', entries: Object.entries(value) } : value;
}

/** A replacer costs twice what the rest of `stringify` does, and most values have no need of it. */
function encode(value: unknown): string {
  if (value === undefined) return '{"$":"undefined"}';
  return needsNoTag(value) ? stringify(value) : stringify(value, tag);
}

function encodeArguments(args: unknown[]): string {
  for (let at = 0; at < args.length; at++) if (!needsNoTag(args[at])) return stringify(args, tag);
  return stringify(args);
}

function needsNoTag(value: unknown): boolean {
  if (typeof value === 'number') return value - value === 0;
  return typeof value === 'string' || typeof value === 'boolean' || value === null;
}

function handleFor({ id, text, fields }: Tagged): object | undefined {
  if (!(id in handles)) {
    handles[id] = Object.freeze(fields);
    handleIds.set(fields, id);
    typeNames.set(fields, text);
  }
  return handles[id];
}

function stubFor({ id }: Tagged): (...args: unknown[]) => unknown {
  return (...args) => {
    const { value, ticket, error } = decode(host.call(id, encodeArguments(args), stack())) as Reply;
    if (error !== undefined) throw new Error(error);
    if (ticket === undefined) return value;
    return new Promise((resolve) => {
      resolvers[ticket] = resolve;
    });
  };
}

function untag(_key: string, value: Tagged): unknown {
  if (typeof value !== 'object' || value === null || !Object.hasOwn(value, '$')) return value;
  if (value.$ === 'bytes') return new Uint8Array(host.takeBytes(value.id));
  if (value.$ === 'handle') return handleFor(value);
  if (value.$ === 'function') return stubFor(value);
  if (value.$ === 'bigint') return BigInt(value.text);
  if (value.$ === 'number') return Number(value.text);
  return value.$ === 'object' ? Object.fromEntries(value.entries) : undefined;
}

function decode(json: string): unknown {
  return apply(includes, json, ['"$"']) ? parse(json, untag) : parse(json);
}

function report(thrown: unknown): void {
  if (thrown instanceof Error) host.threw(true, `${thrown.name}: ${thrown.message}`, String(thrown.stack));
  else host.threw(false, inspect(thrown, 1), '');
}

function finish(value: unknown): void {
  host.returned(encode(value));
}

function invoke(exports: Exports, name: string, args: string, wait: boolean): void {
  const result = apply(exports[name] as Exports[string], exports, decode(args) as unknown[]);
  if (wait) Promise.resolve(result).then(finish).catch(report);
  else finish(result);
}

function settle(ticket: number, value: string): void {
  resolvers[ticket]?.(decode(value));
  delete resolvers[ticket];
}

function offer(global: string, value: string): void {
  Reflect.set(globalThis, global, decode(value));
}

export function start(link: HostLink): GuestLink {
  host = link;
  installGlobals(link);
  installMeter(link);
  return { offer, invoke, settle, report, stack };
}
