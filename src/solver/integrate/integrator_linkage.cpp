// What an `Integrator` does for a mechanism: its assumptions, constraints and singular poses.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "galvo/quantity.hpp"
#include "solver/integrate/coast.hpp"
#include "solver/integrate/integrator.hpp"

namespace galvo {
namespace {

/// In tolerances. A restart comes at 10 of them, but may have to wait.
constexpr double most_drift = 1e4;

constexpr const char* no_euler_angles =
    "hold it by a <ball> or a <free> joint, which have no such pose, or choose other axes for its "
    "rotation";

}  // namespace

double Integrator::longest_step() const {
  return gimbals_.limit_step(constraints_.limit_step(options_.held ? 0 : longest_));
}

/// Makes the next step a coast through a singular pose, if the run has come to one. A breakpoint on
/// the way waits until it has been passed.
bool Integrator::begin_passage() {
  Coast::Bend bend;
  double span = constraints_.passage(y_, rates_, context(0));
  passage_ = span > 0 ? Passage::SingularPose : Passage::None;
  if (passage_ == Passage::None) {
    span = gimbals_.passage(y_, rates_);
    if (!(span > 0)) return false;
    passage_ = Passage::GimbalLock;
    bend = [this](double time, std::vector<double>& y) { gimbals_.bend(context(time), y); };
  }
  end_ = std::min(origin_ + span, DoubleDouble(until_));
  stepper_ = std::make_unique<Coast>(bend);
  stepper_->restart(context(0), y_, rates_, span, static_cast<double>(end_ - origin_));
  return true;
}

void Integrator::step_through() {
  stepper_->step(0, 0);
  to_ = stepper_->time();
  blur_ = 0;
  ++steps_;
  delays_.record(*stepper_, origin_, 0, to_);
  check_assumptions();
  y_.assign(stepper_->state().begin(), stepper_->state().end());
  finished_ = end_ >= until_;
  if (!finished_) break_ = Break::Breakpoint;
}

/// The rates on the far side make Euler's step into Heun's. Where the linkage only nearly has a
/// singular pose the landing is a jolt, and a tighter run will follow it round.
void Integrator::check_landing() {
  if (constraints_.is_jolt(stepper_->state(), y_)) {
    jolted_ = true;
    return doubt_branch();
  }
  const std::vector<bool> stored = system_.stored();
  for (std::size_t k = 1; k < y_.size(); ++k) {
    if (stored[k])
      y_[k] = stepper_->state()[k] + stepper_->time() / 2 * (rates_[k] - stepper_->rates()[k]);
  }
  remove_drift();
  settle({});
}

/// A restart removes drift by an impulse of the speeds. The laws of a linkage are quadratic in
/// those, so that would swamp the momenta. So only the places are kept from a first try.
void Integrator::remove_drift() {
  const Dae& dae = system_.dae;
  if (dae.linkage.empty()) return;
  const auto& peaks = error_weights_.peaks();
  std::vector<double> moved = y_;
  system_.topologies.enter(system_, moved, context(0), system_.largest_by_kind(peaks),
                           options_.stop_time);
  if (restart_.initialiser().settle(moved, context(0), {}, peaks) != Initialisation::Settled)
    return;
  // A larger move is a jump that a source makes, which the restart itself must see.
  const auto kinds = system_.largest_by_kind(peaks);
  const auto is_drift = [&](const Dae::Gap& gap) {
    const std::uint32_t k = gap.unknown;
    return std::abs(moved[k] - y_[k]) <= most_drift * options_.rtol * kinds[dae.unknowns[k].kind()];
  };
  if (!std::ranges::all_of(dae.gaps, is_drift)) return;
  for (const Dae::Gap& gap : dae.gaps) y_[gap.unknown] = moved[gap.unknown];
}

void Integrator::check_assumptions() {
  // A margin keeps a little clear of the true limit, so the time has only three digits.
  if (const auto failure = assumptions_.find(*stepper_, context(0), from_, to_))
    throw assumptions_.error(failure->entry, when(context(failure->elapsed).time(), 3));
}

void Integrator::check_constraints() {
  if (!system_.topologies.current().sharing.empty()) {
    const auto sizes = system_.largest_by_kind(error_weights_.peaks());
    if (const std::uint32_t row = system_.topologies.conflict(stepper_->state(), sizes))
      fail_to_settle({Restart::Failure::Cause::Conflict, row});
    if (system_.topologies.is_outgrown(sizes) && !at_break() && !finished_) break_ = Break::Drift;
  }
  constraints_.look(stepper_->state().data(), context(to_), error_weights_.peaks());
  if (const std::size_t broken = constraints_.broken()) {
    fail(broken,
         "would be needed: the constraint agreed with the others at the start, and no longer does",
         "remove it, or correct it");
  }
  if (constraints_.is_stranded()) doubt_branch();
  if (const std::size_t cord = constraints_.slack(stepper_->state(), error_weights_);
      cord != 0 && !doubt_) {
    doubt_ = system_.dae.about(
        cord, Severity::Warning,
        fmt::format("galvo is not sure of the run from t = {}, where the cord would go slack: it "
                    "is kept taut, and pushes",
                    format_quantity(time(), "s", 4)),
        "end the run before then, or use a <rigid-rod> if it can push");
  }
  check_gimbals();
  if (at_break() || finished_) return;
  const bool drifted = constraints_.drifted() && stretch_steps_ > 20;
  if (constraints_.exchange(modes()) || constraints_.is_at_singular_pose() ||
      gimbals_.is_at_pole() || drifted)
    break_ = Break::Drift;
}

void Integrator::doubt_branch() {
  if (doubt_) return;
  doubt_ = system_.dae.about(constraints_.weakest(), Severity::Warning,
                             fmt::format("galvo is not sure of the branch that the linkage takes "
                                         "from t = {}, where it is in a singular pose",
                                         format_quantity(time(), "s", 4)),
                             "change a length a little so that the linkage has one way to go, or "
                             "use coordinates that need no constraint");
}

void Integrator::check_gimbals() {
  gimbals_.look(stepper_->state(), context(to_));
  const Dae::Gimbal* const gimbal = gimbals_.doubtful();
  if (gimbal == nullptr) return;
  refuse_gimbal_lock(stepper_->state());
  if (doubt_) return;
  const Labels& labels = *system_.dae.labels;
  doubt_ = labels.about(gimbal->body, Severity::Warning,
                        fmt::format("galvo is not sure of the run from t = {}, where the angles of "
                                    "{} stay close to gimbal lock",
                                    format_quantity(time(), "s", 4), labels.owner(gimbal->body)),
                        no_euler_angles);
}

void Integrator::refuse_gimbal_lock(std::span<const double> y) const {
  const Dae::Gimbal* const gimbal = gimbals_.locked(y);
  if (gimbal == nullptr) return;
  const Labels& labels = *system_.dae.labels;
  throw SolverError({labels.about(
      gimbal->body, Severity::Error,
      fmt::format("at t = {}, the angles of {} are in gimbal lock: its first and last axes line up",
                  format_quantity(time(), "s"), labels.owner(gimbal->body)),
      no_euler_angles)});
}

}  // namespace galvo
