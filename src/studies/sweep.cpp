#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "analysis/steady/saved_state.hpp"
#include "base/limits.hpp"
#include "base/spool.hpp"
#include "studies/outcome.hpp"
#include "studies/own_measures.hpp"
#include "studies/parallel.hpp"
#include "studies/requirement.hpp"
#include "studies/studies.hpp"
#include "studies/variation.hpp"
#include "studies/worst_case.hpp"

namespace galvo::design {
namespace {

std::vector<Requirement> read_requirements(const SweepOptions& options, MeasurePlan& plan) {
  std::vector<Requirement> requirements;
  requirements.reserve(options.requirements.size());
  for (const std::string& text : options.requirements) requirements.emplace_back(text, plan);
  return requirements;
}

/// With nothing else to measure, a sweep gives the netlist's measures, or else the steady values of
/// the probes.
SweepOptions with_measures(const Network& model, SweepOptions options) {
  if (!options.measuring.measures.empty() || !options.requirements.empty()) return options;
  if (!std::ranges::any_of(model.variations, &Variation::steady))
    options.measuring.measures = fixed_measures(model);
  if (!options.measuring.measures.empty()) return options;
  const bool steady =
      options.vary.empty() && std::ranges::any_of(model.variations, &Variation::steady);
  if (!steady && (model.transient.stop || !model.ac.frequencies.empty())) return options;
  for (const Probe& probe : model.probes)
    options.measuring.measures.emplace_back(probe.column.name, "steady(" + probe.column.name + ")");
  return options;
}

class Sweeper {
 public:
  Sweeper(const Network& model, const SweepOptions& options)
      : options_(options),
        plan_(model, options.measuring),
        requirements_(read_requirements(options, plan_)),
        family_(model, plan_.signals(), options.vary.empty() ? "--tolerance" : "--vary") {
    plan_.resolve(family_.nominal());
    for (Requirement& requirement : requirements_) {
      requirement.resolve(plan_);
      std::ranges::copy(requirement.limits(plan_), std::back_inserter(result_.limits));
    }
    for (const Assignment& given : options.vary)
      axes_.push_back(read_axis(family_, given, result_.diagnostics));
    if (axes_.empty()) add_own_axes(model);
    const bool own = options.vary.empty() && options.tolerances.empty();
    spreads_ = read_tolerances(family_, own ? requests_of(model).tolerances : options.tolerances);
    draws_by_step_ = own && !std::ranges::all_of(model.variations, &Variation::steady);
    samples_ = spreads_.empty() || draws_by_step_ ? 1 : options.samples;
    if (samples_ > 1) chain_ = 1;
    if (options.worst_case && spreads_.empty())
      throw InputError("a worst case needs tolerances", "pass --tolerance R=5%, say");
    if (options.worst_case) samples_ = chain_ = 2 * plan_.columns().size();
    make_columns();
    count_points();
    std::vector<Assignment> typical;
    typical.reserve(axes_.size());
    for (const Axis& axis : axes_)
      typical.push_back(axis.at(axis.values.back() == 0 ? 0 : axis.values.size() - 1));
    Dials moved;
    for (const Spread& spread : spreads_) moved[spread.dial];
    family_.prepare(typical, std::move(moved));
  }

  SweepResult run() {
    const auto& [rank, size, gather] = options_.cluster;
    cells_.resize(points_ * columns_.size());
    remarks_.resize(points_);
    const std::size_t own = (points_ / chain_ + size - 1 - rank) / size;
    notices_.resize(std::min<std::size_t>(own * chain_, 1000));
    in_parallel(own, options_.threads, options_.measuring.progress,
                [this](std::size_t k, const ProgressCallback& go_on) { solve_chain(k, go_on); });
    if (size > 1) unpack(gather(pack()));
    finish();
    return std::move(result_);
  }

 private:
  void add_own_axes(const Network& model) {
    const bool steady = std::ranges::all_of(
        plan_.calls(), [](const Call& call) { return call.analysis == Analysis::Steady; });
    for (const Variation& each : model.variations) {
      if (!options_.tolerances.empty() || (each.steady && !steady)) continue;
      const Dial dial = family_.read(each.name, Assignment(each.name, each.values.front()).value);
      axes_.push_back({{each.name, unit_of(dial)}, each.values});
      chain_ = each.steady ? each.values.size() : 1;
    }
  }

  void make_columns() {
    for (const Axis& axis : axes_) add_column(axis.column);
    result_.grid = columns_.size();
    for (Spread& spread : spreads_) {
      if (std::ranges::count(columns_, spread.column.name, &Column::name) > 0)
        spread.column.name = "actual(" + spread.column.name + ")";
      columns_.push_back(spread.column);
    }
    result_.varied = columns_.size();
    for (const Column& column : plan_.columns()) add_column(column);
    if (!requirements_.empty()) add_column({"pass"});
  }

  void add_column(const Column& column) {
    if (std::ranges::count(columns_, column.name, &Column::name) > 0) {
      throw InputError("two columns are called " + quote(column.name),
                       "vary each value once, and give a measure a name of its own");
    }
    columns_.push_back(column);
  }

  void count_points() {
    if (axes_.empty() && spreads_.empty()) {
      throw InputError("nothing is varied",
                       "pass --vary R=1k,2k,5k or --vary R=1k:10k:10, or --tolerance R=5%");
    }
    auto count = static_cast<double>(samples_);
    for (const Axis& axis : axes_) count *= static_cast<double>(axis.values.size());
    if (count < 1 || count > limits::sweep_points ||
        count * static_cast<double>(columns_.size()) > limits::sweep_cells) {
      throw InputError(
          fmt::format("the sweep has {:g} points of {} columns, but it needs one, and "
                      "the limits are {} points and {} numbers",
                      count, columns_.size(), limits::sweep_points, limits::sweep_cells),
          "change the number of points or samples");
    }
    points_ = static_cast<std::size_t>(count);
    const Cluster& cluster = options_.cluster;
    if (cluster.rank >= cluster.size || (cluster.size > 1 && !cluster.gather))
      throw InputError("a cluster needs a rank below its size, and a way to gather");
  }

  std::span<double> row(std::size_t point) {
    return std::span(cells_).subspan(point * columns_.size(), columns_.size());
  }

  /// The place in the table of this process's kth point.
  [[nodiscard]] std::size_t own_point(std::size_t k) const {
    return (options_.cluster.rank + k / chain_ * options_.cluster.size) * chain_ + k % chain_;
  }

  void solve_chain(std::size_t chain, const ProgressCallback& go_on) {
    const std::vector<Dials> worst =
        options_.worst_case ? find_worst_cases(plan_, family_, values_at(own_point(chain * chain_)),
                                               spreads_, go_on)
                            : std::vector<Dials>();
    SavedState previous;
    for (std::size_t k = chain * chain_; k < (chain + 1) * chain_; ++k) {
      if (chain_ > 1 && go_on && !go_on({})) throw Cancelled();
      if (options_.worst_case) {
        solve(k, worst[k % chain_], go_on, nullptr);
      } else {
        solve(k, draws_at(own_point(k)), go_on, chain_ > 1 ? &previous : nullptr);
      }
    }
  }

  /// Those of the grid, which also go in the point's row.
  std::vector<Assignment> values_at(std::size_t point) {
    std::vector<Assignment> values(axes_.size());
    for (std::size_t rest = point / samples_, j = axes_.size(); j-- > 0;) {
      const std::size_t place = rest % axes_[j].values.size();
      rest /= axes_[j].values.size();
      values[j] = axes_[j].at(place);
      row(point)[j] = axes_[j].values[place];
    }
    return values;
  }

  [[nodiscard]] Dials draws_at(std::size_t point) const {
    Dials dials;
    for (const Spread& spread : spreads_)
      dials[spread.dial] =
          spread.draw(options_.seed, draws_by_step_ ? point / chain_ : point % samples_);
    return dials;
  }

  /// This process's kth point. Each writes only what belongs to its own.
  void solve(std::size_t k, Dials dials, const ProgressCallback& go_on, SavedState* previous) {
    const std::size_t point = own_point(k);
    const auto cells = row(point);
    const std::vector<Assignment> values = values_at(point);
    for (const Assignment& value : values) dials[value.name];
    Outcome outcome = take_measures(plan_, family_, values, dials, go_on, {previous});

    auto cell = cells.begin();
    for (const Assignment& value : values) {
      *cell = dials[value.name].nominal.value_or(*cell);
      ++cell;
    }
    for (const Spread& spread : spreads_)
      *cell++ = dials[spread.dial].moved(dials[spread.dial].nominal.value_or(Reading().value));
    cell = std::ranges::copy(outcome.values, cell).out;
    const auto met = [&](const Requirement& each) { return each.is_met(outcome.attained); };
    if (!requirements_.empty()) *cell = std::ranges::all_of(requirements_, met) ? 1 : 0;
    remarks_[point] = outcome.problem;
    if (k < notices_.size() && outcome.problem.empty()) notices_[k] = outcome.diagnostics;
    if (k == 0) first_ = std::move(outcome);
  }

  /// Each row's numbers, and then its remark and a null.
  std::string pack() {
    std::string bytes;
    for (std::size_t k = 0; own_point(k) < points_; ++k) {
      const std::size_t point = own_point(k);
      for (const std::byte each : std::as_bytes(row(point))) bytes += static_cast<char>(each);
      bytes += remarks_[point].substr(0, remarks_[point].find('\0')) + '\0';
    }
    return bytes;
  }

  void unpack(const std::vector<std::string>& parts) {
    std::vector<std::string_view> unread(parts.begin(), parts.end());
    for (std::size_t point = 0; point < points_; ++point) {
      std::string_view& bytes = unread.at(point / chain_ % options_.cluster.size);
      const std::size_t length = row(point).size_bytes();
      const std::size_t end = bytes.find('\0', length);
      if (end == std::string_view::npos) {
        throw InputError("the processes did not all run the same sweep",
                         "give each the same files and options");
      }
      std::memcpy(row(point).data(), bytes.data(), length);
      remarks_[point] = bytes.substr(length, end - length);
      bytes.remove_prefix(end + 1);
    }
  }

  /// A measure that fails at every point shows a fault in the model or the options.
  void require_values() {
    const std::size_t count = plan_.columns().size();
    std::size_t empty = 0;
    for (std::size_t k = result_.varied; k < result_.varied + count; ++k) {
      bool any = false;
      for (std::size_t point = 0; point < points_; ++point) any = any || !std::isnan(row(point)[k]);
      empty += any ? 0 : 1;
    }
    if (first_ && (empty == count || (empty > 0 && first_->failure))) first_->fail();
  }

  void add_notices() {
    std::vector<int> lines;
    for (const auto& notices : notices_) {
      for (const Diagnostic& each : notices) {
        if (std::ranges::count(lines, each.line) > 0 || lines.size() == 5) continue;
        lines.push_back(each.line);
        result_.diagnostics.push_back(each);
      }
    }
  }

  void finish() {
    require_values();
    add_notices();
    auto rows = std::make_shared<Spool>(columns_.size());
    if (!requirements_.empty()) result_.yields.resize(points_ / samples_);
    for (std::size_t point = 0; point < points_; ++point) {
      rows->append(row(point));
      if (!requirements_.empty()) result_.yields[point / samples_] += row(point).back();
    }
    for (double& yield : result_.yields) yield /= static_cast<double>(samples_);
    if (options_.worst_case) result_.yields.clear();
    const auto troubled = [](const std::string& remark) { return !remark.empty(); };
    const auto first = std::ranges::find_if(remarks_, troubled);
    result_.sure = first == remarks_.end();
    if (!result_.sure) {
      result_.diagnostics.push_back(family_.nominal().sources.diagnostic(
          Severity::Warning, {},
          fmt::format("{} of {} points failed or are in doubt; in row {}, {}",
                      std::ranges::count_if(remarks_, troubled), points_,
                      first - remarks_.begin() + 1, *first),
          "the column 'problem' gives the reason in each row"));
    }
    result_.table = Table(std::move(columns_), std::move(rows),
                          result_.sure ? std::vector<std::string>() : std::move(remarks_));
  }

  const SweepOptions& options_;
  MeasurePlan plan_;
  std::vector<Requirement> requirements_;
  Family family_;
  std::vector<Axis> axes_;
  std::vector<Spread> spreads_;
  std::size_t samples_ = 1;
  bool draws_by_step_ = false;  // whether each step of the netlist's own takes one fresh draw
  std::size_t points_ = 0;
  /// Along a last axis that is only for steady values, each point goes on from the one before, so
  /// that hysteresis shows. The worst cases of a point are found together too. This is the number
  /// of rows in such a chain.
  std::size_t chain_ = 1;
  std::vector<Column> columns_;
  std::vector<double> cells_;
  std::vector<std::string> remarks_;
  std::vector<std::vector<Diagnostic>> notices_;  // of the first points
  std::optional<Outcome> first_;
  SweepResult result_;
};

}  // namespace

SweepResult sweep(const Network& model, const SweepOptions& options) {
  return Sweeper(model, with_measures(model, options)).run();
}

}  // namespace galvo::design
