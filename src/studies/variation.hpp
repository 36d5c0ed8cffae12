#pragma once

// What a sweep changes from one point to the next. Everything that reads text throws InputError.

#include <cstdint>
#include <string>
#include <vector>

#include "studies/family.hpp"

namespace galvo {

/// One axis of a grid.
struct Axis {
  Column column;
  std::vector<double> values;
  /// As they were typed, since one may be a formula in what another axis varies. Empty for a range.
  std::vector<std::string> texts;

  [[nodiscard]] Assignment at(std::size_t k) const {
    return texts.empty() ? Assignment(column.name, values[k]) : Assignment{column.name, texts[k]};
  }
};

/// Reads "1,3,8", "FROM:TO:POINTS" or "FROM:TO:POINTS:log".
[[nodiscard]] Axis read_axis(const Family& family, const Assignment& given,
                             std::vector<Diagnostic>& diagnostics);

/// The tolerance of one value.
struct Spread {
  Column column;
  std::string dial;  ///< Its name as `--set` would take it.
  double size = 0;
  bool relative = false;
  bool normal = false;

  /// At a share of the tolerance, from -1 to 1.
  [[nodiscard]] Dial at(double share) const;
  /// Depends on nothing but the seed, the sample and the name.
  [[nodiscard]] Dial draw(std::uint64_t seed, std::uint64_t sample) const;
};

/// A later tolerance for the same value replaces an earlier one.
[[nodiscard]] std::vector<Spread> read_tolerances(const Family& family,
                                                  const std::vector<Assignment>& given);

/// The values that some names, tags and patterns stand for, with no tolerances. With no words, they
/// are the netlist's parameters, and the value of each part that has a constant one.
[[nodiscard]] std::vector<Spread> read_values(const Family& family,
                                              const std::vector<std::string>& words);

/// Where a search is to look.
struct SearchRange {
  Column column;
  double first = 0;
  double last = 0;
};
/// Reads "FROM:TO".
[[nodiscard]] SearchRange read_range(const Family& family, const Assignment& given);
/// The value that a search with no range starts from, which cannot be zero.
[[nodiscard]] Dial read_start(const Family& family, const std::string& name);

/// A number from 0 to 1, without either, that looks random.
[[nodiscard]] double uniform(std::uint64_t seed, std::uint64_t count);

/// The parts that a tag or a pattern stands for, or nothing if it is a name.
/// @throws InputError if no part fits a pattern.
[[nodiscard]] std::vector<PartId> select_parts(const Network& network, const std::string& word);

}  // namespace galvo
