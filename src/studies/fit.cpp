#include <fmt/format.h>

#include <cmath>
#include <deque>
#include <numeric>

#include "base/dual.hpp"
#include "base/spool.hpp"
#include "base/text.hpp"
#include "galvo/quantity.hpp"
#include "studies/experiment.hpp"
#include "studies/studies.hpp"
#include "studies/variation.hpp"

namespace galvo::design {
namespace {

class Fitter {
 public:
  Fitter(const Network& model, const FitOptions& options) : options_(options) {
    add_experiment(model, {options.data, options.with});
    for (const DataSet& set : options.more) add_experiment(model, set);
    for (const std::string& given : options.free) add_value(std::string(trim(given)));
    if (residual_count(1) <= start_.size()) {
      throw InputError(fmt::format("the files have too few rows to find {} values", start_.size()),
                       "free fewer, or widen --band");
    }
    for (Experiment& each : experiments_) each.family.prepare(assignments(start_));
  }

  FitResult run() {
    for (const Experiment& each : experiments_)  // for their errors
      static_cast<void>(each.predict(assignments(start_), each.rows(), options_.progress));
    for (std::size_t k = 0; k < start_.size(); ++k) {
      if (start_[k] == 0) scales_[k].size = find_size(k);
    }
    Minimum best = search();
    if (experiments_.size() > 1 || experiments_.front().data.signals.size() > 1)
      best = reweigh(best);
    compare(best.values);
    judge(best, precision_of(problem(), best, final_scales(best.values)));
    return std::move(result_);
  }

 private:
  void add_experiment(const Network& model, DataSet set) {
    for (const Assignment& value : set.with) {
      const auto same = [&](const std::string& name) {
        return model.order.same(trim(name), trim(value.name));
      };
      if (std::ranges::none_of(options_.free, same)) continue;
      throw InputError(quote(value.name) + " is both free, and set for a file",
                       "make the difference between the files a parameter of its own");
    }
    if (set.columns.empty()) set.columns = options_.columns;
    const auto& said = experiments_.emplace_back(model, set, options_).data.diagnostics;
    result_.diagnostics.insert(result_.diagnostics.end(), said.begin(), said.end());
  }

  /// The rows in the first of `share` equal stretches of a file.
  [[nodiscard]] static std::size_t leading_rows(const Experiment& file, std::size_t share) {
    return std::max(file.rows() / share, std::min<std::size_t>(file.rows(), 2));
  }

  [[nodiscard]] std::size_t residual_count(std::size_t share) const {
    std::size_t count = 0;
    for (const Experiment& each : experiments_)
      count += leading_rows(each, share) * each.data.series.size();
    return count;
  }

  void add_value(const std::string& name) {
    if (std::ranges::count(result_.parameters, name, &FittedValue::name) > 0)
      throw InputError("--free names " + quote(name) + " twice");
    const Dial dial = experiments_.front().family.read(name);
    result_.parameters.push_back({name, unit_of(dial)});
    start_.push_back(dial.nominal.value_or(0));
    scales_.push_back({start_.back() != 0, std::abs(start_.back())});
    positive_.push_back(dial.positive);
  }

  [[nodiscard]] std::vector<Assignment> assignments(const Numbers& values) const {
    std::vector<Assignment> set;
    set.reserve(values.size());
    for (std::size_t k = 0; k < values.size(); ++k)
      set.emplace_back(result_.parameters[k].name, values[k]);
    return set;
  }

  /// Of the first of `share` equal stretches of each file.
  [[nodiscard]] LeastSquares problem(std::size_t share = 1) const {
    const auto residuals = [this, share](
                               const Numbers& values,
                               const ProgressCallback& progress) -> std::optional<Numbers> {
      Numbers result;
      try {
        for (const Experiment& each : experiments_)
          each.add_residuals(assignments(values), leading_rows(each, share), progress, result);
        return result;
      } catch (const InputError&) {
        return std::nullopt;
      } catch (const SolverError&) {
        return std::nullopt;
      }
    };
    double size = 0;
    for (const Experiment& each : experiments_)
      size = std::hypot(size, each.size(leading_rows(each, share)));
    return {residuals,
            size,
            options_.impedance ? 1e-13 : 1e-8,
            options_.threads,
            options_.progress,
            [this, share](const Numbers& values) { return slopes(values, share); }};
  }

  /// Empty where the linearised equations do not give them.
  [[nodiscard]] std::vector<Numbers> slopes(const Numbers& values, std::size_t share) const {
    std::vector<Numbers> all(values.size());
    try {
      for (const Experiment& each : experiments_)
        each.add_slopes(assignments(values), leading_rows(each, share), options_.progress, all);
      return all;
    } catch (const NoDerivative&) {
      return {};
    } catch (const InputError&) {
      return {};
    } catch (const SolverError&) {
      return {};
    }
  }

  /// For a value that starts at zero: about the change that would move the model by its own size.
  [[nodiscard]] double find_size(std::size_t k) const {
    const LeastSquares whole = problem();
    const Numbers base = whole.residuals(start_, options_.progress).value_or(Numbers());
    Numbers moved = start_;
    for (int decade = -18; decade <= 12; decade += 2) {
      moved[k] = std::pow(10.0, decade);
      Numbers change = whole.residuals(moved, options_.progress).value_or(base);
      std::ranges::transform(change, base, change.begin(), std::minus());
      const double part = rms(change) * std::sqrt(change.size()) / whole.size;
      if (part > 1e-4) return moved[k] / std::min(part, 1.0);
    }
    return 1;
  }

  /// Values that may change their sign are free to, once they are near.
  [[nodiscard]] std::vector<Scale> final_scales(const Numbers& values) const {
    std::vector<Scale> scales = scales_;
    for (std::size_t k = 0; k < scales.size(); ++k) {
      const double size = std::abs(values[k]);
      if (!scales[k].logarithmic || (!positive_[k] && size < 1e-2 * scales[k].size))
        scales[k] = {false, std::max(size, scales[k].size)};
    }
    return scales;
  }

  /// `gradually` takes in the run a little at a time, so that it cannot slip a cycle.
  [[nodiscard]] std::optional<Minimum> descend(Numbers values, bool gradually) const {
    for (std::size_t share = gradually ? 64 : 1; share > 1; share /= 2) {
      if (residual_count(share) < 5 * values.size() + 5) continue;
      const auto part = minimise(problem(share), values, scales_);
      for (std::size_t k = 0; part && k < values.size(); ++k) {
        // What the early rows cannot decide may have run far off.
        const double ratio = part->values[k] / start_[k];
        if (!scales_[k].logarithmic || (ratio > 1e-2 && ratio < 1e2)) values[k] = part->values[k];
      }
    }
    auto found = minimise(problem(), values, scales_);
    if (!found) return found;
    const auto scales = final_scales(found->values);
    if (std::ranges::equal(scales, scales_, {}, &Scale::logarithmic, &Scale::logarithmic))
      return found;
    auto crossed = minimise(problem(), found->values, scales);
    return crossed && crossed->cost < found->cost ? crossed : found;
  }

  /// The part of the residuals' rms that is not noise, which neighbours would not share.
  [[nodiscard]] static double misfit(const Minimum& minimum) {
    const Numbers& r = minimum.residuals;
    const auto count = static_cast<double>(r.size());
    const auto share = [&](std::ptrdiff_t lag) {
      return std::inner_product(r.begin() + std::min(lag, std::ssize(r)), r.end(), r.begin(), 0.0) /
             minimum.cost;
    };
    const double chance = 3 / std::sqrt(count);
    double part = share(1) > std::min(chance, 0.5) ? share(1) : 0;
    // A wave with few rows to a cycle shows in how they alternate.
    if (const double swing = std::max(-share(1), -share(2)); swing > std::max(chance, 0.4))
      part = std::max(part, swing);
    return std::sqrt(part * minimum.cost / count);
  }

  /// While the model does not follow the data, this may be only a local minimum.
  [[nodiscard]] Minimum search() const {
    std::optional<Minimum> best = descend(start_, false);
    int repeats = 0;
    for (std::uint64_t attempt = 0; attempt < 10; ++attempt) {
      if (best && (misfit(*best) <= 0.01 || (repeats >= 3 && misfit(*best) <= 0.2))) break;
      Numbers values = start_;
      for (std::size_t k = 0; k < values.size() && attempt > 0; ++k)
        values[k] *= std::pow(attempt < 5 ? 3 : 20, 2 * uniform(attempt, k) - 1);
      auto found = descend(values, !options_.impedance && attempt % 2 == 0);
      if (found && (!best || found->cost < 0.99 * best->cost)) {
        best = std::move(found);
        repeats = 0;
      } else if (found && best && found->cost < 1.01 * best->cost) {
        ++repeats;
      }
    }
    if (best) return std::move(*best);
    throw SolverError("the model runs away from these values, so a fit cannot start",
                      "start nearer, with --set");
  }

  Minimum reweigh(const Minimum& first) {
    std::span<const double> rest = first.residuals;
    for (Experiment& each : experiments_) {
      const std::size_t count = each.rows() * each.data.series.size();
      each.reweigh(rest.first(count));
      rest = rest.subspan(count);
    }
    return minimise(problem(), first.values, final_scales(first.values)).value_or(first);
  }

  void compare(const Numbers& values) {
    std::vector<Column> columns = {options_.impedance ? Column{"f", "Hz"} : Column{"t", "s"}};
    std::vector<std::vector<Numbers>> predicted;
    for (const Experiment& each : experiments_) {
      predicted.push_back(
          each.predict(assignments(values), each.rows(), options_.progress, &result_));
      const std::string number = experiments_.size() > 1 ? std::to_string(predicted.size()) : "";
      for (const auto& [name, unit] : each.subjects()) {
        for (const char* const kind : {"data", "fit"})
          columns.push_back({fmt::format("{}{}({})", kind, number, name), unit});
      }
      for (Residual& miss : each.misses(predicted.back())) {
        miss.file = predicted.size();
        if (!number.empty()) miss.column.name += "[" + number + "]";
        result_.residuals.push_back(std::move(miss));
      }
    }
    auto table = std::make_shared<Spool>(columns.size());
    std::size_t first = 1;
    for (std::size_t file = 0; file < predicted.size(); ++file) {
      const Observations& data = experiments_[file].data;
      Numbers cells(columns.size(), NAN);
      for (std::size_t row = 0; row < data.places.size(); ++row) {
        cells[0] = data.places[row];
        for (std::size_t k = 0; k < data.series.size(); ++k) {
          cells[first + 2 * k] = data.series[k][row];
          cells[first + 2 * k + 1] = predicted[file][k][row];
        }
        table->append(cells);
      }
      first += 2 * data.series.size();
    }
    result_.table = Table(std::move(columns), std::move(table));
  }

  [[nodiscard]] Diagnostic message(Severity severity, std::string text, std::string help) const {
    return experiments_.front().family.nominal().sources.diagnostic(severity, {}, std::move(text),
                                                                    std::move(help));
  }

  [[noreturn]] void refuse(const std::vector<std::size_t>& undecided, const std::string& why,
                           const std::string& help) const {
    std::vector<std::string> names;
    names.reserve(undecided.size());
    for (const std::size_t k : undecided) names.push_back(quote(result_.parameters[k].name));
    std::vector<Diagnostic> all = result_.diagnostics;
    all.push_back(message(Severity::Error,
                          fmt::format("the data cannot decide {}: {}", join_words(names), why),
                          help));
    throw SolverError(std::move(all));
  }

  void judge(const Minimum& best, const Precision& found) {
    const double worst = std::ranges::max(result_.residuals, {}, &Residual::relative).relative;
    const double systematic = worst * misfit(best) / std::max(rms(best.residuals), 1e-300);
    if (!best.converged || systematic > 0.2 || worst > 0.9) {
      result_.sure = false;
      result_.diagnostics.push_back(message(
          Severity::Warning,
          best.converged
              ? fmt::format("galvo is not sure of this fit: the model misses the data by {:.3g}% "
                            "of its variation{}",
                            100 * worst, systematic > 0.2 ? ", and not as noise would" : "")
              : "galvo is not sure of this fit: the search did not come to rest",
          "start nearer with --set, or free more values; check the data's units, and its start"));
    } else if (systematic > 1e-4) {
      result_.diagnostics.push_back(message(
          Severity::Note, "the residual has a pattern, so the standard errors are too small",
          "they assume independent noise; the model may leave out something that the real thing "
          "has"));
    }
    const char* const fix = "take it out of --free, or use data that shows its effect";
    if (!found.idle.empty()) {
      const std::size_t k = found.idle.front();
      refuse(found.idle,
             fmt::format("at the best fit, where {} is {}, the model does not depend on {}",
                         result_.parameters[k].name,
                         format_quantity(best.values[k], result_.parameters[k].unit, 3),
                         found.idle.size() == 1 ? "it" : "them"),
             fix);
    }
    if (!found.tangled.empty()) {
      refuse(found.tangled, "they can change together and leave the fit just as good",
             "measure one of them another way, give it with --set, and take it out of --free; or "
             "add a file that was measured with a known change, by --data and --with");
    }
    std::vector<std::size_t> vague;
    for (std::size_t k = 0; k < start_.size(); ++k) {
      result_.parameters[k].value = best.values[k];
      result_.parameters[k].error = found.errors[k];
      const double size = std::max(std::abs(best.values[k]), positive_[k] ? 0 : scales_[k].size);
      if (!(found.errors[k] < size)) vague.push_back(k);
    }
    if (!vague.empty()) refuse(vague, "the standard error is larger than the value", fix);
  }

  const FitOptions& options_;
  std::deque<Experiment> experiments_;
  Numbers start_;
  std::vector<Scale> scales_;
  std::vector<bool> positive_;
  FitResult result_;
};

}  // namespace

FitResult fit(const Network& model, const FitOptions& options) {
  if (options.free.empty())
    throw InputError("no value is free", "pass --free R,L with those to find");
  return Fitter(model, options).run();
}

}  // namespace galvo::design
