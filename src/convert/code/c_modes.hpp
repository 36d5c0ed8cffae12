#pragma once

#include <array>
#include <functional>

#include "convert/code/c_program.hpp"

namespace galvo::conversion::code {

/// Gives a `Program` its modes, which are numbers that change only at events, with the rules that
/// change them and the guards that say when.
class ModeBuilder {
 public:
  /// Which of an expression's jumps get a mode, if they have none yet. The others stay as they are.
  enum class Hold : std::uint8_t { Nothing, InTime, All };

  /// `damping` is the value of `SortedEquations::damping`.
  ModeBuilder(FlatModel& flat, const SortedEquations& sorted, Program& program, double damping);

  /// `e`, which has been resolved, as the program computes it.
  [[nodiscard]] Expr lowered(Expr e, Hold hold) {
    return rewriters_.at(static_cast<std::size_t>(hold))(e);
  }
  /// Such an `e` that has no unknowns, just after t = 0.
  [[nodiscard]] Expr at_start(Expr e);
  /// Of variable k.
  [[nodiscard]] Program::Entry entry(std::uint32_t k) const;
  /// Adds the limits, latches and samplers whose variables are needed.
  void add_discrete(const std::function<bool(std::uint32_t)>& is_needed);

 private:
  [[nodiscard]] Expr lower(Expr e, Hold hold);
  [[nodiscard]] Expr lower_jump(Expr e, Hold hold);
  [[nodiscard]] Expr held(Expr e) { return lowered(sorted_.resolved(e), Hold::All); }
  std::size_t add_mode(Program::Entry entry);
  void add_guard(Expr value);
  void add_limit(const FlatLimit& limit);
  void add_latch(std::uint32_t k);
  void add_sampler(std::uint32_t k);

  FlatModel& flat_;
  const SortedEquations& sorted_;
  Program& program_;
  Pool& pool_;
  double damping_;
  std::array<Rewriter, 3> rewriters_;    // by `Hold`
  std::map<std::uint32_t, Expr> made_;   // the mode of each jump
  std::map<std::uint32_t, Expr> fresh_;  // each sampled variable after a tick
};

/// A contact that would rebound at less than this share of its highest speed comes to rest.
constexpr double last_bounce = 1e-4;

}  // namespace galvo::conversion::code
