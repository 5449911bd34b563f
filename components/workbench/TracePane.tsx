import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { formatCount } from '../../engine/core/format.ts';
import type { CursorProps } from '../views/cursor.ts';
import { EventList } from '../views/EventList.tsx';
import { Ladder } from '../views/Ladder.tsx';
import { Pipeline } from '../views/Pipeline.tsx';
import { Plots } from '../views/Plots.tsx';
import { Queues } from '../views/Queues.tsx';
import { TimeCursor } from '../views/TimeCursor.tsx';
import { TraceDiffView } from '../views/TraceDiffView.tsx';
import { WireStrip } from '../views/WireStrip.tsx';
import type { Bench, TraceTab } from './bench.ts';
import { DetailPane, type DetailTab } from './DetailPane.tsx';
import { Split } from './Split.tsx';
import { Tabs } from './Tabs.tsx';

const TITLES: Record<TraceTab, string> = {
  ladder: 'Ladder',
  queues: 'Queues',
  plots: 'Plots',
  pipeline: 'Pipeline',
  diff: 'Diff',
  events: 'Events',
};
const PROMISES: Record<TraceTab, string> = {
  ladder: 'Run your code to see each packet cross the wire, beside the calls that caused it.',
  queues: 'Run your code to watch QPs change state, and queues fill and drain.',
  plots: 'Run your code to see rates and queues change over time.',
  pipeline: 'Run your code to follow a packet or a task through the DPU.',
  diff: 'Check your code to see its trace beside the expected one.',
  events: 'Run your code to list everything that happened, in simulated time.',
};

const WITHHELD =
  'The simulator’s own account would give the fault away. File a diagnosis, then Check: it appears if you are right.';

function Diff({ bench, ...view }: CursorProps & { bench: Bench }): JSX.Element {
  const checks = bench.diffs.value;
  const selected = checks.find((check) => check === bench.selectedCheck.value);
  const check = selected ?? checks.find(({ passed }) => !passed) ?? checks[0];
  if (!check?.diff) {
    const compared = bench.lab.info.checks.some(
      ({ kind, scenario }) => kind === 'trace' && scenario === bench.scenario.value,
    );
    const text = compared && !bench.judged.value ? PROMISES.diff : 'No trace was compared in this scenario.';
    return <p class="lr-empty">{text}</p>;
  }
  return (
    <>
      <p class="lr-diff-title">{check.title}</p>
      <TraceDiffView {...view} diff={check.diff} />
    </>
  );
}

function View({ bench, ...view }: CursorProps & { bench: Bench }): JSX.Element {
  const tab = bench.traceTab.value;
  const run = bench.outcome.value?.run;
  if (bench.isIncident && !run?.events.length && !bench.runner.isBusy.value) return <p class="lr-empty">{WITHHELD}</p>;
  if (!run) return <p class="lr-empty">{bench.runner.isBusy.value ? 'Running…' : PROMISES[tab]}</p>;
  if (tab === 'diff') return <Diff bench={bench} {...view} />;
  if (tab === 'plots') {
    return run.plots ? <Plots {...view} plots={run.plots} /> : <p class="lr-empty">This scenario has no plots.</p>;
  }
  if (run.events.length === 0) return <p class="lr-empty">This run ended before anything happened.</p>;
  if (tab === 'ladder') {
    return (
      <>
        <Ladder {...view} hosts={run.hosts} />
        <WireStrip {...view} />
      </>
    );
  }
  if (tab === 'pipeline') return <Pipeline {...view} />;
  if (tab === 'queues') return <Queues {...view} hosts={run.hosts} />;
  return <EventList {...view} />;
}

/** The views of the chosen scenario's run, and the selected event, on one time cursor. */
export function TracePane({ bench, onLine }: { bench: Bench; onLine(line: number): void }): JSX.Element {
  const { views, checks } = bench.lab.info;
  const ids: TraceTab[] = [
    ...views,
    'events',
    ...(checks.some(({ kind }) => kind === 'trace') ? ['diff' as const] : []),
  ];
  const [detail, setDetail] = useState<DetailTab>('causes');
  const outcome = bench.outcome.value;
  const run = outcome?.run;
  const showsBytes = detail === 'bytes' && Boolean(run?.capture?.eventIds.length);
  const events = run?.events ?? [];
  const cursor = Math.min(bench.cursor.value, events.length - 1);
  const view: CursorProps = { events, cursor, onCursor: (position) => bench.moveCursor(position) };
  const select = (id: TraceTab): void => {
    bench.traceTab.value = id;
  };
  const aside = bench.stale.value && (
    <span class="lr-strip-note">
      <span class="lr-stale">{bench.isIncident ? 'Transcript' : 'Code'} changed</span>
    </span>
  );
  return (
    <Split
      name={showsBytes ? 'bytes' : 'trace'}
      label="Height of the views"
      direction="column"
      percent={showsBytes ? 42 : 70}
    >
      <div class="lr-pane lr-trace" data-empty={events.length === 0}>
        <Tabs
          label="Views"
          tabs={ids.map((id) => ({ id, title: TITLES[id] }))}
          selected={bench.traceTab.value}
          onSelect={select}
          aside={aside}
        >
          <View bench={bench} {...view} />
        </Tabs>
        {run && run.eventsOmitted > 0 && (
          <p class="lr-notice">
            The recording is full: {formatCount(run.eventsOmitted)} later events were checked but are not shown.
          </p>
        )}
        {events.length > 0 && <TimeCursor {...view} />}
      </div>
      <div class="lr-pane lr-inspector" data-empty={!run}>
        <DetailPane
          {...view}
          capture={run?.capture}
          name={`${bench.lab.info.id}-${run?.id}-${outcome?.seed}.pcap`}
          sourceOf={bench.isIncident ? undefined : () => outcome?.source}
          tab={detail}
          onTab={setDetail}
          onOrigin={({ line }) => onLine(line)}
        />
        {run && (
          <p class="lr-digest" title="Equal digests mean equal traces, here and on the command line">
            {run.id} · seed {outcome.seed} · trace <code>{run.traceDigest}</code>
          </p>
        )}
      </div>
    </Split>
  );
}
