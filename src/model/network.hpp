#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/limits.hpp"
#include "base/name_table.hpp"
#include "base/sources.hpp"
#include "expr/curve.hpp"
#include "expr/expr.hpp"
#include "galvo/ac.hpp"
#include "galvo/simulate.hpp"
#include "model/formulas.hpp"
#include "physics/component.hpp"

namespace galvo {

using NodeId = std::uint32_t;
using PartId = std::uint32_t;
constexpr NodeId ground = 0;
constexpr std::uint32_t absent = std::numeric_limits<std::uint32_t>::max();

/// Something that a probe or a part reads.
struct Signal {
  enum class Type : std::uint8_t {
    Across,           ///< Of nodes a and b.
    AcrossIntegral,   ///< Their displacement, or flux.
    Through,          ///< Of part a, at port b.
    ThroughIntegral,  ///< Its charge, or momentum.
    Linkage,          ///< Its flux linkage.
    Power,            ///< That part a absorbs: at port b, or at all if b is `absent`.
    Stored,           ///< In part a.
    Loss,             ///< The power that part a turns into heat.
    Point,            ///< Of body or joint a. See model/body_signals.hpp.
    Named,            ///< Entry a of `Network::named`.
    Previous,         ///< The same, just before a tick.
    TotalStored,
    TotalDissipated,
    TotalSupplied,
  };
  Type type = Type::Across;
  std::uint32_t a = 0;
  std::uint32_t b = 0;
};

/// What parts that differ only in their nodes, numbers and signals have in common. Equations are
/// derived once for each.
struct Signature {
  const ComponentType* type = nullptr;
  std::vector<PortUse> ports;
  /// For each attribute of the type: an expression in slots, inputs, `t` and the law's variable,
  /// or `absent`.
  std::vector<std::uint32_t> shapes;
  std::vector<bool> invertible;  ///< For each attribute, whether it is a constant other than zero.
  std::uint32_t numbers = 0;     ///< The last are the values of linked parts, one a port.
  std::uint32_t inputs = 0;
  friend auto operator<=>(const Signature&, const Signature&) = default;
};

/// Offsets into the network's arrays. A part's name has the same index as the part.
struct Part {
  std::uint32_t signature = 0;
  std::uint32_t terminals = 0;
  std::uint32_t numbers = 0;
  std::uint32_t inputs = 0;
  Location where = 0;
};

struct Probe {
  Column column;
  double scale = 1;              ///< The SI value of the column's unit.
  std::uint32_t expression = 0;  ///< Its inputs index the network's `signals`.
  Span where;
  double zero = 0;          ///< Of a temperature in °C: what `expression` has had taken off it.
  bool difference = false;  ///< Whether it is a difference of temperatures.
};

/// A `signal` or a `sampled`.
struct NamedSignal {
  std::string name;
  Span where;
  std::string unit;              ///< In SI; empty if it has none, or none is known.
  std::uint32_t expression = 0;  ///< As a probe's.
  /// Whether parts and probes have its expression in its place. They cannot if it is sampled, or
  /// reads itself through an integral or the like.
  bool written_out = true;
  double period = 0;  ///< 0 unless it is sampled.
  double offset = 0;
  double initial = 0;
  std::uint32_t depth = 0;  ///< At a tick, it is taken after each sampled one of a lower depth.

  [[nodiscard]] bool is_sampled() const { return period > 0; }
};

/// A parameter or a source that has no value.
struct Blank {
  std::string name;
  Span where;
  bool is_source = false;
};

struct TransientSettings {
  std::optional<double> stop;
  double from = 0;  ///< The time of the first row.
  std::size_t points = 1001;
  Start start = Start::Rest;
  Span where;
};

/// In the order of `AcColumn`.
inline constexpr std::array<std::string_view, 6> ac_column_names = {"mag", "db", "phase",
                                                                    "re",  "im", "delay"};

struct AcSettings {
  std::vector<double> frequencies;
  std::vector<AcColumn> columns = {AcColumn::Magnitude, AcColumn::Phase};
};

/// The temperatures of thermal noise, in K.
struct NoiseSettings {
  std::optional<double> ambient;
  std::map<PartId, double> parts;  ///< Those that have their own.
};

/// An axis of the netlist's own sweep.
struct Variation {
  std::string name;
  std::vector<double> values;
  bool steady = false;  ///< Whether it is only for the steady state.
  Span where;
};

/// What it takes to name a table that is smooth, or has two arguments, in another file.
struct TableElement {
  std::vector<std::pair<std::string, std::string>> attributes;  ///< The file's path is absolute.
  std::array<std::optional<Dimension>, 3> dimensions;  ///< Of its two arguments and its result.
};

class ElementCache;
struct Outline;
class GraphNames;
struct Mechanism;

struct Requests;

/// A flat model in SI: no subcircuits, parameters or units are left.
struct Network {
  Sources sources;
  std::vector<Diagnostic> diagnostics;
  std::string title;
  LoadOptions options;                      ///< That it was loaded with.
  std::shared_ptr<const GraphNames> graph;  ///< Null unless it was read from a bond graph.

  NameOrder order;  ///< Of all the names that the user gives.
  NameTable node_names;
  std::vector<Domain> domains;                   ///< Of each node; ground's means nothing.
  std::vector<NodeId> references;                ///< One node of each island, held at zero.
  std::unordered_map<NodeId, double> positions;  ///< Initial displacements that are given.

  std::unordered_map<NodeId, double> speeds;  ///< The initial velocities and voltages of nodes.
  std::vector<NodeId> coordinates;
  std::map<NodeId, Span> about;  ///< The nodes that stay at their `positions` in a steady state.

  NameTable part_names;
  std::vector<Part> parts;
  std::vector<Signature> signatures;
  std::vector<std::uint32_t> terminals;  ///< Two a port: its nodes, or a linked part and 0.
  std::vector<double> numbers;
  std::vector<std::uint32_t> inputs;  ///< Indices into `signals`.
  std::vector<Signal> signals;
  std::vector<NamedSignal> named;
  /// For a `branch` that is stated in its flux: the parts, and their ports, that carry its current.
  std::multimap<PartId, std::pair<PartId, std::uint32_t>> shares;
  std::vector<PartId> redundant;  ///< Constraints that the others imply at the start, in order.
  std::shared_ptr<const Mechanism> mechanism;  ///< Null if there is no body.
  Pool pool;
  Curves curves;
  std::map<std::string, TableElement, std::less<>> surfaces;  ///< By name.

  std::vector<Probe> probes;
  bool probes_are_default = false;
  TransientSettings transient;
  AcSettings ac;
  NoiseSettings noise;
  std::vector<Variation> variations;
  std::shared_ptr<Requests> requests;  ///< Its other analyses and its measures; null if none.
  std::vector<Blank> blanks;
  std::shared_ptr<Outline> outline;  ///< Null in a study, and past `limits::outlined_parts`.
  std::shared_ptr<const Formulas> formulas;  ///< Null if the model has more parts than this:
  std::size_t most_parts_in_symbols = limits::symbolic_parts;
  std::shared_ptr<ElementCache> derived;  ///< Set if it is one of many that differ only in numbers.

  [[nodiscard]] PartId part_count() const { return static_cast<PartId>(parts.size()); }
  [[nodiscard]] const Signature& signature(PartId part) const {
    return signatures[parts[part].signature];
  }
  [[nodiscard]] const ComponentType& type(PartId part) const { return *signature(part).type; }
  [[nodiscard]] std::pair<NodeId, NodeId> port(PartId part, std::size_t k) const {
    const std::size_t first = parts[part].terminals + 2 * k;
    return {terminals[first], terminals[first + 1]};
  }
  [[nodiscard]] std::span<const double> numbers_of(PartId part) const {
    return std::span(numbers).subspan(parts[part].numbers, signature(part).numbers);
  }
  [[nodiscard]] Span span(PartId part) const {
    return {parts[part].where, static_cast<std::uint32_t>(type(part).tag.size())};
  }
  [[nodiscard]] double position(NodeId node) const;

  /// Lists a signal, and gives what stands for it in a probe.
  [[nodiscard]] Expr read(Signal signal) {
    signals.push_back(signal);
    return pool.symbol(Kind::Input, static_cast<std::uint32_t>(signals.size() - 1));
  }

  /// The attribute's value, if it is given and constant.
  [[nodiscard]] std::optional<double> constant(PartId part, std::string_view attribute) const;
  /// The same, or else the usual value that its type declares.
  [[nodiscard]] double value(PartId part, std::string_view attribute) const;
  /// For messages: "capacitor 'C1'".
  [[nodiscard]] std::string describe(PartId part) const;
  /// For messages: "'V1' and 'V2'".
  [[nodiscard]] std::string list(const std::vector<PartId>& some) const;
};

}  // namespace galvo
