import type { ComponentChildren, JSX } from 'preact';
import { plural } from '../../engine/core/format.ts';
import type { LabInfo } from '../../grader/lab-package.ts';
import type { CheckResult, Fault, Report } from '../../grader/report.ts';
import type { Bench } from './bench.ts';
import { FaultNotice } from './FaultNotice.tsx';
import { Message } from './Message.tsx';

interface Props {
  bench: Bench;
  onLine(line: number): void;
  onShown(): void;
}

const ADVICE = {
  code: {
    stale: 'The code has changed since. Check again.',
    failed: 'Select one to see its event and your line.',
    passed: 'This is practice: marks come from running your code again with other seeds.',
  },
  incident: {
    stale: 'The transcript has changed since. Check again.',
    failed: 'Carry on in the terminal, or Reset to meet the same fault afresh.',
    passed: 'Another variant has another fault.',
  },
};

interface VerdictProps {
  bench: Bench;
  report: Report;
  variant: number;
  stale: boolean;
}

function adviceFor({ isIncident, assigned, review }: Bench): typeof ADVICE.code {
  const advice = ADVICE[isIncident ? 'incident' : 'code'];
  if (review) return { ...advice, failed: 'Select one to see its event.', passed: '' };
  if (!assigned) return advice;
  return { ...advice, passed: 'This is practice: marks come from running your transcript again with other workloads.' };
}

function Verdict({ report, variant, stale, bench }: VerdictProps): JSX.Element {
  const advice = adviceFor(bench);
  const allPassed = bench.review ? 'All checks passed' : 'All public checks passed';
  const failed = report.checks.filter((check) => !check.passed).length;
  return (
    <div class="lr-verdict" data-passed={failed === 0} data-stale={stale} aria-live="polite">
      <b class="lr-score">
        {report.score} / {report.maxScore}
      </b>
      <p>
        <b>{failed === 0 ? allPassed : `${failed} of ${plural(report.checks.length, 'check')} failed`}</b> with{' '}
        {bench.isIncident ? `variant ${variant}` : `seed ${report.seed}`}.{' '}
        {stale && <span class="lr-stale">{advice.stale}</span>}
        {!stale && (failed > 0 ? advice.failed : advice.passed)}
      </p>
    </div>
  );
}

/** A scenario's fault is shown once, above its checks. */
function ownMessage({ message }: CheckResult, fault: Fault | null): string {
  return fault ? message.replace(fault.message, '').replace('\n\n', '\n').trim() : message;
}

function Result({ bench, check, fault, onShown }: Props & { check: CheckResult; fault: Fault | null }): JSX.Element {
  const selected = bench.selectedCheck.value === check;
  const busy = bench.runner.isBusy.value;
  const state = check.passed ? 'passed' : 'failed';
  const message = ownMessage(check, fault);
  const select = (): void => {
    if (busy) return;
    bench.selectCheck(check);
    onShown();
  };
  return (
    <button
      type="button"
      class="lr-check"
      data-state={state}
      aria-current={selected}
      aria-disabled={busy}
      onClick={select}
    >
      <span class="lr-check-mark" role="img" aria-label={state} />
      <span>{check.title}</span>
      <span class="lr-check-points">
        {check.score} / {check.maxScore}
      </span>
      {(selected || !check.passed) && message && <Message text={message} />}
    </button>
  );
}

function Scenario({ title, children }: { title: string; children: ComponentChildren }): JSX.Element {
  return (
    <div class="lr-scenario">
      <p class="lr-scenario-title">{title}</p>
      {children}
    </div>
  );
}

function Unchecked({ info }: { info: LabInfo }): JSX.Element {
  return (
    <>
      {info.scenarios.map(({ id, title }) => (
        <Scenario key={id} title={title}>
          {info.checks
            .filter((check) => check.scenario === id)
            .map((check) => (
              <div key={check.name} class="lr-check">
                <span class="lr-check-mark" />
                <span>{check.title}</span>
                <span class="lr-check-points">{plural(check.points, 'point')}</span>
              </div>
            ))}
        </Scenario>
      ))}
    </>
  );
}

/** The lab's checks by scenario, with their points, and after a Check their results. */
export function Checks(props: Props): JSX.Element {
  const { bench, onLine } = props;
  const checked = bench.runner.checked.value;
  if (!checked) return <Unchecked info={bench.lab.info} />;
  const { report, source, variant } = checked;
  // The lines are those of the source that was checked, which a later Run has taken off show.
  const showLine = (scenario: string, line: number): void => {
    bench.showChecked(scenario);
    onLine(line);
  };
  return (
    <>
      <Verdict bench={bench} report={report} variant={variant} stale={source !== bench.work.source.value} />
      {report.runs.map(({ id, title, fault }, index) => {
        const repeated = fault !== null && fault.message === report.runs[index - 1]?.fault?.message;
        return (
          <Scenario key={id} title={repeated ? `${title}: ended in the same way` : title}>
            {fault && !repeated && <FaultNotice fault={fault} onLine={(line) => showLine(id, line)} />}
            {report.checks
              .filter((check) => check.scenario === id)
              .map((check) => (
                <Result key={check.name} {...props} check={check} fault={fault} />
              ))}
          </Scenario>
        );
      })}
    </>
  );
}
