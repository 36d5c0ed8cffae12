#include "api/run_cycles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/analyses.hpp"
#include "model/requests.hpp"
#include "studies/call_syntax.hpp"
#include "studies/family.hpp"
#include "studies/signal_measures.hpp"

namespace galvo {
namespace {

constexpr double no_cycle_value = std::numeric_limits<double>::quiet_NaN();
/// As shares of a signal's peak, what a run may be out by: one that comes this near a level has
/// reached it, and one that goes back by less has not turned.
constexpr double reach_blur = 1e-8;
constexpr double turn_blur = 1e-6;
/// As for other measures: how closely two passes must agree, and by how much the last two may
/// differ before the value is in doubt.
constexpr double cycle_agreement = 5e-5;
constexpr double cycle_doubt = 3e-4;

struct SignalEdge {
  double place = 0;
  int way = 0;  // 1 upward, -1 downward
};

/// Where the signal reaches `upper` from below, or `lower` from above.
std::vector<SignalEdge> level_edges(const Window& window, double upper, double lower) {
  std::vector<SignalEdge> edges;
  window.for_each_arc([&](const PiecewisePolynomial::Arc& arc) {
    if (arc.first < upper && arc.last >= upper) edges.push_back({arc.crossing(upper), 1});
    if (arc.first > lower && arc.last <= lower) edges.push_back({arc.crossing(lower), -1});
  });
  return edges;
}

/// Where the signal starts to rise, or to fall.
std::vector<SignalEdge> turning_edges(const Window& window, double first, double blur) {
  std::vector<SignalEdge> edges;
  Extreme farthest{window.from, first};
  int way = 0;
  window.for_each_arc([&](const PiecewisePolynomial::Arc& arc) {
    const double gone = arc.last - farthest.value;
    if (way * gone <= 0 && std::abs(gone) > blur) {
      way = gone > 0 ? 1 : -1;
      edges.push_back({farthest.place, way});
    }
    if (way * gone > 0) farthest = {arc.to, arc.last};
  });
  return edges;
}

/// What a comparator with hysteresis makes of a signal.
struct Switching {
  double time_on = 0;
  double cycles = 0;
};

Switching switching_of(const Window& window, double first, double on, double off) {
  Switching result;
  int state = first >= on ? 1 : first <= off ? -1 : 0;
  double since = window.from;
  for (const auto [place, way] : level_edges(window, on, off)) {
    if (way == state) continue;
    if (state > 0) result.time_on += place - since;
    result.cycles += 0.5;
    state = way;
    since = place;
  }
  if (state > 0) result.time_on += window.to - since;
  return result;
}

/// One of the calls that the header lists.
class CycleCall {
 public:
  /// Nothing if the measure is of another kind.
  static std::optional<CycleCall> of(OwnMeasure& own) {
    const std::string& text = own.measure.value;
    const auto open = text.find('(');
    if (own.kind != RequestKind::Transient || open == std::string::npos || !text.ends_with(')'))
      return std::nullopt;
    CycleCall call(own, text.substr(0, open));
    for (std::size_t from = open + 1; from < text.size();) {
      const auto to = std::min(text.find(';', from), text.size() - 1);
      call.arguments_.emplace_back(trim(std::string_view(text).substr(from, to - from)));
      from = to + 1;
    }
    const std::string& name = call.name_;
    const std::size_t count = call.arguments_.size();
    const bool known = (count == 4 && name == "on_time") ||
                       (count == 5 && (name == "duty" || name == "cycle_rate")) ||
                       (count == 6 && (name == "stretch_from" || name == "stretch_to"));
    return known ? std::optional(std::move(call)) : std::nullopt;
  }

  [[nodiscard]] const std::string& signal() const { return arguments_.front(); }

  /// Takes it from one more pass, and says whether that agrees with the pass before.
  bool read(const PiecewisePolynomial& track) {
    const std::size_t last = arguments_.size() - 1;
    const Window window{track, number(last - 1), std::min(number(last), track.to())};
    const double before = value_;
    value_ = window.from < window.to ? value_in(window) : no_cycle_value;
    const bool same = before == value_ || (std::isnan(before) && std::isnan(value_));
    const double scale = name_.starts_with("stretch") ? window.to - window.from : value_;
    change_ = same ? 0 : std::abs((value_ - before) / scale);
    return change_ <= cycle_agreement;
  }

  void settle(const Network& model, MeasureResult& result) const {
    // One with no value becomes a measure that has none, so that it is reported as the others are.
    own_->measure.value =
        std::isnan(value_) ? fmt::format("at({}, 1e300)", signal()) : fmt::format("{}", value_);
    if (change_ <= cycle_doubt) return;
    result.sure = false;
    result.diagnostics.push_back(model.sources.diagnostic(
        Severity::Warning, own_->where,
        fmt::format("galvo is not sure of {}: its two tightest runs differ",
                    quote(own_->measure.name))));
  }

 private:
  CycleCall(OwnMeasure& own, std::string name) : own_(&own), name_(std::move(name)) {}

  [[nodiscard]] double number(std::size_t k) const {
    try {
      return constant_in({arguments_[k]}, "");
    } catch (const ParseError&) {
      throw InputError(quote(own_->measure.name) + " needs constants for its levels and its window",
                       "use numbers and parameters, and no other measure");
    }
  }

  [[nodiscard]] double value_in(const Window& window) const {
    const Survey all = survey(window);
    if (name_.starts_with("stretch")) return end_of_stretch(window, all);
    const double blur = reach_blur * all.peak();
    const double length = window.to - window.from;
    const double on = number(1) - blur;
    const double off = name_ == "on_time" ? on : number(2);
    // A rate counts a signal that only reaches OFF, but for a duty it must fall below.
    const double lower = std::min(name_ == "cycle_rate" ? off + blur : off - blur, on - blur);
    const auto [time_on, cycles] = switching_of(window, all.first, on, lower);
    if (name_ == "duty") return time_on / length;
    if (name_ == "cycle_rate") return cycles / length;
    if (time_on == 0) return 0;
    return cycles > 0 ? time_on / cycles : no_cycle_value;
  }

  [[nodiscard]] double end_of_stretch(const Window& window, const Survey& all) const {
    const double blur = reach_blur * all.peak();
    std::vector<SignalEdge> edges = arguments_[2] == "turn"
                                        ? turning_edges(window, all.first, turn_blur * all.peak())
                                        : level_edges(window, number(2) - blur, number(2) + blur);
    const double way = number(1);
    // An edge at the window's end starts no stretch.
    const double latest = std::lerp(window.to, window.from, turn_blur);
    std::erase_if(
        edges, [&](const SignalEdge& edge) { return way * edge.way < 0 || edge.place > latest; });
    const double count = std::round(number(3));
    const auto size = static_cast<double>(edges.size());
    if (!(std::abs(count) >= 1 && std::abs(count) <= size)) return no_cycle_value;
    const auto k = static_cast<std::size_t>(count > 0 ? count - 1 : size + count);
    if (name_ == "stretch_from") return edges[k].place;
    return k + 1 < edges.size() ? edges[k + 1].place : window.to;
  }

  OwnMeasure* own_;
  std::string name_;
  std::vector<std::string> arguments_;
  double value_ = no_cycle_value;
  double change_ = 0;  // since the pass before, as a share of its scale
};

}  // namespace

void work_out_cycles(const Network& model, const MeasureOptions& options, Requests& requests,
                     MeasureResult& result) {
  std::vector<CycleCall> calls;
  std::vector<std::string> signals;
  for (OwnMeasure& own : requests.measures) {
    auto call = CycleCall::of(own);
    if (!call) continue;
    if (std::ranges::count(signals, call->signal()) == 0) signals.push_back(call->signal());
    calls.push_back(std::move(*call));
  }
  if (calls.empty()) return;
  int passes = 0;
  const auto inspect = [&](const std::vector<PiecewisePolynomial>& tracks) {
    bool agree = ++passes > 1;
    for (CycleCall& call : calls) {
      const auto k = std::ranges::find(signals, call.signal()) - signals.begin();
      agree = call.read(tracks[static_cast<std::size_t>(k)]) && agree;
    }
    return agree;
  };
  const Family family(model, signals, "--set");
  const TransientResult run = analysis::simulate(family.nominal(),
                                                 {.stop = options.stop,
                                                  .points = 101,
                                                  .start = options.start,
                                                  .rtol = options.rtol,
                                                  .method = options.method,
                                                  .progress = options.progress},
                                                 {.inspect = inspect});
  result.sure = result.sure && run.sure;
  if (!run.sure)
    result.diagnostics.insert(result.diagnostics.end(), run.diagnostics.begin(),
                              run.diagnostics.end());
  for (const CycleCall& call : calls) call.settle(model, result);
}

}  // namespace galvo
