import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { withBase } from '../base-path.ts';
import type { Bench } from './bench.ts';
import { SHORTCUTS } from './shortcuts.ts';

const ACTIONS = {
  run: { title: 'Run', help: 'Run the chosen scenario', icon: 'M4 2.5v11l9-5.5z' },
  check: { title: 'Check', help: 'Run every check', icon: 'm6.2 13.2-4.7-4.7 1.6-1.6 3.1 3.1 6.7-6.7 1.6 1.6z' },
  stop: { title: 'Stop', help: 'Stop the run', icon: 'M3.5 3.5h9v9h-9z' },
};

interface ActionProps {
  name: keyof typeof ACTIONS;
  help?: string;
  idle?: boolean;
  onClick(): void;
}

export function Action({ name, help = ACTIONS[name].help, idle, onClick }: ActionProps): JSX.Element {
  const { title, icon } = ACTIONS[name];
  const [shown, spelled] = SHORTCUTS[name];
  return (
    <button
      type="button"
      class="lr-button"
      data-action={name}
      title={help}
      aria-keyshortcuts={spelled}
      aria-disabled={idle}
      onClick={onClick}
    >
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d={icon} />
      </svg>
      {title}
      <span aria-hidden="true">
        <kbd>{shown}</kbd>
      </span>
    </button>
  );
}

interface Props {
  bench: Bench;
  onEnded(): void;
  onVariant(variant: number): void;
}

const ANOTHER = 'another';

function SeedChoice({ bench }: Pick<Props, 'bench'>): JSX.Element {
  const choose = ({ currentTarget }: JSX.TargetedEvent<HTMLSelectElement>): void => {
    bench.seed.value = Number(currentTarget.value);
  };
  return (
    <label title="The seed picks the sizes, data and addresses">
      <span>Seed</span>
      <select value={bench.reference.seed} onChange={choose}>
        {bench.lab.references.map(({ seed }) => (
          <option key={seed} value={seed}>
            {seed}
          </option>
        ))}
      </select>
    </label>
  );
}

function VariantChoice({ bench, onVariant }: Omit<Props, 'onEnded'>): JSX.Element {
  const { assigned, review, lab, reference } = bench;
  const [isTyping, setTyping] = useState(false);
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => input.current?.focus(), [isTyping]);
  if (assigned || review) {
    return (
      <span class="lr-variant">
        Variant {reference.variant}
        {assigned && (
          <>
            , for student <a href={withBase('/progress/')}>{assigned.studentId}</a>
          </>
        )}
      </span>
    );
  }
  const choose = ({ currentTarget: { value } }: JSX.TargetedEvent<HTMLSelectElement | HTMLInputElement>): void => {
    setTyping(value === ANOTHER);
    if (/^\d{1,15}$/.test(value.trim())) onVariant(Number(value));
  };
  const offered = new Set([...lab.references.map(({ variant }) => variant), reference.variant]);
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: it holds one control or the other
    <label title="Each variant has a fault of its own">
      <span>Variant</span>
      {isTyping ? (
        <input ref={input} inputMode="numeric" size={5} onChange={choose} onBlur={() => setTyping(false)} />
      ) : (
        <select value={reference.variant} onChange={choose}>
          {[...offered].map((variant) => (
            <option key={variant} value={variant}>
              {variant}
            </option>
          ))}
          <option value={ANOTHER}>Other…</option>
        </select>
      )}
    </label>
  );
}

function ProgressBar({ bench }: Pick<Props, 'bench'>): JSX.Element | null {
  const activity = bench.runner.activity.value;
  return activity && <progress aria-label="Progress" max={activity.count} value={activity.index + 0.5} />;
}

export function RunBar({ bench, onEnded, onVariant }: Props): JSX.Element {
  const { info } = bench.lab;
  return (
    <div class="lr-run-bar">
      <div class="lr-run-actions">
        {!bench.isIncident && <Action name="run" onClick={() => bench.run().then(onEnded)} />}
        <Action name="check" onClick={() => bench.check().then(onEnded)} />
        <Action name="stop" idle={!bench.runner.isBusy.value} onClick={() => bench.runner.stop()} />
      </div>
      <div class="lr-run-choices">
        <label>
          <span>Scenario</span>
          <select value={bench.scenario.value} onChange={(change) => bench.selectScenario(change.currentTarget.value)}>
            {info.scenarios.map(({ id, title }) => (
              <option key={id} value={id}>
                {title}
              </option>
            ))}
          </select>
        </label>
        {bench.isIncident ? <VariantChoice bench={bench} onVariant={onVariant} /> : <SeedChoice bench={bench} />}
      </div>
      <ProgressBar bench={bench} />
    </div>
  );
}
