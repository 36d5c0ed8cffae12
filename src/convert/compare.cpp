#include "convert/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "analysis/analyses.hpp"
#include "analysis/linear/response.hpp"
#include "base/text.hpp"
#include "galvo/quantity.hpp"
#include "symbolic/functions.hpp"

namespace galvo::conversion {
namespace {

/// The values of each probe, in SI. A probe that has none in this analysis has an empty list.
using Series = std::vector<std::vector<std::complex<double>>>;

/// So that no row falls on a source's jump, where rounding could put the two on different sides.
constexpr double odd_share = 0.987654321;
/// A probe that stays at zero holds only the errors of the signals that cancel in it. So none is
/// measured against less than this share of the largest signal of its unit in the model.
constexpr double silent_share = 1e-4;
/// The same against signals of other units, for a probe whose unit says nothing.
constexpr double rounding_share = 1e-9;
/// The number of ports whose variables show how large the model's signals are.
constexpr std::size_t most_gauged_ports = 32;
/// Each input costs two more analyses.
constexpr std::size_t most_inputs = 4;

/// The caller's wish to stop. `Cancelled` only ends an analysis that has taken too many steps.
struct Interruption {};

double peak_of(const std::vector<std::complex<double>>& values) {
  double peak = 0;
  for (const auto value : values)
    peak = std::max(peak, std::isfinite(std::abs(value)) ? std::abs(value) : 0);
  return peak;
}

/// Whether the model is written for `steady` or `ac` too.
bool asks_for_more_than_a_run(const Network& network) {
  for (PartId part = 0; part < network.part_count(); ++part) {
    if (network.constant(part, "dc") || network.constant(part, "ac")) return true;
  }
  return !network.ac.frequencies.empty() || !network.transient.stop;
}

class Comparer {
 public:
  Comparer(const Network& original, const Network& result, const GeneralisedNetwork* generalised,
           const ProgressCallback& progress, double most_deviation)
      : progress_(progress),
        most_deviation_(most_deviation),
        generalised_(generalised),
        original_(original),
        result_(result) {
    // What still has no value keeps its stand-in, and a probe with no steady value is left out.
    for (Network* network : {&original_, &result_}) {
      network->blanks.clear();
      network->probes_are_default = true;
    }
    for (std::size_t k = 0; generalised != nullptr && k < generalised->witnesses.size(); ++k)
      add_probe(fmt::format("witness {}", k), generalised->witnesses[k].first,
                generalised->witnesses[k].second);
    compared_ = original_.probes.size();
    add_gauges();
  }

  Comparison run(const std::string& no_operating_point) {
    Series wanted;
    try {
      wanted = run_original();
    } catch (const Unsolved& failure) {
      return unchecked(failure.message);
    }
    const std::vector<double> in_run = scales(wanted, stop_);
    Series got;
    try {
      got = waveforms(result_, stop_ * stretch_, nullptr);
    } catch (const Error& error) {
      refuse_triggers();
      throw SolverError(
          "the result cannot be solved as the original can: " + error.diagnostics().front().message,
          advice());
    }
    hold(wanted, got, in_run, "in a run");
    std::vector<std::string> how = {"a run of " + format_quantity(stop_ / odd_share, "s", 3)};
    try {
      if (!no_operating_point.empty())
        throw SolverError("SPICE cannot find the model's operating point, as " + no_operating_point,
                          "");
      if (compare_steady_states(in_run)) how.emplace_back("the steady state");
      if (same_point_ && compare_responses()) how.emplace_back("the frequency response");
    } catch (const SolverError& error) {
      if (generalised_ != nullptr) throw;
      diagnostics_.push_back(error.diagnostics().front());
      diagnostics_.back().severity = Severity::Warning;
      diagnostics_.back().help =
          "in SPICE, an operating point has no past and no ideal parts, and a node is no ratio of "
          "phasors; use this deck for .tran only";
      if (asks_for_more_than_a_run(original_))
        return {{}, "Checked only on " + join_words(how) + ".\n", diagnostics_};
    }
    return {worst_,
            fmt::format("Checked on {}: the probes {}are within {:.0e} of the original's.\n",
                        join_words(how), generalised_ == nullptr ? "" : "and states ",
                        std::max(worst_, 1e-15)),
            diagnostics_};
  }

 private:
  struct Unsolved {
    std::string message;
  };

  /// Only a constraint knows which branch a linkage is on, and the result has none.
  [[nodiscard]] const char* advice() const {
    const auto is_constraint = [](const Signature& each) {
      return each.type->is(Behaviour::Constraint);
    };
    if (std::ranges::none_of(original_.signatures, is_constraint)) return unwritten;
    return "nothing was written; if the linkage passes a singular pose, write it in coordinates "
           "that need no constraint, and if not, please report this";
  }

  void add_probe(std::string name, Signal signal, const Quantity& what) {
    const Expr input = original_.read(signal);
    original_.probes.push_back(
        {.column = {std::move(name), std::string(what.unit)}, .expression = input.id()});
  }

  /// An op-amp that became a controlled source has no rule by which to jump between its rails.
  void refuse_triggers() const {
    if (generalised_ == nullptr) return;
    for (const Element& element : generalised_->elements) {
      if (!element.is_source() || element.part == absent ||
          !original_.type(element.part).is(Behaviour::Amplifier) ||
          !(original_.constant(element.part, "min") || original_.constant(element.part, "max")))
        continue;
      generalised_->refuse(
          element.part,
          "has no analogue that can be solved, since a servo cannot jump from one rail to the "
          "other as a trigger does",
          "write the trigger as a switch with 'closed' and 'opens', or convert it to a bond graph");
    }
  }

  /// Probes of the original alone, which are not compared.
  void add_gauges() {
    for (PartId part = 0; part < original_.part_count(); ++part) {
      if (gauged_.size() == most_gauged_ports) return;
      if (original_.type(part).wiring >= Wiring::Linking) continue;
      const Domain domain = gauged_.emplace_back(original_.signature(part).ports[0].domain);
      const auto [a, b] = original_.port(part, 0);
      add_probe(fmt::format("across {}", part), {Signal::Type::Across, a, b},
                quantity(domain, Variable::Across));
      add_probe(fmt::format("through {}", part), {Signal::Type::Through, part, 0},
                quantity(domain, Variable::Through));
    }
  }

  /// What each probe's deviation is measured against. `time` turns a rate into its integral.
  [[nodiscard]] std::vector<double> scales(const Series& wanted, double time) const {
    std::map<std::string, double, std::less<>> largest;  // by unit
    double overall = 0;
    const auto note = [&](std::string_view unit, double size) {
      double& known = largest[std::string(unit)];
      known = std::max(known, size);
    };
    for (std::size_t k = 0; k < wanted.size(); ++k) {
      note(original_.probes[k].column.unit, peak_of(wanted[k]));
      overall = std::max(overall, peak_of(wanted[k]));
    }
    for (std::size_t k = 0; k < gauged_.size(); ++k) {
      const double across = peak_of(wanted[compared_ + 2 * k]);
      const double through = peak_of(wanted[compared_ + 2 * k + 1]);
      note(quantity(gauged_[k], Variable::AcrossIntegral).unit, across * time);
      note(quantity(gauged_[k], Variable::ThroughIntegral).unit, through * time);
      note("W", across * through);
      note("J", across * through * time);
    }
    std::vector<double> sizes;
    sizes.reserve(compared_);
    for (std::size_t k = 0; k < compared_; ++k) {
      sizes.push_back(std::max({peak_of(wanted[k]), 1e-30, rounding_share * overall,
                                silent_share * largest[original_.probes[k].column.unit]}));
    }
    return sizes;
  }

  /// Lets an analysis take so many steps. The result is given more than the original.
  [[nodiscard]] ProgressCallback limit(const Network& network, double* reached = nullptr) const {
    const std::size_t most = (&network == &original_ ? 1 : 20) * most_steps_;
    return [this, most, reached, steps = std::make_shared<std::size_t>()](const Progress& now) {
      if (progress_ && !progress_(now)) throw Interruption();
      if (reached != nullptr) *reached = now.fraction;
      return ++*steps < most;
    };
  }

  /// Adds `factor` times the table's column for each probe, whose name is in `pattern`.
  void add_columns(const Table& table, const char* pattern, std::complex<double> factor,
                   Series& series) const {
    series.resize(original_.probes.size());
    for (std::size_t k = 0; k < series.size(); ++k) {
      const Probe& probe = original_.probes[k];
      const std::string name = fmt::format(fmt::runtime(pattern), probe.column.name);
      if (std::ranges::count(table.columns(), name, &Column::name) == 0) continue;
      const auto values = table[name];
      series[k].resize(values.size());
      for (std::size_t row = 0; row < values.size(); ++row)
        series[k][row] += factor * probe.scale * values[row];
    }
  }

  Series waveforms(const Network& network, double stop, double* reached) const {
    Series series;
    const TransientOptions run{.stop = stop, .points = 62, .progress = limit(network, reached)};
    add_columns(analysis::simulate(network, run).table, "{}", 1, series);
    return series;
  }

  /// As much of the file's own run as is quick.
  Series run_original() {
    stop_ = odd_share * original_.transient.stop.value_or(1);
    for (int tries = 0; tries < 8; ++tries) {
      double reached = 0;
      try {
        return waveforms(original_, stop_, &reached);
      } catch (const Cancelled&) {
        stop_ *= std::max(reached, 1e-9) / 20;
      } catch (const SolverError& error) {
        if (!original_.transient.stop || reached < 1e-3)
          throw Unsolved{error.diagnostics().front().message};
        stop_ *= reached / 2;
      }
    }
    throw Unsolved{"its run takes too many steps"};
  }

  /// What an analysis gives for the original and for the result, unless it refuses one of them.
  std::optional<std::pair<Series, Series>> both(
      const char* command, const std::function<Series(const Network&)>& solve) {
    std::optional<Series> wanted;
    std::string why = "it takes too many steps";
    try {
      wanted = solve(original_);
      return std::pair{*wanted, solve(result_)};
    } catch (const Cancelled& /*error*/) {
      if (!wanted) return std::nullopt;
    } catch (const Error& error) {
      if (!wanted) return std::nullopt;
      why = error.diagnostics().front().message;
    }
    warn_of_refusal(command, why);
    return std::nullopt;
  }

  void warn_of_refusal(const char* command, const std::string& why) {
    diagnostics_.push_back(
        {Severity::Warning,
         fmt::format("'{}' refuses the result, and not the original: {}", command, why),
         "use the original for that analysis"});
  }

  bool compare_steady_states(const std::vector<double>& in_run) {
    auto found = both("steady", [&](const Network& network) {
      Series series;
      add_columns(analysis::steady(network, {.progress = limit(network)}).table, "{}", 1, series);
      return series;
    });
    if (!found) return false;
    // Rounding may leave a probe a drift, and the result then refuses it and gives no number.
    for (std::size_t k = 0; k < compared_; ++k) {
      if (found->first[k].empty() || !found->second[k].empty()) continue;
      found->first[k].clear();
      if (k >= own_probes_) continue;
      warn_of_refusal("steady",
                      "probe " + quote(original_.probes[k].column.name) + " keeps changing");
    }
    // What comes to rest at zero is measured against its size in the run.
    std::vector<double> sizes = scales(found->first, stop_);
    for (std::size_t k = 0; k < sizes.size(); ++k) sizes[k] = std::max(sizes[k], in_run[k]);
    try {
      hold(found->first, found->second, sizes, "in the steady state");
    } catch (const SolverError&) {
      if (!has_no_one_equilibrium()) throw;
      same_point_ = false;
      diagnostics_.push_back({Severity::Warning,
                              "the model never comes to rest and has many equilibria, and 'steady' "
                              "finds another for the result than for the original",
                              "start both at the equilibrium that you mean"});
    }
    return same_point_;
  }

  /// Whether the original is not linear and loses nothing, as a mass that swings through two wells.
  /// Its initial values then lead to no equilibrium in particular.
  [[nodiscard]] bool has_no_one_equilibrium() const {
    constexpr double undamped = 1e-9;  // a pole's real part over its size
    const ModeResult found = analysis::modes(original_, {.progress = limit(original_)});
    return found.point.choice == OperatingPoint::Choice::Reached &&
           std::ranges::all_of(found.poles, [](std::complex<double> pole) {
             return std::abs(pole.real()) <= undamped * std::abs(pole);
           });
  }

  /// No name stands for the sources' own amplitudes.
  [[nodiscard]] std::vector<std::string> inputs() const {
    std::vector<std::string> names = {""};
    if (generalised_ == nullptr) return names;
    for (const Element& element : generalised_->elements) {
      if (element.is_source() && element.role.empty() && names.size() <= most_inputs)
        names.push_back(element.name);
    }
    const auto only = names.size() == 2 ? original_.part_names.find(names[1]) : std::nullopt;
    if (only && !original_.constant(*only, "ac")) names.pop_back();  // it is the same response
    return names;
  }

  /// A transistor has no gain to swing, but the controlled sources that it becomes have.
  [[nodiscard]] bool is_clocked(const Network& network, const std::string& input) const {
    std::vector<Diagnostic> unused;
    return FrequencyResponse(network, {.input = input, .progress = limit(network)}, unused)
        .period()
        .has_value();
  }

  bool compare_responses() {
    bool any = false;
    const double lowest = 0.13 / stop_;
    for (const std::string& input : inputs()) {
      const std::size_t warnings = diagnostics_.size();
      const auto found = both("ac", [&](const Network& network) {
        AcOptions options{.input = input, .columns = {AcColumn::Real, AcColumn::Imaginary}};
        options.progress = limit(network);
        for (int k = 0; k < 13; ++k)
          options.frequencies.push_back(lowest * std::pow(2.1, k) /
                                        (&network == &result_ ? stretch_ : 1));
        const Table table = analysis::ac(network, options).table;
        Series series;
        add_columns(table, "re({})", 1, series);
        add_columns(table, "im({})", {0, 1}, series);
        return series;
      });
      if (diagnostics_.size() > warnings) break;
      if (!found) continue;
      try {
        hold(found->first, found->second, scales(found->first, 1 / (2 * std::numbers::pi * lowest)),
             "in the frequency response");
        any = true;
      } catch (const SolverError&) {
        if (is_clocked(original_, input) || !is_clocked(result_, input)) throw;
        diagnostics_.push_back({Severity::Warning,
                                "a waveform swings a gain of the result, so 'ac' takes it about "
                                "its periodic state, and the original about its steady one",
                                "give that source a 'dc', or use the original for that analysis"});
      }
    }
    return any;
  }

  void hold(const Series& wanted, const Series& got, const std::vector<double>& sizes,
            const char* where) {
    for (std::size_t k = 0; k < compared_; ++k) {
      double deviation = got[k].size() < wanted[k].size() ? HUGE_VAL : 0;
      for (std::size_t row = 0; row < std::min(wanted[k].size(), got[k].size()); ++row) {
        const double gap = std::abs(got[k][row] - wanted[k][row]) / sizes[k];
        const bool lost = std::isnan(gap) && std::isfinite(std::abs(wanted[k][row]));
        deviation = std::max(deviation, lost ? HUGE_VAL : gap);
      }
      if (deviation <= most_deviation_) {
        worst_ = std::max(worst_, deviation);
        continue;
      }
      const Probe& probe = original_.probes[k];
      throw SolverError({original_.sources.diagnostic(
          Severity::Error, probe.where,
          fmt::format(
              "the result does not behave as the original does: {}, {} differs by {:.2g} "
              "of its peak",
              where, k < own_probes_ ? "probe " + quote(probe.column.name) : "the state of a store",
              deviation),
          advice())});
    }
  }

  const ProgressCallback& progress_;
  double most_deviation_;
  const GeneralisedNetwork* generalised_;
  Network original_;
  Network result_;
  std::size_t own_probes_ = original_.probes.size();
  std::size_t compared_ = 0;    // those and the witnesses
  std::vector<Domain> gauged_;  // the domain of each port that has two probes after those
  std::size_t most_steps_ =
      std::clamp<std::size_t>(100'000'000 / original_.parts.size(), 600, 100'000);
  double stretch_ = generalised_ == nullptr ? 1 : symbolic::evaluate(generalised_->stretch);
  double stop_ = 0;
  double worst_ = 0;
  bool same_point_ = true;  // whether both are linearised about one steady state
  std::vector<Diagnostic> diagnostics_;
};

}  // namespace

Comparison unchecked(const std::string& why) {
  return {{},
          "Not checked, as the original could not be solved.\n",
          {{Severity::Warning, "the result could not be checked against the original: " + why,
            "mend the original so that 'galvo simulate' runs it"}}};
}

Comparison compare(const Network& original, const Network& result,
                   const GeneralisedNetwork* generalised, const ProgressCallback& progress,
                   double most_deviation, const std::string& no_operating_point) {
  try {
    return Comparer(original, result, generalised, progress, most_deviation)
        .run(no_operating_point);
  } catch (const Interruption&) {
    throw Cancelled();
  }
}

}  // namespace galvo::conversion
