// The plain controls.

import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";

/** Each is a path in a square of 24. */
const icons = {
  logo: "M3 18a9 9 0 0 1 18 0zM12 18l3-5",
  select: "M6 3l12 9-6 1-3 6z",
  wire: "M3 18h9V6h9M3 16v4M21 4v4",
  ground: "M12 4v8M5 12h14M8 16h8M11 20h2",
  probe: "M3 12h4l3-7 4 14 3-7h4",
  minus: "M6 12h12",
  plus: "M6 12h12M12 6v12",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  rotate: "M19 12a7 7 0 1 1-3-5.7M17 2v5h-5",
  flip: "M12 3v18M8 7l-5 5 5 5zM16 7l5 5-5 5z",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  delete: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  undo: "M8 5l-4 4 4 4M4 9h10a5 5 0 0 1 0 10h-3",
  redo: "M16 5l4 4-4 4M20 9H10a5 5 0 0 0 0 10h3",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  close: "M6 6l12 12M18 6L6 18",
  slider: "M3 12h6M15 12h6M12 9a3 3 0 1 0 0 6 3 3 0 0 0 0-6",
  theme: "M20 14A8 8 0 1 1 10 4a7 7 0 0 0 10 10",
  help: "M8 9a4 4 0 1 1 6 3.5c-1.5 .8-2 1.5-2 3M12 19.5v.1",
  enlarge: "M14 4h6v6M20 4l-7 7M10 20H4v-6M4 20l7-7",
};

interface ButtonProps {
  icon?: keyof typeof icons;
  /** It is also the name of a button that has no words. */
  tip?: string;
  pressed?: boolean;
  disabled?: boolean;
  primary?: boolean;
  onClick: () => void;
  children?: ComponentChildren;
}

export function Button({ icon, tip, pressed, disabled, primary, onClick, children }: ButtonProps) {
  return (
    <button
      type="button"
      class={primary ? "button primary" : "button"}
      title={tip}
      aria-label={children ? undefined : tip}
      aria-pressed={pressed}
      disabled={disabled}
      onClick={onClick}
    >
      {icon && (
        <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
          <path d={icons[icon]} />
        </svg>
      )}
      {children}
    </button>
  );
}

interface FieldProps {
  label: string;
  value: string;
  tip?: string;
  placeholder?: string;
  list?: string;
  onCommit: (value: string) => void;
}

/** What is typed counts once it is entered or left. Until then, nothing else changes it. */
export function Field({ label, value, tip, placeholder, list, onCommit }: FieldProps) {
  const input = useRef<HTMLInputElement>(null);
  const latest = useRef(value);
  useLayoutEffect(() => void (input.current!.value = latest.current = value), [value]);
  const commit = ({ currentTarget: own }: { currentTarget: HTMLInputElement }) => {
    const typed = own.value.trim();
    if (typed === latest.current) return;
    own.value = latest.current;
    onCommit(typed);
  };
  const onKey = (event: KeyboardEvent & { currentTarget: HTMLInputElement }) => {
    if (event.key === "Escape") event.currentTarget.value = latest.current;
    if (event.key === "Enter") commit(event);
  };
  return (
    <label class="field" title={tip}>
      <span>{label}</span>
      <input
        ref={input}
        placeholder={placeholder}
        list={list}
        spellcheck={false}
        autocapitalize="off"
        autocomplete="off"
        onChange={commit}
        onKeyDown={onKey}
      />
    </label>
  );
}

export function Dialog({
  title,
  onClose,
  children,
}: {
  title: string;
  onClose: () => void;
  children: ComponentChildren;
}) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current!.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose}>
      <header>
        <h2>{title}</h2>
        <Button icon="close" tip="Close" onClick={() => dialog.current!.close()} />
      </header>
      {children}
    </dialog>
  );
}
