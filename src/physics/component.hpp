#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "expr/expr.hpp"
#include "physics/domain.hpp"
#include "physics/noise.hpp"
#include "physics/nonsmooth.hpp"

namespace galvo {

/// A pair of nodes.
struct Port {
  std::string_view nodes;  ///< The names of the two. See terminals.hpp.
  Domains fits = electrical;
  /// If set, the port is there only in a part that has one of these attributes.
  std::string_view needs;
};

/// A dimension, as powers of those of a part's ports, so that it follows their domains.
struct PortDimension {
  int across = 0;
  int through = 0;
  int time = 0;
  int second_across = 0;
  bool per_root_across = false;  ///< Whether it is also divided by the root of the across variable.
  int kelvin = 0;                ///< This and the next are the same in every domain.
  int metre = 0;

  [[nodiscard]] Dimension in(Domain first, Domain second) const;
};

namespace measures {
constexpr PortDimension pure{};
constexpr PortDimension across{.across = 1};
constexpr PortDimension through{.through = 1};
constexpr PortDimension across_integral{.across = 1, .time = 1};
constexpr PortDimension through_integral{.through = 1, .time = 1};
constexpr PortDimension capacity{.across = -1, .through = 1, .time = 1};
}  // namespace measures

enum class Role : std::uint8_t {
  Value,      ///< A coefficient, which may vary with time and with signals.
  Drive,      ///< What a source imposes: any expression in time and signals.
  Law,        ///< An expression in one of the part's own variables.
  Constant,   ///< An expression in parameters alone.
  Position,   ///< A constant that is the first node's displacement at the start.
  Speed,      ///< The same for its velocity.
  Condition,  ///< True or false, in time and signals.
  Body,       ///< The name of a body, whose place the part takes.
  Structure,  ///< Names or a word, which are read as the model is laid out.
  Notation,   ///< Text with a syntax of its own. See model/notation.hpp.
  // The coordinates that these read become the part's ports.
  Geometry,  ///< An expression in coordinates and time.
  Term,      ///< The same, and in their rates.
  Equation,  ///< Two such expressions, of which the difference is kept.
};

enum class Need : std::uint8_t {
  OneOf,      ///< Exactly one of the part's attributes with this need must be given.
  AtMostOne,  ///< The same, but none will do: these are the ways to give one initial value.
  AtLeastOne,
  Required,
  Optional,
  Internal,  ///< It comes from elsewhere in the netlist, and is never written.
};

/// The values that a constant may have.
enum class Bounds : std::uint8_t { Any, NotNegative, Positive, Fraction };

struct AttributeSpec {
  std::string_view name;
  Role role = Role::Value;
  PortDimension measure;
  std::string_view summary;
  Need need = Need::OneOf;
  Variable variable = Variable::Across;  ///< Of a law: its own variable...
  std::size_t port = 0;                  ///< ...and the port that has it.
  bool signed_value = false;             ///< Whether a negative `Value` is ordinary.
  Bounds range = Bounds::Any;
  double usual = 0;  ///< What a constant is if it is left out.
  /// Whether a law is also in the displacement of the last port, on which it then exerts a force.
  bool with_mover = false;
  /// Whether an internal value is the across variable of the part's second node.
  bool is_second_node = false;
};

/// A law of one port that has neither an energy nor a Rayleigh function, as when it depends on
/// another port but not the other way round. All the power that it takes counts as lost.
struct Transport {
  std::size_t port = 0;
  Expr flow;     ///< It adds to the port's through variable...
  Expr content;  ///< ...and so does the rate of this. Either may be zero.
};

/// A part's terms of the Lagrangian L = kinetic - potential + coupling, and what acts beside it.
/// An empty term is zero.
struct Energies {
  Expr kinetic;      ///< The co-energy T*, in rates.
  Expr potential;    ///< V, in displacements.
  Expr coupling;     ///< Terms linear in the rates, which pass power on and store none.
  Expr dissipation;  ///< Rayleigh's function D.
  /// Generalised forces Q, each on a displacement.
  std::vector<std::pair<Expr, Expr>> forces;
  std::vector<Transport> transports;
  /// An expression in displacements, or one that is linear in rates, that a multiplier holds at
  /// zero.
  Expr constraint;
  /// For an ideal part that has no energy to derive its law from: an expression that the through
  /// variable of its last port holds at zero.
  Expr relation;
  std::optional<LimitLaw> limit;
  std::optional<Hysteresis> hysteresis;
  /// Whether other parts complete its law, so that it is not the source or short that it looks
  /// like.
  bool incomplete = false;
  /// Whether `kinetic` is the energy itself, as a body's is even when its frame is moved.
  bool kinetic_is_energy = false;
  /// Whether its momentum is what it holds. If not, that is the integral of what has flowed in.
  bool momentum_is_content = true;
  /// Each gives the starting value of an expression in one of the part's variables.
  std::vector<std::pair<Expr, Expr>> initial;
  std::string_view remark;  ///< What the printed terms leave unsaid.
};

/// The variable that a formulation would have a law stated in. A law that cannot be inverted keeps
/// its own.
enum class Statement : std::uint8_t { Natural, Charge, Flux };

/// What a model is being solved for.
enum class Stage : std::uint8_t {
  Bias,        ///< The equations outside a run: each source has its `dc`, and nothing is held.
  HeldBias,    ///< The steady state of those, in which each `hold` acts.
  BiasGuess,   ///< The first guess at that, in which the guesses are held too.
  Start,       ///< The steady state that a run starts from.
  StartGuess,  ///< The first guess at that.
  Run,
};

[[nodiscard]] constexpr bool is_biased(Stage stage) { return stage < Stage::Start; }
[[nodiscard]] constexpr bool is_guess(Stage stage) {
  return stage == Stage::BiasGuess || stage == Stage::StartGuess;
}

/// What a component writes its energies in. Using a port's through variable, or the integral of
/// it, makes that a coordinate of the part's own.
class Symbols {
 public:
  Symbols() = default;
  Symbols(const Symbols&) = delete;
  Symbols& operator=(const Symbols&) = delete;
  virtual ~Symbols() = default;

  [[nodiscard]] virtual Expr variable(Variable which, std::size_t port) const = 0;
  [[nodiscard]] virtual std::size_t ports() const = 0;
  [[nodiscard]] virtual bool has(std::string_view attribute) const = 0;
  /// Zero if it is not given.
  [[nodiscard]] virtual Expr operator[](std::string_view attribute) const = 0;
  /// Whether it is safe to divide by the attribute: it is a constant, and not zero.
  [[nodiscard]] virtual bool invertible(std::string_view attribute) const = 0;
  /// Whether the attribute is given, and changes with time or with a signal.
  [[nodiscard]] virtual bool varies(std::string_view attribute) const = 0;
  [[nodiscard]] virtual Statement statement() const = 0;
  [[nodiscard]] virtual Stage stage() const { return Stage::Run; }
  /// Whether a law that stores nothing and has both forms should be stated in the through variable.
  [[nodiscard]] virtual bool prefers_through() const { return statement() == Statement::Charge; }
  /// `size` (exp(`to`) - exp(`from`)). A solver's goes straight on past `most`, which no real value
  /// reaches, so that it cannot overflow.
  [[nodiscard]] virtual Expr growth(Expr size, Expr from, Expr to, double most) const;
  /// The lesser of two values, where the law that uses it is smooth as they pass.
  [[nodiscard]] virtual Expr smooth_min(Expr a, Expr b) const {
    return select(apply(Op::Negative, a - b), a, b);
  }
  /// Whether a printed law must still have the numbers of the solved one, however small a term is.
  [[nodiscard]] virtual bool exact() const { return true; }
  /// A constant that is printed by name. A name that ends in '_' is completed by the part's.
  [[nodiscard]] virtual Expr named(std::string_view /*name*/, std::string_view /*unit*/,
                                   Expr value) const {
    return value;
  }
  /// The `value` of the part that a linking component names in place of `port`.
  [[nodiscard]] virtual Expr linked_value(std::size_t port) const = 0;

  [[nodiscard]] Expr voltage(std::size_t port = 0) const {
    return variable(Variable::Across, port);
  }
  [[nodiscard]] Expr current(std::size_t port = 0) const {
    return variable(Variable::Through, port);
  }
  [[nodiscard]] Expr flux(std::size_t port = 0) const {
    return variable(Variable::AcrossIntegral, port);
  }
  [[nodiscard]] Expr charge(std::size_t port = 0) const {
    return variable(Variable::ThroughIntegral, port);
  }
  [[nodiscard]] Expr velocity(std::size_t port = 0) const { return voltage(port); }
  [[nodiscard]] Expr force(std::size_t port = 0) const { return current(port); }
  [[nodiscard]] Expr displacement(std::size_t port = 0) const { return flux(port); }

  [[nodiscard]] Expr number(double value) const { return voltage().pool().constant(value); }
  [[nodiscard]] Expr value_or(std::string_view attribute, double usual, std::string_view name = {},
                              std::string_view unit = {}) const {
    if (has(attribute)) return (*this)[attribute];
    return name.empty() ? number(usual) : named(name, unit, number(usual));
  }
  /// The time derivative of an expression in displacements and time.
  [[nodiscard]] Expr rate(Expr place) const;

  /// Empty if it is not given.
  [[nodiscard]] Expr given(std::string_view attribute) const {
    return has(attribute) ? (*this)[attribute] : Expr();
  }
  /// A law at `argument`.
  [[nodiscard]] Expr law(std::string_view attribute, Expr argument) const;
  /// The integral of a law from 0 to `argument`: the energy that has the law as its slope.
  [[nodiscard]] Expr area(std::string_view attribute, Expr argument) const;
};

/// How a part's `nodes` are written.
enum class Wiring : std::uint8_t {
  Pairs,     ///< Two a port; a last node that is left out is ground.
  Driving,   ///< The same, but a lone node is the second: the source drives it.
  Grounded,  ///< One node; the other is the frame.
  Linking,   ///< No nodes: `inductors` names other parts, whose currents are its ports.
  Named,     ///< Its one node has its own name.
  Derived,   ///< No nodes: its ports are the coordinates that it reads.
};

/// What a part does, in no particular domain. With the domain's `effort_is_across`, the first seven
/// give its element in a bond graph.
enum class Behaviour : std::uint8_t {
  Loss,
  AcrossStore,   ///< The through variable fills it, as it does a capacitor or a mass.
  ThroughStore,  ///< The across variable does, as for an inductor or a spring.
  AcrossSource,
  ThroughSource,
  Transformer,
  Gyrator,
  VaryingThroughStore,  ///< Its value is a law in the displacement of a second port.
  VaryingAcrossStore,   ///< The same.
  Piezo,                ///< A gyrator with a store on each side.
  Junction,             ///< A loss by an exponential law, with a charge and a leak beside it.
  Transistor,           ///< Losses and charges on ports that share their terminals.
  CompliantStop,        ///< A store and a loss that act past a limit.
  Amplifier,
  Hold,       ///< It fixes a variable while any steady state is found.
  StartHold,  ///< It fixes a node while the steady state at the start of a run is found.
  Body,
  Load,
  Joint,  ///< It has no law of its own: it places a body, or adds constraints.
  Constraint,
  Energy,  ///< Terms of the Lagrangian that the user writes.
  Branch,  ///< A port that has no law but from such terms.
  Line,    ///< Waves travel between its two ports.
  Other,
};

/// How a part joins two points of a mechanism. Those before `Rod` have coordinates, and can hold a
/// body; of two that could, the earlier kind does.
enum class JointKind : std::uint8_t {
  Pin,
  Slider,
  Rolling,
  Ball,
  RollingOnPlane,
  Planar,
  Free,
  Rod,
  Cord,
  SpringDamper,
};

/// The symbol that a schematic draws for a part. Sources have their own.
enum class Glyph : std::uint8_t {
  Box,
  Resistor,
  Capacitor,
  VariableCapacitor,
  Inductor,
  Diode,
  Npn,
  Pnp,
  NJfet,
  PJfet,
  Nmos,
  Pmos,
  Switch,
  Crystal,
  Spring,
  CoilSpring,
  Damper,
  Inerter,
  Friction,
  Stop,
  Gyrator,
  Gear,
  Lever,
  Rack,
  Galvanometer,
  Motor,
  Restriction,
  CheckValve,
  Tank,
  Piston,
  Pump,
  Radiation,
  Gap,
  Magnet,
};

/// Everything about one tag. Validation, help and the equations all read this.
struct ComponentType {
  std::string_view tag;
  std::string_view summary;
  Behaviour behaviour = Behaviour::Other;
  Glyph glyph = Glyph::Box;
  std::vector<Port> ports;
  /// The nodes that `nodes` lists, in order. Empty if they are just those of the ports.
  std::string_view terminals;
  /// Whether the last of those, if it is left out, is the one before it, and not ground.
  bool ties_last_terminal = false;
  /// Nodes that an attribute of the same name gives, as in heat="case". See model/heat_ports.hpp.
  std::string_view side_terminals;
  Wiring wiring = Wiring::Pairs;
  std::vector<AttributeSpec> attributes;
  std::function<Energies(const Symbols&)> energies;
  /// If its law chooses between states: what to call it while none of the conditions of that choice
  /// holds, and while one does.
  std::vector<std::string_view> states;
  /// If set, all its sources of noise. Otherwise they follow from its Rayleigh function.
  std::function<std::vector<NoiseSource>(const Symbols&)> noise;
  std::optional<JointKind> joint;

  [[nodiscard]] bool is(Behaviour kind) const { return behaviour == kind; }
  [[nodiscard]] bool is_source() const {
    return is(Behaviour::AcrossSource) || is(Behaviour::ThroughSource);
  }
  /// Whether it has this behaviour in a domain whose nodes have no position: an across store is
  /// then a capacitor and not a mass.
  [[nodiscard]] bool is_in_circuit(Behaviour kind) const {
    return is(kind) && (ports.front().fits & mechanical) == 0;
  }
  /// Whether its energies count in the model's totals. Those of a thermal part are no energies.
  [[nodiscard]] bool has_power() const { return (ports.front().fits & power_domains) != 0; }
  /// Whether nonlinear laws of its own both store energy and lose it.
  [[nodiscard]] bool stores_and_loses() const {
    return is(Behaviour::Junction) || is(Behaviour::Transistor) || is(Behaviour::CompliantStop);
  }
  /// What an attribute is if it is left out.
  [[nodiscard]] double usual(std::string_view attribute) const;
  /// The attribute's place in `attributes`, or its size.
  [[nodiscard]] std::size_t find(std::string_view attribute) const;
};

/// In series with an `initial-voltage`, so that a source may hold the same node.
constexpr double hold_resistance = 1e-10;
constexpr double thermal_voltage = boltzmann * room_temperature / elementary_charge;

/// Every type, in the order of the reference page.
[[nodiscard]] std::span<const ComponentType> catalogue();

/// The tag of a transformer between these domains that says what they are, if there is one.
[[nodiscard]] std::string_view coupling_tag(Domain first, Domain second);

/// Null if there is no such tag.
[[nodiscard]] const ComponentType* find_component(std::string_view tag);

}  // namespace galvo
