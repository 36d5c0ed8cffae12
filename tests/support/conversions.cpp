#include "support/conversions.hpp"

#include <cmath>

namespace galvo::test {

std::vector<ConvertOptions> every_conversion() {
  return {{Target::Electrical, Analogy::Impedance},
          {Target::Electrical, Analogy::Mobility},
          {Target::Mechanical, Analogy::Impedance},
          {.to = Target::Mechanical, .analogy = Analogy::Mobility, .rotational = true},
          {Target::Dual},
          {Target::BondGraph},
          {.to = Target::Electrical, .reflect = true},
          {.to = Target::Mechanical, .reflect = true},
          {.to = Target::Electrical, .impedance_scale = 30, .frequency_scale = 7}};
}

void expect_same_probes(const Table& wanted, const Model& got) {
  const Table table = simulate(got).table;
  const auto peak = [&](const Column& column) {
    return std::abs(
        std::ranges::max(wanted[column.name], {}, [](double x) { return std::abs(x); }));
  };
  double largest = 0;
  for (const Column& column : wanted.columns())
    largest = std::max(largest, column.name == "t" ? 0 : peak(column));
  for (const Column& column : wanted.columns()) {
    const auto values = table[column.name];
    const auto exact = wanted[column.name];
    for (std::size_t row = 0; column.name != "t" && row < exact.size(); ++row)
      ASSERT_NEAR(values[row], exact[row], 3e-4 * std::max(peak(column), 1e-6 * largest))
          << column.name << ", row " << row;
  }
}

void expect_converts(const Model& original, const ConvertOptions& options,
                     const std::optional<ConvertOptions>& then) {
  std::string text;
  try {
    text = convert(original, options).text;
    if (then) text = convert(parse(text), *then).text;
    SCOPED_TRACE(text);
    expect_same_probes(simulate(original).table, parse(text));
  } catch (const Error& error) {
    ADD_FAILURE() << "target " << static_cast<int>(options.to) << ", analogy "
                  << static_cast<int>(options.analogy) << (options.reflect ? ", reflected: " : ": ")
                  << error.what() << text;
  }
}

std::map<std::string, std::size_t> parts_of(const std::string& text) {
  return check(parse(text)).parts;
}

}  // namespace galvo::test
