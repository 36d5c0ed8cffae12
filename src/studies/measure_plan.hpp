#pragma once

#include <array>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "galvo/measure.hpp"
#include "model/network.hpp"
#include "studies/call.hpp"

namespace galvo {

/// Measures that have been read: each is arithmetic on calls and on the measures before it.
class MeasurePlan {
 public:
  /// @throws InputError, as do all the functions that read text.
  MeasurePlan(const Network& model, const MeasureOptions& options);

  /// Makes the value of an option something that messages can quote.
  Excerpt source(const char* option, std::string text) {
    return sources_.add(option, std::move(text));
  }
  /// Whether the text holds a call or the name of a measure.
  [[nodiscard]] bool measures_something(Excerpt text) const;
  /// The measure of that name, or else a new one with that text.
  std::size_t find_or_add(Excerpt text);

  /// The probes and expressions that are read, each once.
  [[nodiscard]] const std::vector<std::string>& signals() const { return signals_; }
  /// Which of those an analysis needs.
  [[nodiscard]] const std::vector<std::size_t>& signals(Analysis analysis) const {
    return needs_.at(static_cast<std::size_t>(analysis));
  }

  /// Finds the units, from a network whose probes are the signals. No measure may be added later.
  void resolve(const Network& network);

  [[nodiscard]] const MeasureOptions& options() const { return options_; }
  [[nodiscard]] const std::vector<Call>& calls() const { return calls_; }
  [[nodiscard]] std::vector<Column> columns() const;
  /// A constant in the unit of a measure. A plain number is taken to be in it already.
  [[nodiscard]] double level(Excerpt text, std::size_t measure) const;

  /// How many rounds of analyses the calls need.
  [[nodiscard]] std::size_t rounds() const;

  /// What `read` gives for call `k`, once the numbers that it takes from earlier `readings` are in
  /// it. If one of those has no value, or an unfit one, this says so.
  [[nodiscard]] Reading completed(std::size_t k, std::span<const Reading> readings,
                                  const std::function<Reading(const Call&)>& read) const;

  /// The measures, from the values of the calls.
  [[nodiscard]] std::vector<double> combine(std::span<const Reading> readings) const;
  /// Their slopes, from those of the calls. A measure has none unless all that it reads have.
  [[nodiscard]] std::vector<std::vector<double>> combine_slopes(
      std::span<const Reading> readings) const;

  [[nodiscard]] InputError error(Excerpt where, std::string message, std::string help) const;

 private:
  struct Entry {
    Column column;
    std::string formula;  // with each call blanked out to a name of the same length
    Location start = 0;
    std::vector<std::size_t> calls;
    std::size_t earlier = 0;  // how many measures it may name
    bool lone = false;        // whether it is one call and nothing else
  };
  class Values;

  void add(Excerpt name, Excerpt text);
  Entry read_entry(Excerpt name, Excerpt text, const std::vector<std::string>& names);
  // These are in measured_numbers.cpp.
  [[nodiscard]] bool is_measured(Excerpt text) const;
  /// The entry that one which is only its name stands for.
  [[nodiscard]] const Entry& named_by(const Entry& entry) const;
  [[nodiscard]] std::size_t round_after(const Entry& entry, Analysis analysis) const;
  void fit_units(Call& call, const std::string& unit) const;
  std::size_t add_signal(Analysis analysis, Excerpt text);
  [[nodiscard]] double value_in(Excerpt text, const std::string& unit, bool difference) const;
  [[nodiscard]] double evaluate(const Entry& entry, std::span<const Reading> readings,
                                std::span<const double> earlier) const;
  [[nodiscard]] std::vector<double> evaluate_slopes(
      const Entry& entry, std::span<const Reading> readings, std::span<const double> earlier,
      std::span<const std::vector<double>> earlier_slopes) const;

  const Network& model_;
  const MeasureOptions& options_;
  Sources sources_;
  std::vector<Entry> entries_;
  std::vector<Entry> numbers_;  // the formulas of `MeasuredNumber`s
  std::vector<Call> calls_;
  std::vector<std::string> signals_;
  std::array<std::vector<std::size_t>, 5> needs_;
};

}  // namespace galvo
