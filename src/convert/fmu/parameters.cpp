#include "convert/fmu/parameters.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "expr/rewrite.hpp"
#include "expr/value_trace.hpp"
#include "solver/system.hpp"
#include "studies/family.hpp"

namespace galvo::fmu {
namespace {

/// Each value costs about ten compilations, so a larger model offers only its own parameters.
constexpr std::size_t most_parts_with_values = 100;
/// A generic value is up to this share nearer zero than the model's own, which may be on its limit.
constexpr double generic_shift = 2e-3;
/// In SI: the size of a generic value where the model's own is zero.
constexpr double size_for_zero = 1e-2;
/// A value is tried at these multiples, at their inverses, and at their negatives.
constexpr std::array trial_factors = {4.0, 1e3};
/// A value that may be small, but not zero, is held above this share of its own.
constexpr double least_factor = 1e-9;
/// These find a bound to about three digits.
constexpr int bound_bisections = 12;
/// The bounds of this many values are tried in every combination, and those of more in a sample.
constexpr std::size_t most_combined = 6;
/// Bounds that the model does not allow together keep this share of their distance from its values.
constexpr double narrowing = 0.8;
/// After this many such steps, a bound is within a thousandth of where it started from the value.
constexpr int most_narrowings = 32;
/// Corners that are closer than this share of their time need more digits than a formula has.
constexpr double narrowest_piece = 1e-9;

std::vector<Setting> candidates(const Network& model, const Family& family,
                                const std::vector<PartId>& inputs) {
  std::vector<Setting> all;
  std::set<std::string> keys;
  const auto add = [&](Setting setting) {
    if (keys.insert(setting.key).second) all.push_back(std::move(setting));
  };
  for (const std::string& name : family.parameters())
    add({.key = name, .name = name, .declared = true});
  if (!model.formulas || model.parts.size() > most_parts_with_values) return all;
  for (const Formulas::Parameter& each : model.formulas->parameters) {
    if (each.definition) add({each.name, each.name});
  }
  for (PartId part = 0; part < model.part_count(); ++part) {
    if (std::ranges::count(inputs, part) > 0) continue;
    const std::string name(model.part_names[part]);
    for (const AttributeSpec& spec : model.type(part).attributes) {
      const std::string key = name + "." + std::string(spec.name);
      add({key, spec.name == "value" && !keys.contains(name) ? name : key});
    }
  }
  return all;
}

/// What each is before its own dial moves it, as far as the model can be read.
Dials read_dials(const Family& family, const std::vector<Setting>& settings, const Setting* moved) {
  Dials dials;
  for (const Setting& each : settings) dials[each.key];
  if (moved != nullptr) dials[moved->key] = {.factor = 0, .offset = moved->generic[0]};
  try {
    static_cast<void>(family.at({}, dials));
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): that one will be a constant
  }
  return dials;
}

/// Those that are given, are constant, and follow from no parameter.
std::vector<Setting> independent_values(std::vector<Setting> all, const Family& family) {
  const Dials own = read_dials(family, all, nullptr);
  std::erase_if(all, [&](const Setting& each) { return !own.at(each.key).nominal; });
  Dither dither;
  for (Setting& each : all) {
    each.value = own.at(each.key).nominal.value_or(0);
    each.dimension = own.at(each.key).dimension;
    for (double& generic : each.generic)
      generic =
          (each.value == 0 ? size_for_zero : each.value) * (1 - generic_shift * std::abs(dither()));
  }
  std::set<std::string> derived;
  for (const Setting& moved : all) {
    if (!own.at(moved.key).on_parameter || derived.contains(moved.key)) continue;
    for (const auto& [key, dial] : read_dials(family, all, &moved)) {
      if (dial.nominal && dial.nominal != own.at(key).nominal) derived.insert(key);
    }
  }
  std::erase_if(all, [&](const Setting& each) { return derived.contains(each.key); });
  return all;
}

bool agree(const Record& predicted, const Record& found) {
  if (predicted.structure != found.structure) return false;
  for (std::size_t k = 0; k < found.numbers.size(); ++k) {
    const DoubleDouble number = found.numbers[k];
    const auto rounded = static_cast<double>(number);
    if (!same_but_for_rounding(static_cast<double>(predicted.numbers[k]), rounded)) return false;
    const bool has_lost_digits = number != rounded && number != predicted.numbers[k];
    const double piece = k == 0 ? 0 : static_cast<double>(abs(number - found.numbers[k - 1]));
    if (has_lost_digits && piece > 0 && piece < narrowest_piece * std::abs(rounded)) return false;
  }
  return true;
}

/// A zero or a one may spare a DAE some terms, and leave it the same in all that the solver asks.
bool same_kind(const Dae& a, const Dae& b) {
  return a.size() == b.size() && a.modes == b.modes && a.settable == b.settable &&
         a.equations.rate_stamps.size() == b.equations.rate_stamps.size() &&
         a.equations.linear() == b.equations.linear();
}

/// Rounded to three digits, towards `inside`.
double tidy_bound(double bound, double inside) {
  const double scale = std::pow(10.0, 2 - std::floor(std::log10(std::abs(bound))));
  return (bound < inside ? std::ceil(bound * scale) : std::floor(bound * scale)) / scale;
}

template <class Field>
std::vector<double> each_of(const std::vector<Setting>& settings, const Field& field) {
  std::vector<double> values(settings.size());
  std::ranges::transform(settings, values.begin(), field);
  return values;
}

std::vector<double> generic_values(const std::vector<Setting>& settings, std::size_t set) {
  return each_of(settings, [&](const Setting& each) { return each.generic.at(set); });
}

class SettingFinder {
 public:
  SettingFinder(const Network& model, const Family& family,
                const std::function<Dae(const Network&)>& compile, const ProgressCallback& progress)
      : family_(family),
        compile_(compile),
        progress_(progress),
        own_(compile(model)),
        own_record_(record_of(own_, model.curves)) {
    found_.formulas.record = own_record_;
  }

  Settings find(const std::vector<Setting>& all) {
    admit(all);
    // The values that decide nothing here may yet decide something elsewhere.
    std::vector<Setting> acting;
    for (std::uint32_t k = 0; k < found_.parameters.size(); ++k) {
      if (acting_.contains(k)) acting.push_back(found_.parameters[k]);
    }
    if (acting.size() < found_.parameters.size()) {
      found_ = {.formulas = {own_record_}};
      admit(acting);
    }
    for (std::size_t k = 0; k < found_.parameters.size(); ++k) find_bounds(k);
    narrow_bounds();
    for (const Setting& each : all) {
      if (each.declared && std::ranges::count(found_.parameters, each.key, &Setting::key) == 0)
        found_.constants.push_back(each);
    }
    return std::move(found_);
  }

 private:
  /// Takes them all, or else what it can of each half.
  void admit(std::span<const Setting> more) {
    if (more.empty()) return;
    std::vector<Setting> chosen = found_.parameters;
    chosen.insert(chosen.end(), more.begin(), more.end());
    std::set<std::uint32_t> acting;
    if (auto formulas = trace(chosen, acting); formulas && confirms(*formulas, chosen)) {
      found_ = {std::move(chosen), {}, std::move(*formulas)};
      acting_ = std::move(acting);
    } else if (more.size() > 1) {
      admit(more.first(more.size() / 2));
      admit(more.subspan(more.size() / 2));
    }
  }

  /// Empty if the model is refused with these values.
  std::optional<Record> compile_at(const std::vector<Setting>& chosen,
                                   std::span<const double> values) const {
    if (progress_ && !progress_({})) throw Cancelled();
    Dials dials;
    for (std::size_t k = 0; k < chosen.size(); ++k)
      dials[chosen[k].key] = {.factor = 0, .offset = values[k]};
    try {
      const auto network = family_.at({}, dials);
      return record_of(compile_(*network), network->curves);
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  /// `acting` gains those that some number follows.
  std::optional<DaeFormulas> trace(const std::vector<Setting>& chosen,
                                   std::set<std::uint32_t>& acting) const {
    static const Curves no_curves;
    Pool pool;
    const std::vector<double> values = generic_values(chosen, 0);
    const ValueTrace trace(pool, values, generic_values(chosen, 1));
    auto record = compile_at(chosen, values);
    if (!record) return std::nullopt;
    DaeFormulas formulas{.record = std::move(*record), .conditions = trace.conditions().size()};
    std::vector<Expr> outputs;
    for (std::uint32_t k = 0; k < formulas.record.numbers.size(); ++k) {
      const Expr formula = trace.formula(static_cast<double>(formulas.record.numbers[k]));
      if (formula.is_constant()) continue;
      formulas.places.push_back(k);
      outputs.push_back(formula);
    }
    for (const Expr node : nodes_of(outputs)) {
      if (node.is(Kind::Parameter)) acting.insert(node.index());
    }
    for (const auto& [a, b] : trace.conditions()) outputs.insert(outputs.end(), {pool[a], pool[b]});
    std::vector<Expr> inputs(chosen.size());
    for (std::uint32_t k = 0; k < inputs.size(); ++k) inputs[k] = pool.symbol(Kind::Parameter, k);
    formulas.tape = Tape(inputs, outputs, no_curves);
    return formulas;
  }

  bool predicts(const DaeFormulas& formulas, const std::vector<Setting>& chosen,
                std::span<const double> values) const {
    const auto predicted = formulas.record_at(values);
    const auto found = predicted ? compile_at(chosen, values) : std::nullopt;
    return predicted && found && agree(*predicted, *found);
  }

  bool confirms(const DaeFormulas& formulas, const std::vector<Setting>& chosen) const {
    const std::vector<double> values = each_of(chosen, &Setting::value);
    const auto record = formulas.record_at(values);
    const auto loaded = formulas.at(values);
    if (!record || !loaded || !same_kind(loaded->dae, own_)) return false;
    if (record->structure == own_record_.structure && !agree(*record, own_record_)) return false;
    return predicts(formulas, chosen, generic_values(chosen, 1));
  }

  /// Whether the FMU would be right with parameter `k` times `factor`, or would refuse that itself.
  bool is_safe(std::size_t k, double factor) const {
    std::vector<double> values = generic_values(found_.parameters, 0);
    values[k] *= factor;
    return !found_.formulas.at(values) || predicts(found_.formulas, found_.parameters, values);
  }

  /// Whether the model is valid with parameter `k` at zero, or the FMU would refuse that itself. A
  /// zero spares the DAE some terms, so there is nothing to compare.
  bool may_be_zero(std::size_t k) const {
    std::vector<double> values = generic_values(found_.parameters, 0);
    values[k] = 0;
    return !found_.formulas.at(values) || compile_at(found_.parameters, values);
  }

  /// The last safe factor on the way through the trial factors to this power, unless all are.
  std::optional<double> last_safe_factor(std::size_t k, double power) const {
    double safe = 1;
    for (const double trial : trial_factors) {
      double unsafe = std::pow(trial, power);
      if (is_safe(k, unsafe)) {
        safe = unsafe;
        continue;
      }
      for (int bisection = 0; bisection < bound_bisections; ++bisection) {
        const double middle = std::sqrt(safe * unsafe);
        (is_safe(k, middle) ? safe : unsafe) = middle;
      }
      return safe;
    }
    return std::nullopt;
  }

  void find_bounds(std::size_t k) {
    Setting& setting = found_.parameters[k];
    const double generic = setting.generic[0];
    const double endless = std::copysign(HUGE_VAL, generic);
    const auto up = last_safe_factor(k, 1);
    auto down = last_safe_factor(k, -1);
    if (!down && !may_be_zero(k)) down = least_factor;
    const double far = up ? tidy_bound(*up * generic, 0) : endless;
    double near = down ? tidy_bound(*down * generic, endless) : 0;
    if (!down && std::ranges::all_of(trial_factors, [&](double by) { return is_safe(k, -by); }))
      near = -endless;
    setting.least = std::min({near, far, setting.value});
    setting.most = std::max({near, far, setting.value});
    if (up || (down && *down != least_factor)) bounded_.push_back(k);
  }

  /// Whether the FMU would run with values that the model refuses.
  bool is_overlooked(std::span<const double> values) const {
    return found_.formulas.at(values) && !compile_at(found_.parameters, values);
  }

  /// Each bounded value at its upper or its lower bound, as the bits of `choice` say. A side that
  /// is open, or ends at zero, is taken at a trial factor.
  std::vector<double> corner(std::uint64_t choice) const {
    std::vector<double> values = generic_values(found_.parameters, 0);
    for (std::size_t j = 0; j < bounded_.size(); ++j) {
      const Setting& each = found_.parameters[bounded_[j]];
      const bool is_upper = (choice >> (j % 64) & 1U) != 0;
      double& value = values[bounded_[j]];
      const double factor =
          is_upper == (value > 0) ? trial_factors.back() : 1 / trial_factors.back();
      value = std::clamp(value * factor, each.least, each.most);
    }
    return values;
  }

  /// Moves in the bounds that this overlooked corner needs. False if it lies on none.
  bool narrow_at(std::vector<double> values) {
    for (const std::size_t k : bounded_) {
      const double kept = std::exchange(values[k], found_.parameters[k].value);
      if (!is_overlooked(values)) values[k] = kept;
    }
    bool moved = false;
    for (const std::size_t k : bounded_) {
      Setting& each = found_.parameters[k];
      for (double* const bound : {&each.least, &each.most}) {
        if (*bound != values[k] || *bound == each.value) continue;
        const double nearer = tidy_bound(std::lerp(each.value, *bound, narrowing), each.value);
        *bound = (nearer < each.value) == (*bound < each.value) ? nearer : each.value;
        moved = true;
      }
    }
    return moved;
  }

  /// Values that are each in range may not be so together, as the couplings of three coils. What a
  /// model allows is convex as a rule, so the corners of the ranges show that.
  void narrow_bounds() {
    if (bounded_.size() < 2) return;
    // Since it is odd, the low bits of its multiples take every pattern. The others are scattered.
    constexpr std::uint64_t scatter = 0x9E3779B97F4A7C15;
    for (std::uint64_t k = 0; k < 1U << std::min(bounded_.size(), most_combined); ++k) {
      const std::uint64_t choice = k * scatter;
      for (int step = 0; step < most_narrowings; ++step) {
        if (!is_overlooked(corner(choice)) || !narrow_at(corner(choice))) break;
      }
    }
  }

  const Family& family_;
  const std::function<Dae(const Network&)>& compile_;
  const ProgressCallback& progress_;
  Dae own_;
  Record own_record_;
  Settings found_;
  std::set<std::uint32_t> acting_;    // of its parameters
  std::vector<std::size_t> bounded_;  // those of them for which a bound was found
};

}  // namespace

Settings find_settings(const Network& model, const std::vector<PartId>& inputs,
                       const std::function<Dae(const Network&)>& compile,
                       const ProgressCallback& progress) {
  std::vector<std::string> probes;
  probes.reserve(model.probes.size());
  for (const Probe& probe : model.probes) probes.push_back(probe.column.name);
  const Family family(model, probes, "an FMU's parameter");
  return SettingFinder(family.nominal(), family, compile, progress)
      .find(independent_values(candidates(model, family, inputs), family));
}

}  // namespace galvo::fmu
