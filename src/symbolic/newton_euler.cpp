#include "symbolic/newton_euler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.hpp"
#include "model/body_signals.hpp"
#include "model/mechanism.hpp"
#include "symbolic/calculus.hpp"
#include "symbolic/simplify.hpp"
#include "symbolic/trial_motion.hpp"

namespace galvo::symbolic {
namespace {

/// The work that tidying one formula may take. A longer one is left as it is made.
constexpr std::size_t tidying_effort = 100'000;
/// The two sides of an identity agree to this share of their terms.
constexpr double agreement = 1e-8;

using Three = std::array<Sym, 3>;

Three each_of(const std::function<Sym(std::size_t)>& entry) {
  return {entry(0), entry(1), entry(2)};
}
Three plus(const Three& a, const Three& b, int sign = 1) {
  return each_of([&](std::size_t k) { return a[k] + sign * b[k]; });
}
Sym inner(const Three& a, const Three& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
Three outer(const Three& a, const Three& b) {
  return each_of([&](std::size_t k) {
    return a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3];
  });
}
Three rates_of(const Three& a) {
  return each_of([&](std::size_t k) { return rate(a[k]); });
}

Sym tidied(Sym e) {
  return shortest({e, e.algebra().attempt(tidying_effort, [&] { return tidy(e); }).value_or(e)});
}

/// A force in the frame's axes, and a moment in those of a body's balance.
struct Pull {
  PartId part = absent;
  Three force;
  Three moment;
};

struct Cut {
  const FreeBody* of = nullptr;
  bool own_axes = false;
  Three centre;
  Three held_at;
  std::array<Three, 3> axes;  // of its balance of moments
  Three spin;
  Pull inertial;
  std::vector<Pull> applied;
  Pull held;     // by what carries it, about `held_at`, in the symbols of the reactions
  Pull holding;  // the values of those
  std::vector<const Cut*> carried;

  [[nodiscard]] Three to_own(const Three& v) const {
    return each_of([&](std::size_t k) { return tidied(inner(axes[k], v)); });
  }
  [[nodiscard]] Three to_frame(const Three& v) const {
    return each_of([&](std::size_t k) { return inner({axes[0][k], axes[1][k], axes[2][k]}, v); });
  }
  /// The moment about its centre of a force at `place`.
  [[nodiscard]] Three moment_of(const Three& force, const Three& place) const {
    return outer(to_own(plus(place, centre, -1)), to_own(force));
  }
};

class Balancer {
 public:
  Balancer(SymbolTable& symbol_table, const Lagrangian& model, const std::vector<Sym>& values)
      : symbol_table_(symbol_table),
        network_(symbol_table.network()),
        algebra_(*model.algebra),
        model_(model),
        anywhere_(model, network_),
        moving_(model, network_) {
    const std::vector<std::uint32_t> ids = free_body_formulas(network_);
    for (std::size_t k = 0; k < ids.size(); ++k) values_[ids[k]] = values[k];
    moving_.obey_equations();
  }

  NewtonEuler run(const Accelerations& accelerations, Values eliminated) {
    eliminated_ = std::move(eliminated);
    for (const FreeBody& body : network_.mechanism->free_bodies) cuts_[body.part] = cut(body);
    for (auto& [part, each] : cuts_) {
      if (each.of->parent != absent) cuts_.at(each.of->parent).carried.push_back(&each);
    }
    for (auto& [part, each] : cuts_) find_reaction(each);
    for (const auto& [part, each] : cuts_) result_.bodies.push_back(balances(each));
    Values solved = eliminated_;
    solved.insert(accelerations.solved.begin(), accelerations.solved.end());
    for (NewtonEuler::Reaction& each : result_.reactions)
      each.solved = without_accelerations(each.value, solved);
    for (const Sym z : model_.coordinates) project(z);
    check_projections();
    result_.has_euler_parameters = !anywhere_.euler_parameters.empty();
    return std::move(result_);
  }

 private:
  Three read(const FreeBody::Ids& ids) const {
    return each_of([&](std::size_t k) { return tidied(values_.at(ids[k])); });
  }

  Cut cut(const FreeBody& body) const {
    Cut found{.of = &body,
              .own_axes = network_.mechanism->body(body.part)->spatial,
              .centre = read(body.centre),
              .held_at = read(body.held_at),
              .spin = read(body.own_spin)};
    const std::array own = {read(body.axes[0]), read(body.axes[1]), read(body.axes[2])};
    found.axes = own;
    const Three momentum = read(body.own_angular_momentum);
    Three turning = plus(rates_of(momentum), outer(found.spin, momentum));
    if (!found.own_axes) {
      turning = found.to_frame(turning);
      for (std::size_t i = 0; i < 3; ++i)
        found.axes[i] =
            each_of([&](std::size_t k) { return k == i ? algebra_.one : algebra_.zero; });
    }
    const Three acceleration = rates_of(rates_of(found.centre));
    found.inertial = {body.part, each_of([&](std::size_t k) {
                        return values_.at(body.mass) * tidied(acceleration[k]);
                      }),
                      each_of([&](std::size_t k) { return tidied(turning[k]); })};
    for (const FreeBody::Action& action : body.actions)
      found.applied.push_back({action.part, read(action.force), found.to_own(read(action.moment))});
    return found;
  }

  /// What a body that it carries puts on `body`, from that one's `held` or `holding`.
  static Pull back_on(const Cut& body, const Cut& other, const Pull& pull) {
    const Three moment =
        plus(body.moment_of(pull.force, other.held_at), body.to_own(other.to_frame(pull.moment)));
    return {absent, each_of([&](std::size_t k) { return -pull.force[k]; }),
            each_of([&](std::size_t k) { return -moment[k]; })};
  }

  /// From the outermost bodies inwards, each reaction is what its body's balance leaves over.
  void find_reaction(Cut& body) {
    if (body.held.force[0]) return;
    Pull left = body.inertial;
    std::vector<Pull> others = body.applied;
    for (const Cut* other : body.carried) {
      find_reaction(cuts_.at(other->of->part));
      others.push_back(back_on(body, *other, other->holding));
    }
    for (const Pull& each : others)
      left = {absent, plus(left.force, each.force, -1), plus(left.moment, each.moment, -1)};
    left.moment = plus(left.moment, body.moment_of(left.force, body.held_at), -1);
    body.holding = left;
    body.held.force = each_of([&](std::size_t k) { return name_reaction(body, k, false); });
    body.held.moment = each_of([&](std::size_t k) { return name_reaction(body, k, true); });
  }

  /// One that is zero in every motion, as the moment of a free pin is, gets no name.
  Sym name_reaction(Cut& body, std::size_t axis, bool is_moment) {
    Sym& value = (is_moment ? body.holding.moment : body.holding.force)[axis];
    if (moving_.is_zero(substitute(value, eliminated_))) return value = algebra_.zero;
    value = tidied(value);
    const FreeBody& of = *body.of;
    const std::string holder(network_.part_names[of.joint == absent ? of.part : of.joint]);
    const bool own = is_moment && body.own_axes;
    const std::string seen = own ? "," + std::string(network_.part_names[of.part]) : "";
    const std::string where = fmt::format("{} {}{}", is_moment ? "moment about" : "force along",
                                          own ? "the body's own " : "", axes[axis]);
    const Sym symbol = symbol_table_.add(
        {.nature = Nature::Multiplier,
         .name = {fmt::format("{}{}({}{})", is_moment ? 't' : 'f', axes[axis], holder, seen),
                  is_moment ? "N" : "R", fmt::format("{},{}", holder, axes[axis])},
         .unit = is_moment ? "N*m" : "N",
         .meaning = of.joint == absent
                        ? fmt::format("the {} of what holds {}", where, network_.describe(of.part))
                        : fmt::format("the {} that {} passes to its 'to'", where,
                                      network_.describe(of.joint))});
    const int sign = of.reversed ? -1 : 1;
    result_.reactions.push_back({symbol, sign * value, {}});
    return sign * symbol;
  }

  NewtonEuler::Body balances(const Cut& body) const {
    std::vector<Pull> all = body.applied;
    all.push_back({absent, body.held.force,
                   plus(body.held.moment, body.moment_of(body.held.force, body.held_at))});
    for (const Cut* other : body.carried) all.push_back(back_on(body, *other, other->held));
    NewtonEuler::Body result{body.of->part, body.own_axes, {}};
    for (const auto side : {&Pull::force, &Pull::moment}) {
      for (std::size_t axis = 0; axis < 3; ++axis) {
        Sym sum = algebra_.zero;
        for (const Pull& each : all) sum += (each.*side)[axis];
        if (const Sym left = (body.inertial.*side)[axis]; !left.is(0) || !sum.is(0))
          result.balances.push_back({axis, side == &Pull::moment, left, tidied(sum)});
      }
    }
    return result;
  }

  Sym without_accelerations(Sym value, const Values& solved) const {
    constexpr std::size_t longest = 80;  // names and numbers, which fill about two lines
    const Sym result =
        algebra_.attempt(tidying_effort, [&] { return tidied(substitute(value, solved)); })
            .value_or(value);
    return result == value || result->size > longest ? Sym() : result;
  }

  /// The virtual work of a pull on a body, for a unit change of `z`.
  static Sym work_of(const Cut& body, const Pull& pull, Sym z) {
    return inner(pull.force, each_of([&](std::size_t k) { return partial(body.centre[k], z); })) +
           inner(pull.moment, each_of([&](std::size_t k) {
                   return partial(body.spin[k], z.at_order(rate_order));
                 }));
  }

  /// The part that a body's balance lists it as.
  [[nodiscard]] PartId listed_as(PartId part) const {
    for (const Mechanism::Joint& joint : network_.mechanism->joints) {
      if (std::ranges::count(joint.constraints, part) > 0) return joint.part;
    }
    return part;
  }

  /// The reactions do no work but that of the parts which act on the coordinate itself.
  void project(Sym z) {
    Sym inertial = algebra_.zero;
    Sym applied = algebra_.zero;
    std::map<PartId, Sym> direct;
    const auto add_direct = [&](PartId part, Sym work) {
      direct.try_emplace(part, algebra_.zero).first->second += work;
    };
    for (const auto& [part, body] : cuts_) {
      inertial += work_of(body, body.inertial, z);
      for (const Pull& each : body.applied) {
        const Sym work = work_of(body, each, z);
        applied += work;
        if (each.part == absent || !network_.type(each.part).is(Behaviour::Body))
          add_direct(each.part, -work);
      }
    }
    for (const Contribution& part : model_.parts) {
      if (part.place.empty() && part.acts_on(z))
        add_direct(listed_as(part.part), -part.equation(z));
    }
    for (const auto& [part, work] : direct)
      applied += anywhere_.is_zero(work) ? algebra_.zero : work;
    sides_[z] = {inertial, applied};
    if (std::ranges::count(model_.nodes, z) > 0 && !(inertial.is(0) && applied.is(0)))
      result_.projections.push_back({z, neat(inertial), neat(applied)});
  }

  /// For Euler parameters e, the two may differ by a multiple of e, which their multiplier takes
  /// up.
  void check_projections() const {
    std::unordered_map<Sym, double, Hash> misses;
    double size = 0;
    for (const auto& [z, sides] : sides_) {
      const double lagrange = anywhere_(model_.equation(z));
      misses[z] = anywhere_(sides.first) - anywhere_(sides.second) - lagrange;
      size += std::abs(anywhere_(sides.first)) + std::abs(lagrange);
    }
    for (const std::vector<Sym>& parameters : anywhere_.euler_parameters) {
      double along = 0;
      for (const Sym z : parameters) along += misses[z] * anywhere_(z);
      for (const Sym z : parameters) misses[z] -= along * anywhere_(z);
    }
    for (const auto& [z, miss] : misses) {
      if (!(std::abs(miss) > agreement * size)) continue;
      throw InputError(
          "the bodies' balances do not give Lagrange's equation for " + quote(z.symbol().name.code),
          "a body's place may read a signal; write it in coordinates and t");
    }
  }

  SymbolTable& symbol_table_;
  const Network& network_;
  Algebra& algebra_;
  const Lagrangian& model_;
  TrialMotion anywhere_;
  TrialMotion moving_;  // at which the equations of motion hold
  std::map<std::uint32_t, Sym> values_;
  Values eliminated_;
  std::map<PartId, Cut> cuts_;
  std::unordered_map<Sym, std::pair<Sym, Sym>, Hash> sides_;
  NewtonEuler result_;
};

}  // namespace

std::vector<std::uint32_t> free_body_formulas(const Network& network) {
  if (!network.mechanism || network.mechanism->free_bodies.empty()) {
    throw InputError(
        "a Newton-Euler view needs bodies that move, and forces that say which body they act on",
        "add a <body>; among joints, put a body 'on' the one that carries it, and do not let it "
        "read that one's place");
  }
  std::vector<std::uint32_t> all;
  const auto add = [&](std::initializer_list<FreeBody::Ids> vectors) {
    for (const FreeBody::Ids& ids : vectors) all.insert(all.end(), ids.begin(), ids.end());
  };
  for (const FreeBody& body : network.mechanism->free_bodies) {
    all.push_back(body.mass);
    add({body.held_at, body.centre, body.axes[0], body.axes[1], body.axes[2], body.own_spin,
         body.own_angular_momentum});
    for (const FreeBody::Action& action : body.actions) add({action.force, action.moment});
  }
  return all;
}

NewtonEuler newton_euler(SymbolTable& symbol_table, const Lagrangian& model,
                         const std::vector<Sym>& values, const Accelerations& accelerations,
                         const std::vector<std::pair<Sym, Sym>>& eliminated) {
  return Balancer(symbol_table, model, values)
      .run(accelerations, {eliminated.begin(), eliminated.end()});
}

}  // namespace galvo::symbolic
