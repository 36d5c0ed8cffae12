// A slider changes a number in the text, so the file and every command agree with what is shown.

import { isolateHistory } from "@codemirror/commands";
import { batch, computed, signal } from "@preact/signals";
import { Button } from "../Button";
import { memo } from "../canvas/memo";
import { sliding } from "../model/live";
import { parsed } from "../state";
import { editor } from "../text/editor";
import { numeralsOf, type Numeral } from "../text/numbers";
import { openPane } from "./layout";

const numerals = computed(() => numeralsOf(parsed.value));

/** The attributes whose sliders the user has turned on or off. */
const asked = signal(new Map<string, boolean>());
/** More would be a list to search, and not a panel of controls. */
const mostUsual = 24;

const sliders = computed(() => {
  const usual = new Set(numerals.value.filter((each) => each.usual).slice(0, mostUsual));
  return numerals.value.filter((each) => asked.value.get(each.owner) ?? usual.has(each));
});

/** A slider runs from a tenth of this value to ten times it; about zero, from -1 to 1. */
const middles = new Map<string, number>();
const steps = 100;

export function forgetSliders() {
  middles.clear();
  asked.value = new Map();
}

const positionOf = (value: number, middle: number) => steps * (middle === 0 ? value : Math.log10(value / middle));

function middleOf({ key: own, value, unit, suffix }: Numeral) {
  const key = `${own} ${suffix}${unit}`;
  const known = middles.get(key);
  // A value that has been typed may be out of the slider's range.
  if (known === undefined || !(Math.abs(positionOf(value, known)) <= steps + 0.5)) middles.set(key, value);
  return middles.get(key)!;
}

function written(position: number, middle: number, whole: boolean) {
  const exact = middle === 0 ? position / steps : middle * 10 ** (position / steps);
  const value = whole ? Math.round(exact) || Math.sign(exact) : position === 0 ? middle : Number(exact.toPrecision(3));
  return value !== 0 && (Math.abs(value) < 1e-3 || Math.abs(value) >= 1e6)
    ? value.toExponential().replace("+", "")
    : String(value);
}

/** One drag is one step of the history, which always joins what is composed to the step before. */
function slide(key: string, position: number) {
  const own = numerals.value.find((each) => each.key === key);
  if (!own) return;
  const changes = { from: own.from, to: own.to, insert: written(position, middleOf(own), own.whole) + own.suffix };
  const how = sliding.value ? { userEvent: "input.type.compose" } : { annotations: isolateHistory.of("before") };
  batch(() => {
    sliding.value = true;
    editor.dispatch({ changes, ...how });
  });
}

const release = () => (sliding.value = false);

interface SliderProps {
  id: string;
  part: string;
  label: string;
  shown: string;
  position: number;
}

const Slider = memo(({ id, part, label, shown, position }: SliderProps) => (
  <label class="slider" data-part={part}>
    <span title={label}>{label}</span>
    <input
      type="range"
      min={-steps}
      max={steps}
      value={position}
      aria-valuetext={shown}
      aria-label={label}
      onInput={(event) => slide(id, event.currentTarget.valueAsNumber)}
      onChange={release}
      onPointerUp={release}
      onBlur={release}
    />
    <output title={shown}>{shown}</output>
  </label>
));

export function Sliders() {
  const { text, root, kind } = parsed.value;
  if (!root && kind !== "deck") return <p class="empty">The sliders are back once the text is mended.</p>;
  if (sliders.value.length === 0) return <p class="empty">Each value that is a number gets a slider here.</p>;
  return (
    <div class="sliders">
      {sliders.value.map((each) => (
        <Slider
          key={each.key}
          id={each.key}
          part={each.part}
          label={each.label}
          shown={`${text.slice(each.from, each.to)} ${each.unit}`}
          position={Math.round(positionOf(each.value, middleOf(each)))}
        />
      ))}
    </div>
  );
}

/** Gives each number in an attribute, or on a card, a slider. */
export function SliderToggle({ owner }: { owner: string }) {
  const own = numerals.value.filter((each) => each.owner === owner);
  const on = own.every((each) => sliders.value.includes(each));
  const toggle = () => {
    asked.value = new Map(asked.value).set(owner, !on);
    if (!on) openPane("sliders");
  };
  return own.length > 0 ? (
    <Button icon="slider" tip={own.length > 1 ? "A slider for each number" : "Slider"} pressed={on} onClick={toggle} />
  ) : null;
}
