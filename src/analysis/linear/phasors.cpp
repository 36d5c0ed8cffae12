#include "analysis/linear/phasors.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/text.hpp"
#include "expr/rewrite.hpp"
#include "solver/linear/poles.hpp"
#include "solver/linear/small_signal.hpp"
#include "units/units.hpp"

namespace galvo {
namespace {

struct Fraction {
  Expr top;
  Expr bottom;
};

bool is_fixed(Expr e) { return !e.has(uses(Kind::Input, Kind::Time)); }

/// The form of one probe's formula, in any pool whose inputs index the network's signals.
class ProbeForm {
 public:
  ProbeForm(const Network& network, const Probe& probe, Expr formula)
      : network_(network), probe_(probe) {
    // Each mention of a signal is a symbol of its own until here.
    std::map<std::tuple<Signal::Type, std::uint32_t, std::uint32_t>, Expr> known;
    formula_ = substitute(formula, uses(Kind::Input), [&](Expr input) {
      const auto [type, a, b] = network.signals[input.index()];
      return known.try_emplace({type, a, b}, input).first->second;
    });
  }

  [[nodiscard]] std::optional<Fraction> ratio() const { return ratio_in(formula_); }

  /// Why it has no phasor, if it has none.
  [[nodiscard]] std::optional<Diagnostic> fault() const {
    const auto sides = ratio();
    const auto algebra = [&](Expr e) { return !is_geometry(e); };
    for (const Expr e : nodes_of(
             sides ? std::vector{sides->top, sides->bottom} : std::vector{formula_}, algebra)) {
      if (is_geometry(e) || e.has(uses(Kind::Frequency))) continue;
      if (is_energy(e) || (is_product(e) && is_in(si::watt))) {
        return about(
            "is a power or an energy, which is not linear in the signals and has no phasor",
            "probe its factors, such as v(R) and i(R); for amplitudes V and I, the mean "
            "power is (re(V) * re(I) + im(V) * im(I)) / 2");
      }
      if (e.op() == Op::Mul && is_mixed(e) && !is_pose(e[0]) && !is_pose(e[1])) {
        return about("is a product of signals, which is not linear and has no phasor",
                     "probe each factor; for small changes in the product about its bias, make it "
                     "the value of a source on a node of its own, and probe that");
      }
      if (e.op() == Op::Div && is_mixed(e)) {
        return about("divides one signal by another, but is not a plain ratio of phasors",
                     "probe one ratio, such as v(out) / v(in), whose denominator is a plain signal "
                     "or a sum, and take its mag, db or phase; "
                     "for small changes in the formula about its bias, make it the value of a "
                     "source on a node of its own, and probe that");
      }
    }
    return std::nullopt;
  }

  /// Whether it holds a product that says nothing unless it has a bias. A place may truly stand
  /// still to the first order, as the height of a bead at the bottom of a bowl does.
  [[nodiscard]] bool is_quadratic() const {
    return std::ranges::any_of(nodes_of({formula_}), [&](Expr e) {
      return is_product(e) && (!is_pose(e) || is_in(si::joule));
    });
  }

 private:
  [[nodiscard]] Diagnostic about(const std::string& message, std::string help) const {
    return network_.sources.diagnostic(Severity::Error, probe_.where,
                                       "probe " + quote(probe_.column.name) + " " + message,
                                       std::move(help));
  }

  [[nodiscard]] Signal::Type type_of(Expr input) const {
    return network_.signals[input.index()].type;
  }

  [[nodiscard]] bool is_in(const Dimension& dimension) const {
    return std::ranges::count(read_unit(probe_.column.unit), dimension, &Unit::dimension) > 0;
  }

  [[nodiscard]] bool is_energy(Expr e) const {
    return e.is(Kind::Input) && type_of(e) >= Signal::Type::Power &&
           type_of(e) != Signal::Type::Named;
  }

  /// Whether it reads nothing but displacements. In the probe of a motion, any integral is one:
  /// that is how a mechanism's analogue has them.
  [[nodiscard]] bool is_pose(Expr e) const {
    const bool motion = is_in(si::metre) || is_in(si::metre / si::second) ||
                        is_in(si::metre / si::second.pow(2)) || probe_.column.unit == "rad" ||
                        probe_.column.unit == "deg";
    const auto is_plain = [&](Expr x) { return !motion || x.op() != Op::Integral; };
    return std::ranges::all_of(nodes_of({e}, is_plain), [&](Expr x) {
      if (x.op() == Op::Der || x.op() == Op::Integral) return !is_plain(x);
      if (!x.is(Kind::Input)) return true;
      return type_of(x) == Signal::Type::AcrossIntegral ||
             (motion &&
              (type_of(x) == Signal::Type::ThroughIntegral || type_of(x) == Signal::Type::Linkage));
    });
  }

  /// A constraint bears a steady load, so a quotient by its reaction, such as a zero-moment point,
  /// may well mean small changes about that load.
  [[nodiscard]] bool reads_reaction(Expr e) const {
    return std::ranges::any_of(symbols_of(e, uses(Kind::Input)), [&](Expr x) {
      return type_of(x) == Signal::Type::Through && network_.signals[x.index()].b == absent;
    });
  }

  /// Whether it is a length or an angle that is worked out from displacements, or the rate of one,
  /// in which products and quotients are only trigonometry.
  [[nodiscard]] bool is_geometry(Expr e) const {
    const bool inverse = e.op() == Op::Atan || e.op() == Op::Asin || e.op() == Op::Acos;
    return (inverse || (!probe_.column.unit.empty() && !is_in(si::watt))) && is_pose(e);
  }

  [[nodiscard]] static bool is_product(Expr e) {
    if (e.op() == Op::Pow)
      return e[0].has(uses(Kind::Input)) && e[1].is_constant() && e[1].value() >= 2;
    return e.op() == Op::Mul && e[0].has(uses(Kind::Input)) && e[1].has(uses(Kind::Input));
  }

  /// Whether both operands read signals, and not just one between them.
  [[nodiscard]] static bool is_mixed(Expr e) {
    return e[0].has(uses(Kind::Input)) && e[1].has(uses(Kind::Input)) &&
           symbols_of(e, uses(Kind::Input)).size() > 1;
  }

  /// Whether it is a sum of multiples of signals and their rates, and if `offset` of constants.
  [[nodiscard]] static bool is_linear(Expr e, bool offset) {
    if (is_fixed(e)) return offset;
    switch (e.op()) {
      case Op::Symbol: return e.is(Kind::Input);
      case Op::Neg:
      case Op::Der:
      case Op::Laplace:
      case Op::Delayed:
      case Op::Integral: return is_linear(e[0], offset);
      case Op::Add:
      case Op::Sub: return is_linear(e[0], offset) && is_linear(e[1], offset);
      case Op::Mul:
        return (is_fixed(e[0]) || is_fixed(e[1])) && is_linear(e[is_fixed(e[0]) ? 1 : 0], offset);
      case Op::Div: return is_fixed(e[1]) && is_linear(e[0], offset);
      default: return false;
    }
  }

  /// A quotient whose denominator is linear in the signals, or arithmetic on such quotients that
  /// comes to one: (Z - 50) / (Z + 50) with Z = v / i is (v - 50 i) / (v + 50 i).
  [[nodiscard]] std::optional<Fraction> ratio_in(Expr e) const {
    if (is_fixed(e)) return std::nullopt;
    if (e.op() == Op::Neg) {
      const auto inner = ratio_in(e[0]);
      return inner ? std::optional(Fraction{-inner->top, inner->bottom}) : std::nullopt;
    }
    if (e.op() < Op::Add || e.op() > Op::Div) return std::nullopt;
    const auto a = ratio_in(e[0]);
    const auto b = ratio_in(e[1]);
    if (!a && !b) {
      // A gap such as d - x is a length, and v / (1 + v) is a function of one signal.
      const bool plain = e.op() == Op::Div && !is_fixed(e[1]) && !reads_reaction(e[1]) &&
                         (is_mixed(e) ? is_linear(e[1], !is_pose(e[1]))
                                      : is_linear(e[0], false) && is_linear(e[1], false));
      return plain ? std::optional(Fraction{e[0], e[1]}) : std::nullopt;
    }
    if ((!a && !is_fixed(e[0])) || (!b && !is_fixed(e[1])) || (a && b && a->bottom != b->bottom))
      return std::nullopt;
    const Expr bottom = a ? a->bottom : b->bottom;
    if (e.op() == Op::Mul) {
      if (a && b) return std::nullopt;
      return Fraction{a ? a->top * e[1] : e[0] * b->top, bottom};
    }
    const Expr left = a ? a->top : e[0] * bottom;
    const Expr right = b ? b->top : e[1] * bottom;
    return e.op() == Op::Div ? Fraction{left, right} : Fraction{apply(e.op(), left, right), bottom};
  }

  const Network& network_;
  const Probe& probe_;
  Expr formula_;
};

/// Visits the place and the form of each probe.
template <class Visit>
void for_each_form(const Network& network, const Visit& visit) {
  Pool pool = network.pool;
  for (std::size_t k = 0; k < network.probes.size(); ++k)
    visit(k, ProbeForm(network, network.probes[k], pool[network.probes[k].expression]));
}

/// Voltage over current, or force over velocity. The source's through variable enters it, so the
/// rest of the network takes its negative.
void probe_impedance(Network& network, Formulas* formulas, PartId source) {
  const auto [a, b] = network.port(source, 0);
  const Expr across = network.read({Signal::Type::Across, a, b});
  const Expr through = network.read({Signal::Type::Through, source, 0});
  const bool direct = effort_is_across(network.signature(source).ports.front().domain);
  const auto impedance = [&](Pool& pool) {
    const Expr v = pool.symbol(Kind::Input, across.index());
    const Expr i = -pool.symbol(Kind::Input, through.index());
    return (direct ? v / i : i / v).id();
  };
  network.probes = {
      {.column = {"Z"}, .expression = impedance(network.pool), .where = network.span(source)}};
  if (formulas != nullptr) formulas->probes = {impedance(formulas->pool)};
}

}  // namespace

Phasors::Phasors(const Network& model, PartId seen_by) : model_(model) {
  bool ratios = seen_by != absent;
  if (!ratios) {
    for_each_form(model, [&](std::size_t, const ProbeForm& form) {
      if (auto fault = form.fault()) throw InputError({std::move(*fault)});
      quadratic_.push_back(form.is_quadratic());
      ratios = ratios || form.ratio();
    });
  }
  denominators_.resize(seen_by == absent ? model.probes.size() : 1);
  if (!ratios) return;

  split_ = std::make_unique<Network>(model);
  Network& network = *split_;
  // A study probes a few of its signals at a time, and has no use for the formulas.
  const auto formulas = model.formulas && model.formulas->probes.size() == model.probes.size()
                            ? std::make_shared<Formulas>(*model.formulas)
                            : nullptr;
  network.formulas = formulas;
  if (seen_by != absent) probe_impedance(network, formulas.get(), seen_by);
  for (std::size_t k = 0; k < size(); ++k) {
    Probe below = network.probes[k];
    const auto sides = ProbeForm(network, below, network.pool[below.expression]).ratio();
    if (!sides) continue;
    if (formulas) {
      const Expr written = formulas->pool[formulas->probes[k]];
      const Fraction own = ProbeForm(network, below, written)
                               .ratio()
                               .value_or(Fraction{written, formulas->pool.constant(0)});
      formulas->probes[k] = own.top.id();
      formulas->probes.push_back(own.bottom.id());
    }
    network.probes[k].expression = sides->top.id();
    below.expression = sides->bottom.id();
    denominators_[k] = network.probes.size();
    network.probes.push_back(std::move(below));
  }
  quadratic_.resize(size());
}

std::vector<Outputs> Phasors::groups(const MapRun& probes) const {
  std::vector<Outputs> all;
  Outputs plain{probes};
  for (std::size_t k = 0; k < size(); ++k) {
    if (!denominators_[k]) plain.rows.push_back(k);
  }
  if (!plain.rows.empty()) all.push_back(plain);
  for (std::size_t k = 0; k < size(); ++k) {
    if (denominators_[k]) all.push_back({probes, {k}, denominators_[k]});
  }
  return all;
}

void Phasors::accept_silent(std::size_t probe) const {
  if (probe < size() && !quadratic_[probe]) return;
  const Probe& own = network().probes[probe];
  const std::string name = quote(own.column.name);
  throw InputError({network().sources.diagnostic(
      Severity::Error, own.where,
      probe < size()
          ? "probe " + name + " is a square or a product with no bias, so it has no linear response"
          : "the ratio " + name +
                " is infinite, since its denominator does not respond to the input",
      probe < size() ? "probe the signal itself; the mean square of a sine is half the square of "
                       "its amplitude"
                     : "drive another source, or divide by the steady value as a number")});
}

void Phasors::check(SmallSignal& linearised) const {
  std::vector<bool> sloped(network().probes.size() + 1);
  for (const auto* stamps :
       {&linearised.outputs().map().stamps, &linearised.outputs().jacobian()}) {
    for (const Stamp& stamp : *stamps) {
      if (stamp.value != 0) sloped[stamp.row.plus] = true;
    }
  }
  for (std::size_t k = 0; k < size(); ++k) {
    if (!sloped[k + 1]) accept_silent(k);
  }
  // Zero at two unrelated frequencies is zero at all. The first is too low for any filter to stop.
  for (std::size_t k = size(); k < network().probes.size(); ++k) {
    const auto is_zero = [&](double size) {
      const auto response = linearised.at({0.31 * size, 0.77 * size}, false);
      return response && response->values[k + 1] == 0.0;
    };
    if (is_zero(1e-3) && is_zero(1e7)) accept_silent(k);
  }
}

std::vector<bool> find_ratios(const Network& network) {
  std::vector<bool> ratios;
  for_each_form(network, [&](std::size_t, const ProbeForm& form) {
    ratios.push_back(form.ratio().has_value());
  });
  return ratios;
}

std::vector<Probe> probes_with_phasors(const Network& network) {
  std::vector<Probe> probes;
  for_each_form(network, [&](std::size_t k, const ProbeForm& form) {
    if (!form.fault()) probes.push_back(network.probes[k]);
  });
  return probes;
}

}  // namespace galvo
