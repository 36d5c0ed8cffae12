#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/sources.hpp"
#include "expr/expr.hpp"
#include "physics/domain.hpp"
#include "units/dimension.hpp"

namespace galvo {

struct PortUse {
  Domain domain{};
  bool linked = false;  ///< If so it has no nodes: it is the first port of another part.
  friend auto operator<=>(const PortUse&, const PortUse&) = default;
};

/// A network's expressions as they were written, before parameters became numbers. Each is the id
/// of a node in `pool`, whose inputs index the network's `signals`.
struct Formulas {
  /// What a `Kind::Parameter` symbol stands for. Numbers are symbols too, so that nothing is
  /// rounded: 1/3 and sqrt(2) stay as they are.
  struct Parameter {
    std::string name;  ///< Empty for a number.
    double value = 0;
    std::optional<Dimension> dimension;
    std::optional<std::uint32_t> definition;  ///< Not set for a number, for pi, or if it is blank.
    bool blank = false;
    std::uint32_t where = 0;
  };
  /// The call that made a curve, and its arguments other than the one that varies.
  struct Waveform {
    std::string name;
    std::vector<std::uint32_t> arguments;
  };
  struct Part {
    std::vector<std::optional<std::uint32_t>> attributes;
    /// A part with no nodes may have more ports here than it has once a zero has removed a term.
    std::vector<PortUse> ports;
    std::vector<std::uint32_t> terminals;
    std::vector<std::uint32_t> branches;  ///< Of such a part: the `branch` that each port reads.
  };

  /// A named signal. It reads others by their names, as every part that has nodes does here.
  struct Named {
    std::uint32_t value = 0;
    std::optional<std::uint32_t> period;
    std::optional<std::uint32_t> offset;
    std::optional<std::uint32_t> initial;
  };

  Pool pool;
  std::vector<Parameter> parameters;
  std::map<std::uint32_t, Waveform> waveforms;  ///< By curve.
  std::vector<Part> parts;
  std::vector<Named> named;
  std::vector<std::uint32_t> probes;
  /// What floor(), ceil() and round() were taken of, if that is constant, and where. Only their
  /// values are kept.
  std::vector<std::pair<std::uint32_t, Span>> rounded;
  std::map<std::uint32_t, std::uint32_t> about;  ///< The place that each of those nodes is given.

  /// `e`, of any pool, with each parameter replaced by its value.
  [[nodiscard]] Expr folded(Expr e) const;
};

}  // namespace galvo
