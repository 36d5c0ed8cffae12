#include "galvo/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <exception>

#include "analysis/load.hpp"
#include "api/run_analyses.hpp"
#include "api/run_measures.hpp"
#include "api/run_statistics.hpp"
#include "base/limits.hpp"
#include "base/spool.hpp"
#include "netlist/sample_axis.hpp"
#include "studies/own_measures.hpp"
#include "studies/variation.hpp"

namespace galvo {
namespace {

/// Those that the file lists. A netlist that lists none asks for the runs that it has settings for.
std::vector<Request> analyses_of(const Network& network) {
  std::vector<Request> analyses = requests_of(network).analyses;
  if (analyses.empty()) {
    if (std::ranges::any_of(network.variations, &Variation::steady))
      analyses.push_back({RequestKind::Sweep});
    if (network.transient.stop) analyses.push_back({RequestKind::Transient});
    if (!network.ac.frequencies.empty()) analyses.push_back({RequestKind::Ac});
  }
  if (analyses.empty()) analyses.push_back({RequestKind::Steady});
  std::ranges::stable_sort(analyses, {}, &Request::kind);
  return analyses;
}

/// The model at one step, which then has no steps or tolerances of its own.
Model at_step(const Network& network, const std::vector<Assignment>& values,
              const Request& request) {
  LoadOptions options = network.options;
  options.set.insert(options.set.end(), values.begin(), values.end());
  if (!request.setting.name.empty()) options.set.push_back(request.setting);
  const bool replaceable = request.kind <= RequestKind::Ac && !options.probes.empty();
  if (!request.outputs.empty() && !replaceable) options.probes = request.outputs;
  auto stepped = std::make_shared<Network>();
  reload(network, options, *stepped);
  std::erase_if(stepped->variations, [&](const Variation& each) {
    return !each.steady ||
           (request.kind != RequestKind::Sweep && request.along != RequestKind::Sweep);
  });
  if (stepped->requests) stepped->requests->tolerances.clear();
  return Model(std::move(stepped));
}

class StepRunner {
 public:
  StepRunner(const Network& network, const RunOptions& options)
      : network_(network), options_(options) {
    double count = 1;
    for (const Variation& each : network.variations) {
      if (each.steady) continue;
      axes_.push_back(&each);
      count *= static_cast<double>(each.values.size());
    }
    if (count > limits::sweep_points)
      throw InputError(
          fmt::format("the file has {:g} steps, and the limit is {}", count, limits::sweep_points),
          "take fewer");
    steps_ = static_cast<std::size_t>(count);
    if (axes_.empty() || requests_of(network).tolerances.empty()) return;
    const Family family(network, {}, "--set");
    for (const Spread& spread : read_tolerances(family, requests_of(network).tolerances))
      spreads_.emplace_back(spread, family.read(spread.dial).nominal.value_or(0));
  }

  RunResult run() {
    for (std::size_t step = 0; step < steps_; ++step) run_step(step);
    if (stacks_.empty() && failure_) std::rethrow_exception(failure_);
    if (stacks_.empty())
      throw InputError("the file asks for no analysis that galvo can run",
                       "docs/deck-analyses.md lists them; 'galvo steady' and 'galvo simulate "
                       "--stop' need no card");
    for (Stack& stack : stacks_) {
      if (std::ranges::all_of(stack.remarks, &std::string::empty)) stack.remarks.clear();
      result_.tables.push_back({stack.name, Table(std::move(stack.columns), std::move(stack.rows),
                                                  std::move(stack.remarks))});
    }
    add_statistics();
    return std::move(result_);
  }

 private:
  /// The rows of one table, from every step.
  struct Stack {
    std::string name;
    std::vector<Column> columns;
    std::shared_ptr<Spool> rows;
    std::vector<std::string> remarks;
  };

  void add_statistics() {
    const auto sample = std::ranges::find(axes_, sample_axis, &Variation::name);
    if (sample == axes_.end()) return;
    const auto column = static_cast<std::size_t>(sample - axes_.begin());
    std::vector<std::string> places = {"t", "f", "harmonic"};
    for (const Variation& each : network_.variations) places.push_back(each.name);
    for (std::size_t k = 0; k < stacks_.size(); ++k) {
      result_.tables.push_back({stacks_[k].name + "-statistics",
                                statistics_of(result_.tables[k].table, column, places)});
    }
  }

  void run_step(std::size_t step) {
    std::vector<double> place;
    std::vector<Assignment> values;
    std::size_t stride = steps_;
    for (const Variation* axis : axes_) {
      stride /= axis->values.size();
      values.emplace_back(axis->name,
                          place.emplace_back(axis->values[step / stride % axis->values.size()]));
    }
    for (const auto& [spread, nominal] : spreads_)
      values.emplace_back(spread.dial, spread.draw(options_.seed, step).moved(nominal));
    RunResult own;
    // A step may change the settings of the analyses too.
    std::vector<Request> requests = values.empty() ? analyses_of(network_) : std::vector<Request>();
    if (!values.empty())
      guarded([&] { requests = analyses_of(at_step(network_, values, {}).network()); }, own);
    for (const Request& request : requests) guarded([&] { answer(request, values, own); }, own);
    for (const RequestKind kind : {RequestKind::Steady, RequestKind::Sweep, RequestKind::Transient,
                                   RequestKind::Ac, RequestKind::Noise, RequestKind::Spectrum}) {
      if (has_measures(network_, kind)) guarded([&] { measure(kind, values, own); }, own);
    }
    keep(own, place);
  }

  void answer(const Request& request, const std::vector<Assignment>& values, RunResult& own) const {
    if (request.kind != RequestKind::Other)
      return run_request(at_step(network_, values, request), request, options_.progress, own);
    own.sure = false;
    own.diagnostics.push_back(
        network_.sources.diagnostic(Severity::Warning, request.where, "this has not been run"));
  }

  void measure(RequestKind kind, const std::vector<Assignment>& values, RunResult& own) const {
    const Model model = at_step(network_, values, {kind});
    const MeasureResult taken = heard_in(
        own, kind == RequestKind::Spectrum
                 ? measure_transforms(model, options_.progress)
                 : take_deck_measures(model.network(), kind, {.progress = options_.progress}));
    own.tables.push_back(
        {fmt::format("{}-measures", request_names.at(static_cast<std::size_t>(kind))),
         taken.table});
  }

  /// One analysis that fails leaves the others their results.
  void guarded(const std::function<void()>& action, RunResult& own) {
    const auto fail = [&](const Error& error) {
      if (!failure_) failure_ = std::current_exception();
      own.sure = false;
      for (const Diagnostic& each : error.diagnostics()) {
        if (each.severity == Severity::Error) own.diagnostics.push_back(each);
      }
    };
    try {
      action();
    } catch (const InputError& error) {
      fail(error);
    } catch (const SolverError& error) {
      fail(error);
    }
  }

  void keep(const RunResult& own, const std::vector<double>& place) {
    result_.sure = result_.sure && own.sure;
    for (const Diagnostic& each : own.diagnostics) {
      const auto same = [&](const Diagnostic& other) {
        return other.message == each.message && other.line == each.line;
      };
      if (std::ranges::none_of(result_.diagnostics, same)) result_.diagnostics.push_back(each);
    }
    std::map<std::string, int> counts;
    for (const auto& [name, table] : own.tables) {
      const int count = ++counts[name];
      Stack& stack = stack_for(count == 1 ? name : fmt::format("{}-{}", name, count), table);
      std::vector<double> row = place;
      table.for_each_row([&](std::span<const double> cells) {
        row.resize(place.size());
        row.insert(row.end(), cells.begin(), cells.end());
        stack.rows->append(row);
      });
      if (name != "dc") continue;
      stack.remarks.insert(stack.remarks.end(), table.remarks().begin(), table.remarks().end());
      stack.remarks.resize(stack.remarks.size() + table.rows() - table.remarks().size());
    }
  }

  Stack& stack_for(const std::string& name, const Table& table) {
    std::vector<Column> columns;
    columns.reserve(axes_.size() + table.columns().size());
    for (const Variation* axis : axes_) columns.push_back({axis->name});
    columns.insert(columns.end(), table.columns().begin(), table.columns().end());
    // A step that changes the circuit may change which probes are picked, or which analyses fail.
    const auto fits = [&](const Stack& stack) {
      return stack.name.starts_with(name) &&
             stack.name.find_first_not_of('+', name.size()) == std::string::npos &&
             std::ranges::equal(stack.columns, columns, {}, &Column::name, &Column::name);
    };
    if (const auto found = std::ranges::find_if(stacks_, fits); found != stacks_.end())
      return *found;
    std::string unique = name;
    while (std::ranges::count(stacks_, unique, &Stack::name) > 0) unique += '+';
    auto rows = std::make_shared<Spool>(columns.size());
    return stacks_.emplace_back(Stack{unique, std::move(columns), std::move(rows)});
  }

  const Network& network_;
  const RunOptions& options_;
  std::vector<const Variation*> axes_;
  std::vector<std::pair<Spread, double>> spreads_;  // each with its nominal value
  std::size_t steps_ = 1;
  std::vector<Stack> stacks_;
  std::exception_ptr failure_;  // the first
  RunResult result_;
};

RequestKind measured_kind(bool in_frequency) {
  return in_frequency ? RequestKind::Ac : RequestKind::Transient;
}

}  // namespace

RunResult run(const Model& model, const RunOptions& options) {
  return StepRunner(model.network(), options).run();
}

bool has_own_measures(const Model& model, bool in_frequency) {
  return has_measures(model.network(), measured_kind(in_frequency));
}

MeasureResult take_own_measures(const Model& model, const MeasureOptions& options) {
  const bool in_frequency = options.in_frequency.value_or(false);
  if (!has_own_measures(model, in_frequency))
    throw InputError("the file has no measure of that analysis",
                     "add a .meas card, or a <measure>");
  return take_deck_measures(model.network(), measured_kind(in_frequency), options);
}

}  // namespace galvo
