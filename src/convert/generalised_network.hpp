#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "symbolic/symbol_table.hpp"

namespace galvo::conversion {

using symbolic::Sym;

/// What a part does, in no particular domain.
enum class Law : std::uint8_t {
  Loss,          ///< Between the across and through variables.
  AcrossStore,   ///< Between the across variable and the integral of the through one.
  ThroughStore,  ///< The other way round.
  AcrossSource,
  ThroughSource,
  Valve,        ///< Lossless. The through variable goes only the way of `value`, which is 1 or -1.
  Transformer,  ///< across 1 = value * across 2
  Gyrator,      ///< across 2 = value * through 1
  Solenoid,     ///< A through store whose value is a law in the displacement of a second port. If
                ///< it is not `linear`, the value is its content, in the dummy and the `mover`.
  Plate,        ///< An across store of that kind.
  Line,         ///< `value` is across over through in a wave. Its `settings` are in line_laws.hpp.

  // These four have `settings` in place of a value.
  Friction,
  Stop,       ///< Its limits are on the integral `from`, since the start.
  Latch,      ///< A switch that keeps its state.
  Amplifier,  ///< An op-amp, whose input is turned round if `value` is -1.
  None,       ///< It can only be copied as it is.
};

/// Two nodes, and the symbols that stand for the variables between them.
struct Terminals {
  NodeId a = ground;
  NodeId b = ground;
  Domain domain{};
  Sym across;
  Sym through;
};

/// A source imposes `gain` times its value, which stays as the original has it. So do `dc`, `ac`
/// and `phase`, which are empty if they are not given.
struct Drive {
  Quantity input;           ///< What the value is.
  bool integrated = false;  ///< Whether it imposes the integral of its variable.
  Sym gain;
  Sym origin;  ///< If `integrated`: the value at which it moves nothing from where it starts.
  Sym dc;
  Sym ac;
  Sym phase;
};

struct Element {
  std::string name;
  PartId part = absent;  ///< That it stands for, or is a piece of. Absent for one that was added.
  std::string role;      ///< Set for a piece or an added one: what it is there for.
  Law law = Law::None;
  std::vector<Terminals> ports;

  /// A loss or a store gives the partner of the variable `from`: `value` times it if `linear`, or
  /// else `value` with it in place of the dummy.
  Sym value;
  Variable from = Variable::Across;
  bool linear = true;
  bool field = false;  ///< Whether it is a store whose value follows a displacement.
  /// The symbol for a store's charge, flux, momentum or stretch, or for the integral that a source
  /// has imposed since the start.
  Sym content;
  Sym energy;  ///< The symbol for what it stores.
  std::optional<std::pair<Variable, Sym>> start;
  Sym gap;  ///< The displacement of its last port at t = 0, while the nodes keep their positions.

  /// The original's attributes, which are written as long as nothing has changed the part.
  std::optional<std::vector<Sym>> original;
  Drive drive;                                             ///< Of a source.
  std::vector<std::pair<std::string_view, Sym>> settings;  ///< By the attributes of a bond graph.
  symbolic::Name shown;  ///< For a source that was added: its letter and subscript, if it has one.

  /// Empty if there is none.
  [[nodiscard]] Sym setting(std::string_view key) const;

  [[nodiscard]] bool is_source() const {
    return law == Law::AcrossSource || law == Law::ThroughSource;
  }
  [[nodiscard]] bool is_store() const {
    return law == Law::AcrossStore || law == Law::ThroughStore;
  }
  /// Whether its `content` is the integral of its through variable.
  [[nodiscard]] bool holds_charge() const {
    return law == Law::AcrossStore || law == Law::Plate || law == Law::ThroughSource;
  }
  /// Whether its `content` is a displacement.
  [[nodiscard]] bool holds_displacement() const {
    return (law == Law::ThroughStore || (law == Law::AcrossSource && drive.integrated)) &&
           has_position(ports[0].domain);
  }
  /// The variable that `from` gives, or that a source imposes.
  [[nodiscard]] Variable to() const;
};

/// A `signal`, or with a period a `sampled`.
struct NamedFormula {
  Sym symbol;
  Sym value;
  Sym period;
  Sym offset;
  Sym initial;
};

/// An integral of something else, which is split into terms only if the old one could be.
[[nodiscard]] Sym with_integrand(Sym old, Sym integrand);

/// One of an element's ports.
struct Place {
  std::size_t element = 0;
  std::size_t port = 0;
  friend auto operator<=>(const Place&, const Place&) = default;
};

/// A model as laws between nodes, which can be rescaled, dualised and rewired. Every formula is in
/// the symbols of the elements' ports.
class GeneralisedNetwork {
 public:
  explicit GeneralisedNetwork(symbolic::SymbolTable& names);

  [[nodiscard]] Terminals& at(Place place) { return elements[place.element].ports[place.port]; }
  [[nodiscard]] const Terminals& at(Place place) const {
    return elements[place.element].ports[place.port];
  }
  [[nodiscard]] std::vector<Place> places() const;

  /// The displacement from one node to another at t = 0.
  [[nodiscard]] Sym first_gap(NodeId a, NodeId b) const;

  NodeId add_node(const std::string& stem);
  [[nodiscard]] Terminals terminals(NodeId a, NodeId b, Domain domain) const;
  /// Gives the element its symbols, and a name of its own if it is not a part's. References to
  /// other elements do not outlast this.
  std::size_t add(Element element);
  [[nodiscard]] Sym signal_symbol() const;

  /// The symbols of ports and elements that any formula holds.
  [[nodiscard]] std::unordered_set<Sym, symbolic::Hash> signals_read();
  /// Changes every formula.
  void apply(const std::function<Sym(Sym)>& change);
  /// Replaces these symbols, and their rates, all at once.
  void restate(const symbolic::Values& values);

  [[noreturn]] void refuse(PartId part, const std::string& why, const std::string& help) const;
  void note(PartId part, std::string message, std::string help = {});

  symbolic::SymbolTable& symbol_table;
  symbolic::Algebra& algebra;
  const Network& network;
  std::vector<std::string> nodes;
  std::vector<Sym> positions;  ///< Of the original's nodes, at t = 0.
  std::vector<Element> elements;
  std::vector<NamedFormula> named;
  std::vector<Sym> probes;  ///< The original's, and then one for each witness.
  /// States of the original that the check compares too, in case the probes show too little.
  std::vector<std::pair<Signal, Quantity>> witnesses;
  std::array<Sym, 3> totals;  ///< The energy that is stored, dissipated and supplied.
  Sym stretch;                ///< Its time over the original's.
  Sym mover;                  ///< The second variable of a law that has two.
  std::vector<Diagnostic> diagnostics;

 private:
  /// The last number that made each stem a name of its own.
  std::map<std::string, int> node_counts_;
  std::map<std::string, int> part_counts_;
  std::set<std::string> added_names_;
};

/// The ways between nodes over some of a generalised network's ports, as they are wired now.
class Paths {
 public:
  Paths(const GeneralisedNetwork& generalised, const std::vector<Place>& over);

  /// The across variable from `a` to `b`, over the fewest ports. `across` gives each one's share.
  /// Empty if they do not join the two.
  [[nodiscard]] Sym operator()(NodeId a, NodeId b, const std::function<Sym(Place)>& across) const;

 private:
  const GeneralisedNetwork& generalised_;
  std::vector<std::vector<Place>> at_;  // each node
};

/// Takes out an element with one port, and joins its nodes if it is `shorted`. Whatever read it
/// reads what is left in its place.
void take_out(GeneralisedNetwork& generalised, std::size_t k, bool shorted);

/// Coupled coils, piezos, solenoids and plate capacitors are taken apart, unless this says not.
struct Treatment {
  Domains intact = 0;         ///< The parts that lie wholly in these keep their `original`...
  bool uncouple = false;      ///< ...but for coupled coils, if this is set.
  bool whole_fields = false;  ///< Solenoids and plate capacitors stay whole.
  bool valves = false;  ///< Whether the result may have ideal valves. If not, they become laws.
  /// Whether it is for a bond graph, which keeps a friction whole, and a valve that has no
  /// resistance.
  bool limits = false;
  bool amplifiers = true;  ///< Whether it may have op-amps. If not, they become controlled sources.
  bool in_states = false;  ///< Whether every signal must be a formula in states and sources.
};

/// @throws InputError naming a part that has no counterpart.
[[nodiscard]] GeneralisedNetwork generalise(symbolic::SymbolTable& symbol_table,
                                            const Treatment& how);

}  // namespace galvo::conversion
