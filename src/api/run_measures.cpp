#include "api/run_measures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "api/run_analyses.hpp"
#include "api/run_cycles.hpp"
#include "studies/own_measures.hpp"

namespace galvo {
namespace {

constexpr std::string_view each_mark = ", each(";
/// Each crossing is a measure and a column of its own, so the work grows as the square of this.
constexpr int most_repeats = 512;

/// The measures that are taken at every crossing.
class Repeats {
 public:
  Repeats(std::vector<OwnMeasure> measures, RequestKind kind) : measures_(std::move(measures)) {
    for (const OwnMeasure& own : measures_) {
      const std::string& text = own.measure.value;
      const auto is_read = [&](const auto& other) {
        return text.find(fmt::format("{{{}}}", other.first)) != std::string::npos;
      };
      if (own.kind == kind &&
          (text.find(each_mark) != std::string::npos || std::ranges::any_of(counts_, is_read)))
        counts_[own.measure.name] = 1;
    }
  }

  [[nodiscard]] bool empty() const { return counts_.empty(); }
  void try_count(int count) {
    for (auto& each : counts_) each.second = count;
  }

  /// Keeps those that had a value in a trial, and the first in any case. Returns the most.
  int keep_found(const Table& trial) {
    int most = 0;
    const auto is_missing = [](double value) { return std::isnan(value); };
    for (auto& [name, count] : counts_) {
      while (count > 1 && std::ranges::all_of(trial[name_of(name, count)], is_missing)) --count;
      most = std::max(most, count);
    }
    return most;
  }

  [[nodiscard]] std::vector<OwnMeasure> written_out() const {
    std::vector<OwnMeasure> all;
    for (const OwnMeasure& own : measures_) {
      const auto found = counts_.find(own.measure.name);
      if (found == counts_.end()) {
        all.push_back(own);
        continue;
      }
      for (int k = 1; k <= found->second; ++k)
        all.emplace_back(own).measure = {name_of(found->first, k), text_of(own.measure.value, k)};
    }
    return all;
  }

 private:
  [[nodiscard]] std::string name_of(const std::string& name, int k) const {
    std::string result = fmt::format("{}_{}", name, k);
    const auto is_taken = [&](const OwnMeasure& own) { return own.measure.name == result; };
    while (std::ranges::any_of(measures_, is_taken)) result += '_';
    return result;
  }

  [[nodiscard]] std::string text_of(const std::string& pattern, int k) const {
    std::string text = with_braces_replaced({pattern}, [&](Excerpt inside) {
      const std::string name(inside.text);
      return fmt::format("{{{}}}", counts_.contains(name) ? name_of(name, k) : name);
    });
    for (auto at = text.find(each_mark); at != std::string::npos; at = text.find(each_mark))
      text.replace(at, each_mark.size(), fmt::format(", {} + (", k - 1));
    return text;
  }

  std::vector<OwnMeasure> measures_;
  std::map<std::string, int> counts_;
};

}  // namespace

MeasureResult take_deck_measures(const Network& model, RequestKind kind,
                                 const MeasureOptions& options) {
  Network worked = model;
  worked.requests = std::make_shared<Requests>(requests_of(model));
  MeasureResult result{.sure = true};
  if (kind == RequestKind::Transient) work_out_cycles(model, options, *worked.requests, result);
  Repeats repeats(worked.requests->measures, kind);
  const auto take = [&] {
    worked.requests->measures = repeats.written_out();
    return take_measures_of(worked, kind, options);
  };
  for (int count = 8; !repeats.empty(); count *= 4) {
    repeats.try_count(count);
    if (repeats.keep_found(take().table) < count) break;
    if (count < most_repeats) continue;
    result.sure = false;
    result.diagnostics.push_back(
        {Severity::Warning,
         fmt::format(
             "a measure is taken at only its first {} crossings; narrow it with FROM and TO",
             most_repeats)});
    break;
  }
  result.table = heard_in(result, take()).table;
  return result;
}

}  // namespace galvo
