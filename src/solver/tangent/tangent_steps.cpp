// The steps of a `TangentRun`.

#include "base/vectorised.hpp"
#include "galvo/diagnostic.hpp"
#include "solver/integrate/collocation_table.hpp"
#include "solver/tangent/tangent_run.hpp"

namespace galvo {
namespace {

constexpr int end_stage = CollocationTable::last;
/// A change is measured against at least this share of the run's own size, which is far above the
/// rounding of a `DaeSlope`, and at least the second share of the largest change of its kind.
constexpr double least_of_run = 1e-5;
constexpr double least_of_kind = 1e-3;
/// Where only loads change, the run's size has no part in the rounding. If the whole change is
/// below this share of the run, as that by a tiny offset is, the first floor falls with it.
constexpr double faint_change = 1e-3;
/// A stage looks into a delay this share of its step early, and so never past a jump at its end.
constexpr double echo_lean = 1e-6;
/// The rounding of a `DaeSlope` would fail a tighter test.
constexpr double tightest_tolerance = 1e-8;
/// A step of this share of the run's own passes untested, and each that does so doubles the share.
/// What it cannot resolve is then too quick to matter, or is rounding.
constexpr double least_step = 1e-7;
constexpr double most_step_growth = 8;

[[gnu::always_inline]] inline void add_quad(Pair row, const Quad& term, Quad* out) {
  // Adding to the dummy would make each term wait for the one before.
  if (row.plus != 0) out[row.plus].lanes += term.lanes;
  if (row.minus != 0) out[row.minus].lanes -= term.lanes;
}

[[gnu::always_inline]] inline Quad across(Pair column, const Quad* x) {
  return {x[column.plus].lanes - x[column.minus].lanes};
}

[[gnu::always_inline]] inline double largest_of(const Quad& x) {
  const Quad::Lanes sizes = x.lanes < 0 ? -x.lanes : x.lanes;
  return std::max(std::max(sizes[0], sizes[1]), std::max(sizes[2], sizes[3]));
}

/// What the cubic through the stages has at the start of the step, and as its last Chebyshev term.
struct CubicWeights {
  Quad start;
  Quad last_term;

  CubicWeights() {
    const Quad::Lanes nodes = collocation_table().nodes.lanes;
    for (int j = 0; j < Quad::size; ++j) {
      start.lanes[j] = 1;
      last_term.lanes[j] = 1.0 / 32;
      for (int i = 0; i < Quad::size; ++i) {
        if (i == j) continue;
        start.lanes[j] *= nodes[i] / (nodes[i] - nodes[j]);
        last_term.lanes[j] /= nodes[j] - nodes[i];
      }
    }
  }
};

const CubicWeights& cubic_weights() {
  static const CubicWeights weights;
  return weights;
}

/// For the last term of a quartic, where a run's tolerance is for the term after that. The error at
/// the end of a step is of the eighth order.
double quartic_tolerance(double rtol, bool for_ends) {
  return std::max(2 * std::pow(rtol, for_ends ? 2.0 / 3 : 0.8), tightest_tolerance);
}

/// What multiplies the tolerances. The derivatives of a lean run are compared with those of a
/// tighter one, so it can take longer steps.
double leeway(const TangentOptions& options) { return options.is_lean ? 3 : 1; }

template <class Entries>
void copy_to_lane(const Entries& entries, int lane, std::vector<Quad>& out) {
  out.resize(entries.size());
  for (std::size_t k = 0; k < entries.size(); ++k) out[k].lanes[lane] = entries[k].value;
}

}  // namespace

/// The tolerance of an output is for the last term of a cubic.
TangentRun::TangentRun(const Dae& dae, std::vector<Direction> directions, TangentOptions options)
    : options_(std::move(options)),
      tolerance_(leeway(options_) * quartic_tolerance(options_.rtol, options_.is_lean)),
      output_tolerance_(2 * leeway(options_) *
                        std::pow(quartic_tolerance(options_.rtol, false), 0.75)),
      system_(dae),
      probes_(dae.probes),
      sampling_(dae.sampling) {
  if (!dae.samplers.empty()) by_samples_.emplace(dae);
  for (const Stamp& stamp : dae.equations.rate_stamps) stores_.push_back(stamp.column);
  std::ranges::sort(stores_);
  stores_.erase(std::ranges::unique(stores_).begin(), stores_.end());
  for (const Pair store : stores_) store_kinds_.push_back(dae.unknowns[store.plus].kind());
  const std::size_t outputs = options_.outputs.size();
  own_.outputs.resize(outputs + 1);
  own_.last_outputs.resize(outputs);
  own_.peaks.outputs.resize(outputs);
  for (Direction& direction : directions) {
    Column& column = columns_.emplace_back(own_);
    column.change = direction.start;
    column.change.resize(dae.size() + dae.samplers.size());
    column.samples.resize(by_samples_ ? dae.modes : 0);
    for (std::size_t k = 0; k < dae.samplers.size(); ++k) {
      column.samples[dae.samplers[k].mode + Sampler::Held] =
          column.samples[dae.samplers[k].mode + Sampler::Fresh] = column.change[dae.size() + k];
    }
    column.change.resize(dae.size());
    column.stages.resize(dae.size());
    for (const auto [plus, minus] : stores_)
      column.peaks.stores.push_back(std::abs(column.change[plus] - column.change[minus]));
    column.pasts.resize(dae.delays.size());
    if (direction.slope != nullptr && direction.slope->equations.is_load()) column.floor_share = 0;
    column.direction = std::move(direction);
  }
  for (std::size_t k = 0; k < outputs; ++k) tracks_.emplace_back(columns_.size());
  at_.y.resize(dae.size());
  at_.echoes.resize(dae.delays.size());
}

void TangentRun::enter_stretch(Integrator& run) {
  origin_ = run.context(0).origin;
  stretch_modes_ = run.modes();
  enter_modes(run, run.context(0), run.state());
  if (std::exchange(growths_, system_.growths) != system_.growths || !matrix_)
    matrix_.emplace(system_);
}

void TangentRun::sample_stages(Integrator& run, double from, double length) {
  const auto start = run.sample(from);
  at_.start.assign(start.begin(), start.end());
  std::vector<double>& values = row_;
  for (int j = 0; j < Quad::size; ++j) {
    const double time = from + length * collocation_table().nodes.lanes[j];
    const auto y = run.sample(time);
    const EvaluationContext& context = at_.contexts[j] = run.context(time);
    at_.states[j].assign(y.begin(), y.end());
    for (std::size_t k = 0; k < y.size(); ++k) at_.y[k].lanes[j] = y[k];
    system_.equations.linearise(y.data(), context);
    copy_to_lane(system_.equations.jacobian(), j, at_.jacobian);
    copy_to_lane(system_.equations.time_derivatives(), j, at_.time_derivatives);
    for (std::size_t k = 0; k < at_.echoes.size(); ++k) at_.echoes[k][j] = echo_at(k, context);
    if (tracks_.empty()) continue;
    probes_.linearise(y.data(), context);
    copy_to_lane(probes_.jacobian(), j, at_.probe_jacobian);
    copy_to_lane(probes_.time_derivatives(), j, at_.probe_time_derivatives);
    values.assign(own_.outputs.size(), 0);
    probes_.add_values(y.data(), values.data());
    for (std::size_t k = 0; k < values.size(); ++k) own_.outputs[k].lanes[j] = values[k];
  }
}

/// All but the rate terms.
GALVO_VECTORISED void TangentRun::add_slope(MapSlope& slope, const DaeSlope& of, double factor,
                                            std::span<Quad> out) {
  for (const auto& [row, column, value] : slope.terms.stamps)
    add_quad(row, {factor * value * across(column, at_.y.data()).lanes}, out.data());
  for (const auto& [row, value] : slope.terms.loads)
    add_quad(row, {Quad::Lanes{} + factor * value}, out.data());
  for (int j = 0; j < Quad::size && slope.has_kernels(); ++j) {
    for (const auto& [row, value] :
         slope.kernels(at_.states[j].data(), at_.contexts[j], of.modes()))
      add_quad(row, {factor * value * quad_identity[j].lanes}, out.data());
  }
}

GALVO_VECTORISED void TangentRun::write_right_side(Column& column, const QuadMatrix& rates,
                                                   double length) {
  Quad* const right = column.stages.data();
  const double* const change = column.change.data();
  std::ranges::fill(column.stages, Quad{});
  const Quad from_start = rates * Quad{Quad::Lanes{} + 1};
  for (const auto& [row, of, value] : system_.dae.equations.rate_stamps)
    add_quad(row, {value * (change[of.plus] - change[of.minus]) * from_start.lanes}, right);
  for (std::size_t k = 0; column.shift != 0 && k < at_.time_derivatives.size(); ++k) {
    add_quad(system_.equations.values()[k].row, {-column.shift * at_.time_derivatives[k].lanes},
             right);
  }
  for_each_slope(column, at_.contexts[0],
                 [&](DaeSlope& slope) { add_slope(slope.equations, slope, -1, column.stages); });
  if (const DaeSlope* const slope = column.direction.slope) {
    for (const auto& [row, of, value] : slope->equations.terms.rate_stamps) {
      const double start = at_.start[of.plus] - at_.start[of.minus];
      add_quad(row, rates * Quad{value * (start - across(of, at_.y.data()).lanes)}, right);
    }
  }
  for (int j = 0; j < Quad::size && column.direction.input; ++j)
    right[system_.dae.input].lanes[j] += column.direction.input(at_.contexts[j].time());
  for (std::size_t k = 0; k < column.pasts.size(); ++k) {
    const double lean = -echo_lean * length - just_after(at_.contexts[0].time());
    for (int j = 0; j < Quad::size; ++j)
      right[system_.dae.delays[k].output].lanes[j] += echo_load(column, k, at_.echoes[k][j], lean);
  }
}

GALVO_VECTORISED void TangentRun::find_outputs(Column& column) {
  Quad* const out = column.outputs.data();
  const Quad* const stages = column.stages.data();
  std::ranges::fill(column.outputs, Quad{});
  for (const auto& [row, of, value] : probes_.map().stamps)
    add_quad(row, {value * across(of, stages).lanes}, out);
  for (std::size_t k = 0; k < at_.probe_jacobian.size(); ++k) {
    const Stamp& entry = probes_.jacobian()[k];
    add_quad(entry.row, {at_.probe_jacobian[k].lanes * across(entry.column, stages).lanes}, out);
  }
  for (std::size_t k = 0; k < at_.probe_time_derivatives.size(); ++k)
    add_quad(probes_.values()[k].row, {column.shift * at_.probe_time_derivatives[k].lanes}, out);
  for_each_slope(column, at_.contexts[0],
                 [&](DaeSlope& slope) { add_slope(slope.probes, slope, 1, column.outputs); });
}

/// A store that the run leaves out of its own test is left out of this one.
void TangentRun::set_floors(Integrator& run) {
  const ErrorWeights& weights = run.error_weights();
  const auto size_of = [&](Pair pair) {
    return least_of_run * std::max(weights.peaks()[pair.plus], weights.peaks()[pair.minus]);
  };
  store_floors_.clear();
  for (const Pair pair : stores_) {
    const bool tested = weights.tests(std::max(pair.plus, pair.minus));
    store_floors_.push_back(tested ? size_of(pair) : HUGE_VAL);
  }
  past_floors_.clear();
  for (const Delay& delay : system_.dae.delays) past_floors_.push_back(size_of({delay.argument}));
  const double faint = faint_change * std::ranges::max(weights.peaks());
  for (Column& column : columns_) {
    for (std::size_t k = 1; k < column.stages.size() && column.floor_share < 1 && faint > 0; ++k)
      column.floor_share =
          std::clamp(largest_of(column.stages[k]) / faint, column.floor_share, 1.0);
  }
  output_floors_.assign(own_.outputs.size(), 0);
  if (tracks_.empty()) return;
  for (const auto* stamps : {&probes_.map().stamps, &probes_.jacobian()}) {
    for (const auto& [row, column, value] : *stamps)
      output_floors_[row.plus] += std::abs(value) * size_of(column);
  }
}

/// Over what is allowed, if that is more than `worst`. An output may jump between steps, so its
/// start is left out of its test.
GALVO_VECTORISED double TangentRun::error_of(const Column& column, double worst) const {
  const Quad last_term{collocation_table().about_middle.back().lanes / 8};
  const auto include = [&](double term, double allowed) {
    if (!(std::abs(term) <= worst * allowed)) worst = std::abs(term) / allowed;
  };
  const double of_start = dot(last_term, {Quad::Lanes{} + 1});
  const Pair* const stores = stores_.data();
  const Quad* const all_stages = column.stages.data();
  const double* const change = column.change.data();
  const std::span<const double> peaks = column.peaks.stores;
  double passing = worst * tolerance_;
  for (std::size_t k = 0; k < peaks.size(); ++k) {
    const Quad stages = across(stores[k], all_stages);
    const double start = change[stores[k].plus] - change[stores[k].minus];
    const double term = dot(last_term, stages) - of_start * start;
    // Most pass by their own peaks alone.
    if (std::abs(term) <= passing * peaks[k]) [[likely]]
      continue;
    if (store_floors_[k] == HUGE_VAL && std::isfinite(term)) continue;
    const double size =
        std::max({peaks[k], largest_of(stages), column.floor_share * store_floors_[k],
                  least_of_kind * column.peaks.kinds[store_kinds_[k]]});
    include(term, tolerance_ * size + ErrorWeights::least);
    passing = worst * tolerance_;
    if (!std::isfinite(worst)) throw NoDerivative{};
  }
  const auto include_cubic = [&](const Quad& stages, double peak, double floor) {
    const double size = std::max({peak, largest_of(stages), column.floor_share * floor});
    include(dot(cubic_weights().last_term, stages), output_tolerance_ * size + ErrorWeights::least);
    if (!std::isfinite(worst)) throw NoDerivative{};
  };
  for (std::size_t k = 0; k < column.peaks.outputs.size(); ++k)
    include_cubic(column.outputs[k + 1], column.peaks.outputs[k], output_floors_[k + 1]);
  for (std::size_t k = 0; k < column.pasts.size(); ++k)
    include_cubic(column.stages[system_.dae.delays[k].argument], column.pasts[k].peak,
                  past_floors_[k]);
  return worst;
}

double TangentRun::attempt(Integrator& run, double from, double length) {
  sample_stages(run, from, length);
  if (!matrix_ || !matrix_->factor(at_.jacobian, length, run.error_weights().peaks()))
    throw NoDerivative{};
  StageMatrix& matrix = *matrix_;
  sides_.clear();
  for (Column& column : columns_) {
    write_right_side(column, matrix.rates(), length);
    sides_.push_back(column.stages.data());
  }
  matrix.solve(sides_);
  set_floors(run);
  double worst = error_of(own_, 0);
  for (Column& column : columns_) {
    if (!tracks_.empty()) find_outputs(column);
    worst = error_of(column, worst);
  }
  return worst;
}

GALVO_VECTORISED void TangentRun::add_to_tracks(double time, double length) {
  row_.resize(TangentTrack::heading + TangentTrack::entry * (columns_.size() + 1));
  for (std::size_t k = 0; k < tracks_.size(); ++k) {
    double* next = row_.data();
    for (const double each : {time, length, fresh_ ? 1.0 : 0.0}) *next++ = each;
    const double per_unit = 1 / options_.outputs[k];
    const auto add = [&](Column& column) {
      const Quad& stages = column.outputs[k + 1];
      *next++ = column.shift;
      *next++ = per_unit * (fresh_ ? dot(cubic_weights().start, stages) : column.last_outputs[k]);
      for (int j = 0; j < Quad::size; ++j) *next++ = per_unit * stages.lanes[j];
      column.last_outputs[k] = stages.lanes[end_stage];
      column.peaks.outputs[k] = std::max(column.peaks.outputs[k], largest_of(stages));
    };
    add(own_);
    for (Column& column : columns_) add(column);
    tracks_[k].append(row_);
  }
}

GALVO_VECTORISED void TangentRun::accept(DoubleDouble time, double length) {
  add_to_tracks(static_cast<double>(time), length);
  const std::span<const Pair> stores = stores_;
  for (Column& column : columns_) {
    for (std::size_t k = 0; k < column.pasts.size(); ++k) {
      const Delay& delay = system_.dae.delays[k];
      const Quad& path = column.stages[delay.argument];
      const double start = fresh_ ? dot(cubic_weights().start, path) : column.pasts[k].last();
      column.pasts[k].append({time, length, column.shift, start, path}, delay.time);
    }
    const Quad* const stages = column.stages.data();
    std::ranges::transform(column.stages, column.change.begin(),
                           [](const Quad& each) { return each.lanes[end_stage]; });
    double* const peaks = column.peaks.stores.data();
    for (std::size_t k = 0; k < stores.size(); ++k) {
      const auto [plus, minus] = stores[k];
      const double size = std::abs(stages[plus].lanes[end_stage] - stages[minus].lanes[end_stage]);
      if (size <= peaks[k]) continue;
      peaks[k] = size;
      if (const std::size_t kind = store_kinds_[k]; kind != 0)
        column.peaks.kinds[kind] = std::max(column.peaks.kinds[kind], size);
    }
  }
  fresh_ = false;
}

void TangentRun::stepped(Integrator& run) {
  const double whole = run.to() - run.from();
  if (whole > 0 && !columns_.empty()) {
    if (run.context(0).origin != origin_ || fresh_) enter_stretch(run);
    double least = std::max(least_step * whole, std::min(options_.shortest, options_.longest / 8));
    double length = 0;
    for (double from = run.from(), left = whole; left > least_step * whole / 2;) {
      if (options_.progress && !options_.progress({})) throw Cancelled();
      // Equal steps share their factors, if the system is linear.
      const double wanted = std::max(std::min(next_, options_.longest), least);
      const double even = left / std::max(std::ceil(left / wanted * (1 - 1e-9)), 1.0);
      if (std::abs(even - length) > 1e-12 * even) length = even;
      const double error = attempt(run, from, length);
      const double ratio = std::clamp(0.85 / std::pow(error, 0.25), 0.1, most_step_growth);
      if (error > 1 && length > 2 * least) {
        next_ = ratio * length;
        continue;
      }
      if (error > 1 && least > options_.shortest) least *= 2;
      // A step that was cut short, and passed with ease, says nothing against the longer one.
      next_ = ratio == most_step_growth ? std::max(next_, ratio * length) : ratio * length;
      accept(origin_ + from, length);
      from += length;
      left -= length;
    }
  }
  if (run.at_break() || run.finished()) note_end(run);
}

}  // namespace galvo
