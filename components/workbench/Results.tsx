import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { formatCount, formatTime } from '../../engine/core/format.ts';
import { CompilerLog } from '../c-compiler/CompilerLog.tsx';
import type { Bench } from './bench.ts';
import { Checks } from './Checks.tsx';
import { FaultNotice } from './FaultNotice.tsx';
import { Tabs } from './Tabs.tsx';
import { Output } from './terminal/Output.tsx';

function statusOf({ runner, outcome, compiler }: Bench): string {
  const activity = runner.activity.value;
  if (activity?.isCompiling) return compiler?.state.value.type === 'loading' ? 'Waiting…' : 'Compiling…';
  if (activity?.type === 'run') return 'Running…';
  if (activity) return `Checking scenario ${activity.index + 1} of ${activity.count}…`;
  if (runner.unfinished.value) return runner.unfinished.value.reason === 'stopped' ? 'Stopped' : 'Did not finish';
  const run = outcome.value?.run;
  if (!run) return '';
  return run.fault ? 'Did not finish' : `Finished at ${formatTime(run.endPs)}`;
}

/** Apart from the results, which are then not drawn again for each scenario. */
function Status({ bench }: { bench: Bench }): JSX.Element {
  return (
    <span class="lr-status" role="status">
      {statusOf(bench)}
    </span>
  );
}

function Trouble({ bench }: { bench: Bench }): JSX.Element | null {
  const unfinished = bench.runner.unfinished.value;
  if (!unfinished || unfinished.reason === 'stopped') return null;
  const culprit = unfinished.isCompiling ? 'compiler' : 'simulator';
  return (
    <div class="lr-fault" role="alert">
      <b>{unfinished.reason === 'failed' ? `The ${culprit} failed, not your code.` : 'Out of time.'}</b>{' '}
      <span class="lr-message">{unfinished.message}</span>
    </div>
  );
}

function Printed({ bench }: { bench: Bench }): JSX.Element {
  const outcome = bench.outcome.value;
  if (outcome?.output.length) return <Output output={outcome.output} />;
  if (bench.runner.isBusy.value) return <p class="lr-empty" />;
  if (!outcome && bench.isIncident) return <p class="lr-empty">Check to see what the grader’s workload prints.</p>;
  const printer = bench.language === 'c' ? 'printf' : 'console.log';
  if (!outcome) return <p class="lr-empty">Run the scenario to see what {printer} prints on each host.</p>;
  const unjudged = outcome.run && !outcome.run.fault && !bench.judged.value;
  return <p class="lr-empty">Nothing printed. {unjudged && 'The run finished; Check says whether it was right.'}</p>;
}

/** The verdict stays in view above it. With no failure, scrolls to the top. */
function scrollToFirstFailure(scroller: HTMLElement): void {
  scroller.scrollTo(0, 0);
  const verdict = scroller.querySelector('.lr-verdict')?.getBoundingClientRect();
  const failed = scroller.querySelector('.lr-scenario:has([data-state="failed"])')?.getBoundingClientRect();
  if (verdict && failed && scroller.firstElementChild?.matches('.lr-verdict')) {
    scroller.scrollTo(0, failed.top - verdict.bottom);
  }
}

interface Props {
  bench: Bench;
  onLine(line: number): void;
  onCheckShown(): void;
}

/** The checks and the output, with whatever ended the run. */
export function Results({ bench, onLine, onCheckShown }: Props): JSX.Element {
  const tab = bench.resultsTab.value;
  const checked = bench.runner.checked.value;
  const printed = bench.outcome.value?.output.length;
  const fault = bench.outcome.value?.run?.fault;
  const compiled = bench.runner.compiled.value;
  const complaints = compiled?.diagnostics.length;
  const scroller = useRef<HTMLElement>(null);
  const isBusy = bench.runner.isBusy.value;
  useLayoutEffect(() => scrollToFirstFailure(scroller.current as HTMLElement), [isBusy, tab]);
  const tabs = [
    {
      id: 'checks' as const,
      title: 'Checks',
      badge: checked ? `${checked.report.score}/${checked.report.maxScore}` : '',
    },
    { id: 'output' as const, title: 'Output', badge: printed ? formatCount(printed) : '' },
    ...(bench.compiler
      ? [{ id: 'compiler' as const, title: 'Compiler', badge: complaints ? formatCount(complaints) : '' }]
      : []),
  ];
  const aside = (
    <span class="lr-strip-note">
      {tab === 'output' && Boolean(printed) && (
        <span class="lr-keys">
          <kbd>Tab</kbd> leaves
        </span>
      )}
      {bench.stale.value && <span class="lr-stale">{bench.isIncident ? 'Transcript' : 'Code'} changed</span>}
      <Status bench={bench} />
    </span>
  );
  const select = (id: typeof tab): void => {
    bench.resultsTab.value = id;
  };
  return (
    <div class="lr-pane lr-results">
      <Tabs label="Results" tabs={tabs} selected={tab} onSelect={select} aside={aside}>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and may hold nothing else that takes the focus */}
        <section ref={scroller} class="lr-scroll" data-tab={tab} tabIndex={0} aria-label="Results">
          <Trouble bench={bench} />
          {tab === 'output' && fault && <FaultNotice fault={fault} onLine={onLine} />}
          {tab === 'output' && <Printed bench={bench} />}
          {tab === 'compiler' && (
            <CompilerLog log={compiled?.log} files={[bench.fileName]} onPlace={(_, line) => onLine(line)} />
          )}
          {tab === 'checks' && <Checks bench={bench} onLine={onLine} onShown={onCheckShown} />}
        </section>
      </Tabs>
    </div>
  );
}
