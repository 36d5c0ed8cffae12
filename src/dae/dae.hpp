#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "dae/assumptions.hpp"
#include "dae/memory.hpp"
#include "dae/noise_terms.hpp"
#include "dae/sparse_map.hpp"
#include "dae/steady_terms.hpp"
#include "expr/curve.hpp"
#include "galvo/diagnostic.hpp"
#include "physics/domain.hpp"
#include "physics/nonsmooth.hpp"

namespace galvo {

/// What an unknown stands for.
struct Unknown {
  enum class Of : std::uint8_t { Nothing, Node, Part, Probe };
  enum class Role : std::uint8_t {
    Variable,   ///< `variable` of `domain`.
    Rate,       ///< The rate of something that a part or a probe reads.
    Integral,   ///< The integral of such a thing.
    Condition,  ///< The argument of a switch.
    Reaction,   ///< The multiplier of a constraint.
    Helper,
  };
  Of of = Of::Nothing;
  Role role = Role::Helper;
  Domain domain{};
  Variable variable = Variable::Across;
  std::uint32_t subject = 0;
  bool watched_only =
      false;  ///< It only repeats others, or their rates, so it needs no error test.

  /// Unknowns of one kind have the same unit. 0 is no kind.
  [[nodiscard]] std::size_t kind() const {
    return role == Role::Variable ? kind_of(domain, variable) : 0;
  }
  [[nodiscard]] static std::size_t kind_of(Domain in, Variable which) {
    return 1 + 4 * static_cast<std::size_t>(in) + static_cast<std::size_t>(which);
  }
  static constexpr std::size_t kinds = 1 + 4 * domain_table.size();
};

/// A curve that the solver holds to one straight piece between events. The piece is in three
/// modes: the value is `level + slope * (argument - anchor)`.
struct Switch {
  Curve curve;
  std::uint32_t mode = 0;
  std::uint32_t argument = 0;  ///< An unknown, or 0 for the time since the last restart.
  /// Whether an argument that rests on a breakpoint belongs to the piece before. Time rests at t =
  /// 0 while the sources are held.
  bool strict = false;
  std::optional<std::uint32_t> part;  ///< If it is where a waveform passes a level: whose level.
  bool strict_below_zero = false;     ///< The same as `strict`, but only for a negative argument.
};

/// A `Hysteresis`. Its mode is 1 from when one unknown rises above zero until the other does.
struct Relay {
  std::uint32_t mode = 0;
  std::uint32_t set = 0;
  std::uint32_t reset = 0;
};

/// A `LimitLaw`, with an unknown for each quantity that decides its state.
struct Complementarity {
  /// Its modes, from `mode` on. The first two are 1 or 0. The third is the speed at which a contact
  /// that is being struck must part, with the sign of the impact.
  enum Mode : std::uint8_t { AtLower, AtUpper, Rebound, Modes };

  LimitKind kind = LimitKind::Contact;
  std::uint32_t mode = 0;
  Combination row;  ///< Of its equation, which is also its through variable.
  std::uint32_t push = 0;
  /// How far it is beyond its lower limit, and beyond its upper; 0 where there is none.
  std::array<std::uint32_t, 2> excess{};
  std::uint32_t speed = 0;  ///< Of a contact.
  double restitution = 0;

  /// -1 at the lower limit, 1 at the upper, and 0 between them.
  [[nodiscard]] int state(const double* modes) const {
    return static_cast<int>(modes[mode + AtUpper] - modes[mode + AtLower]);
  }
};

/// Puts the unknowns of a DAE into the words of the model that it came from.
class Labels {
 public:
  Labels() = default;
  Labels(const Labels&) = delete;
  Labels& operator=(const Labels&) = delete;
  virtual ~Labels() = default;

  /// The node, part or probe that has the unknown: "inductor 'L1'".
  [[nodiscard]] virtual std::string owner(const Unknown& unknown) const = 0;
  /// A variable of that: "the current of inductor 'L1'".
  [[nodiscard]] virtual std::string variable(const Unknown& unknown) const;
  /// A message that points at that.
  [[nodiscard]] virtual Diagnostic about(const Unknown& unknown, Severity severity,
                                         std::string message, std::string help) const = 0;
};

/// The first modes, which only probes read. A run keeps them up to date.
namespace total {
constexpr std::uint32_t stored = 0;
constexpr std::uint32_t loss_rate = 1;
constexpr std::uint32_t supply_rate = 2;
constexpr std::uint32_t dissipated = 3;
constexpr std::uint32_t supplied = 4;
constexpr std::uint32_t count = 5;

/// `energy` is what `Dae::energy` gives.
inline void publish(std::span<double> modes, std::span<const double> energy, double lost,
                    double given) {
  for (const auto k : {stored, loss_rate, supply_rate}) modes[k] = energy[k + 1];
  modes[dissipated] = lost;
  modes[supplied] = given;
}
}  // namespace total

/// The variable that a part stores energy in.
struct Store {
  std::uint32_t part = 0;
  Combination variable;
  double initial = 0;

  Domain domain{};
  Variable quantity = Variable::Across;
  std::uint32_t port = 0;
};

/// E y' + f(y, t) = 0 with a constant E, and what is read from its solution. Row k is the equation
/// that belongs to unknown k.
struct Dae {
  std::shared_ptr<const Labels> labels;
  std::vector<Unknown> unknowns;
  bool for_run = false;  ///< Whether its sources have their waveforms, and not their bias.
  bool passive = false;  ///< Whether its parts show that no motion can grow.
  bool posed = false;    ///< Whether it has bodies, constraints or energies in coordinates.
  std::size_t first_watched = 0;  ///< The unknowns from here on are there only for the probes.
  SparseMap equations;
  /// For each row that is the rate of a constraint, the constraint itself. Whatever it lacks at a
  /// restart is made up by an impulse.
  SparseMap invariants;
  std::vector<std::uint32_t> linkage;  ///< The rows of `invariants` that are `constraint` parts.
  /// The constraints that are left out because the others imply them, at the rows of their
  /// multipliers.
  SparseMap redundant_constraints;
  struct Constraint {
    std::uint32_t row = 0;  ///< Which is also its multiplier.
    /// If some are redundant: a mode that is 1 while this one is held and was not at the start, or
    /// the other way round.
    std::uint32_t mode = 0;
    bool starts_held = true;
    bool is_cord = false;  ///< If so, its multiplier is a tension, which cannot be negative.
  };
  std::vector<Constraint> constraints;  ///< Of a mechanism.
  SparseMap constraint_rates;           ///< Of each of those, whether or not it is held.
  /// Three Euler angles, each of which is its share of a node's displacement. The first and last
  /// axes line up where the middle angle and `offset` make a multiple of pi.
  struct Gimbal {
    Unknown body;
    std::array<std::uint32_t, 3> nodes;
    std::array<std::uint32_t, 3> speeds;  ///< The unknowns of the nodes.
    std::uint32_t middle;                 ///< That of the middle one's displacement.
    std::array<double, 3> shares;
    double offset;
  };
  std::vector<Gimbal> gimbals;
  Assumptions assumptions;
  std::vector<Switch> waveforms;  ///< Of time, so that their events are known ahead.
  std::vector<Switch> switches;   ///< Of unknowns.
  std::vector<Relay> relays;
  std::vector<Complementarity> limits;
  std::vector<Sampler> samplers;  ///< By their depths.
  SparseMap sampling;             ///< The value that each would take, at its `row`.
  std::vector<Delay> delays;
  std::vector<Transfer> transfers;
  /// The unknowns that samplers and delays read, which must be accurate at all times.
  std::vector<std::uint32_t> remembered;
  /// The rows, which are also the currents, of resistances that may be switched to zero.
  std::vector<Combination> switched_resistances;
  /// For each source that a caller may set: a mode that is 1 once it has, before one for the value.
  std::map<std::uint32_t, std::uint32_t> settable;
  /// The first part or probe that makes the equations nonlinear, or their Jacobian change between
  /// events.
  std::optional<std::pair<Unknown::Of, std::uint32_t>> first_nonlinear;
  std::size_t modes = total::count;

  std::vector<double> start;
  /// If not empty, modes in which each relay and limit is as it is at `start`.
  std::vector<double> start_modes;
  /// Where the stores' initial values conflict: their charges and momenta, less those at `start`.
  std::vector<Load> start_impulses;
  double start_surplus = 0;   ///< The same for their energy.
  std::vector<Store> stores;  ///< Empty if the model is large, unless they were asked for.

  SparseMap probes;  ///< Row k + 1 is probe k, in SI.
  /// If it was asked for, or a probe needs it: rows 1 to 3 are the first three totals.
  SparseMap energy;
  bool has_energy = false;
  bool probes_read_totals = false;
  NoiseTerms noise;  ///< Empty unless it was asked for.

  std::uint32_t input = 0;  ///< The unknown that is added to the chosen source, if there is one.
  /// Displacements between two nodes.
  struct Gap {
    std::uint32_t unknown;
    std::uint32_t a;
    std::uint32_t b;
  };
  std::vector<Gap> gaps;
  SteadyTerms steady;

  [[nodiscard]] std::size_t size() const { return unknowns.size(); }
  /// Whether it has events that depend on more than time.
  [[nodiscard]] bool has_conditions() const {
    return !switches.empty() || !relays.empty() || !limits.empty();
  }
  /// For messages: "the current of inductor 'L1'".
  [[nodiscard]] std::string describe(std::size_t unknown) const;
  /// A message that points at whatever has the unknown.
  [[nodiscard]] Diagnostic about(std::size_t unknown, Severity severity, std::string message,
                                 std::string help = {}) const;
};

}  // namespace galvo
