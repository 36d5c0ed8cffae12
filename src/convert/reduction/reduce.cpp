#include "convert/reduction/reduce.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/analyses.hpp"
#include "analysis/load.hpp"
#include "convert/law_variables.hpp"
#include "convert/writers.hpp"

namespace galvo::conversion {
namespace {

/// A smaller model's run may take this many times the steps of the original's.
constexpr std::size_t patience = 50;

bool is_removable(const Element& element) {
  return element.law <= Law::ThroughStore && element.role.empty();
}

class Reducer {
 public:
  Reducer(const Network& network, const ActivityOptions& options)
      : network_(network),
        options_(options),
        graph_(network.graph != nullptr),
        symbol_table_(network, {.as_netlist = true,
                                .keep_calculus = true,
                                .reserved = variables_of_laws(network, false)}) {}

  void run(ActivityResult& result) {
    original_ = simulated(network_);
    GeneralisedNetwork whole = generalise(
        symbol_table_,
        {.intact = graph_ ? Domains{0} : any_domain, .whole_fields = true, .limits = graph_});
    whole.witnesses.clear();
    Trial best = judged({std::make_shared<GeneralisedNetwork>(std::move(whole))});
    most_steps_ = patience * (steps_ + 1000);
    double dropped = 0;
    for (auto each = result.parts.rbegin(); each != result.parts.rend(); ++each) {
      if (!each->share) continue;
      dropped += *each->share;
      if (dropped > 1 - options_.keep.value_or(1)) break;
      if (std::ranges::count(best.removed, each->part, &RemovedPart::part) > 0) continue;
      if (auto smaller = without(best, each->part)) {
        best = std::move(*smaller);
        continue;
      }
      const auto part = network_.part_names.find(each->part);
      result.diagnostics.push_back(network_.sources.diagnostic(
          Severity::Note, part ? network_.span(*part) : Span{},
          quote(each->part) + " has little activity, but stays",
          "only a plain store or loss is removed, and only if the model can be solved without it"));
    }
    result.reduced = std::move(best.text);
    result.removed = std::move(best.removed);
    result.shifts = std::move(best.shifts);
  }

 private:
  struct Trial {
    std::shared_ptr<GeneralisedNetwork> model;
    std::vector<RemovedPart> removed;
    std::string text;
    std::vector<ProbeShift> shifts;

    [[nodiscard]] double whole_shift() const {
      double sum = 0;
      for (const ProbeShift& each : shifts) sum += each.rms;
      return sum;
    }
  };
  /// Ends a run that takes too many steps.
  struct TooSlow {};

  Table simulated(const Network& network) {
    steps_ = 0;
    const auto progress = [&](const Progress& now) {
      if (++steps_ > most_steps_) throw TooSlow();
      return !options_.progress || options_.progress(now);
    };
    return analysis::simulate(network, {.stop = options_.stop,
                                        .start = options_.start,
                                        .fewest_points = 1001,
                                        .progress = progress})
        .table;
  }

  /// Writes the model, reads it back and runs it.
  Trial judged(Trial trial) {
    symbol_table_.algebra().allow(limits::algebra_steps_a_part * network_.parts.size());
    GeneralisedNetwork written = *trial.model;
    const std::string title = network_.title.empty() ? "reduced" : network_.title + " (reduced)";
    trial.text =
        (graph_ ? write_bond_graph(written, title) : write_netlist(written, title, {})).text;
    Network smaller;
    Report report(smaller.sources);
    flatten_netlist(
        read_netlist(smaller.sources.add("<reduced>", trial.text), smaller.sources, report), {},
        smaller, report);
    complete_network(smaller, report);
    const Table table = simulated(smaller);
    trial.shifts.clear();
    for (const Probe& probe : network_.probes)
      trial.shifts.push_back(shift_of(probe.column.name, table));
    return trial;
  }

  [[nodiscard]] ProbeShift shift_of(const std::string& probe, const Table& table) const {
    const auto before = original_[probe];
    const auto after = table[probe];
    ProbeShift shift{probe};
    double peak = 0;
    for (std::size_t row = 0; row < before.size(); ++row) {
      const double gap = std::abs(after[row] - before[row]);
      peak = std::max(peak, std::abs(before[row]));
      shift.largest = std::max(shift.largest, gap);
      shift.rms += gap * gap / static_cast<double>(before.size());
    }
    // A probe that was zero throughout has moved by all that it now shows.
    if (peak == 0) peak = shift.largest > 0 ? shift.largest : 1;
    return {probe, shift.largest / peak, std::sqrt(shift.rms) / peak};
  }

  void remove(Trial& trial, std::size_t k, bool shorted) const {
    const Element& element = trial.model->elements[k];
    const Domain domain = element.ports[0].domain;
    const std::string_view own = shorted == effort_is_across(domain) ? "effort" : "flow";
    trial.removed.push_back(
        {element.name,
         std::string(graph_
                         ? own
                         : quantity(domain, shorted ? Variable::Across : Variable::Through).name)});
    take_out(*trial.model, k, shorted);
  }

  /// The better of the two ways to remove a part, if either can be solved.
  std::optional<Trial> without(const Trial& from, const std::string& part) {
    const auto& elements = from.model->elements;
    const auto found = std::ranges::find(elements, part, &Element::name);
    if (found == elements.end() || !is_removable(*found)) return std::nullopt;
    // A mass of a netlist may also say where its node starts.
    if (found->original && found->law == Law::AcrossStore && !found->gap.is(0)) return std::nullopt;
    std::optional<Trial> best;
    for (const bool shorted : {false, true}) {
      Trial trial{std::make_shared<GeneralisedNetwork>(*from.model), from.removed};
      remove(trial, static_cast<std::size_t>(found - elements.begin()), shorted);
      // What stood in parallel with a short has nothing across it either.
      for (std::size_t k = trial.model->elements.size(); shorted && k-- > 0;) {
        const Element& other = trial.model->elements[k];
        if (is_removable(other) && other.ports[0].a == other.ports[0].b) remove(trial, k, true);
      }
      try {
        trial = judged(std::move(trial));
      } catch (const InputError&) {
        continue;
      } catch (const SolverError&) {
        continue;
      } catch (const TooSlow&) {
        continue;
      }
      if (std::isfinite(trial.whole_shift()) &&
          (!best || trial.whole_shift() < best->whole_shift()))
        best = std::move(trial);
    }
    return best;
  }

  const Network& network_;
  const ActivityOptions& options_;
  bool graph_;
  symbolic::SymbolTable symbol_table_;
  Table original_;
  std::size_t steps_ = 0;
  std::size_t most_steps_ = std::numeric_limits<std::size_t>::max();
};

}  // namespace

void reduce(const Network& network, const ActivityOptions& options, ActivityResult& result) {
  const auto again = network.formulas ? nullptr : with_formulas(network);
  Reducer(again ? *again : network, options).run(result);
}

}  // namespace galvo::conversion
