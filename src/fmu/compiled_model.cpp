#include "fmu/compiled_model.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "fmu/fields.hpp"

namespace galvo {

GALVO_FIELDS(Record, structure, numbers)

namespace fmu {

GALVO_FIELDS(ModelVariable, role, name, index, start, least, most, nominal)
GALVO_FIELDS(DaeFormulas, record, places, tape, conditions)
GALVO_FIELDS(OdeForm, states, rows, columns)
GALVO_FIELDS(CompiledModel, variables, formulas, input_modes, probe_scales, owners, beginning, stop,
             rtol, ode, sizes)

namespace {

/// Thousands of roundings, so that some may be magnified by a difference.
constexpr double formula_rounding = 1e-11;

class KeptLabels final : public Labels {
 public:
  explicit KeptLabels(const CompiledModel& model) : model_(model) {}

  [[nodiscard]] std::string owner(const Unknown& unknown) const override {
    const auto found = model_.owners.find({unknown.of, unknown.subject});
    return found == model_.owners.end() ? "the model" : found->second;
  }
  [[nodiscard]] Diagnostic about(const Unknown& /*unknown*/, Severity severity, std::string message,
                                 std::string help) const override {
    return {severity, std::move(message), std::move(help)};
  }

 private:
  const CompiledModel& model_;
};

/// Puts right what rounding has done to the order of the points. False if there is more than that.
bool put_in_order(Curve& curve) {
  bool ordered = true;
  const auto move = [&](DoubleDouble& x, DoubleDouble to) {
    ordered = ordered && same_but_for_rounding(static_cast<double>(x), static_cast<double>(to));
    x = to;
  };
  for (std::size_t k = 1; k < curve.x.size(); ++k) {
    move(curve.x[k], std::max(curve.x[k], curve.x[k - 1]));
    if (curve.period != 0) move(curve.x[k], std::min(curve.x[k], curve.x.front() + curve.period));
  }
  return ordered;
}

/// Whether `dae` has the stores, periods and delays of `generic`, each with the same sign.
bool keeps_signs(const Dae& dae, const Dae& generic) {
  const auto alike = [](double a, double b) { return (a > 0) == (b > 0) && (a < 0) == (b < 0); };
  const auto period = [](const Switch& each) { return each.curve.period; };
  return std::ranges::equal(dae.equations.rate_stamps, generic.equations.rate_stamps, alike,
                            &Stamp::value, &Stamp::value) &&
         std::ranges::equal(dae.delays, generic.delays, alike, &Delay::time, &Delay::time) &&
         std::ranges::equal(dae.waveforms, generic.waveforms, alike, period, period);
}

}  // namespace

bool same_but_for_rounding(double a, double b) {
  return a == b || std::abs(a - b) <= formula_rounding * std::min(std::abs(a), std::abs(b));
}

Record record_of(const Dae& dae, const Curves& curves) {
  Record record;
  Archive::writing(record).write(curves, dae);
  return record;
}

std::unique_ptr<LoadedDae> dae_of(const Record& record) {
  auto loaded = std::make_unique<LoadedDae>();
  Archive archive = Archive::reading(record);
  archive.curves = &loaded->curves;
  archive(loaded->curves, loaded->dae);
  return loaded;
}

std::optional<Record> DaeFormulas::record_at(std::span<const double> parameters) const {
  TapeRun run(tape);
  for (std::size_t k = 0; k < parameters.size(); ++k) *run.input(k) = parameters[k];
  run.run();
  for (std::size_t k = places.size(); k < places.size() + 2 * conditions; k += 2) {
    if (!same_but_for_rounding(*run.output(k), *run.output(k + 1))) return std::nullopt;
  }
  Record filled = record;
  for (std::size_t k = 0; k < places.size(); ++k) {
    if (!std::isfinite(*run.output(k))) return std::nullopt;
    filled.numbers[places[k]] = *run.output(k);
  }
  return filled;
}

std::unique_ptr<LoadedDae> DaeFormulas::at(std::span<const double> parameters) const {
  const auto filled = record_at(parameters);
  if (!filled) return nullptr;
  auto loaded = dae_of(*filled);
  if (places.empty()) return loaded;
  bool holds = std::ranges::all_of(loaded->curves, put_in_order);
  for (auto* curves : {&loaded->dae.waveforms, &loaded->dae.switches})
    holds = holds && std::ranges::all_of(*curves, put_in_order, &Switch::curve);
  if (!holds || !keeps_signs(loaded->dae, dae_of(record)->dae)) return nullptr;
  return loaded;
}

std::vector<double> CompiledModel::starts() const {
  std::vector<double> values(variables.size());
  std::ranges::transform(variables, values.begin(), &ModelVariable::start);
  return values;
}

std::vector<double> CompiledModel::select(std::span<const double> values,
                                          ModelVariable::Role role) const {
  std::vector<double> chosen;
  for (std::size_t k = 0; k < variables.size(); ++k) {
    if (variables[k].role == role) chosen.push_back(values[k]);
  }
  return chosen;
}

std::unique_ptr<LoadedDae> CompiledModel::dae_at(std::span<const double> values) const {
  constexpr auto parameter = ModelVariable::Role::Parameter;
  if (auto loaded = formulas.at(select(values, parameter))) {
    loaded->dae.labels = std::make_shared<KeptLabels>(*this);
    return loaded;
  }
  // The blame is on each whose start value would mend it, or else on all that were changed.
  std::vector<std::string> changed;
  std::vector<std::string> blamed;
  for (std::size_t k = 0; k < variables.size(); ++k) {
    if (variables[k].role != parameter || values[k] == variables[k].start) continue;
    changed.push_back(fmt::format("{} = {}", quote(variables[k].name), values[k]));
    std::vector<double> without(values.begin(), values.end());
    without[k] = variables[k].start;
    if (formulas.at(select(without, parameter))) blamed.push_back(changed.back());
  }
  throw InputError(
      fmt::format(
          "with {}, the model would have other equations than it was exported with, or none",
          join_words(blamed.empty() ? changed : blamed)),
      "export it again, with --set for such a value");
}

std::string write_model(const CompiledModel& model) {
  Record record;
  Archive::writing(record).write(model);
  return to_bytes(record);
}

CompiledModel read_model(std::string_view bytes) {
  const Record record = from_bytes(bytes);
  CompiledModel model;
  Archive::reading(record)(model);
  return model;
}

std::string token_of(std::string_view bytes) {
  return fmt::format("galvo-{:016x}", checksum(bytes));
}

}  // namespace fmu
}  // namespace galvo
