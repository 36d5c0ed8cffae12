import { Component, type ComponentChildren } from "preact";

const sameFields = <Props extends object>(a: Props, b: Props) =>
  (Object.keys(a) as (keyof Props)[]).every((key) => a[key] === b[key]);

/** A component that is drawn again only if its props change, so it must read no signal.
 * That of preact/compat would alter the events of every input. */
export function memo<Props extends object>(
  draw: (props: Props) => ComponentChildren,
  same: (a: Props, b: Props) => boolean = sameFields,
) {
  return class extends Component<Props> {
    override shouldComponentUpdate(next: Props) {
      return !same(this.props, next);
    }
    render() {
      return draw(this.props);
    }
  };
}
