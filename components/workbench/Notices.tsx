/** What the workbench says above the editor. */
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { ENGINE_VERSION } from '../../engine/version.ts';
import type { RunFile } from '../../formats/run-file.ts';
import { withBase } from '../base-path.ts';
import type { Bench } from './bench.ts';
import { isReminderDue, putOffReminder } from './storage/backup.ts';
import type { SavedWork } from './storage/saved-work.ts';

const PROBLEMS = {
  full: 'This browser’s storage is full',
  unavailable: 'This browser’s storage is disabled or unavailable',
};

export function Button({ onClick, children }: { onClick(): void; children: ComponentChildren }): JSX.Element {
  return (
    <button type="button" class="lr-button" onClick={onClick}>
      {children}
    </button>
  );
}

interface StorageProps {
  work: SavedWork;
  noun: string;
  onDownload(): void;
  onHistory(): void;
}

export function StorageNotices({ work, noun, onDownload, onHistory }: StorageProps): JSX.Element {
  const { problem, conflict, otherRevision } = work;
  const seeBoth = (): void => {
    conflict.value = false;
    onHistory();
  };
  const dismiss = (): void => {
    otherRevision.value = null;
  };
  return (
    <>
      {problem.value && (
        <div class="lr-notice" role="alert">
          <span>
            <b>Your work is not being saved.</b> {PROBLEMS[problem.value]}. Download your {noun} before you leave.
          </span>
          <Button onClick={onDownload}>Download my {noun}</Button>
        </div>
      )}
      {conflict.value && (
        <div class="lr-notice" role="alert">
          <span>This lab was edited in two tabs at once. The later text is shown, and both are in the history.</span>
          <Button onClick={seeBoth}>See both</Button>
        </div>
      )}
      {otherRevision.value !== null && (
        <div class="lr-notice" role="status">
          <span>
            The starter or the checks have changed since you saved. Your {noun} is untouched; Reset loads the new
            starter.
          </span>
          <Button onClick={dismiss}>Dismiss</Button>
        </div>
      )}
    </>
  );
}

/** It looks at the clock when the lab opens and after each Run or Check, so it never appears under a typist's hands. */
export function BackupReminder({ bench, work }: { bench: Bench; work: SavedWork }): JSX.Element | null {
  const [isDue, setDue] = useState(false);
  const isBusy = bench.runner.isBusy.value;
  const isStarter = work.status.value === 'starter';
  useEffect(() => setDue(!isStarter && isReminderDue(work.key, work.source.peek())), [isBusy, isStarter]);
  const putOff = (): void => {
    putOffReminder(work.key);
    setDue(false);
  };
  if (!isDue || work.problem.value) return null;
  return (
    <div class="lr-notice" data-calm="true" role="status">
      <span>
        This work is only in this browser, which may clear it. <a href={withBase('/progress/')}>Export a backup</a>.
      </span>
      <Button onClick={putOff}>Tomorrow</Button>
    </div>
  );
}

function comparison(bench: Bench, run: RunFile): { isAmiss: boolean; text: string } {
  const checked = bench.runner.checked.value;
  if (!checked) return { isAmiss: false, text: '' };
  if (checked.source !== run.source) return { isAmiss: false, text: 'These results are of your edited copy.' };
  const { score, runs } = checked.report;
  const isSameTrace = runs.every(({ id, traceDigest }) => run.traceDigests[id] === traceDigest);
  const hasMoreChecks = Object.keys(run.reference.measures).length > bench.lab.info.checks.length;
  if (isSameTrace && hasMoreChecks)
    return {
      isAmiss: false,
      text: 'The replay has the same trace, but lacks the private checks that the score counts.',
    };
  if (isSameTrace && score === run.score) return { isAmiss: false, text: 'The replay has the same score and trace.' };
  const isSameRelease = run.labRevision === bench.lab.info.revision && run.engineVersion === ENGINE_VERSION;
  const cause = isSameRelease ? 'the file, the lab or the release has changed' : 'this site is of another release';
  return { isAmiss: true, text: `The replay differs from that run: ${cause}.` };
}

export function ReviewNotice({ bench, run, onClose }: { bench: Bench; run: RunFile; onClose(): void }): JSX.Element {
  const { isAmiss, text } = comparison(bench, run);
  return (
    <div class="lr-notice" data-calm={isAmiss ? undefined : 'true'} role="status">
      <span>
        <b>
          The run of <bdi>{run.student.slice(0, 80)}</bdi>, which scored {run.score} / {run.maxScore}.
        </b>{' '}
        {text} Nothing here is saved.
      </span>
      <Button onClick={onClose}>Back to my work</Button>
    </div>
  );
}
