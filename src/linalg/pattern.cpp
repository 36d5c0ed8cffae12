#include "linalg/pattern.hpp"

#include <numeric>

#include "linalg/klu.hpp"

namespace galvo {

Pattern::Pattern(std::size_t size, std::initializer_list<std::span<const Stamp>> parts)
    : starts(size + 1) {
  const auto for_all = [&](const auto& visit) {
    visit(0, 0, true);
    for (const auto stamps : parts) {
      for (const Stamp& stamp : stamps) for_each_entry(stamp, visit);
    }
  };
  for_all([&](int, int column, bool) { ++starts[column]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  rows.resize(starts.back());
  for_all([&](int row, int column, bool) { rows[--starts[column]] = row; });

  auto kept = rows.begin();
  for (std::size_t column = 0; column < size; ++column) {
    const auto first = rows.begin() + starts[column];
    const auto last = rows.begin() + starts[column + 1];
    std::sort(first, last);
    starts[column] = static_cast<int>(kept - rows.begin());
    const auto end = std::unique(first, last);
    kept = kept == first ? end : std::copy(first, end, kept);
  }
  rows.erase(kept, rows.end());
  rows.shrink_to_fit();
  starts.back() = static_cast<int>(rows.size());
  order = minimum_degree_order(*this);
}

}  // namespace galvo
