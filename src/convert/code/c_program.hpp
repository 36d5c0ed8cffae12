// What the C export computes: the formulas that the schemes of scheme.inc call.
#pragma once

#include <map>
#include <optional>

#include "convert/code/sorting.hpp"

namespace galvo::conversion::code {

enum class Scheme { Exact, Explicit, Implicit };

/// The bounds on the work of a step.
namespace work {
constexpr int iterations = 30;   // of Newton's method; a junction that turns on takes about 10
constexpr int events = 4;        // that are placed in time in one step
constexpr int refinements = 10;  // of the time of an event
constexpr int rounds = 8;        // of impacts and latches that follow one another in an instant
constexpr int pivots = 12;       // trials of modes in one round
}  // namespace work

/// As shares of the step: how long a jump lasts, and how closely an event is placed. The second is
/// far less, so that the overshoot of an event gives no impulse to speak of.
constexpr double instant_share = 1e-5;
constexpr double tiny_share = 1e-8;

/// The conditions of scheme.inc.
struct Features {
  bool exact, waveforms, no_waveforms, implicit, newton, junctions, delays, modes, memory, samplers,
      no_samplers, settling, settling_inputs, events, whole_steps, ticks_at_ends, modes_at_ends;
};

struct Program {
  /// A number that the code keeps.
  struct Entry {
    Expr symbol;
    std::string name;
    std::string unit;
    std::string meaning;
    Expr start;
    double size = 1;
  };
  struct Delay {
    Entry entry;
    Expr time;
    double steps = 0;
  };
  /// Values for the entries of an array.
  using Assignments = std::vector<std::pair<std::size_t, Expr>>;

  Scheme scheme = Scheme::Exact;
  double step = 0;
  std::vector<Entry> unknowns;  ///< The states come first.
  std::size_t states = 0;
  std::vector<Entry> modes;
  std::vector<Entry> inputs;
  std::vector<Delay> delays;

  Assignments equations;  ///< Each state's rate, and then what is zero.
  Assignments jacobian;   ///< Row by row, of the unknowns from `first` on.
  Assignments choose;     ///< The modes that the unknowns call for.
  Assignments remember;   ///< The changes of modes once those agree.
  Assignments sample;     ///< Those at a tick.
  Assignments guards;     ///< Each is above zero once a mode must change.
  Assignments exponents;  ///< Of junctions.
  Assignments sent;       ///< Into the delays.
  Assignments outputs;
  Assignments margins;                           ///< Of the flat model's assumptions.
  std::map<std::uint32_t, std::uint32_t> names;  ///< The variable that a node is the value of.

  /// The first unknown that Newton's method or the exponential deals with.
  [[nodiscard]] std::size_t first() const { return scheme == Scheme::Explicit ? states : 0; }
  [[nodiscard]] std::size_t solved() const { return unknowns.size() - first(); }
  [[nodiscard]] std::size_t history() const;
  [[nodiscard]] Features has() const;
  /// A symbol. It is added to the time in conditions, so that what happens at a step's end counts.
  [[nodiscard]] static Expr lead(Pool& pool) { return pool.symbol(Kind::Elapsed); }
};

/// Empty if the scheme cannot treat these equations. @throws InputError if none could at this step.
[[nodiscard]] std::optional<Program> make_program(FlatModel& flat, const SortedEquations& sorted,
                                                  Scheme scheme, double step);

}  // namespace galvo::conversion::code
